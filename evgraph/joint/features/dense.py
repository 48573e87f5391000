"""Features with real values. Their weights lie in the same table as those of templates."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from spacy.strings import get_string_id

from evgraph.arrays import Floats, Hashes, Ints
from evgraph.joint.features.table import KeyTable


@dataclass(frozen=True)
class Dense:
    """`values[cell, feature]`, in some `cells` of a group of factors."""

    cells: Ints
    names: list[str]
    values: Floats

    @classmethod
    def of(cls, kind: str, cells: Ints, features: Mapping[str, Floats]) -> "Dense":
        values = np.column_stack(list(features.values())).astype(np.float32)
        return cls(cells, [f"{kind}: {name}" for name in features], values)

    @property
    def keys(self) -> Hashes:
        return np.array([get_string_id(name) for name in self.names], np.uint64)

    def scores(self, weights: KeyTable) -> Floats:
        """What the features add to each cell."""
        return np.einsum("cf,f->c", self.values, weights[self.keys])
