"""Features with real values. Their weights lie in the same table as those of templates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from spacy.strings import get_string_id

from evgraph.arrays import Floats, Hashes, Ints
from evgraph.joint.features.table import KeyTable


@dataclass(frozen=True)
class Dense:
    """`values[cell, feature]`, in some `cells` of a group of factors.

    Attributes:
        reads: For each cell, the places in the encoder's output that its values come from.
        start: The weight of each feature before training.
    """

    kind: str
    cells: Ints
    names: list[str]
    values: Floats
    reads: Ints
    start: float

    @classmethod
    def of(
        cls, kind: str, cells: Ints, features: Mapping[str, Floats], reads: Ints, start: float = 0
    ) -> "Dense":
        values = np.column_stack(list(features.values())).astype(np.float32)
        return cls(kind, cells, [f"{kind}: {name}" for name in features], values, reads, start)

    @property
    def keys(self) -> Hashes:
        return keys_of(self.names)

    def scores(self, weights: KeyTable) -> Floats:
        """What the features add to each cell."""
        return np.einsum("cf,f->c", self.values, weights[self.keys])


def keys_of(names: Sequence[str]) -> Hashes:
    return np.array([get_string_id(name) for name in names], np.uint64)
