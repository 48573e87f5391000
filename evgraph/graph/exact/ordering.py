"""The order in which variables are eliminated, which decides how large the tables become."""

import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from evgraph.graph.exact.tables import Scope

Neighbours = dict[int, set[int]]

_WORK_OF_A_NEIGHBOUR = 400  # a search's time for each member of a family, in a solver's cells
_MOST_FRUITLESS_TRIES = 24
_WITHIN_REACH = 32  # times the limit: more than luck is likely to save


class Elimination(NamedTuple):
    """Attributes:
    families: Each variable in its turn, followed by its neighbours at that time.
    cells: Of a table on each family. If that is over the ceiling, the families stop there.
    """

    families: list[Scope]
    cells: int

    @property
    def width(self) -> int:
        return max(map(len, self.families), default=1) - 1


def best_elimination(
    sizes: Sequence[int],
    scopes: Sequence[Scope],
    limit: int,
    ceiling: int,
    known: Sequence[int] = (),
) -> Elimination:
    """The best of several greedy orders, sought for less time than its tables will take.

    Variables with one state have no family, and must be in no scope.

    Args:
        limit: The most cells that are of use.
        ceiling: The cells at which an order is given up.
        known: An order to try first.
    """
    for scope in scopes:
        if len(scope) > 2 and (cells := _cells(sizes, scope)) > ceiling:
            return Elimination([scope], cells)
    near = neighbours(sizes, scopes)
    tries = _tries(sizes, near, known)
    best = _measured(sizes, next(tries), ceiling)
    work = one_try = _WORK_OF_A_NEIGHBOUR * sum(map(len, best.families))
    fruitless = 0
    for number, families in enumerate(tries if near else ()):
        is_far = best.cells > _WITHIN_REACH * limit and number >= 3
        is_enough = work > best.cells and best.cells <= limit
        if is_far or is_enough or fruitless >= _MOST_FRUITLESS_TRIES or work > 4 * limit:
            break
        found = _measured(sizes, families, min(best.cells, ceiling))
        work, fruitless = work + one_try, fruitless + 1
        if found.cells < min(best.cells, ceiling):
            best, fruitless = found, 0
    return best


def quick_elimination(sizes: Sequence[int], scopes: Sequence[Scope], ceiling: int) -> Elimination:
    """One greedy order, given up at the `ceiling`."""
    return best_elimination(sizes, scopes, 0, ceiling)


def cut_elimination(
    sizes: Sequence[int], scopes: Sequence[Scope], most_cells: int, reluctance: Sequence[float]
) -> tuple[list[int], list[int]]:
    """An order in which no family has over `most_cells`, and the variables cut out to get it.

    Of a family that is too large, the variable with the least `reluctance` for each of its
    neighbours goes. Variables of infinite reluctance go last.
    """
    near = neighbours(sizes, scopes)
    queue = sorted((len(others), variable) for variable, others in near.items())
    order, cut = [], []
    while queue:
        degree, variable = heapq.heappop(queue)
        if variable not in near or degree != len(near[variable]):
            continue
        family = variable, *near[variable]
        if degree and _cells(sizes, family) > most_cells:
            cut.append(min(family, key=lambda member: reluctance[member] / len(near[member])))
            changed = _remove(near, cut[-1])
        else:
            order.append(variable)
            changed = _eliminate(near, variable)
        for other in changed:
            heapq.heappush(queue, (len(near[other]), other))
    return order, cut


def neighbours(sizes: Sequence[int], scopes: Iterable[Scope]) -> Neighbours:
    near: Neighbours = {variable: set() for variable, size in enumerate(sizes) if size > 1}
    for scope in scopes:
        for variable in scope:
            near[variable].update(scope)
    for variable, others in near.items():
        others.discard(variable)
    return near


def in_order(near: Neighbours, order: Iterable[int]) -> Iterator[Scope]:
    """The families of a given order. It suffices to pass each on to its next member."""
    turns = {variable: turn for turn, variable in enumerate(order) if variable in near}
    passed: Neighbours = {}
    for variable, turn in turns.items():
        later = {other for other in near[variable] if turns[other] > turn}
        later |= passed.pop(variable, set()) - {variable}
        yield variable, *later
        if later:
            passed.setdefault(min(later, key=turns.__getitem__), set()).update(later)


def _tries(
    sizes: Sequence[int], near: Neighbours, known: Sequence[int]
) -> Iterator[Iterator[Scope]]:
    """Orders without end. Each costs nothing until its families are read."""
    ones = [1] * len(sizes)
    if near.keys() <= set(known):
        yield in_order(near, known)
    yield _least_fill(near, sizes, ones, ones)
    yield _swept(near, len(sizes))
    weights = [ones] if len({sizes[variable] for variable in near}) < 2 else [sizes, ones]
    if len(weights) > 1:
        yield _least_fill(near, sizes, sizes, ones)
    rng = np.random.default_rng(0)
    for number in count():
        noise = np.exp(rng.normal(0, (0.01, 0.1, 0.3)[number % 3], len(sizes))).tolist()
        yield _least_fill(near, sizes, weights[number % len(weights)], noise)


def _measured(sizes: Sequence[int], families: Iterable[Scope], ceiling: int) -> Elimination:
    kept, cells = [], 0
    for family in families:
        kept.append(family)
        if (cells := cells + _cells(sizes, family)) > ceiling:
            break
    return Elimination(kept, cells)


def _swept(near: Neighbours, count: int) -> Iterator[Scope]:
    """From one end of the graph to the other, which suits grids far better than greed does."""
    rows = np.repeat(list(near), [len(others) for others in near.values()])
    columns = np.fromiter(chain.from_iterable(near.values()), int)
    links = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (count, count))
    yield from in_order(near, reverse_cuthill_mckee(links, symmetric_mode=True).tolist())


def _least_fill(
    near: Neighbours, sizes: Sequence[int], weights: Sequence[int], noise: Sequence[float]
) -> Iterator[Scope]:
    """Always the variable that joins the fewest pairs, each counted by its two `weights`.

    The counts are kept up to date as pairs are joined, since counting anew is far slower.
    """
    near = {variable: set(others) for variable, others in near.items()}

    def weigh(variables: set[int]) -> int:
        return sum(map(weights.__getitem__, variables))

    total = weigh if max(weights, default=1) > 1 else len
    around = {variable: total(others) for variable, others in near.items()}
    bits = [math.log2(size) for size in sizes]
    span = {variable: sum(map(bits.__getitem__, near[variable])) for variable in near}
    fill = {
        variable: sum(
            weights[other] * (around[variable] - weights[other] - total(others & near[other]))
            for other in others
        )
        // 2
        for variable, others in near.items()
    }

    def entry(variable: int) -> tuple[float, float, int]:
        return fill[variable] * noise[variable], span[variable] + bits[variable], variable

    queue = sorted(map(entry, near))
    while queue:
        variable = (first := heapq.heappop(queue))[-1]
        if variable not in near or first != entry(variable):
            continue
        others = near[variable]
        yield variable, *others
        changed = set(others)
        for one in others if fill[variable] else ():
            for two in others - near[one] - {one}:
                shared = near[one] & near[two]
                for common in shared:
                    fill[common] -= weights[one] * weights[two]
                changed |= shared
                both = total(shared)
                for end, new in (one, two), (two, one):
                    fill[end] += weights[new] * (around[end] - both)
                    near[end].add(new)
                    around[end] += weights[new]
                    span[end] += bits[new]
        for other in _remove(near, variable):
            around[other] -= weights[variable]
            span[other] -= bits[variable]
            fill[other] -= weights[variable] * (around[other] - around[variable] + weights[other])
        for other in changed - {variable}:
            heapq.heappush(queue, entry(other))


def _remove(near: Neighbours, variable: int) -> set[int]:
    others = near.pop(variable)
    for other in others:
        near[other].remove(variable)
    return others


def _eliminate(near: Neighbours, variable: int) -> set[int]:
    others = _remove(near, variable)
    for other in others:
        near[other] |= others - {other}
    return others


def _cells(sizes: Sequence[int], variables: Iterable[int]) -> int:
    return math.prod(map(sizes.__getitem__, variables))
