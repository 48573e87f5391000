"""Graphs of different sizes, stacked for `jax.vmap`."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from evgraph.arrays import Flags, Floats
from evgraph.graph.build.base_graph import BaseGraph, require_graph
from evgraph.graph.build.groups import FactorGroup
from evgraph.graph.build.variables import Evidence
from evgraph.graph.inference.options import Method
from evgraph.graph.inference.packed_graph import PackedGraph
from evgraph.graph.inference.packing import pack_alike


class Batch(NamedTuple):
    """The first arguments of the pure functions, each with a first axis for the graph."""

    packed: PackedGraph
    log_potentials: dict[str, Floats]  # [graph, factor, *shape], or flat if the shapes differ
    allowed: Flags  # [graph, state]


def batch(
    graphs: Iterable[BaseGraph],
    evidence: Sequence[Evidence | None] | None = None,
    *,
    method: Method = "auto",
) -> Batch:
    """Graphs padded to the largest and stacked, as in `jax.vmap(packed_marginals)(*batch(graphs))`.

    A graph may lack some groups. The log-potentials past a graph's own count for nothing.

    Args:
        evidence: One for each graph.
        method: As in `FactorGraph.pack`. The batch is exact only if all its graphs are.
    """
    if isinstance(graphs, BaseGraph) or not (graphs := list(graphs)):
        raise ValueError("batch takes a list of one or more graphs.")
    for graph in graphs:
        require_graph(graph, "batch")
    evidence = [None] * len(graphs) if evidence is None else evidence
    if not isinstance(evidence, Sequence) or len(evidence) != len(graphs):
        raise ValueError(f"{len(graphs)} graphs need a list with as many dicts of evidence.")
    empty = _empty_groups(graphs)
    tables = {
        name: _stacked([graph.log_potentials.get(name, group.cells) for graph in graphs])
        for name, group in empty.items()
        if group.arity
    }
    allowed = [one.allowed_states(given or {}) for one, given in zip(graphs, evidence, strict=True)]
    structures = [(graph._variables.sizes, empty | graph._groups()) for graph in graphs]
    packed = pack_alike(structures, {name: all_.shape[1:] for name, all_ in tables.items()}, method)
    return Batch(jax.tree.map(lambda *leaves: np.stack(leaves), *packed), tables, _stacked(allowed))


def _empty_groups(graphs: Sequence[BaseGraph]) -> dict[str, FactorGroup]:
    empty: dict[str, FactorGroup] = {}
    nothing = np.zeros(0, int)
    for graph in graphs:
        for name, group in graph._groups().items():
            like = FactorGroup(group.kind, group.arity, nothing, nothing, np.zeros(0))
            if empty.setdefault(name, like).description != group.description:
                raise ValueError(
                    f"The group {name!r} holds {empty[name].description} factors in one graph, "
                    f"and {group.description} ones in another. Give them different names."
                )
    return empty


def _stacked(arrays: list[Any]) -> Any:
    """Padded with zeros along their first axis, and flattened if they differ in another."""
    shapes = {array.shape[1:] for array in arrays if array.size}
    shape = shapes.pop() if len(shapes) == 1 else ()
    arrays = [array.reshape(-1, *shape) for array in arrays]
    stack = np.zeros((len(arrays), max(map(len, arrays)), *shape), arrays[0].dtype)
    for row, array in zip(stack, arrays, strict=True):
        row[: len(array)] = array
    return stack
