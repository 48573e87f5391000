"""Writing a junction tree out as a `Tape`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from evgraph.arrays import Ints
from evgraph.graph.build.groups import FactorGroup
from evgraph.graph.exact.cliques import Cliques
from evgraph.graph.exact.factorisation import Factorisation
from evgraph.graph.exact.ordering import Elimination
from evgraph.graph.exact.tables import ScopedTable
from evgraph.graph.inference.two_pass.pool import FIRST, FORBIDDEN, NEUTRAL
from evgraph.graph.inference.two_pass.tape import Tape
from evgraph.graph.ragged import padded, row_and_place

_LONGEST_RUN = 4096


class Recording:
    """A tape's arrays before padding. Cell 0 is a clique for the tables that have no axis.

    Args:
        first_cells: Where each group that is not unary starts, after the pool's constants.
    """

    def __init__(
        self,
        whole: Factorisation,
        groups: Mapping[str, FactorGroup],
        elimination: Elimination,
        first_cells: Mapping[str, int],
    ) -> None:
        cliques = Cliques(whole.sizes.tolist(), elimination.families, merge=False)
        members = cliques.members
        heights = [0] * len(members)
        for number, clique in enumerate(members):
            if clique.parent >= 0:
                heights[clique.parent] = max(heights[clique.parent], heights[number] + 1)
        order = sorted(range(len(members)), key=heights.__getitem__)
        rows = np.array([1, *(members[number].rows for number in order)])
        entries = np.array([1, *(math.prod(members[number].shape[1:]) for number in order)])
        first_entry = dict(zip(order, entries.cumsum().tolist(), strict=False))
        parts, constants = cliques.share_out(_sources(whole, groups, first_cells))

        spread = cache(_spread)
        terms: list[Any] = [np.array([NEUTRAL, *constants])]
        links: list[Any] = [np.zeros(0, int)]
        for number in order:
            shape = members[number].shape
            terms += (part.ravel()[spread(part.shape, shape)] for part in parts[number])
            for child in cliques.children[number]:
                links.append(first_entry[child] + spread(members[child].in_parent, shape))
        cells = rows * entries
        term_counts = np.array([len(terms[0]), *(len(parts[number]) for number in order)])
        link_counts = np.array([0, *(len(cliques.children[number]) for number in order)])
        self.term_source, self.term_cell = np.concatenate(terms), _cells(cells, term_counts)
        self.link_entry, self.link_cell = np.concatenate(links), _cells(cells, link_counts)
        self.cell_entry = row_and_place(rows.repeat(entries))[0]
        self.entry_clique = row_and_place(entries)[0]
        self.is_root = np.repeat([True, *(members[number].parent < 0 for number in order)], entries)
        self.cliques, self.widest = len(rows), int(rows.max())
        levels = np.array([0, *sorted(heights)])
        self.level_links = np.bincount(levels, cells * link_counts).astype(int).tolist()
        self.level_cells = np.bincount(levels, cells).astype(int).tolist()

    def steps(self, link_run: int, cell_run: int) -> Iterator[tuple[int, int, int, int]]:
        """Cliques of one height need nothing from one another."""
        entry_starts = np.searchsorted(self.cell_entry, self.cell_entry).tolist()
        link_spans = pairwise(accumulate(self.level_links, initial=0))
        cell_spans = pairwise(accumulate(self.level_cells, initial=0))
        for (link, link_end), (cell, cell_end) in zip(link_spans, cell_spans, strict=True):
            while link_end - link > link_run:
                yield link, link_run, cell, 0
                link += link_run
            while cell < cell_end:
                end = entry_starts[cell + cell_run] if cell + cell_run < cell_end else cell_end
                yield link, link_end - link, cell, end - cell
                link, cell = link_end, end


def tapes(recordings: Sequence[Recording], pool_size: int) -> list[Tape]:
    """Of one shape, so that they stack."""
    link_run = max(_run(one.level_links, 1) for one in recordings)
    cell_run = max(_run(one.level_cells, one.widest) for one in recordings)
    steps = [list(one.steps(link_run, cell_run)) for one in recordings]
    terms = max(len(one.term_cell) for one in recordings)
    links = max(len(one.link_cell) for one in recordings) + link_run
    cells = max(len(one.cell_entry) for one in recordings) + cell_run
    entries = max(len(one.entry_clique) for one in recordings) + cell_run
    cliques = max(one.cliques for one in recordings)

    def tape(one: Recording, runs: list[tuple[int, int, int, int]]) -> Tape:
        idle = [(0, 0, len(one.cell_entry), 0)] * (max(map(len, steps)) - len(runs))
        arrays: tuple[Any, ...] = (
            padded(one.term_source, terms, pool_size),
            padded(one.term_cell, terms, cells),
            padded(one.link_entry, links, entries),
            padded(one.link_cell, links, cells),
            padded(one.cell_entry, cells, len(one.entry_clique)),
            padded(one.entry_clique, entries, cliques),
            padded(one.is_root, entries, False).astype(bool),
            np.arange(cliques) < one.cliques,
            np.array(runs + idle, np.int32),
        )
        return Tape(*arrays, link_run=link_run, cell_run=cell_run)  # type: ignore[misc]

    return list(map(tape, recordings, steps))


def _sources(
    whole: Factorisation, groups: Mapping[str, FactorGroup], first_cells: Mapping[str, int]
) -> Iterator[ScopedTable]:
    """The tables, with each cell's place in the pool for its value."""
    sizes = whole.sizes.tolist()
    places = {
        n: FIRST + first + np.arange(len(groups[n].cells)) for n, first in first_cells.items()
    }
    unary = (
        ScopedTable((variable,), np.arange(FIRST + start, FIRST + start + sizes[variable]))
        for variable, start in enumerate(whole.starts[: whole.visible].tolist())
    )
    for scope, values in (*whole.filled(places, NEUTRAL, FORBIDDEN), *unary):
        yield ScopedTable(tuple([v for v in scope if sizes[v] > 1]), values.squeeze())


def _spread(shape: tuple[int, ...], wider: tuple[int, ...]) -> Ints:
    """For each cell of a clique, whose first axis runs fastest, the cell of `shape` over it."""
    cells = np.broadcast_to(np.arange(math.prod(shape)).reshape(shape), wider)
    return np.moveaxis(cells, 0, -1).ravel()


def _cells(counts: Ints, times: Ints) -> Ints:
    """The numbers of each clique's cells, so many `times` over."""
    table, place = row_and_place(counts.repeat(times))
    return (counts.cumsum() - counts).repeat(times)[table] + place


def _run(by_level: list[int], least: int) -> int:
    """About a level's mean, so that padding and the number of steps both stay small."""
    return max(min(-(-sum(by_level) // len(by_level)), _LONGEST_RUN), least)
