"""What a drawing holds. Graphviz and the report's script each paint the same scene.

Lengths are in points, and y grows downwards.
"""

from dataclasses import dataclass, field

from evgraph.graph.build.factors import Factor

Point = tuple[float, float]

BOX_WIDTH = 124
BOX_HEADER = 20
BOX_LINE = 19
BOX_FOOT = 8


@dataclass
class Box:
    """A variable.

    Attributes:
        lines: Its likeliest states, with their beliefs if those are known.
        remark: What is left out or observed.
    """

    name: str
    lines: list[tuple[str, float | None]]
    remark: str
    in_focus: bool
    centre: Point = (0, 0)

    @property
    def height(self) -> int:
        return BOX_HEADER + BOX_LINE * len(self.lines) + BOX_FOOT


@dataclass
class Edge:
    """Attributes:
    box: The variable's place among the scene's boxes.
    selects: Whether the variable is a gate's selector.
    curve: Its start, then three points for each cubic Bézier piece, once it is laid out.
    """

    box: int
    selects: bool
    curve: tuple[Point, ...] = ()


@dataclass
class FactorNode:
    """A factor.

    Attributes:
        strength: For a gate, the belief that it is open. Otherwise 1.
        edges: To the variables that are shown, which for an at-most-one factor may not be all.
    """

    factor: Factor
    colour: str
    strength: float
    edges: list[Edge]
    centre: Point = (0, 0)

    @property
    def is_unary(self) -> bool:
        return len(self.factor.variables) == 1

    @property
    def left_out(self) -> int:
        return len(self.factor.variables) - len(self.edges)

    @property
    def description(self) -> str:
        """Its line in a legend."""
        if self.is_unary:
            return "unary"
        group, kind = self.factor.group, self.factor.kind
        return group if kind == "table" or kind in group else f"{group} ({kind})"


@dataclass(frozen=True)
class Caption:
    """A column's heading, which has that column's name, or the label of a row."""

    text: str
    centre: Point
    column: str | None = None
    in_focus: bool = False


@dataclass
class Scene:
    """Attributes:
    size: Width and height. None leaves the layout to Graphviz.
    notes: Sentences that go under the drawing.
    """

    boxes: list[Box]
    knots: list[FactorNode]
    captions: list[Caption] = field(default_factory=list)
    size: Point | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def loops(self) -> int:
        """How many more edges it has than a tree: a measure of how tangled it looks."""
        return sum(len(knot.edges) - 1 for knot in self.knots) - len(self.boxes) + 1
