"""The term of features that are looked up in a table of weights."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from evgraph.arrays import Hashes, Ints
from evgraph.graph.ragged import padded
from evgraph.joint.features.table import KeyTable

_DROPPED = 2**30  # the place of padding, past the end of any array


class SparseFeatures(NamedTuple):
    """For each feature that fires, the place where it does, and the row of its weight."""

    places: Ints
    rows: Ints

    @classmethod
    def known(cls, places: Ints, keys: Hashes, table: KeyTable) -> "SparseFeatures":
        """Those of the keys that the table has. The places are broadcast to them."""
        rows = table.rows(keys)
        known = rows < len(table)
        return cls(np.broadcast_to(places, keys.shape)[known].astype(np.int32), rows[known])

    def padded(self, usual: int) -> "SparseFeatures":
        length = capacity(len(self.rows), usual)
        return SparseFeatures(padded(self.places, length, _DROPPED), padded(self.rows, length, 0))

    def scores(self, weights: Any, places: int) -> Array:
        """`[place, ...]`, the sum of the `weights[row, ...]` that fire at each."""
        if not len(weights):
            return jnp.zeros((places, *weights.shape[1:]))
        return jax.ops.segment_sum(
            jnp.take(weights, self.rows, 0, mode="clip"), self.places, places
        )


def capacity(need: int, usual: int) -> int:
    """The `usual` length for a size class, doubled until it is enough: each is a compilation."""
    return usual << (max(need - 1, 0) // usual).bit_length()
