"""The trained classifiers together: from a document's mentions to the log-odds of its pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from evgraph.pairwise.features.description import describe
from evgraph.pairwise.features.pairs import event_pair_types, object_pair_types
from evgraph.pairwise.mentions.instance import Instance
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.resolvers.pruner import OBJECT, MentionPruner, PrunedMentions
from evgraph.pairwise.resolvers.resolver import PairEncoder, Resolver, ScoredPairs


@dataclass(frozen=True)
class System:
    recipe: PairwiseRecipe
    pruner: MentionPruner | None
    objects: list[Resolver]
    events: list[Resolver]

    def prune(self, instance: Instance) -> PrunedMentions:
        if not (self.pruner and len(instance.mentions)):
            return PrunedMentions(instance.mentions, instance.allowed)
        least = self.recipe.screen.least_probability
        return self.pruner.prune(instance, describe(instance.mentions), least)

    def score(self, pruned: PrunedMentions) -> list[ScoredPairs]:
        """The event resolvers' results."""
        if not len(pruned.mentions):
            return []
        stack_objects(self.objects, pruned)
        return [resolver.score(pruned) for resolver in self.events]

    def shifted(self, log_odds: float) -> "System":
        """The same, with every link between events likelier by this much."""
        events = [replace(resolver, bias=resolver.bias + log_odds) for resolver in self.events]
        return replace(self, events=events)

    def to_arrays(self) -> dict[str, NDArray]:
        arrays = self.pruner.to_arrays() if self.pruner else {}
        for resolver in (*self.objects, *self.events):
            arrays |= resolver.to_arrays()
        return arrays

    @classmethod
    def from_arrays(cls, recipe: PairwiseRecipe, arrays: Mapping[str, NDArray]) -> "System":
        objects, events = (
            [Resolver.from_arrays(PairEncoder(pair_type, recipe), arrays) for pair_type in types]
            for types in (object_pair_types(recipe), event_pair_types(recipe))
        )
        pruner = MentionPruner.from_arrays(arrays) if recipe.screen.enabled else None
        return cls(recipe, pruner, objects, events)


def stack_objects(resolvers: Sequence[Resolver], pruned: PrunedMentions) -> None:
    """Note the competing classifiers' result: each mention's best link to an object."""
    best = pruned.stacked[OBJECT] = np.zeros(len(pruned.mentions), np.float32)
    for resolver in resolvers:
        scored = resolver.score(pruned)
        np.maximum.at(best, scored.pairs.anaphors, expit(scored.log_odds))
