"""The likely pairs of a document: the similarity graph from which chains are formed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from evgraph.arrays import Floats, Ints
from evgraph.pairwise.features.pairs import Mask, Pairs
from evgraph.pairwise.resolvers.system import Verdicts


@dataclass(frozen=True)
class Links:
    """Pairs, each at most once, and their confidences."""

    pairs: Pairs
    confidences: Floats

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, chosen: Ints | Mask) -> "Links":
        return Links(self.pairs[chosen], self.confidences[chosen])

    @classmethod
    def join(cls, parts: Sequence["Links"]) -> "Links":
        """In the order of their keys. Of two for one pair, the first stays."""
        nothing = np.zeros(0, int)
        antecedents = np.concatenate([nothing, *(own.pairs.antecedents for own in parts)])
        anaphors = np.concatenate([nothing, *(own.pairs.anaphors for own in parts)])
        confidences = np.concatenate([np.zeros(0), *(own.confidences for own in parts)])
        links = cls(Pairs(antecedents, anaphors), confidences)
        return links[np.unique(links.pairs.keys(), return_index=True)[1]]

    @classmethod
    def of(cls, verdicts: Sequence[Verdicts]) -> "Links":
        return cls.join([cls(own.pairs, expit(own.log_odds.astype(float))) for own in verdicts])

    def find(self, keys: Ints) -> Ints:
        """The places of pairs by their keys, or -1. The links must be in the order of `join`."""
        own = np.append(self.pairs.keys(), np.iinfo(np.int64).max)
        places = np.searchsorted(own, keys)
        return np.where(own[places] == keys, places, -1)
