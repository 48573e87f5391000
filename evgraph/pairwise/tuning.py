"""Scoring event chains on held-out documents, and choosing the threshold there."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from evgraph.pairwise.case import Case
from evgraph.pairwise.decoding import believed, decode, with_mentions
from evgraph.pairwise.links import Links
from evgraph.pairwise.recipe import ChainOptions
from evgraph.scoring import Scores, score

SCORING: dict[str, Any] = {"match": "head", "singletons": False}

_THRESHOLDS = (0.01, 0.02, 0.035, 0.05, 0.075, *(step / 20 for step in range(2, 20)), 0.97, 0.99)


class HeldOut:
    """Documents whose own mentions are the gold ones, with a system's links in each."""

    def __init__(
        self, cases: Sequence[Case], links: Sequence[Links], options: ChainOptions
    ) -> None:
        self._cases, self._options = cases, options
        self._links = [believed(*own, options) for own in zip(cases, links, strict=True)]

    def scores(self, threshold: float) -> Scores:
        gold, found = [], []
        for place, (case, links) in enumerate(zip(self._cases, self._links, strict=True)):
            output = with_mentions(case, decode(case, links, self._options, threshold))
            gold.append(replace(case.document, id=str(place)))
            found.append(replace(output, id=str(place)))
        return score(gold, found, typed=False, **SCORING)

    def best_threshold(self) -> float:
        """By B³ F, smoothed over neighbouring thresholds, since a small set's curve is ragged."""
        merits = [self.scores(threshold).coref["bcub"].f1 for threshold in _THRESHOLDS]
        padded = [merits[0], *merits, merits[-1]]
        smoothed = [padded[at] + 2 * merit + padded[at + 2] for at, merit in enumerate(merits)]
        tied = [
            own for own, merit in zip(_THRESHOLDS, smoothed, strict=True) if merit == max(smoothed)
        ]
        return tied[len(tied) // 2]
