"""From a graph's groups to the padded index arrays that jitted inference runs on.

JAX compiles once for each set of array lengths. So a graph is rounded up to a size class, and
every length is a share of that one size. Padding points past the end of whatever it indexes.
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

from evgraph.graph.groups import FactorGroup, common_shape, join_groups
from evgraph.graph.layouts import DenseLayout, Layout, RaggedLayout
from evgraph.graph.ragged import Ints, row_and_place, row_starts, table_cells
from evgraph.graph.stages import AtMostOneStage, GatedStage, Stage, States, TableStage

Potentials = Mapping[str, ArrayLike] | ArrayLike
"""Log-potentials by group, as `FactorGraph.log_potentials`, or as one `flatten`ed vector."""

_SMALLEST_CLASS = 1024
_SMALLEST_SHARE = 1 / 16
_MOST_STAGES = 8  # each stage adds to the compile time
_FEWEST_DENSE_CELLS = 2048  # below this a new compilation costs more than a dense layout saves


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class PackedGraph:
    """A graph's structure without its log-potentials: a pytree, made by `FactorGraph.pack`.

    Graphs of one size class share their compiled code, and stack for `jax.vmap`.
    """

    states: States
    unary_state: Array  # [cell], the state that each unary cell scores
    stages: tuple[Stage, ...]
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
        names = [name for section, _ in self.sections for name in section]
        if set(potentials) != set(names):
            raise ValueError(f"Log-potentials are needed for {names}, not {list(potentials)}.")
        xp: Any = jnp if any(isinstance(value, Array) for value in potentials.values()) else np
        parts = []
        for section, capacity in self.sections:
            cells = [xp.ravel(potentials[name]) for name in section]
            spare = capacity - sum(map(len, cells))
            if spare < 0:
                raise ValueError(f"The log-potentials of {list(section)} have too many cells.")
            parts += [*cells, xp.full(spare, -np.inf, np.float32)]
        return xp.concatenate(parts, dtype=jnp.result_type(float))


def pack(
    sizes: Ints, groups: Mapping[str, FactorGroup], shares: Mapping[str, float] | None
) -> PackedGraph:
    """Pack the groups of a graph whose variables have `sizes` states each."""
    unary_names = tuple(name for name, group in groups.items() if group.is_unary)
    unary = np.concatenate([np.zeros(0, int), *(groups[name].variables for name in unary_names)])
    staged = {
        names: join_groups([groups[name] for name in names]) for names in _plan_stages(groups)
    }
    dense = {} if shares else {names: _dense_shape(group, sizes) for names, group in staged.items()}

    needs = {("variables",): max(sizes.sum(), 2 * len(sizes), sizes[unary].sum())}
    needs |= {names: _need(group, sizes) for names, group in staged.items() if not dense.get(names)}
    capacities = _capacities(needs, shares)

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
        if shape := dense.get(names):
            layout, slot_state = _dense(shape, first_state[group.scopes], state_capacity)
        else:
            layout, slot_state = _ragged(
                sizes[group.scopes], first_state[group.scopes], capacities[names], state_capacity
            )
        if group.kind == "gated":
            gates = first_state[group.selectors] + group.selector_states
            gate_state = _padded(gates, layout.factor_capacity, state_capacity)
            stages.append(GatedStage(layout, slot_state, count, gate_state))
        else:
            stages.append(TableStage(layout, slot_state, count))
        sections.append((names, layout.cell_capacity))
    return PackedGraph(states, unary_state, tuple(stages), tuple(sections))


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
    return common_shape(sizes[group.scopes]) if len(group.cells) >= _FEWEST_DENSE_CELLS else None


def _need(group: FactorGroup, sizes: Ints) -> int:
    """The least capacity that holds a group's cells, slots and factors: see `_ragged`."""
    if group.kind == "at-most-one":
        return len(group.variables)
    return max(len(group.cells), int(sizes[group.variables].sum()), 2 * group.arity * len(group))


def _capacities(
    needs: Mapping[tuple[str, ...], int], shares: Mapping[str, float] | None
) -> dict[tuple[str, ...], int]:
    if shares:
        share = {names: sum(shares.get(name, 1.0) for name in names) for names in needs}
    else:
        largest = max(*needs.values(), _SMALLEST_CLASS)
        share = {
            names: 2.0 ** math.ceil(math.log2(max(need / largest, _SMALLEST_SHARE)))
            for names, need in needs.items()
        }
    size = _size_class(max(_SMALLEST_CLASS, *(needs[names] / share[names] for names in needs)))
    return {names: 2 * math.ceil(size * share[names] / 2) for names in needs}


def _size_class(need: float) -> int:
    """Steps of 2 while a compilation costs more than the padding, then of √2, then of ∜2."""
    steps = 1 if need <= 2**13 else 2 if need <= 2**17 else 4
    return math.ceil(2 ** (math.ceil(steps * math.log2(need)) / steps))


def _ragged(
    shapes: Ints, first_states: Ints, capacity: int, state_capacity: int
) -> tuple[Layout, Array]:
    count, arity = shapes.shape
    factor_capacity = max(1, capacity // (2 * arity))
    edge_sizes = shapes.T.ravel()
    edge, place = row_and_place(edge_sizes)
    edge_number = (np.arange(arity)[:, None] * factor_capacity + np.arange(count)).ravel()
    first_slots = row_starts(edge_sizes).reshape(arity, count)
    factor, coordinates = table_cells(shapes)
    cell_slot = np.array([first_slots[axis][factor] + coordinates[axis] for axis in range(arity)])
    layout = RaggedLayout(
        _padded(cell_slot, capacity, capacity),
        _padded(edge_number[edge], capacity, arity * factor_capacity),
        factor_capacity,
    )
    return layout, _padded(first_states.T.ravel()[edge] + place, capacity, state_capacity)


def _dense(shape: tuple[int, ...], first_states: Ints, state_capacity: int) -> tuple[Layout, Array]:
    cells = math.prod(shape)
    factor_capacity = math.ceil(_size_class(len(first_states) * cells) / cells)
    rows = [first_states[:, axis] + np.arange(size)[:, None] for axis, size in enumerate(shape)]
    slot_state = _padded(np.concatenate(rows), factor_capacity, state_capacity)
    return DenseLayout(shape, factor_capacity), slot_state.ravel()


def _padded(index: Ints, capacity: int, past_end: int) -> Any:
    padded = np.full((*index.shape[:-1], capacity), past_end, np.int32)
    padded[..., : index.shape[-1]] = index
    return padded


def _count(number: int) -> Any:
    return np.asarray(number, np.int32)
