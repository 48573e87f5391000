"""From a graph's groups to the padded index arrays that jitted inference runs on.

Lengths are rounded up to a size class. Padding points past the end of whatever it indexes.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.core import Tracer
from jax.typing import ArrayLike

from evgraph.arrays import Ints
from evgraph.graph.build.groups import FactorGroup, join_groups
from evgraph.graph.inference import size_classes
from evgraph.graph.inference.dense import dense_layout, plan_batches
from evgraph.graph.inference.layouts import Layout, RaggedLayout
from evgraph.graph.inference.stages import AtMostOneStage, GatedStage, Stage, States, TableStage
from evgraph.graph.ragged import padded, row_and_place, row_starts, table_cells

Potentials = Mapping[str, ArrayLike] | ArrayLike
"""Log-potentials by group, as `FactorGraph.log_potentials`, or as one `flatten`ed vector."""

_MOST_STAGES = 8  # each stage adds to the compile time
_TINY = 2**9  # cells: no layout makes such a graph slow


@dataclass(frozen=True)
class _TraceHint:
    """The last `shapes` that were not traced. All hints are equal, so none forces a new trace."""

    shapes: Any = field(default=None, compare=False, repr=False)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class PackedGraph:
    """A graph's structure without its log-potentials: a pytree, made by `FactorGraph.pack`.

    Graphs of one size class share their compiled code, and stack for `jax.vmap`.
    """

    states: States
    unary_state: Array  # [cell], the state that each unary cell scores
    stages: tuple[Stage, ...]
    shapes: Array  # of the states, then of each group's tables; padded with -1
    sections: tuple[tuple[tuple[str, ...], int], ...] = field(metadata={"static": True})
    """The groups and the padded length of each part of a flat vector: unary, then the others."""
    stage_sections: tuple[int, ...] = field(metadata={"static": True})
    """Each stage's section. Stages that share one are batches of it, and are updated at once."""
    hint: _TraceHint = field(default=_TraceHint(), metadata={"static": True})

    def __post_init__(self) -> None:
        if isinstance(self.shapes, np.ndarray | Array) and not isinstance(self.shapes, Tracer):
            object.__setattr__(self, "hint", _TraceHint(self.shapes))

    def group_slices(self) -> dict[str, slice]:
        """Where each group lies among the `flatten`ed log-potentials. Not for use under `jit`."""
        counts = iter(np.abs(np.asarray(self.shapes)[1:]).prod(axis=1).tolist())
        slices: dict[str, slice] = {}
        start = 0
        for names, capacity in self.sections:
            ends = list(accumulate((next(counts) for _ in names), initial=start))
            slices.update(zip(names, map(slice, ends, ends[1:]), strict=True))
            start += capacity
        return slices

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
        tables = {
            name: self.checked(potentials[name], row, f"The log-potentials of {name!r} need")
            for row, name in enumerate(names, 1)
        }
        xp: Any = jnp if any(isinstance(value, Array) for value in tables.values()) else np
        parts = []
        for section, capacity in self.sections:
            cells = [xp.ravel(tables[name]) for name in section]
            parts += [*cells, xp.full(capacity - sum(map(len, cells)), -np.inf, np.float32)]
        return xp.concatenate(parts, dtype=jnp.result_type(float))

    def checked(self, values: Any, row: int, subject: str) -> Any:
        """`values`, provided that they have the shape `shapes[row]`, or are that flattened."""
        given, rank = np.shape(values), self.shapes.shape[-1]

        def require(rows: Any) -> Any:
            shapes = [tuple(axes[axes >= 0].tolist()) for axes in np.array(rows).reshape(-1, rank)]
            if not any(given in (shape, (math.prod(shape),)) for shape in shapes):
                raise ValueError(f"{subject} shape {shapes[0]}, not {given}.")
            return np.True_

        require(np.asarray(self.hint.shapes)[..., row, :])
        if not isinstance(self.shapes, Tracer):
            return values
        # Other graphs of the size class will reuse this trace, so the compiled code checks too.
        axes = self.shapes[row]
        fits = (axes == np.pad(given, (0, rank - len(given)), constant_values=-1)).all()
        fits |= given[1:] == () and abs(axes).prod() == given[0]
        refuse = partial(jax.pure_callback, require, np.True_, vmap_method="sequential")
        return jnp.where(lax.cond(fits, lambda _: True, refuse, axes), values, False)


def require_packed(packed: object, function: str) -> None:
    if not isinstance(packed, PackedGraph):
        raise ValueError(f"{function} takes graph.pack(), not a {type(packed).__name__}.")


def per_state(packed: PackedGraph, values: ArrayLike, name: str) -> Any:
    """A value for each state of the graph, padded to the size class if it is not already."""
    if isinstance(values, Mapping):
        raise ValueError(
            f"{name} is an array with a value for each state, not a dict. "
            "graph.allowed_states(evidence) makes one from evidence."
        )
    if np.shape(values) == (packed.states.capacity,):
        return values
    values = packed.checked(values, 0, f"{name} needs a value for each state,")
    xp: Any = jnp if isinstance(values, Array) else np
    return xp.pad(values, (0, packed.states.capacity - len(values)))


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
    batches = {
        names: plan_batches(sizes[group.scopes]) if fitted and group.arity else []
        for names, group in staged.items()
    }

    needs: size_classes.Lengths = {
        ("variables",): max(sizes.sum() + 1, 2 * len(sizes), sizes[unary].sum())
    }
    for names, group in staged.items():
        needs[names] = len(group.cells) if batches[names] else _need(group, sizes)
    if shares:
        capacities = size_classes.fixed(needs, shares)
    else:
        capacities = size_classes.fitted(needs) if fitted else size_classes.coarse(needs)

    first_state = row_starts(sizes)
    state_capacity = capacities["variables",]
    states = States(
        padded(row_and_place(sizes)[0], state_capacity, state_capacity // 2),
        _count(len(sizes)),
        state_capacity // 2,
    )
    owner, place = row_and_place(sizes[unary])
    unary_state = padded(first_state[unary][owner] + place, state_capacity, state_capacity)

    stages: list[Stage] = []
    stage_sections: list[int] = []
    sections = [(unary_names, state_capacity)]
    for names, group in staged.items():
        added = list(_stages(group, batches[names], sizes, capacities[names], state_capacity))
        stages += added
        stage_sections += [len(sections)] * len(added)
        sections.append((names, capacities[names]) if group.arity else ((), 0))
    tables = (groups[name].potentials_shape(sizes) for names, _ in sections for name in names)
    shapes = [(sizes.sum(),), *tables]
    rank = 1 + max((group.arity for group in groups.values()), default=0)
    shape_rows: Any = np.array([shape + (-1,) * (rank - len(shape)) for shape in shapes], np.int32)
    return PackedGraph(
        states, unary_state, tuple(stages), shape_rows, tuple(sections), tuple(stage_sections)
    )


def _plan_stages(groups: Mapping[str, FactorGroup]) -> list[tuple[str, ...]]:
    """A stage for each group, in order; where they are many, one for each kind and arity."""
    names = [name for name, group in groups.items() if not group.is_unary]
    if len(names) <= _MOST_STAGES:
        return [(name,) for name in names]
    alike: dict[tuple[str, int], list[str]] = {}
    for name in names:
        alike.setdefault((groups[name].kind, groups[name].arity), []).append(name)
    return [tuple(names) for names in alike.values()]


def _stages(
    group: FactorGroup, batches: list[Ints], sizes: Ints, capacity: int, state_capacity: int
) -> Iterator[Stage]:
    """A dense stage for each batch; where there are none, one ragged stage."""
    first_state = row_starts(sizes)
    if group.kind == "at-most-one":
        edge_state = padded(first_state[group.variables], capacity, state_capacity)
        edge_factor = padded(row_and_place(group.lengths)[0], capacity, capacity)
        yield AtMostOneStage(edge_state, edge_factor, _count(len(group)))
        return
    tables = sizes[group.scopes], first_state[group.scopes], capacity, state_capacity
    for batch in batches or [np.arange(len(group))]:
        layout = dense_layout(batch, *tables) if batches else _ragged(*tables)
        if group.kind == "gated":
            gates = first_state[group.selectors[batch]] + group.selector_states[batch]
            gate_state = padded(gates, layout.factor_capacity, state_capacity)
            yield GatedStage(layout, _count(len(batch)), gate_state)
        else:
            yield TableStage(layout, _count(len(batch)))


def _need(group: FactorGroup, sizes: Ints) -> int:
    """The least capacity that holds a group's cells, slots and factors: see `_ragged`."""
    if group.kind == "at-most-one":
        return len(group.variables)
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
        (padded(first_states.T.ravel()[edge] + place, capacity, state_capacity),),
        padded(edge_number[edge], capacity, arity * factor_capacity),
        padded(cell_slot, capacity, capacity),
        factor_capacity,
    )


def _count(number: int) -> Any:
    return np.asarray(number, np.int32)
