"""The layout of Lu and Ng's Figure 2: a column for each mention, and a row for each task."""

from collections import Counter
from collections.abc import Collection, Sequence

from evgraph.graph.build.columns import VariableColumn
from evgraph.view.labels import shortened
from evgraph.view.scene import BOX_WIDTH, Box, Caption, FactorNode, Point, Scene
from evgraph.view.staging import SceneMaker

_LABELS = 96  # the width of the rows' labels, and of the first unary factors
_HEADINGS = 26
_GUTTER = 46
_STUB = 14  # from a box to a factor beside it
_LANE = 14


def grid_scene(
    stage: SceneMaker, columns: Sequence[VariableColumn], focus: Collection[str]
) -> Scene:
    """These columns, laid out. `focus` names those that stand out."""
    rows = _rows(stage, columns)
    columns = [column for column in columns if any(row in rows for row in column.variables)]
    cells = {
        variable: (across, rows.index(row))
        for across, column in enumerate(columns)
        for row, variable in column.variables.items()
        if row in rows
    }
    marked = {
        name for column in columns if column.name in focus for name in column.variables.values()
    }
    scene = stage.scene(list(cells), marked)
    grid = _Grid(scene, list(cells.values()), len(rows))

    for across, column in enumerate(columns):
        centre = (_x(across), _HEADINGS / 2 - 2)
        words = shortened(column.heading, 20)
        scene.captions.append(Caption(words, centre, column.name, column.name in focus))
    for row, top in zip(rows, grid.tops, strict=False):
        label = f"= {stage.headings[row]}" if row in stage.headings else row
        centre = (_LABELS / 2 - 10, top + 11)
        scene.captions.append(Caption(shortened(label, 13), centre, in_focus=row in focus))
    scene.size = (_x(len(columns) - 1) + BOX_WIDTH / 2 + 2 * _STUB, grid.tops[-1] - _LANE)
    return scene


def _rows(stage: SceneMaker, columns: Sequence[VariableColumn]) -> list[str]:
    """The tasks, then the rows that stand for these columns."""
    # The fullest column goes first, since one that lacks a row cannot tell where that belongs.
    fullest = sorted(columns, key=lambda column: -len(column.variables))
    used = dict.fromkeys(row for column in fullest for row in column.variables)
    # Tasks with factors across columns lie together, so that those factors' edges stay short.
    far_reaching = {
        row
        for column in columns
        for row, variable in column.variables.items()
        for factor in stage.factors_on(variable)
        if set(factor.variables).difference(column.variables.values())
    }
    tasks = [row for row in used if row not in stage.headings]
    tasks.sort(key=lambda task: task not in far_reaching)
    return tasks + [column.name for column in columns if column.name in used]


def _x(column: float) -> float:
    return _LABELS + BOX_WIDTH / 2 + column * (BOX_WIDTH + _GUTTER)


class _Grid:
    """Places a scene's boxes in their cells, and its knots in the bands and gutters between.

    Band n lies above row n. A factor over several columns gets a lane there: the further it
    reaches, the further from the boxes it lies, so that arcs nest.
    """

    def __init__(self, scene: Scene, cells: list[tuple[int, int]], rows: int) -> None:
        self._boxes, self._cells = scene.boxes, cells
        self._taken: Counter[Point] = Counter()
        lanes = [0] * (rows + 1)
        for knot in scene.knots:
            band, reach = self._band(knot)
            lanes[band] = max(lanes[band], reach)
        self._bands = [
            _LANE * (count + (2 if band else 0.5) + bool(count)) for band, count in enumerate(lanes)
        ]
        self.tops = [_HEADINGS + self._bands[0]]
        for row in range(rows):
            heights = [
                box.height for box, at in zip(self._boxes, cells, strict=True) if at[1] == row
            ]
            self.tops.append(self.tops[-1] + max(heights, default=0) + self._bands[row + 1])
        for box, (column, row) in zip(self._boxes, cells, strict=True):
            box.centre = (_x(column), self.tops[row] + box.height / 2)
        for knot in scene.knots:
            self._place(knot)

    def _extent(self, knot: FactorNode) -> tuple[int, int, int, int]:
        """The first and last column, and the first and last row."""
        columns, rows = zip(*(self._cells[edge.box] for edge in knot.edges), strict=True)
        return min(columns), max(columns), min(rows), max(rows)

    def _band(self, knot: FactorNode) -> tuple[int, int]:
        """Its band, and how many columns it reaches across."""
        left, right, top, bottom = self._extent(knot)
        return top + (bottom > top), right - left

    def _place(self, knot: FactorNode) -> None:
        left, right, top, bottom = self._extent(knot)
        band, reach = self._band(knot)
        x = _x((left + right) / 2)
        if len(knot.edges) == 1:
            box = self._boxes[knot.edges[0].box]
            knot.centre = x, y = self._free((x - BOX_WIDTH / 2 - _STUB, box.centre[1]), (0, 10))
            knot.edges[0].curve = _bend((x, y), (x + _STUB, y))
            return
        beside = not reach and bottom > top + 1
        if beside:
            place = x + BOX_WIDTH / 2 + _STUB, self.tops[bottom] - self._bands[bottom] / 2
        elif not reach:
            place = x, self.tops[band] - _LANE
        elif top == bottom:
            place = x, self.tops[band] - _LANE * (reach + 0.5)
        else:
            place = x, self.tops[band] - self._bands[band] + _LANE * (reach + 0.5)
        knot.centre = self._free(place, (0, -_LANE) if beside else (_LANE, 0))
        for edge in knot.edges:
            box, row = self._boxes[edge.box], self._cells[edge.box][1]
            if beside or row > band:
                edge.curve = _to_side(knot.centre, box)
            else:
                edge.curve = _to_end(knot.centre, box, below=row < band)

    def _free(self, wanted: Point, step: Point) -> Point:
        """The wanted place or, if it is taken, the next one to either side."""
        count = self._taken[wanted]
        self._taken[wanted] += 1
        shift = (count + 1) // 2 * (1 if count % 2 else -1)
        return wanted[0] + shift * step[0], wanted[1] + shift * step[1]


def _bend(start: Point, end: Point) -> tuple[Point, ...]:
    """A curve that leaves level and arrives upright."""
    return start, ((start[0] + 2 * end[0]) / 3, start[1]), (end[0], start[1]), end


def _to_end(start: Point, box: Box, *, below: bool) -> tuple[Point, ...]:
    """To the bottom or top of a box. Edges from further away arrive nearer its middle."""
    x, y = box.centre
    away = start[0] - x
    shift = away if abs(away) < BOX_WIDTH / 3 else BOX_WIDTH * 30 / away
    shift = max(-BOX_WIDTH / 3, min(BOX_WIDTH / 3, shift))
    return _bend(start, (x + shift, y + box.height / 2 * (1 if below else -1)))


def _to_side(start: Point, box: Box) -> tuple[Point, ...]:
    """Along a band if need be, then along the gutter, to the nearer side of a box."""
    side = 1 if start[0] > box.centre[0] else -1
    x = box.centre[0] + side * BOX_WIDTH / 2
    # On the left, it goes round the unary factors and arrives above them.
    gutter, y = (
        (x + _STUB, box.centre[1]) if side > 0 else (x - _GUTTER + _STUB, box.centre[1] - 16)
    )
    way = (start,) if start[0] == gutter else _bend(start, (gutter, start[1] + _LANE))
    return *way, (gutter, y), (gutter, y), (x, y)
