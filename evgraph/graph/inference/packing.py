"""From a graph's groups to the padded index arrays that jitted inference runs on.

Lengths are rounded up to a size class. Padding points past the end of whatever it indexes.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evgraph.arrays import Ints
from evgraph.graph.build.groups import FactorGroup, join_groups
from evgraph.graph.inference import size_classes
from evgraph.graph.inference.dense import dense_layout, plan_batches
from evgraph.graph.inference.layouts import Layout, RaggedLayout
from evgraph.graph.inference.logic_stage import LogicStage
from evgraph.graph.inference.options import Method, require_method
from evgraph.graph.inference.packed_graph import PackedGraph, Stage
from evgraph.graph.inference.size_classes import Lengths
from evgraph.graph.inference.stages import AtMostOneStage, GatedStage, States, TableStage
from evgraph.graph.inference.two_pass.plans import Structure, plans
from evgraph.graph.ragged import padded, row_and_place, row_starts, table_cells

Shapes = Mapping[str, tuple[int, ...]]
"""Of each group's log-potentials."""

_Staged = dict[tuple[str, ...], FactorGroup]

_MOST_STAGES = 8  # each stage adds to the compile time
_TINY = 2**9  # cells: no layout makes such a graph slow


def pack(
    sizes: Ints,
    groups: Mapping[str, FactorGroup],
    shares: Mapping[str, float] | None = None,
    *,
    method: Method = "bp",
    single_run: bool = False,
) -> PackedGraph:
    """Pack the groups of a graph whose variables have `sizes` states each.

    By default the layout is the quickest to run. For a `single_run` of all but large graphs,
    compiling costs far more than running, so the layout is the one that most graphs share.
    """
    staged = {names: join_groups([groups[name] for name in names]) for names in plan_stages(groups)}
    cell_count = sum(len(group.cells) for group in staged.values())
    fitted = not shares and cell_count > (size_classes.LARGE if single_run else _TINY)
    batches = {
        names: plan_batches(sizes[group.scopes]) if fitted and group.arity else []
        for names, group in staged.items()
    }
    shapes = {name: group.potentials_shape(sizes) for name, group in groups.items() if group.arity}
    needs = _needs(sizes, groups, staged, shapes)
    needs |= {names: len(group.cells) for names, group in staged.items() if batches[names]}
    if shares:
        capacities = size_classes.fixed(needs, shares)
    else:
        capacities = size_classes.fitted(needs) if fitted else size_classes.coarse(needs)
    packed = _packed((sizes, groups), staged, batches, capacities, shapes, sizes.sum())
    # An exact plan has a shape of its own, which would undo what shares are for.
    return _planned([packed], [(sizes, groups)], "bp" if shares and method == "auto" else method)[0]


def pack_alike(
    structures: Sequence[Structure], shapes: Shapes, method: Method
) -> list[PackedGraph]:
    """Graphs that have the same groups, packed to one shape, for log-potentials of `shapes`."""
    staged: list[_Staged] = [
        {(name,): group for name, group in groups.items() if not group.is_unary}
        for _, groups in structures
    ]
    needs = [_needs(*one, part, shapes) for one, part in zip(structures, staged, strict=True)]
    capacities = size_classes.fitted({key: max(one[key] for one in needs) for key in needs[0]})
    states = max(sizes.sum() for sizes, _ in structures)
    packed = [
        _packed(one, part, {}, capacities, shapes, states)
        for one, part in zip(structures, staged, strict=True)
    ]
    return _planned(packed, structures, method)


def _planned(
    packed: list[PackedGraph], structures: Sequence[Structure], method: Method
) -> list[PackedGraph]:
    require_method(method, ("auto", "exact", "bp"))
    if method == "bp":
        return packed
    (unary, states), *others = packed[0].sections
    slices = packed[0].group_slices()
    first_cells = {name: at.start - states for name, at in slices.items() if name not in unary}
    capacities = states, sum(capacity for _, capacity in others)
    found = plans(structures, first_cells, capacities, required=method == "exact")
    return [replace(one, two_pass=plan) for one, plan in zip(packed, found, strict=True)]


def _needs(
    sizes: Ints, groups: Mapping[str, FactorGroup], staged: _Staged, shapes: Shapes
) -> Lengths:
    unary = sum(math.prod(shapes[name]) for name, group in groups.items() if group.is_unary)
    needs: Lengths = {("variables",): max(sizes.sum() + 1, 2 * len(sizes), unary)}
    return needs | {names: _need(group, sizes) for names, group in staged.items()}


def _packed(
    structure: Structure,
    staged: _Staged,
    batches: Mapping[tuple[str, ...], list[Ints]],
    capacities: Lengths,
    shapes: Shapes,
    state_count: int,
) -> PackedGraph:
    sizes, groups = structure
    first_state, state_capacity = row_starts(sizes), capacities["variables",]
    states = States(
        padded(row_and_place(sizes)[0], state_capacity, state_capacity // 2),
        _count(len(sizes)),
        state_capacity // 2,
    )
    unary = {name: group.variables for name, group in groups.items() if group.is_unary}
    scored = [np.zeros(0, int)]
    for name, variables in unary.items():
        owner, place = row_and_place(sizes[variables])
        room = math.prod(shapes[name])
        scored.append(padded(first_state[variables][owner] + place, room, state_capacity))
    unary_state = padded(np.concatenate(scored), state_capacity, state_capacity)

    stages: list[Stage] = []
    stage_sections: list[int] = []
    sections = [(tuple(unary), state_capacity)]
    for names, group in staged.items():
        added = [*_stages(group, batches.get(names, []), sizes, capacities[names], state_capacity)]
        stages += added
        stage_sections += [len(sections)] * len(added)
        sections.append((names, capacities[names]) if group.arity else ((), 0))
    rows = [(state_count,), *(shapes[name] for names, _ in sections for name in names)]
    rank = 1 + max((group.arity for group in groups.values()), default=0)
    shape_rows: Any = np.array([shape + (-1,) * (rank - len(shape)) for shape in rows], np.int32)
    return PackedGraph(
        states, unary_state, tuple(stages), shape_rows, tuple(sections), tuple(stage_sections)
    )


def plan_stages(groups: Mapping[str, FactorGroup]) -> list[tuple[str, ...]]:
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
    if not group.arity:
        edge_state = padded(first_state[group.variables], capacity, state_capacity)
        edge_factor = padded(row_and_place(group.lengths)[0], capacity, capacity)
        edges = edge_state, edge_factor, _count(len(group))
        yield (
            AtMostOneStage(*edges)
            if group.kind == "at-most-one"
            else LogicStage(*edges, group.kind)
        )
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
    if not group.arity:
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
