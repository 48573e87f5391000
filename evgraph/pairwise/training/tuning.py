"""Scoring event chains on held-out documents, and choosing the threshold there."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit, logit

from evgraph.document import Document
from evgraph.model.figures import numbered
from evgraph.model.thresholds import best_threshold
from evgraph.pairwise.clustering.decoding import ChainDecoder
from evgraph.pairwise.mentions.instance import TYPE, Instance
from evgraph.pairwise.recipe import LinkThresholds, PairwiseRecipe
from evgraph.pairwise.resolvers.system import System
from evgraph.pairwise.training.examples import LabelledDocument
from evgraph.scoring import score
from evgraph.scoring.scores import Figures

_SHIFTS = [step / 10 for step in range(61)]
_THRESHOLDS = (0.01, 0.02, 0.035, 0.05, 0.075, *(step / 20 for step in range(2, 20)), 0.97, 0.99)


def scoring_of(recipe: PairwiseRecipe) -> dict[str, Any]:
    """The arguments of `score`. The output has one type, whatever the corpus calls its events."""
    types = {"types": sorted({*recipe.event_types, TYPE})} if recipe.event_types else {}
    return {"typed": recipe.event_types == [TYPE], "match": "head", "singletons": False} | types


def assess(
    system: System, examples: Sequence[LabelledDocument], thresholds: LinkThresholds, *, tune: bool
) -> tuple[LinkThresholds, list[Document], list[Document]]:
    """The thresholds, tuned if asked, and the outputs with found and with given mentions."""

    def decoders(system: System, instances: Sequence[Instance]) -> list[ChainDecoder]:
        return [
            ChainDecoder(instance, system.score(system.prune(instance)), recipe.chains)
            for instance in instances
        ]

    recipe = system.recipe
    given = [Instance(one.instance.document, one.parse, recipe, given=True) for one in examples]
    shift = _given_shift(decoders(system, given)) if tune else thresholds.given_shift
    raw = decoders(system, [example.instance for example in examples])
    linking = decoders(system.shifted(shift), given)
    if tune:
        link, given_link = link_threshold(raw, recipe), link_threshold(linking, recipe)
        thresholds = LinkThresholds(link=link, given_link=given_link, given_shift=shift)
    return thresholds, _outputs(raw, thresholds.link), _outputs(linking, thresholds.given_link)


def link_threshold(decoders: Sequence[ChainDecoder], recipe: PairwiseRecipe) -> float:
    return best_threshold(_THRESHOLDS, lambda threshold: b_cubed(decoders, recipe, threshold).f1)


def b_cubed(decoders: Sequence[ChainDecoder], recipe: PairwiseRecipe, threshold: float) -> Figures:
    """Against the mentions that the decoders' documents came with."""
    gold = numbered([decoder.instance.document for decoder in decoders])
    return score(gold, numbered(_outputs(decoders, threshold)), **scoring_of(recipe)).coref["bcub"]


def _outputs(decoders: Sequence[ChainDecoder], threshold: float) -> list[Document]:
    return [decoder.document(decoder.mentions(threshold)) for decoder in decoders]


def _given_shift(decoders: Sequence[ChainDecoder]) -> float:
    """Pairs of known events corefer more often: the log-odds that makes the confidences add up."""
    right = sum(
        decoder.instance.stated[one].chain == decoder.instance.stated[other].chain is not None
        for decoder in decoders
        for (one, other), _ in decoder.links.items()
    )
    log_odds = logit(np.concatenate([decoder.links.confidences for decoder in decoders]))
    return min(_SHIFTS, key=lambda shift: abs(expit(log_odds + shift).sum() - right))
