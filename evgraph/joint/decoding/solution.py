"""One document's way from its parse to its mentions, with all that is computed on the way."""

from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from evgraph.arrays import Floats
from evgraph.document import Document
from evgraph.graph.inference.propagation import Sweeps
from evgraph.headway import note
from evgraph.joint.candidates.evidence import Evidence, corrected_candidates
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.decoding.decoder import Decoder, Odds
from evgraph.joint.decoding.marginals import Marginals, run_sweeps
from evgraph.joint.document_graph import DocumentGraph
from evgraph.joint.features.spans import Passage
from evgraph.joint.features.table import KeyTable
from evgraph.model.notes import Notes, take_notes


class Run(NamedTuple):
    """Belief propagation under some evidence."""

    evidence: Evidence
    cells: Floats
    sweeps: Sweeps
    marginals: Marginals


class SolvedDocument:
    """Attributes:
    run: Under all the evidence.
    unlinked: Without the stated links. A variable holds one antecedent, yet a stated link must
        not undo the model's own.
    """

    def __init__(
        self,
        document: Document,
        passage: Passage,
        finder: CandidateFinder,
        weights: KeyTable,
        decoder: Decoder,
        *,
        given: bool,
    ) -> None:
        document, candidates, evidence = corrected_candidates(
            finder, passage, document, given=given
        )
        self.finder, self.weights, self.decoder = finder, weights, decoder
        self.graph = graph = DocumentGraph(candidates, finder, evidence)
        note(len(document.text), f"weighing {len(candidates):,} candidates")
        self.potentials = potentials = graph.log_potentials(weights)
        self.factor_graph = graph.factor_graph(graph.clamped(potentials, evidence))
        self.packed = graph.pack(self.factor_graph)

        def run(evidence: Evidence) -> Run:
            cells = self.packed.flatten(graph.clamped(potentials, evidence))
            sweeps = run_sweeps(graph, self.packed, cells)
            return Run(evidence, cells, sweeps, Marginals(graph, np.asarray(sweeps.states)))

        note(len(document.text), "solving the graph")
        self.run = run(evidence)
        self.unlinked = run(replace(evidence, links=[])) if evidence.links else self.run
        linkable = list(self.run.marginals.candidates)
        for _, later in evidence.links:
            antecedents = self.unlinked.marginals.candidates[later].antecedents
            linkable[later] = replace(linkable[later], antecedents=antecedents)

        decode = decoder.link_given if given else decoder.decode
        self._decode = partial(decode, document, linkable, evidence)
        self.run.marginals.annotate(mentions := self._decode())
        self.output = replace(document, mentions=mentions, extra=dict(document.extra))
        evidence.constraints.finish(self.output)

    @cached_property
    def link_odds(self) -> Odds:
        odds: Odds = {}
        self._decode(odds)
        return odds

    def notes(self) -> Notes:
        candidates, vectors = self.graph.candidates, {}
        if (encoding := candidates.encoding) and len(candidates):
            rows = {span: row for row, span in enumerate(candidates.offsets)}
            at = np.array(
                [rows.get((one.start, one.end), -1) for one in self.output.mentions or []], int
            )
            heads = encoding.heads
            named = {"word": encoding.words, "trigger": heads.trigger, "context": heads.context}
            vectors = {name: values[at] * (at >= 0)[:, None] for name, values in named.items()}
        return take_notes(self.output, candidates.spans.syntax.parse, vectors)
