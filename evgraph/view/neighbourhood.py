"""Choosing the part of a graph that is small enough to read."""

import heapq
from collections import defaultdict
from collections.abc import Sequence

from evgraph.view.staging import SceneMaker


def nearest_variables(
    stage: SceneMaker, around: Sequence[str], radius: int, limit: int
) -> list[str]:
    """Up to `limit` variables within `radius` factors, nearest first."""
    chosen = dict.fromkeys(around[:limit])
    ring = list(chosen)
    for _ in range(min(radius, limit)):
        known = len(chosen)
        for variable in ring:
            for factor in stage.factors_on(variable):
                for name in factor.variables:
                    if len(chosen) == limit:
                        return list(chosen)
                    chosen[name] = None
        ring = list(chosen)[known:]
    return list(chosen)


class Ties:
    """How much the columns of a graph bear on one another: links first, then shared factors."""

    def __init__(self, stage: SceneMaker) -> None:
        self._stage, self._columns = stage, stage.graph.columns
        self.places = {column.name: place for place, column in enumerate(self._columns)}
        self.owners = {
            name: place
            for place, column in enumerate(self._columns)
            for name in column.variables.values()
        }
        self._links: dict[int, dict[int, float]] = defaultdict(dict)
        for place, column in enumerate(self._columns):
            for row, variable in column.variables.items():
                for other, belief in self._linked(row, variable):
                    self._links[place][other] = self._links[other][place] = belief

    def most_linked(self) -> int:
        return max(range(len(self._columns)), key=lambda place: sum(self._links[place].values()))

    def strongest(
        self, around: Sequence[int], radius: int, limit: int, preferred: Sequence[int] = ()
    ) -> list[int]:
        """Up to `limit` columns within `radius` ties of those given, in the graph's order."""
        chosen: set[int] = set()
        waiting = [(-2.0, rank, place, 0) for rank, place in enumerate(around)]
        waiting += [(-1.5, rank, place, radius) for rank, place in enumerate(preferred)]
        while waiting and len(chosen) < limit:
            *_, place, distance = heapq.heappop(waiting)
            if place not in chosen:
                chosen.add(place)
                for other, tie in self._of(place).items() if distance < radius else ():
                    heapq.heappush(waiting, (-tie, abs(other - place), other, distance + 1))
        return sorted(chosen)

    def _linked(self, row: str, variable: str) -> list[tuple[int, float]]:
        if row in self.places:
            return [(self.places[row], self._stage.activity(variable))]
        states, beliefs = self._stage.graph.states(variable), self._stage.beliefs
        shares = [0.5] * len(states) if beliefs is None else beliefs[variable].tolist()
        named = zip(map(str, states), shares, strict=True)
        return [(self.places[state], share) for state, share in named if state in self.places]

    def _of(self, place: int) -> dict[int, float]:
        ties = dict(self._links[place])
        for variable in self._columns[place].variables.values():
            for factor in self._stage.factors_on(variable):
                for name in factor.variables if factor.kind != "gated" else ():
                    other = self.owners.get(name, place)
                    if other != place and other not in ties:
                        ties[other] = self._stage.activity(name) / 2
        return ties
