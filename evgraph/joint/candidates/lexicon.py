"""What the training set says of each trigger: its types, its anaphoricity, its partners."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Hashes, Ints
from evgraph.joint.candidates.annotation import UNKNOWN, Annotation
from evgraph.joint.features.spans import Spans
from evgraph.joint.features.table import KeyTable


@dataclass(frozen=True)
class Lexicon:
    """Counts by a trigger's words in lower case.

    Attributes:
        types: How often it has each type.
        anaphoricity: How often it is anaphoric, and how often that is known either way.
        links: For two triggers in either order, in how many documents they corefer.
    """

    types: KeyTable
    anaphoricity: KeyTable
    links: KeyTable

    @classmethod
    def count(cls, annotations: Sequence[Annotation]) -> "Lexicon":
        keys = np.concatenate([_keys(gold.spans) for gold in annotations])
        types = np.concatenate([gold.types for gold in annotations])
        anaphoric = np.concatenate([gold.anaphoric for gold in annotations])
        known = np.concatenate([gold.chains != UNKNOWN for gold in annotations])
        links = np.concatenate([_links(gold) for gold in annotations])
        return cls(
            KeyTable.of_totals(keys, types),
            KeyTable.of_totals(keys, np.column_stack([anaphoric, known])),
            KeyTable.of_totals(links, np.ones(len(links))),
        )

    def __add__(self, other: "Lexicon") -> "Lexicon":
        return Lexicon(*(table + getattr(other, name) for name, table in vars(self).items()))

    def type_counts(self, spans: Spans) -> NDArray[np.floating]:
        return self.types[_keys(spans)]

    def anaphoric_rates(self, spans: Spans) -> NDArray[np.floating]:
        """One half for a trigger that was never seen."""
        anaphoric, known = self.anaphoricity[_keys(spans)].T
        return np.where(known > 0, anaphoric / np.maximum(known, 1), 0.5)

    def times_linked(self, spans: Spans, earlier: Ints, later: Ints) -> NDArray[np.floating]:
        keys = _keys(spans)
        return self.links[keys[earlier] + keys[later]]

    def to_arrays(self) -> dict[str, NDArray]:
        tables = (table.to_arrays(f"lexicon.{name}") for name, table in vars(self).items())
        return {name: array for arrays in tables for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> "Lexicon":
        names = ("types", "anaphoricity", "links")
        return cls(*(KeyTable.from_arrays(arrays, f"lexicon.{name}") for name in names))


def _keys(spans: Spans) -> Hashes:
    return spans["span.word"].values[:, 0]


def _links(gold: Annotation) -> Hashes:
    chains: dict[int, list[np.uint64]] = defaultdict(list)
    for chain, key in zip(gold.chains.tolist(), _keys(gold.spans), strict=True):
        chains[chain] += [key] if chain != UNKNOWN else []
    links = [np.zeros(0, np.uint64)]
    for members in chains.values():
        keys, counts = np.unique(np.array(members, np.uint64), return_counts=True)
        links += [np.add.outer(keys, keys)[np.triu_indices(len(keys), 1)], 2 * keys[counts > 1]]
    return np.unique(np.concatenate(links))
