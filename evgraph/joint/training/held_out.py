"""Scoring weights on held-out documents, and fitting the decoder there."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from evgraph.arrays import Floats
from evgraph.document import Document
from evgraph.joint.candidates.annotation import annotate
from evgraph.joint.candidates.combined_types import Combined, merged
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.decoding.decoder import Decoder
from evgraph.joint.decoding.marginals import CandidateMarginals, infer
from evgraph.joint.document_graph import DocumentGraph
from evgraph.joint.features.spans import Passage
from evgraph.joint.features.table import KeyTable
from evgraph.joint.recipe import Thresholds
from evgraph.joint.scorers.examples import FeaturisedGraph, draft
from evgraph.model.calibration import fit_calibration
from evgraph.model.evaluation import blinded
from evgraph.scoring import Scores, score
from evgraph.scoring.calibration import calibration

_GRID = [0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7, 0.8]


@dataclass(frozen=True)
class Result:
    """Scores under a decoder, and what tuning maximises."""

    decoder: Decoder
    scores: Scores
    dev_score: float


class HeldOut:
    """Documents that are compiled once, then scored under any weights.

    Args:
        given: The same documents with mentions that are to be linked. None means raw text.
        combined: The model's combined types, for given mentions that share a span.
    """

    def __init__(
        self,
        documents: Sequence[Document],
        passages: Sequence[Passage],
        finder: CandidateFinder,
        table: KeyTable,
        *,
        given: Sequence[Document] | None,
        combined: Combined,
    ) -> None:
        self._recipe, self._given = finder.recipe, given is not None
        self._typed = finder.recipe.evaluation.typed
        self.gold = [replace(own, id=str(number)) for number, own in enumerate(documents)]
        # Predicted types are no secret, even where types are not scored.
        self._blind = [
            blinded(replace(own, id=str(number)), typed=self._typed or given is not documents)
            for number, own in enumerate(given or documents)
        ]
        self._graphs: list[tuple[DocumentGraph, FeaturisedGraph]] = []
        for document, passage in zip(self._blind, passages, strict=True):
            mentions = (
                annotate(passage, merged(document, combined), finder.types) if self._given else None
            )
            candidates = finder.find(passage) if mentions is None else finder.given(mentions)
            blueprint = DocumentGraph(candidates, finder.recipe, finder.types)
            self._graphs.append((blueprint, draft(blueprint).numbered(table)))

    def verdicts(
        self, weights: Floats, without: Collection[str] = ()
    ) -> list[list[CandidateMarginals]]:
        examples = (own.example(self._recipe.loss, without) for _, own in self._graphs)
        return [
            infer(blueprint, own.packed, own.log_potentials(weights))
            for (blueprint, _), own in zip(self._graphs, examples, strict=True)
        ]

    def outputs(self, verdicts: list[list[CandidateMarginals]], decoder: Decoder) -> list[Document]:
        decode = decoder.link_given if self._given else decoder.decode
        return [
            replace(document, mentions=decode(document, own))
            for document, own in zip(self._blind, verdicts, strict=True)
        ]

    def result(self, verdicts: list[list[CandidateMarginals]], decoder: Decoder) -> Result:
        scores = score(self.gold, self.outputs(verdicts, decoder), typed=self._typed)
        coreference = getattr(scores, self._recipe.evaluation.coreference)
        return Result(decoder, scores, scores.trigger.f1 + coreference)

    def tuned(self, verdicts: list[list[CandidateMarginals]], decoder: Decoder) -> Result:
        """The result under the best thresholds that are found from the decoder's."""

        @cache
        def result(thresholds: Thresholds) -> Result:
            return self.result(verdicts, replace(decoder, thresholds=thresholds))

        thresholds = decoder.thresholds
        names = ["given_link"] if self._given else ["trigger", "link", "trigger"]
        for name in [] if decoder.by_variable else names:
            thresholds = _best(thresholds, name, result)
        return result(thresholds)

    def calibration(
        self, verdicts: list[list[CandidateMarginals]], decoder: Decoder
    ) -> dict[str, list[float]]:
        """The coefficients for each kind of decision that is made here."""
        beliefs: list[tuple[float, ...]] = []

        def number(kind: str, *own: float) -> float:
            """In place of a probability, so that each outcome can be traced to its beliefs."""
            beliefs.append(own)
            return len(beliefs) - 1

        fitted = {}
        for kind in ["given_link"] if self._given else ["trigger", "link"]:
            # Users may lower a threshold, so the fit sees decisions below it too.
            lower = decoder.thresholds.model_copy(
                update={kind: getattr(decoder.thresholds, kind) / 2}
            )
            found = self.outputs(verdicts, replace(decoder, thresholds=lower, calibrate=number))
            triggers, links = calibration(self.gold, found, typed=self._typed)
            outcomes = (triggers if kind == "trigger" else links).pairs
            inputs = [beliefs[int(place)] for place, _ in outcomes]
            fitted[kind] = fit_calibration(inputs, [right for _, right in outcomes])
        return {kind: own for kind, own in fitted.items() if own}


def _best(thresholds: Thresholds, name: str, result: Callable[[Thresholds], Result]) -> Thresholds:
    choices = [thresholds.model_copy(update={name: value}) for value in _GRID]
    dev_scores = np.array([result(choice).dev_score for choice in choices])
    # A development set is small, so a value is judged with its neighbours.
    smoothed = np.convolve(np.pad(dev_scores, 1, mode="edge"), [1, 2, 1], "valid")
    nearness = -np.abs(np.array(_GRID) - getattr(thresholds, name))
    return choices[np.lexsort((nearness, smoothed.round(6)))[-1]]
