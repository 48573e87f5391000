"""The likely pairs of a document: the similarity graph from which chains are formed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evgraph.arrays import Flags, Floats, Ints
from evgraph.pairwise.features.pairs import Pairs


@dataclass(frozen=True)
class Links:
    """Pairs, each at most once, and their confidences."""

    pairs: Pairs
    confidences: Floats

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, chosen: Ints | Flags) -> "Links":
        return Links(self.pairs[chosen], self.confidences[chosen])

    @classmethod
    def join(cls, parts: Sequence["Links"]) -> "Links":
        """In the order of their keys. Of two for one pair, the first stays."""
        parts = [cls.of({}), *parts]
        antecedents = np.concatenate([part.pairs.antecedents for part in parts])
        anaphors = np.concatenate([part.pairs.anaphors for part in parts])
        confidences = np.concatenate([part.confidences for part in parts])
        links = cls(Pairs(antecedents, anaphors), confidences)
        return links[np.unique(links.pairs.keys(), return_index=True)[1]]

    @classmethod
    def of(cls, confidences: Mapping[tuple[int, int], float]) -> "Links":
        pairs = Pairs(*np.array(list(confidences), int).reshape(-1, 2).T)
        return cls(pairs, np.fromiter(confidences.values(), float))

    def items(self) -> Iterator[tuple[tuple[int, int], float]]:
        pairs = zip(self.pairs.antecedents.tolist(), self.pairs.anaphors.tolist(), strict=True)
        return zip(pairs, self.confidences.tolist(), strict=True)

    def find(self, keys: Ints) -> Ints:
        """The places of pairs by their keys, or -1. The links must be in the order of `join`."""
        held = np.append(self.pairs.keys(), [np.iinfo(np.int64).max])
        places = np.searchsorted(held, keys)
        return np.where(held[places] == keys, places, -1)
