"""How a stage's tables lie in memory, and the few moves between their parts.

A factor has an *edge* to each of its variables, an edge has a *slot* for each of the variable's
states, and a table has a *cell* for each joint state. Messages are flat arrays over slots.
Edges are numbered axis by axis: `axis * factor_capacity + factor`.
"""

import math
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import jax
import jax.numpy as jnp
from jax import Array

from evgraph.graph.numerics import Semiring, take


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class RaggedLayout:
    """Tables of any shapes, end to end, so that a wide variable pads no other."""

    cell_slot: Array  # [axis, cell]
    slot_edge: Array  # [slot]
    factor_capacity: int = field(metadata={"static": True})

    @property
    def arity(self) -> int:
        return self.cell_slot.shape[-2]

    @property
    def cell_capacity(self) -> int:
        return self.cell_slot.shape[-1]

    def to_tables(self, cells: Array) -> Array:
        return cells

    def to_cells(self, tables: Array) -> Array:
        return tables

    def multiply(self, tables: Array, slots: Array) -> Array:
        """Each table times the messages on all its edges."""
        return sum((take(slots, index) for index in self.cell_slot), tables)

    def tables_to_slots(self, tables: Array, semiring: Semiring) -> Array:
        """Each table marginalised onto each of its edges."""
        repeated = jnp.broadcast_to(tables, self.cell_slot.shape)
        return semiring.over_segments(repeated, self.cell_slot, len(self.slot_edge))

    def tables_to_factors(self, tables: Array, semiring: Semiring) -> Array:
        return semiring.over_segments(tables, self._cell_factor(), self.factor_capacity)

    def slots_to_edges(self, slots: Array, semiring: Semiring) -> Array:
        return semiring.over_segments(slots, self.slot_edge, self.arity * self.factor_capacity)

    def edges_to_slots(self, edges: Array) -> Array:
        return take(edges, self.slot_edge)

    def factors_to_tables(self, factors: Array) -> Array:
        return take(factors, self._cell_factor())

    def _cell_factor(self) -> Array:
        first_slot = self.cell_slot[0]
        real = first_slot < len(self.slot_edge)
        return jnp.where(real, take(self.slot_edge, first_slot), self.factor_capacity)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class DenseLayout:
    """Many tables of one shape, as one array whose last axis is the factor.

    Broadcasts and reductions then vectorise over factors, where gathers and scatters do not.
    """

    shape: tuple[int, ...] = field(metadata={"static": True})
    factor_capacity: int = field(metadata={"static": True})

    @property
    def arity(self) -> int:
        return len(self.shape)

    @property
    def cell_capacity(self) -> int:
        return self.factor_capacity * math.prod(self.shape)

    def to_tables(self, cells: Array) -> Array:
        return cells.reshape(self.factor_capacity, -1).T.reshape(*self.shape, -1)

    def to_cells(self, tables: Array) -> Array:
        return tables.reshape(-1, self.factor_capacity).T.ravel()

    def multiply(self, tables: Array, slots: Array) -> Array:
        for axis, block in enumerate(self._blocks(slots)):
            tables = tables + jnp.expand_dims(block, self._other_axes(axis))
        return tables

    def tables_to_slots(self, tables: Array, semiring: Semiring) -> Array:
        blocks = [semiring.over_axes(tables, self._other_axes(axis)) for axis in range(self.arity)]
        return jnp.concatenate(blocks).ravel()

    def tables_to_factors(self, tables: Array, semiring: Semiring) -> Array:
        return semiring.over_axes(tables.reshape(-1, self.factor_capacity), (0,))

    def slots_to_edges(self, slots: Array, semiring: Semiring) -> Array:
        return jnp.concatenate([semiring.over_axes(block, (0,)) for block in self._blocks(slots)])

    def edges_to_slots(self, edges: Array) -> Array:
        rows = zip(edges.reshape(self.arity, -1), self.shape, strict=True)
        return jnp.concatenate([jnp.tile(row, size) for row, size in rows])

    def factors_to_tables(self, factors: Array) -> Array:
        return factors

    def _blocks(self, slots: Array) -> list[Array]:
        """The slots of each axis, as `[state, factor]`."""
        rows = slots.reshape(-1, self.factor_capacity)
        return [rows[start:end] for start, end in pairwise(accumulate(self.shape, initial=0))]

    def _other_axes(self, axis: int) -> tuple[int, ...]:
        return tuple(other for other in range(self.arity) if other != axis)


Layout = RaggedLayout | DenseLayout
