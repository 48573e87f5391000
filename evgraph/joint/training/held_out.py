"""Scoring weights on held-out documents, and fitting the decoder there."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from evgraph.arrays import Floats
from evgraph.document import Document
from evgraph.joint.candidates.evidence import corrected_candidates
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.decoding.decoder import Decoder
from evgraph.joint.decoding.marginals import Marginals, run_sweeps
from evgraph.joint.document_graph import DocumentGraph
from evgraph.joint.features.spans import Passage
from evgraph.joint.features.table import KeyTable
from evgraph.joint.scorers.examples import FeaturisedGraph
from evgraph.joint.scorers.potentials import Objective, compiled_potentials
from evgraph.joint.settings import Thresholds
from evgraph.model.calibration import fit_calibration
from evgraph.model.corpora import Scheme, by_corpus
from evgraph.model.evaluation import blinded
from evgraph.model.figures import figures, numbered
from evgraph.model.thresholds import best_threshold
from evgraph.scoring import Scores, score
from evgraph.scoring.calibration import calibration

_GRID = [0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7, 0.8]


@dataclass(frozen=True)
class DevResult:
    """Each corpus's scores under a decoder, and what tuning maximises: a mean over the corpora."""

    decoder: Decoder
    scores: dict[str, Scores]
    dev_score: float


class HeldOut:
    """Documents that are featurised once, then scored under any weights.

    Args:
        given: The same documents with mentions that are to be linked. None means raw text.
    """

    def __init__(
        self,
        parsed: Sequence[tuple[Document, Passage]],
        finder: CandidateFinder,
        table: KeyTable,
        scheme_of: Callable[[Document], Scheme],
        given: Sequence[Document] | None = None,
    ) -> None:
        self._recipe, self._given = finder.recipe, given is not None
        self._typed = finder.recipe.evaluation.typed
        self.gold = numbered([document for document, _ in parsed])
        self._schemes = list(map(scheme_of, self.gold))
        self._inputs = numbered(given or [blinded(one, typed=False) for one in self.gold])
        self._graphs: list[tuple[DocumentGraph, FeaturisedGraph]] = []
        for document, (_, passage) in zip(self._inputs, parsed, strict=True):
            candidates = corrected_candidates(finder, passage, document, given=self._given)[1]
            graph = DocumentGraph(candidates, finder)
            self._graphs.append((graph, FeaturisedGraph(graph).number(table)))

    def marginals(self, weights: Floats, without: Collection[str] = ()) -> list[Marginals]:
        objective, found = Objective(self._recipe.inference.iterations), []
        for graph, featurised in self._graphs:
            example = featurised.example(self._recipe.loss, without)
            cells = compiled_potentials(objective, {"graph": weights}, example)
            sweeps = run_sweeps(graph, example.packed, cells)
            found.append(Marginals(graph, np.asarray(sweeps.states)))
        return found

    def outputs(self, marginals: list[Marginals], decoder: Decoder) -> list[Document]:
        """As far as each one's corpus labels it."""
        decode, outputs = decoder.link_given if self._given else decoder.decode, []
        for document, beliefs, scheme in zip(self._inputs, marginals, self._schemes, strict=True):
            beliefs.annotate(mentions := decode(document, beliefs.candidates))
            outputs.append(scheme.restricted(replace(document, mentions=mentions)))
        return outputs

    def result(self, marginals: list[Marginals], decoder: Decoder) -> DevResult:
        outputs, scores, totals = self.outputs(marginals, decoder), {}, []
        for name, places in by_corpus(self.gold).items():
            sides = ([side[place] for place in places] for side in (self.gold, outputs))
            scores[name] = score(*sides, typed=self._typed)
            coreference = getattr(scores[name], self._recipe.evaluation.coreference)
            has_chains = self._schemes[places[0]].has_task("antecedent")
            totals.append(scores[name].trigger.f1 + coreference * has_chains)
        return DevResult(decoder, scores, float(np.mean(totals)))

    def tuned(self, marginals: list[Marginals], decoder: Decoder) -> DevResult:
        """The result under the best thresholds that are found from the decoder's."""

        @cache
        def result(thresholds: Thresholds) -> DevResult:
            return self.result(marginals, replace(decoder, thresholds=thresholds))

        def improved(thresholds: Thresholds, name: str) -> Thresholds:
            choices = {value: thresholds.model_copy(update={name: value}) for value in _GRID}
            near = getattr(thresholds, name)
            return choices[
                best_threshold(_GRID, lambda at: result(choices[at]).dev_score, near=near)
            ]

        thresholds = decoder.thresholds
        names = ["given_link"] if self._given else ["trigger", "link", "trigger"]
        for name in [] if decoder.by_variable else names:
            thresholds = improved(thresholds, name)
        return result(thresholds)

    def calibration(self, marginals: list[Marginals], decoder: Decoder) -> dict[str, list[float]]:
        """The coefficients for each kind of decision that is made here."""
        beliefs: list[tuple[float, ...]] = []

        def number(kind: str, *inputs: float) -> float:
            """In place of a probability, so that each outcome can be traced to its beliefs."""
            beliefs.append(inputs)
            return len(beliefs) - 1

        fitted = {}
        for kind in ["given_link"] if self._given else ["trigger", "link"]:
            # Users may lower a threshold, so the fit sees decisions below it too.
            lower = decoder.thresholds.model_copy(
                update={kind: getattr(decoder.thresholds, kind) / 2}
            )
            found = self.outputs(marginals, replace(decoder, thresholds=lower, calibrate=number))
            triggers, links = calibration(self.gold, found, typed=self._typed)
            outcomes = (triggers if kind == "trigger" else links).pairs
            inputs = [beliefs[int(place)] for place, _ in outcomes]
            fitted[kind] = fit_calibration(inputs, [right for _, right in outcomes])
        return {kind: coefficients for kind, coefficients in fitted.items() if coefficients}

    def figures(
        self, part: str, marginals: list[Marginals], decoder: Decoder
    ) -> dict[str, dict[str, Any]]:
        """For the card: each corpus's scores, with those of the baselines."""
        outputs = self.outputs(marginals, decoder)
        entries: dict[str, dict[str, Any]] = {}
        parses = [graph.candidates.spans.syntax.parse for graph, _ in self._graphs]
        for name, places in by_corpus(self.gold).items():
            scheme, setting = (
                self._schemes[places[0]],
                "given mentions" if self._given else "raw text",
            )
            label = f"{part} ({name}), {setting}" if name else f"{part}, {setting}"
            gold, found = ([side[place] for place in places] for side in (self.gold, outputs))
            rows = figures(label, gold, found, [parses[at] for at in places], typed=self._typed)
            if not scheme.has_task("antecedent"):
                rows = {label: rows[label] | {"coref": {}, "conll": None}}
            entries |= rows
        return entries
