"""Scoring event chains on held-out documents, and choosing the threshold there."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit, logit

from evgraph.document import Document
from evgraph.model.figures import numbered
from evgraph.pairwise.clustering.decoding import believed, decode, with_mentions
from evgraph.pairwise.clustering.instance import TYPE, Instance
from evgraph.pairwise.clustering.links import Links
from evgraph.pairwise.recipe import PairwiseRecipe, Thresholds
from evgraph.pairwise.resolvers.system import System
from evgraph.pairwise.training.examples import Example
from evgraph.scoring import Scores, score

_SHIFTS = [step / 10 for step in range(61)]
_THRESHOLDS = (0.01, 0.02, 0.035, 0.05, 0.075, *(step / 20 for step in range(2, 20)), 0.97, 0.99)


def scoring_of(recipe: PairwiseRecipe) -> dict[str, Any]:
    """The arguments of `score`. The output has one type, whatever the corpus calls its events."""
    types = {"types": sorted({*recipe.event_types, TYPE})} if recipe.event_types else {}
    return {"typed": recipe.event_types == [TYPE], "match": "head", "singletons": False} | types


def assess(
    system: System, examples: Sequence[Example], thresholds: Thresholds, *, tune: bool
) -> tuple[Thresholds, list[Document], list[Document]]:
    """The thresholds, tuned if asked, and the outputs with found and with given mentions."""

    def links(system: System, cases: Sequence[Instance]) -> list[Links]:
        return [Links.of(system.verdicts(case.reading(system))) for case in cases]

    recipe = system.recipe
    found = [Instance(own.document, own.passage) for own in examples]
    given = [Instance.of(own.document, own.parse, recipe, given=True) for own in examples]
    shift = _given_shift(given, links(system, given)) if tune else thresholds.given_shift
    raw = HeldOut(found, links(system, found), recipe)
    linking = HeldOut(given, links(system.shifted(shift), given), recipe)
    if tune:
        thresholds = Thresholds(
            link=raw.best_threshold(), given_link=linking.best_threshold(), given_shift=shift
        )
    return thresholds, raw.outputs(thresholds.link), linking.outputs(thresholds.given_link)


def _given_shift(cases: Sequence[Instance], links: Sequence[Links]) -> float:
    """Pairs of known events corefer more often: the log-odds that makes the confidences add up."""
    right = sum(
        case.stated[one].chain == case.stated[other].chain is not None
        for case, own in zip(cases, links, strict=True)
        for one, other in zip(own.pairs.antecedents, own.pairs.anaphors, strict=True)
    )
    log_odds = logit(np.concatenate([own.confidences for own in links]))
    return min(_SHIFTS, key=lambda shift: abs(expit(log_odds + shift).sum() - right))


class HeldOut:
    """Documents whose own mentions are the gold ones, with a system's links in each."""

    def __init__(
        self, cases: Sequence[Instance], links: Sequence[Links], recipe: PairwiseRecipe
    ) -> None:
        self._cases, self._options, self._scoring = cases, recipe.chains, scoring_of(recipe)
        self._links = [believed(own, recipe.chains) for own in links]

    def outputs(self, threshold: float) -> list[Document]:
        return [
            with_mentions(case, decode(case, links, self._options, threshold))
            for case, links in zip(self._cases, self._links, strict=True)
        ]

    def scores(self, threshold: float) -> Scores:
        gold = [case.document for case in self._cases]
        return score(numbered(gold), numbered(self.outputs(threshold)), **self._scoring)

    def best_threshold(self) -> float:
        """By B³ F, smoothed over neighbouring thresholds, since a small set's curve is ragged."""
        merits = [self.scores(threshold).coref["bcub"].f1 for threshold in _THRESHOLDS]
        padded = [merits[0], *merits, merits[-1]]
        smoothed = [padded[at] + 2 * merit + padded[at + 2] for at, merit in enumerate(merits)]
        tied = [
            own for own, merit in zip(_THRESHOLDS, smoothed, strict=True) if merit == max(smoothed)
        ]
        return tied[len(tied) // 2]
