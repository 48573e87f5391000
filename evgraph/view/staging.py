"""From some of a graph's variables to a scene that shows them and the factors among them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from evgraph.graph.build.factors import Factor
from evgraph.graph.factor_graph import FactorGraph
from evgraph.graph.inference.beliefs import Probabilities
from evgraph.view.labels import shortened
from evgraph.view.scene import Box, Edge, FactorNode, Scene
from evgraph.wording import counted

_MOST_LINES = 3
_MOST_FACTORS_A_VARIABLE = 12
_UNARY_COLOUR = "#8a919c"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#cc79a7", "#d55e00", "#009e73", "#0072b2", "#e69f00", "#56b4e9", "#30343b")


class SceneMaker:
    """A graph and its beliefs, with the look-ups that its scenes share.

    Args:
        many_scenes: List all factors at once, where one scene would look up only its own.
    """

    def __init__(
        self,
        graph: FactorGraph,
        beliefs: Mapping[str, Probabilities] | None,
        *,
        observed: Collection[str] = (),
        many_scenes: bool = False,
    ) -> None:
        self.graph, self.beliefs, self._observed = graph, beliefs, observed
        self.headings = {column.name: column.heading for column in graph.columns}
        self._lines: dict[str, list[tuple[str, float | None]]] = {}
        self._factors: dict[str, list[Factor]] = defaultdict(list)
        self._listed = many_scenes
        for factor in graph.factors() if many_scenes else ():
            for name in factor.variables:
                self._factors[name].append(factor)
        groups = [name for name, group in graph._groups().items() if not group.is_unary]
        self._colours = {name: _COLOURS[n % len(_COLOURS)] for n, name in enumerate(groups)}

    def factors_on(self, variable: str) -> list[Factor]:
        if not self._listed and variable not in self._factors:
            self._factors[variable] = self.graph.factors(variable)
        return self._factors[variable]

    def activity(self, variable: str) -> float:
        """The belief that a variable has left its first state."""
        return 0.5 if self.beliefs is None else 1 - float(self.beliefs[variable][0])

    def scene(self, variables: Sequence[str], focus: Collection[str]) -> Scene:
        places = {name: place for place, name in enumerate(variables)}
        among = {
            (factor.group, factor.index): factor
            for name in variables
            for factor in self.factors_on(name)
            if _belongs(factor, places)
        }
        factors = list(among.values())[: _MOST_FACTORS_A_VARIABLE * len(variables)]
        knots = [self._knot(factor, places) for factor in factors]
        drawn = np.bincount(
            np.array([edge.box for knot in knots for edge in knot.edges], int), None, len(places)
        )
        boxes = [
            Box(name, self._lines_of(name), self._remark(name, count), name in focus)
            for name, count in zip(variables, drawn.tolist(), strict=True)
        ]
        scene = Scene(boxes, knots)
        if len(factors) < len(among):
            scene.notes.append(f"Cut to {len(factors):,} of the {len(among):,} factors here.")
        return scene

    def _knot(self, factor: Factor, places: Mapping[str, int]) -> FactorNode:
        gated, strength = factor.kind == "gated", 1.0
        if gated and self.beliefs is not None:
            opening = factor.states[0].index(factor.selector_state)
            strength = float(self.beliefs[factor.variables[0]][opening])
        edges = [
            Edge(places[name], gated and not axis)
            for axis, name in enumerate(factor.variables)
            if name in places
        ]
        return FactorNode(factor, self._colours.get(factor.group, _UNARY_COLOUR), strength, edges)

    def _lines_of(self, variable: str) -> list[tuple[str, float | None]]:
        if variable not in self._lines:
            states = self.graph.states(variable)
            beliefs = None if self.beliefs is None else self.beliefs[variable]
            shown = np.arange(min(len(states), _MOST_LINES))
            if beliefs is not None and len(states) > _MOST_LINES:
                shown = np.sort(np.argsort(-beliefs, kind="stable")[:_MOST_LINES])
            self._lines[variable] = [
                (
                    shortened(self.headings.get(str(states[n]), str(states[n])), 14),
                    None if beliefs is None else float(beliefs[n]),
                )
                for n in shown
            ]
        return self._lines[variable]

    def _remark(self, variable: str, factors_drawn: int) -> str:
        if variable in self._observed:
            return "observed"
        if hidden := len(self.factors_on(variable)) - factors_drawn:
            return f"+{counted(hidden, 'factor')}"
        states = len(self.graph.states(variable))
        return counted(states, "state") if states > _MOST_LINES else ""


def _belongs(factor: Factor, shown: Collection[str]) -> bool:
    """An at-most-one factor holds for any two of its variables; a table needs them all."""
    inside = sum(name in shown for name in factor.variables)
    return inside == len(factor.variables) or (factor.kind == "at-most-one" and inside > 1)
