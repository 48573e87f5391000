"""Running belief propagation on a document's graph, and reading off each candidate's marginals."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from evgraph.arrays import Floats
from evgraph.document import Mention, Span
from evgraph.graph.inference.numerics import SUM
from evgraph.graph.inference.packed_graph import PackedGraph
from evgraph.graph.inference.propagation import Sweeps, sweep
from evgraph.joint.document_graph import DocumentGraph

_DAMPING, _TOLERANCE = 0.2, 1e-3


@dataclass(frozen=True)
class CandidateMarginals:
    """What the beliefs say of one candidate.

    Attributes:
        probability: That it is a trigger.
        antecedents: The belief in each candidate antecedent.
        source: If the user brought the mention, its place in the user's list.
        type_probability: That it is a trigger of its likeliest type.
        likeness: Gives the encoder's mean log-odds of its sharing a chain with earlier candidates.
    """

    span: Span
    head: Span
    type: str
    probability: float
    antecedents: dict[int, float]
    source: int | None
    type_probability: float = 1.0
    anaphoric: float = 0.0
    likeness: Callable[[list[int]], float] | None = None


def run_sweeps(graph: DocumentGraph, packed: PackedGraph, cells: Any) -> Sweeps:
    no_offsets = np.zeros(packed.states.capacity, np.float32)
    options = graph.recipe.inference
    if not options.most_iterations:
        return sweep(packed, cells, no_offsets, options.iterations, None, None, SUM)
    return sweep(packed, cells, no_offsets, options.most_iterations, _DAMPING, _TOLERANCE, SUM)


class Marginals:
    """A document's `beliefs[state]`, as the decoder and the tasks take them."""

    def __init__(self, graph: DocumentGraph, beliefs: Floats) -> None:
        self._graph, self._beliefs = graph, beliefs
        candidates = graph.candidates
        sources = (
            [None] * len(candidates) if candidates.sources is None else candidates.sources.tolist()
        )
        fields = {"span": candidates.offsets, "head": candidates.heads, "source": sources}
        for name, task in graph.tasks.items():
            fields |= task.for_decoder(beliefs[graph.states[name]])
        self.candidates = [
            CandidateMarginals(**dict(zip(fields, values, strict=True)))
            for values in zip(*fields.values(), strict=True)
        ]

    def of(self, task: str, variable: int) -> Floats:
        """The beliefs of one variable."""
        return self._of_task(task)[self._graph.tasks[task].states_of(variable)]

    def annotate(self, mentions: Iterable[Mention]) -> None:
        """Let each task add what it has to say to the decoded mentions."""
        rows = {candidate.span: row for row, candidate in enumerate(self.candidates)}
        for mention in mentions:
            if (row := rows.get((mention.start, mention.end))) is not None:
                for name, task in self._graph.tasks.items():
                    task.annotate(mention, row, self._of_task(name))

    def _of_task(self, name: str) -> Floats:
        return self._beliefs[self._graph.states[name]]
