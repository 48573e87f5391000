"""How a stage's tables lie in memory, and the few moves between their parts.

A factor has an *edge* to each of its variables, an edge has a *slot* for each of the variable's
states, and a table has a *cell* for each joint state. Slots come in *blocks*, each for the edges
on one or more axes of the tables. A block's edges are numbered `axis * factor_capacity + factor`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from evgraph.graph.inference.numerics import LOG_ZERO, Semiring, everywhere, is_zero, stored, take

Blocks = tuple[Array, ...]

_WIDE_TABLE = 100  # cells, from which exponentials take most of the time
_LEAST_SAFE_SUM = 1e-25  # far enough above float32's least number to hide any term that was lost


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class RaggedLayout:
    """Tables of any shapes, end to end, so that a wide variable pads no other. One block."""

    slot_states: Blocks  # ([slot],)
    slot_edge: Array  # [slot]
    cell_slot: Array  # [axis, cell]
    factor_capacity: int = field(metadata={"static": True})

    @property
    def arity(self) -> int:
        return self.cell_slot.shape[-2]

    def to_tables(self, cells: Array) -> Array:
        return jnp.where(self.cell_slot[0] < len(self.slot_edge), cells, LOG_ZERO)

    def to_cells(self, tables: Array) -> Array:
        return tables

    def multiply(self, tables: Array, blocks: Blocks) -> Array:
        """Each table times the messages on all its edges."""
        return sum((take(blocks[0], index) for index in self.cell_slot), tables)

    def contract(self, tables: Array, blocks: Blocks, semiring: Semiring) -> Blocks:
        """Onto each edge, the marginal of its table times the messages on its other edges."""
        joint = stored(self.multiply(tables, blocks))
        repeated = jnp.broadcast_to(joint, self.cell_slot.shape)
        return (semiring.over_segments(repeated, self.cell_slot, len(self.slot_edge)) - blocks[0],)

    def total(self, tables: Array, blocks: Blocks, semiring: Semiring) -> Array:
        """`[factor]`, the whole of each table times the messages on all its edges."""
        joint = self.multiply(tables, blocks)
        return semiring.over_segments(joint, self._cell_factor(), self.factor_capacity)

    def slots_to_edges(self, block: Array, semiring: Semiring) -> Array:
        return semiring.over_segments(block, self.slot_edge, self.arity * self.factor_capacity)

    def edges_to_slots(self, edges: Array) -> Array:
        return take(edges, self.slot_edge)

    def factors_to_slots(self, factors: Array) -> Array:
        return take(stored(jnp.tile(factors, self.arity)), self.slot_edge)

    def factors_to_tables(self, factors: Array) -> Array:
        return take(factors, self._cell_factor())

    def _cell_factor(self) -> Array:
        first_slot = self.cell_slot[0]
        real = first_slot < len(self.slot_edge)
        return jnp.where(real, take(self.slot_edge, first_slot), self.factor_capacity)


class DenseTables(NamedTuple):
    """Log-potentials and, where tables are wide, `exp(logs - top)` with each table's `top`."""

    logs: Array
    scaled: tuple[Array, Array] | None


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class DenseLayout:
    """Tables padded to one shape, in an array whose last axis is the factor. A block an axis.

    Arithmetic then vectorises over the factors, where gathers and scatters do not. A padding
    cell may hold any number, since one of its states is padding. The last factor is padding.
    """

    slot_states: Blocks  # [state, factor] for each axis
    table_cell: Array  # [*shape, factor], where each cell lies among the flat ones
    cell_table: Array  # [cell], the inverse; padding for the cells of other batches

    @property
    def arity(self) -> int:
        return len(self.slot_states)

    @property
    def factor_capacity(self) -> int:
        return self.table_cell.shape[-1]

    def to_tables(self, cells: Array) -> DenseTables:
        logs = stored(take(cells, self.table_cell))
        if math.prod(logs.shape[:-1]) < _WIDE_TABLE:
            return DenseTables(logs, None)
        top = lax.stop_gradient(logs)
        for _ in range(self.arity):
            top = stored(reduce(lax.max, jnp.unstack(top)))
        return DenseTables(logs, (stored(jnp.exp(logs - top)), top))

    def to_cells(self, tables: Array) -> Array:
        return take(stored(tables).ravel(), self.cell_table)

    def multiply(self, tables: DenseTables, blocks: Blocks) -> Array:
        joint = tables.logs
        for axis, block in enumerate(blocks):
            joint = joint + lax.broadcast_in_dim(block, joint.shape, (axis, self.arity))
        return joint

    def contract(self, tables: DenseTables, blocks: Blocks, semiring: Semiring) -> Blocks:
        """Wide tables are multiplied as probabilities, unless a sum then nearly underflows."""

        def in_log_space() -> Blocks:
            return _contract(tables.logs, blocks, jnp.add, semiring.over)

        if tables.scaled is None or semiring.maximise:
            return in_log_space()
        scaled, top = tables.scaled
        tops = [stored(reduce(lax.max, jnp.unstack(lax.stop_gradient(block)))) for block in blocks]
        messages = tuple(
            stored(jnp.exp(block - most)) for block, most in zip(blocks, tops, strict=True)
        )
        sums = _contract(scaled, messages, jnp.multiply, lambda parts: reduce(lax.add, parts))
        # What is sent to a state that is ruled out does not matter.
        safe = [
            (part > _LEAST_SAFE_SUM) | is_zero(block)
            for part, block in zip(sums, blocks, strict=True)
        ]

        def from_sums() -> Blocks:
            return tuple(
                jnp.log(jnp.maximum(part, _LEAST_SAFE_SUM))
                + sum(tops[:axis] + tops[axis + 1 :], top)
                for axis, part in enumerate(sums)
            )

        return lax.cond(everywhere(jnp.concatenate(safe)), from_sums, in_log_space)

    def total(self, tables: DenseTables, blocks: Blocks, semiring: Semiring) -> Array:
        return self.slots_to_edges(self.contract(tables, blocks, semiring)[0] + blocks[0], semiring)

    def slots_to_edges(self, block: Array, semiring: Semiring) -> Array:
        return stored(semiring.over(jnp.unstack(block)))

    def edges_to_slots(self, edges: Array) -> Array:
        return edges

    def factors_to_slots(self, factors: Array) -> Array:
        return factors

    def factors_to_tables(self, factors: Array) -> Array:
        return factors


def _contract(
    tables: Array,
    blocks: Blocks,
    times: Callable[[Array, Array], Array],
    combine: Callable[[list[Array]], Array],
) -> Blocks:
    """Unrolled over the states, so that each result is one loop over the factors."""

    def onto(kept: int) -> Array:
        parts = [tables]
        for axis in reversed(range(len(blocks))):
            if axis != kept:
                parts = [
                    times(piece, row)
                    for part in parts
                    for piece, row in zip(jnp.unstack(part, axis=axis), rows[axis], strict=True)
                ]
        return stored(combine(parts))

    rows = [jnp.unstack(block) for block in blocks]
    return tuple(map(onto, range(len(blocks))))


Layout = RaggedLayout | DenseLayout

Tables = Any
"""What a layout's `to_tables` gave, for that layout's methods."""
