"""The passes over a junction tree: up to the roots in log space, then down again.

The way up leaves each clique with its eliminated variables' distribution given the rest. The way
down multiplies these together for marginals, draws from them, or follows their maxima.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np

from evgraph.arrays import Floats, Ints
from evgraph.graph.exact.cliques import Clique, Cliques
from evgraph.graph.exact.tables import add_up, draw_rows, exponentiate, subtract_top, sum_onto

Parts = Sequence[Sequence[Floats]]
"""Each clique's log-potentials, as tables that broadcast to its shape."""


class SumTree:
    """Its tables are used up by the first way down.

    Attributes:
        weights: For each clique, a matrix whose columns are in proportion to those distributions.
    """

    def __init__(self, cliques: Cliques, parts: Parts, constant: float) -> None:
        self.cliques = cliques
        self.weights: list[Floats] = []
        self._sums: list[Floats] = []

        def eliminate(logs: Floats) -> Floats:
            sums, top = exponentiate(logs)
            self.weights.append(logs)
            self._sums.append(np.maximum(sums, 1, out=sums))  # 0 only where `top` is -inf
            return np.log(sums) + top

        self.log_partition = constant + _collect(cliques, parts, eliminate)

    def joints(self) -> Iterator[tuple[int, Floats]]:
        """Each clique's number and joint probabilities, from the roots down."""
        members = self.cliques.members
        shared: dict[int, Floats] = {}
        for number in reversed(range(len(members))):
            joint = self.weights.pop()
            joint *= shared.pop(number, np.ones(1)).ravel() / self._sums.pop()
            known = [joint.reshape(members[number].shape)]
            children = self.cliques.children[number]
            for child in sorted(children, key=lambda child: -len(self._sums[child])):
                shape = members[child].in_parent
                source = next(t for t in reversed(known) if all(map(int.__ge__, t.shape, shape)))
                shared[child] = source if source.shape == shape else sum_onto(source, shape)
                known[1:] = [*known[1:][-3:], shared[child]]
            yield number, known[0]

    def marginals(self, starts: Sequence[int], states: int) -> Floats:
        """`[state]`, with each variable's probabilities from its place in `starts` on."""
        found = np.ones(states)
        for number, joint in self.joints():
            clique = self.cliques.members[number]
            rest = np.add.reduce(joint.reshape(clique.rows, -1), 1)
            for variable, size in zip(
                clique.scope[: clique.eliminated], clique.shape, strict=False
            ):
                rest = rest.reshape(size, -1)
                np.add.reduce(rest, 1, out=found[starts[variable] : starts[variable] + size])
                rest = np.add.reduce(rest)
        return found

    def sample(self, count: int, rng: np.random.Generator, last: Ints | None = None) -> Ints:
        """`[variable, count]`. The states of the `last` variable may be given, if it is a root."""
        places = np.zeros((len(self.cliques.sizes), count), int)
        for clique in reversed(self.cliques.members):
            weights = self.weights.pop()
            if last is not None and clique.scope == (len(places) - 1,):
                places[-1] = last
                continue
            rows = draw_rows(weights.cumsum(axis=0, out=weights), _columns(clique, places), rng)
            _assign(clique, rows, places)
        return places


class MaxTree:
    """Each clique keeps its regrets: what each row loses against its column's best."""

    def __init__(self, cliques: Cliques, parts: Parts, constant: float) -> None:
        self._cliques = cliques
        self._regrets: list[Floats] = []

        def eliminate(logs: Floats) -> Floats:
            self._regrets.append(logs)
            return subtract_top(logs)

        self.best_score = constant + _collect(cliques, parts, eliminate)

    def ranked(self) -> Iterator[tuple[Ints, float]]:
        """Every possible assignment and its log-weight, the best first (after Nilsson 1998).

        Each follows an earlier one down to some clique, takes a worse row there, and then the
        best rows. So its weight is known before it is written out.
        """
        members = self._cliques.members
        tickets = count()
        places = np.zeros((len(self._cliques.sizes), 1), int)
        queue = [(-self.best_score, next(tickets), places, len(members) - 1, 0)]
        while queue:
            loss, _, places, turn, rank = heapq.heappop(queue)
            places, detours = places.copy(), []
            for number in range(turn, -1, -1):
                regrets = self._regrets[number][:, _columns(members[number], places)[0]]
                rows = _best_rows(regrets, rank + 2)
                _assign(members[number], rows[rank : rank + 1], places)
                if rank + 1 < len(rows) and regrets[rows[rank + 1]] > -np.inf:
                    further = regrets[rows[rank]] - regrets[rows[rank + 1]]
                    detours.append((loss + further, next(tickets), places, number, rank + 1))
                rank = 0
            yield places[:, 0], float(-loss)
            for detour in detours:
                heapq.heappush(queue, detour)


def _collect(cliques: Cliques, parts: Parts, eliminate: Callable[[Floats], Floats]) -> float:
    """The way up. Returns the sum of the roots' messages."""
    received: dict[int, list[Floats]] = {}
    total = 0.0
    for number, clique in enumerate(cliques.members):
        logs = add_up([*parts[number], *received.pop(number, ())], clique.shape)
        message = eliminate(logs.reshape(clique.rows, -1))
        if clique.parent < 0:
            total += message.item()
        else:
            received.setdefault(clique.parent, []).append(message.reshape(clique.in_parent))
    return total


def _columns(clique: Clique, places: Ints) -> Ints:
    columns = np.zeros(places.shape[1], int)
    for axis in range(clique.eliminated, len(clique.scope)):
        columns = columns * clique.shape[axis] + places[clique.scope[axis]]
    return columns


def _assign(clique: Clique, rows: Ints, places: Ints) -> None:
    inner = slice(clique.eliminated)
    places[list(clique.scope[inner])] = np.unravel_index(rows, clique.shape[inner])


def _best_rows(regrets: Floats, count: int) -> Ints:
    """At least the `count` best, in order. Ties go to the first."""
    if len(regrets) <= 64 * count:
        return np.argsort(-regrets, kind="stable")
    rows = np.flatnonzero(regrets >= np.partition(regrets, -count)[-count])
    return rows[np.argsort(-regrets[rows], kind="stable")]
