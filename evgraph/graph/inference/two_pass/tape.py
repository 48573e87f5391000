"""Any junction tree as flat arrays, which one scan reads on the way up and one on the way down.

All cliques' *cells* lie end to end, the leaves' first. Those that share a state of the clique's
separator add up to one *entry* of its message. A *link* adds an entry to a cell of the parent. A
step takes a run of links, and then a run of cells that have all theirs.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from evgraph.graph.inference.numerics import (
    LOG_ZERO,
    MAX,
    SUM,
    Semiring,
    add_at,
    divide,
    exp_below,
    is_zero,
    segment_max,
    segment_sum,
    take,
)
from evgraph.graph.inference.two_pass.pool import FIRST, pooled


class _Collected(NamedTuple):
    cells: Array
    entries: Array
    tops: Array  # [clique], the largest entry. It is taken away, lest the sums lose precision


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Tape:
    """Every array is padded, so that a whole run can be read from any start."""

    term_source: Array  # [term], a log-potential in the pool
    term_cell: Array  # [term], the cell that it is added to
    link_entry: Array
    link_cell: Array
    cell_entry: Array
    entry_clique: Array
    is_root: Array  # [entry]
    is_clique: Array  # [clique]
    steps: Array  # [step, 4]: the start and the length of its links, then of its cells
    link_run: int = field(metadata={"static": True})
    cell_run: int = field(metadata={"static": True})

    def log_partition(self, unary: Array, cells: Array) -> Array:
        return _log_partition(self, pooled(unary, cells))

    def marginals(self, unary: Array, cells: Array) -> tuple[Array, Array]:
        return jax.value_and_grad(self.log_partition)(unary, cells)

    def best(self, unary: Array, cells: Array) -> tuple[Array, Array]:
        """The highest log-weight, and 1 for each state of an assignment that has it."""
        score, flags = self._solve(pooled(unary, cells), MAX)
        return score, flags[FIRST : FIRST + len(unary)]

    def _solve(self, pool: Array, semiring: Semiring) -> tuple[Array, Array]:
        """The total, and the probability that each of the pool's log-potentials counts."""
        cell_clique, cliques = take(self.entry_clique, self.cell_entry), len(self.is_clique)
        cells = segment_sum(take(pool, self.term_source), self.term_cell, len(self.cell_entry))
        scales = segment_max(lax.stop_gradient(cells), cell_clique, cliques)
        found = self._collect(divide(cells, take(scales, cell_clique)), semiring)
        at_roots = divide(found.entries, take(found.tops, self.entry_clique))
        total = jnp.where(self.is_clique, scales + found.tops, 0).sum()
        total += jnp.where(self.is_root, at_roots, 0).sum()

        whole = take(found.entries, self.cell_entry)
        if semiring.maximise:
            number = jnp.arange(len(cells))
            among_best = jnp.where(found.cells == whole, number, len(cells))
            first = jax.ops.segment_min(among_best, self.cell_entry, len(found.entries))
            shares = (number == take(first, self.cell_entry)).astype(cells.dtype)
        else:
            shares = jnp.where(is_zero(found.cells), 0, exp_below(found.cells, whole))
        joint = shares * take(self._distribute(shares), self.cell_entry)
        mass = take(segment_sum(joint, cell_clique, cliques), cell_clique)
        joint /= jnp.where(mass > 0, mass, 1)  # rounding adds up along a deep tree
        return total, segment_sum(take(joint, self.term_cell), self.term_source, len(pool))

    def _collect(self, cells: Array, semiring: Semiring) -> _Collected:
        def step(done: _Collected, runs: Array) -> tuple[_Collected, None]:
            entry, cell = self._links(runs)
            sent = divide(
                take(done.entries, entry), take(done.tops, take(self.entry_clique, entry))
            )
            cells = add_at(done.cells, cell, sent)
            run, entry = (_run(x, runs[2], self.cell_run) for x in (cells, self.cell_entry))
            places = jnp.where(jnp.arange(self.cell_run) < runs[3], entry - entry[0], self.cell_run)
            # Past the run's end this writes LOG_ZERO, over entries that are still to come.
            new = semiring.over_segments(run, places, self.cell_run)
            entries = lax.dynamic_update_slice(done.entries, new, (entry[0],))
            clique = _run(self.entry_clique, entry[0], self.cell_run)
            tops = done.tops.at[clique].max(lax.stop_gradient(new), mode="drop")
            return _Collected(cells, entries, tops), None

        nothing = (jnp.full(len(x), LOG_ZERO, cells.dtype) for x in (self.is_root, self.is_clique))
        return lax.scan(step, _Collected(cells, *nothing), self.steps)[0]

    def _distribute(self, shares: Array) -> Array:
        """`[entry]`, its probability, given each cell's share of its entry."""

        def step(mass: Array, runs: Array) -> tuple[Array, None]:
            entry, cell = self._links(runs)
            joint = take(shares, cell) * take(mass, take(self.cell_entry, cell))
            return add_at(mass, entry, joint), None

        return lax.scan(step, self.is_root.astype(shares.dtype), self.steps, reverse=True)[0]

    def _links(self, runs: Array) -> tuple[Array, Array]:
        entry, cell = (_run(x, runs[0], self.link_run) for x in (self.link_entry, self.link_cell))
        return entry, jnp.where(jnp.arange(self.link_run) < runs[1], cell, len(self.cell_entry))


@jax.custom_jvp
def _log_partition(tape: Tape, pool: Array) -> Array:
    return tape._solve(pool, SUM)[0]


@_log_partition.defjvp
def _expected_counts(primals: Any, tangents: Any) -> tuple[Array, Array]:
    """The way down is the gradient, at a cost that does not grow with the number of steps."""
    total, counts = primals[0]._solve(primals[1], SUM)
    return total, (counts * tangents[1]).sum()


def _run(values: Array, start: Array, length: int) -> Array:
    return lax.dynamic_slice(values, (start,), (length,), allow_negative_indices=False)
