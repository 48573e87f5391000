"""Running belief propagation on a document's graph, and reading off each candidate's marginals."""

from dataclasses import dataclass

import numpy as np

from evgraph.arrays import Floats
from evgraph.document import Span
from evgraph.graph.inference.numerics import SUM
from evgraph.graph.inference.packing import PackedGraph
from evgraph.graph.inference.propagation import Sweeps, sweep
from evgraph.joint.document_graph import DocumentGraph


@dataclass(frozen=True)
class CandidateMarginals:
    """What the beliefs say of one candidate.

    Attributes:
        probability: That it is a trigger.
        antecedents: The belief in each candidate antecedent.
        source: If the user brought the mention, its place in the user's list.
        type_probability: That it is a trigger of its likeliest type.
    """

    span: Span
    head: Span
    type: str
    probability: float
    antecedents: dict[int, float]
    source: int | None
    type_probability: float = 1.0
    anaphoric: float = 0.0


def run_sweeps(blueprint: DocumentGraph, packed: PackedGraph, cells: Floats) -> Sweeps:
    no_offsets = np.zeros(packed.states.capacity, np.float32)
    return sweep(packed, cells, no_offsets, blueprint.recipe.inference.iterations, None, None, SUM)


def infer(blueprint: DocumentGraph, packed: PackedGraph, cells: Floats) -> list[CandidateMarginals]:
    candidates, pairs = blueprint.candidates, blueprint.pairs
    if not len(candidates):
        return []
    beliefs = np.asarray(run_sweeps(blueprint, packed, cells).states)
    by_type = np.full(candidates.domains.shape, -1.0)
    by_type[blueprint.type_owners, blueprint.type_numbers] = beliefs[blueprint.type_states]
    antecedents: list[dict[int, float]] = [{} for _ in range(len(candidates))]
    links = pairs.earlier.tolist(), pairs.later.tolist(), beliefs[blueprint.link_states].tolist()
    for earlier, later, belief in zip(*links, strict=True):
        antecedents[later][earlier] = belief
    sources = candidates.sources
    return list(
        map(
            CandidateMarginals,
            candidates.offsets,
            candidates.heads,
            [blueprint.types[best] for best in by_type.argmax(axis=1).tolist()],
            np.clip(1 - beliefs[blueprint.none_states], 0, 1).tolist(),
            antecedents,
            [None] * len(candidates) if sources is None else sources.tolist(),
            by_type.max(axis=1).tolist(),
            beliefs[blueprint.anaphoric_states].tolist(),
        )
    )
