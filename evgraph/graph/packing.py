"""From a graph's groups to the padded index arrays that jitted inference runs on.

Lengths are rounded up to a size class. Padding points past the end of whatever it indexes.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from evgraph.graph import size_classes
from evgraph.graph.groups import FactorGroup, join_groups
from evgraph.graph.layouts import DenseLayout, Layout, RaggedLayout
from evgraph.graph.ragged import Ints, row_and_place, row_starts, table_cells
from evgraph.graph.stages import AtMostOneStage, GatedStage, Stage, States, TableStage

Potentials = Mapping[str, ArrayLike] | ArrayLike
"""Log-potentials by group, as `FactorGraph.log_potentials`, or as one `flatten`ed vector."""

_MOST_STAGES = 8  # each stage adds to the compile time
_TINY = 2**9  # cells: no layout makes such a graph slow
_MOST_DENSE_TERMS = 96  # dense sums are written out term by term, and long ones compile slowly
_MOST_PADDING = 8  # times the real cells


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class PackedGraph:
    """A graph's structure without its log-potentials: a pytree, made by `FactorGraph.pack`.

    Graphs of one size class share their compiled code, and stack for `jax.vmap`.
    """

    states: States
    unary_state: Array  # [cell], the state that each unary cell scores
    stages: tuple[Stage, ...]
    potentials_shapes: Array  # [group, axis], padded with -1; not static, to share compiled code
    sections: tuple[tuple[tuple[str, ...], int], ...] = field(metadata={"static": True})
    """The groups and the padded length of each part of a flat vector: unary, then each stage."""

    def flatten(self, potentials: Potentials) -> Any:
        """All groups' log-potentials in one padded vector, whose length is the size class's.

        NumPy arrays stay NumPy arrays, so this costs no compilation outside `jit`.
        """
        if not isinstance(potentials, Mapping):
            expected = (sum(capacity for _, capacity in self.sections),)
            if np.shape(potentials) != expected:
                raise ValueError(
                    f"Flat log-potentials for this graph have shape {expected}, not "
                    f"{np.shape(potentials)}. Pass a dict like graph.log_potentials."
                )
            return potentials
        self._check_shapes(potentials)
        xp: Any = jnp if any(isinstance(value, Array) for value in potentials.values()) else np
        parts = []
        for section, capacity in self.sections:
            cells = [xp.ravel(potentials[name]) for name in section]
            spare = capacity - sum(map(len, cells))
            if spare < 0:
                raise ValueError(f"The log-potentials of {list(section)} have too many cells.")
            parts += [*cells, xp.full(spare, -np.inf, np.float32)]
        return xp.concatenate(parts, dtype=jnp.result_type(float))

    def _check_shapes(self, potentials: Mapping[str, ArrayLike]) -> None:
        names = [name for section, _ in self.sections for name in section]
        if set(potentials) != set(names):
            raise ValueError(f"Log-potentials are needed for {names}, not {list(potentials)}.")
        if isinstance(self.potentials_shapes, jax.core.Tracer):
            return
        for name, row in zip(names, np.asarray(self.potentials_shapes), strict=True):
            shape, given = tuple(row[row >= 0].tolist()), np.shape(potentials[name])
            if given not in (shape, (math.prod(shape),)):
                raise ValueError(f"The log-potentials of {name!r} need shape {shape}, not {given}.")


def per_state(packed: PackedGraph, values: ArrayLike, name: str) -> Any:
    """A value for each state of the graph, padded to the size class if it is not already."""
    states = packed.states
    shape = np.shape(values)
    if shape == (states.capacity,):
        return values
    count = states.capacity
    if isinstance(states.variable, jax.core.Tracer):
        fits = len(shape) == 1 and shape[0] < count
    else:
        count = int((np.asarray(states.variable) < states.variable_capacity).sum())
        fits = shape == (count,)
    if not fits:
        raise ValueError(f"{name} needs a value for each state, shape ({count},), not {shape}.")
    xp: Any = jnp if isinstance(values, Array) else np
    return xp.pad(values, (0, states.capacity - shape[0]))


def clamps(packed: PackedGraph, allowed: ArrayLike, name: str) -> Any:
    """The offsets that forbid each state that is not `allowed`."""
    allowed = per_state(packed, allowed, name)
    xp: Any = jnp if isinstance(allowed, Array) else np
    if xp.asarray(allowed).dtype != bool:
        raise ValueError(f"{name} must be Boolean, as graph.allowed_states(evidence) is.")
    return xp.where(allowed, 0.0, -np.inf).astype(jnp.result_type(float))


def pack(
    sizes: Ints,
    groups: Mapping[str, FactorGroup],
    shares: Mapping[str, float] | None = None,
    *,
    single_run: bool = False,
) -> PackedGraph:
    """Pack the groups of a graph whose variables have `sizes` states each.

    By default the layout is the quickest to run. For a `single_run` of all but large graphs,
    compiling costs far more than running, so the layout is the one that most graphs share.
    """
    unary_names = tuple(name for name, group in groups.items() if group.is_unary)
    unary = np.concatenate([np.zeros(0, int), *(groups[name].variables for name in unary_names)])
    staged = {
        names: join_groups([groups[name] for name in names]) for names in _plan_stages(groups)
    }
    cell_count = sum(len(group.cells) for group in staged.values())
    fitted = not shares and cell_count > (size_classes.LARGE if single_run else _TINY)
    dense = {names: _dense_shape(group, sizes) for names, group in staged.items() if fitted}

    needs: size_classes.Lengths = {
        ("variables",): max(sizes.sum() + 1, 2 * len(sizes), sizes[unary].sum())
    }
    needs |= {names: _need(group, sizes, dense.get(names)) for names, group in staged.items()}
    if shares:
        capacities = size_classes.fixed(needs, shares)
    else:
        capacities = size_classes.fitted(needs) if fitted else size_classes.coarse(needs)

    first_state = row_starts(sizes)
    state_capacity = capacities["variables",]
    states = States(
        _padded(row_and_place(sizes)[0], state_capacity, state_capacity // 2),
        _count(len(sizes)),
        state_capacity // 2,
    )
    owner, place = row_and_place(sizes[unary])
    unary_state = _padded(first_state[unary][owner] + place, state_capacity, state_capacity)

    stages: list[Stage] = []
    sections = [(unary_names, state_capacity)]
    for names, group in staged.items():
        count = _count(len(group))
        if group.kind == "at-most-one":
            capacity = capacities[names]
            edge_state = _padded(first_state[group.variables], capacity, state_capacity)
            edge_factor = _padded(row_and_place(group.lengths)[0], capacity, capacity)
            stages.append(AtMostOneStage(edge_state, edge_factor, count))
            sections.append(((), 0))
            continue
        tables = sizes[group.scopes], first_state[group.scopes], capacities[names], state_capacity
        layout = _dense(shape, *tables) if (shape := dense.get(names)) else _ragged(*tables)
        if group.kind == "gated":
            gates = first_state[group.selectors] + group.selector_states
            gate_state = _padded(gates, layout.factor_capacity, state_capacity)
            stages.append(GatedStage(layout, count, gate_state))
        else:
            stages.append(TableStage(layout, count))
        sections.append((names, layout.cell_capacity))
    shapes = [groups[name].potentials_shape(sizes) for names, _ in sections for name in names]
    rank = 1 + max((group.arity for group in groups.values()), default=0)
    shape_rows: Any = np.array([shape + (-1,) * (rank - len(shape)) for shape in shapes], np.int32)
    return PackedGraph(states, unary_state, tuple(stages), shape_rows, tuple(sections))


def _plan_stages(groups: Mapping[str, FactorGroup]) -> list[tuple[str, ...]]:
    """A stage for each group, in order; where they are many, one for each kind and arity."""
    names = [name for name, group in groups.items() if not group.is_unary]
    if len(names) <= _MOST_STAGES:
        return [(name,) for name in names]
    alike: dict[tuple[str, int], list[str]] = {}
    for name in names:
        alike.setdefault((groups[name].kind, groups[name].arity), []).append(name)
    return [tuple(names) for names in alike.values()]


def _dense_shape(group: FactorGroup, sizes: Ints) -> tuple[int, ...] | None:
    """The shape to pad a group's tables to, where that is quicker than leaving them ragged."""
    if not len(group.cells):
        return None
    shape = tuple(sizes[group.scopes].max(axis=0).tolist())
    padding = len(group) * math.prod(shape) / len(group.cells)
    terms = sum(math.prod(shape) // width for width in shape)
    return shape if terms <= _MOST_DENSE_TERMS and padding <= _MOST_PADDING else None


def _need(group: FactorGroup, sizes: Ints, dense_shape: tuple[int, ...] | None) -> int:
    """The least capacity that holds a group's cells, slots and factors: see `_ragged`."""
    if group.kind == "at-most-one":
        return len(group.variables)
    if dense_shape:
        return (len(group) + 1) * math.prod(dense_shape)
    return max(len(group.cells), int(sizes[group.variables].sum()), 2 * group.arity * len(group))


def _ragged(shapes: Ints, first_states: Ints, capacity: int, state_capacity: int) -> Layout:
    count, arity = shapes.shape
    factor_capacity = max(1, capacity // (2 * arity))
    edge_sizes = shapes.T.ravel()
    edge, place = row_and_place(edge_sizes)
    edge_number = (np.arange(arity)[:, None] * factor_capacity + np.arange(count)).ravel()
    first_slots = row_starts(edge_sizes).reshape(arity, count)
    factor, coordinates = table_cells(shapes)
    cell_slot = np.array([first_slots[axis][factor] + coordinates[axis] for axis in range(arity)])
    return RaggedLayout(
        (_padded(first_states.T.ravel()[edge] + place, capacity, state_capacity),),
        _padded(edge_number[edge], capacity, arity * factor_capacity),
        _padded(cell_slot, capacity, capacity),
        factor_capacity,
    )


def _dense(
    shape: tuple[int, ...], shapes: Ints, first_states: Ints, capacity: int, state_capacity: int
) -> Layout:
    factor_capacity = capacity // math.prod(shape)
    slot_states = []
    cell, real = np.zeros(len(shapes), np.int32), np.ones(len(shapes), bool)
    for axis, width in enumerate(shape):
        place = np.arange(width, dtype=np.int32)[:, None]
        sizes = shapes[:, axis].astype(np.int32)
        states = np.where(place < sizes, first_states[:, axis] + place, state_capacity)
        slot_states.append(_padded(states, factor_capacity, state_capacity))
        cell, real = cell[..., None, :] * sizes + place, real[..., None, :] & (place < sizes)
    cell = np.where(real, cell + row_starts(shapes.prod(axis=1)).astype(np.int32), capacity)
    table_cell = _padded(cell, factor_capacity, capacity)
    cell_table: Any = np.full(capacity + 1, table_cell.size, np.int32)
    cell_table[table_cell.ravel()] = np.arange(table_cell.size, dtype=np.int32)
    return DenseLayout(tuple(slot_states), table_cell, cell_table[: table_cell.size])


def _padded(index: Ints, capacity: int, past_end: int) -> Any:
    padded = np.full((*index.shape[:-1], capacity), past_end, np.int32)
    padded[..., : index.shape[-1]] = index
    return padded


def _count(number: int) -> Any:
    return np.asarray(number, np.int32)
