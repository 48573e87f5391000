"""Scoring weights on held-out documents, and choosing the decoder's thresholds there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from evgraph.document import Document
from evgraph.joint.annotation import annotate
from evgraph.joint.blueprint import Blueprint
from evgraph.joint.candidates import CandidateFinder
from evgraph.joint.decoding import Verdict, decode, infer, link_given
from evgraph.joint.examples import draft
from evgraph.joint.features.pairs import Floats
from evgraph.joint.features.spans import Passage
from evgraph.joint.features.table import KeyTable
from evgraph.joint.recipe import Thresholds
from evgraph.learn.linear import Example
from evgraph.model.evaluation import blinded
from evgraph.scoring import Scores, score

_GRID = [0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7, 0.8]


@dataclass(frozen=True)
class Result:
    """Scores from raw text and with given mentions, and the thresholds that gave them."""

    thresholds: Thresholds
    raw: Scores
    given: Scores


class HeldOut:
    """Documents that are compiled once, then scored under any weights."""

    def __init__(
        self,
        documents: Sequence[Document],
        passages: Sequence[Passage],
        finder: CandidateFinder,
        table: KeyTable,
    ) -> None:
        recipe, types = finder.recipe, finder.types
        self._options = recipe.evaluation
        self._gold = [replace(own, id=str(number)) for number, own in enumerate(documents)]
        self._blind = [blinded(own, typed=self._options.typed) for own in self._gold]
        self._raw: list[tuple[Blueprint, Example]] = []
        self._given: list[tuple[Blueprint, Example]] = []
        for document, passage in zip(self._blind, passages, strict=True):
            mentions = annotate(passage, document, types)
            for compiled, candidates in (
                (self._raw, finder.find(passage)),
                (self._given, finder.given(mentions)),
            ):
                blueprint = Blueprint(candidates, recipe, types)
                compiled.append((blueprint, draft(blueprint, mentions, recipe.loss).finish(table)))

    def merit(self, scores: Scores) -> float:
        """What tuning maximises."""
        return scores.trigger.f1 + getattr(scores, self._options.coreference)

    def result(self, weights: Floats, thresholds: Thresholds, *, tune: bool) -> Result:
        """The scores under `thresholds` or, if `tune`, under better ones found from them."""
        raw, given = (
            [infer(blueprint, own.packed, own.log_potentials(weights)) for blueprint, own in part]
            for part in (self._raw, self._given)
        )
        from_raw = self._scorer(raw, lambda document, *rest: decode(document.text, *rest))
        from_given = self._scorer(given, link_given)
        if tune:
            for name in ("trigger", "link", "trigger"):
                thresholds = self._best(thresholds, name, from_raw)
            thresholds = self._best(thresholds, "given_link", from_given)
        return Result(thresholds, from_raw(thresholds), from_given(thresholds))

    def _scorer(
        self, verdicts: list[list[Verdict]], decoder: Callable
    ) -> Callable[[Thresholds], Scores]:
        @cache
        def scorer(thresholds: Thresholds) -> Scores:
            found = [
                replace(document, mentions=decoder(document, own, thresholds))
                for document, own in zip(self._blind, verdicts, strict=True)
            ]
            return score(self._gold, found, typed=self._options.typed)

        return scorer

    def _best(
        self, thresholds: Thresholds, name: str, scorer: Callable[[Thresholds], Scores]
    ) -> Thresholds:
        choices = [thresholds.model_copy(update={name: value}) for value in _GRID]
        merits = np.array([self.merit(scorer(choice)) for choice in choices])
        # A development set is small, so a value is judged with its neighbours.
        smoothed = np.convolve(np.pad(merits, 1, mode="edge"), [1, 2, 1], "valid")
        nearness = -np.abs(np.array(_GRID) - getattr(thresholds, name))
        return choices[np.lexsort((nearness, smoothed.round(6)))[-1]]
