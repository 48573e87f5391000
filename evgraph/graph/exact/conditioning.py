"""Graphs too wide for a junction tree, made narrow by holding some of their variables fixed."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from evgraph.arrays import Floats, Ints
from evgraph.graph.exact.cliques import Cliques
from evgraph.graph.exact.factorisation import Restriction, score
from evgraph.graph.exact.junction_tree import SumTree
from evgraph.graph.exact.mini_buckets import MiniBuckets
from evgraph.graph.exact.ordering import cut_elimination, in_order, neighbours
from evgraph.graph.exact.tables import ScopedTable

_CHAINS = 32
_BLOCK_CELLS = 64  # of a family, for each chain
_LEAST_BLOCKS = 4
_GUESS_CELLS = 2**22
_GUESSES = 256
_PENALTY = 1e6  # for each factor that forbids a chain's state, until the chain finds a way out


class Block:
    """The variables that are solved exactly while the rest are held, in several chains at once.

    The chain is one more variable, which takes the held ones' place in each table.
    """

    def __init__(
        self, restriction: Restriction, most_cells: int, reluctance: Sequence[float], chains: int
    ) -> None:
        sizes, scopes = restriction.sizes, restriction.scopes
        self.order, self.held = cut_elimination(sizes, scopes, most_cells, reluctance)
        self._chain, self._is_held = len(sizes), set(self.held)
        self._sizes = [*(1 if v in self._is_held else size for v, size in enumerate(sizes)), chains]
        free = [tuple(v for v in scope if v not in self._is_held) for scope in scopes]
        families = in_order(neighbours(self._sizes[:-1], free), self.order)
        with_chain = [*((*family, self._chain) for family in families), (self._chain,)]
        self._cliques = Cliques(self._sizes, with_chain, merge=False)

    def solve(self, tables: Sequence[ScopedTable], places: Ints) -> SumTree:
        """The tree of the block, with the held variables as in `places[variable, chain]`."""
        parts, constants = self._cliques.share_out(self._given(table, places) for table in tables)
        return SumTree(self._cliques, parts, float(sum(constants)))

    def redraw(self, tables: Sequence[ScopedTable], places: Ints, rng: np.random.Generator) -> None:
        chains = np.arange(places.shape[1])
        places[self.order] = self.solve(tables, places).sample(len(chains), rng, chains)[self.order]

    def _given(self, table: ScopedTable, places: Ints) -> ScopedTable:
        if self._is_held.isdisjoint(table.scope):
            return table
        held = [variable for variable in table.scope if variable in self._is_held]
        free = [variable for variable in table.scope if variable not in self._is_held]
        return ScopedTable((self._chain, *free), table.along([*held, *free])[tuple(places[held])])


def bounds(restriction: Restriction, most_cells: int) -> tuple[float, float]:
    """Mini-buckets from above. From below, the exact sum with some variables held at a guess."""
    buckets = _mini_buckets(restriction, most_cells)
    if buckets.upper == -np.inf:
        return -np.inf, -np.inf
    rng, tables = np.random.default_rng(0), restriction.tables
    guesses = buckets.sample(_GUESSES, rng)
    softened = _softened(tables)
    best = guesses[:, [score(softened, guesses).argmax()]]
    room, lower = _family_cells(restriction, most_cells // _LEAST_BLOCKS), -np.inf
    for block in islice(_blocks(restriction, room, 1, rng), _LEAST_BLOCKS):
        lower = max(lower, block.solve(tables, best).log_partition)
        block.redraw(softened, best, rng)
    return min(lower, buckets.upper), buckets.upper


def gibbs(restriction: Restriction, count: int, burn_in: int, rng: np.random.Generator) -> Ints:
    """`[variable, count]`, by Gibbs sampling of large blocks. A step redraws one block.

    Raises:
        ValueError: If no chain finds a possible assignment.
    """
    chains, tables = min(count, _CHAINS), _softened(restriction.tables)
    blocks = list(_blocks(restriction, _BLOCK_CELLS, chains, rng))
    places = _mini_buckets(restriction, _GUESS_CELLS).sample(chains, rng)
    for _ in range(burn_in):
        for block in blocks:
            block.redraw(tables, places, rng)
    possible = np.flatnonzero(score(restriction.tables, places) > -np.inf)
    if not len(possible):
        raise ValueError(
            "Gibbs sampling found no possible assignment, though there may be one. "
            "Try a longer burn_in."
        )
    places, drawn = places[:, np.resize(possible, chains)], []
    for _ in range(-(-count // chains)):
        for block in blocks:
            block.redraw(restriction.tables, places, rng)
        drawn.append(places.copy())
    return np.concatenate(drawn, axis=1)[:, :count]


def _blocks(
    restriction: Restriction, most_cells: int, chains: int, rng: np.random.Generator
) -> Iterator[Block]:
    """Different blocks, until each variable has been in one."""
    always_held = np.array(restriction.sizes) > 1
    count = 0
    while always_held.any() or count < _LEAST_BLOCKS:
        reluctance: Floats = rng.uniform(1, 2, len(always_held)) * np.where(always_held, 1e9, 1)
        yield (block := Block(restriction, most_cells, reluctance.tolist(), chains))
        always_held[block.order] = False
        count += 1


def _mini_buckets(restriction: Restriction, most_cells: int) -> MiniBuckets:
    sizes, room = restriction.sizes, _family_cells(restriction, most_cells)
    order, cut = cut_elimination(sizes, restriction.scopes, room, [1] * len(sizes))
    return MiniBuckets(sizes, restriction.tables, [*order, *reversed(cut)], room)


def _family_cells(restriction: Restriction, most_cells: int) -> int:
    return max(most_cells // len(restriction.sizes), 4)


def _softened(tables: Sequence[ScopedTable]) -> list[ScopedTable]:
    return [ScopedTable(scope, np.where(logs > -np.inf, logs, -_PENALTY)) for scope, logs in tables]
