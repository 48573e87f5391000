"""A sorted table of 64-bit keys and their values. In NumPy, since JAX would truncate the keys."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Hashes, Ints


class KeyTable:
    """`values[row]` belongs to `keys[row]`; an unknown key has a value of zero."""

    def __init__(self, keys: Hashes, values: NDArray) -> None:
        if len(keys) != len(values) or (keys[1:] <= keys[:-1]).any():
            raise ValueError("a table's keys are out of order, or do not match its values")
        self.keys = keys
        self.values = values

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, keys: Hashes) -> NDArray:
        return self._values_then_zero.take(self.rows(keys), axis=0)

    def rows(self, keys: Hashes) -> Ints:
        """The row of each key, or `len(self)` if it has none.

        Keys are hashes, so their top bits say nearly where they lie. Starting there is ten
        times quicker than a binary search.
        """
        shift, first_rows, padded = self._index
        wanted = keys.ravel()
        rows = first_rows.take((wanted >> shift).view(np.int64))
        behind = np.flatnonzero(padded.take(rows) < wanted)
        while len(behind):
            rows[behind] += 1
            behind = behind[padded[rows[behind]] < wanted[behind]]
        return np.where(padded.take(rows) == wanted, rows, len(self)).reshape(keys.shape)

    @classmethod
    def of_totals(cls, keys: Hashes, values: NDArray) -> "KeyTable":
        """The sum of the values of each key, in whatever order those come."""
        distinct, rows = np.unique(keys, return_inverse=True)
        totals = np.zeros((len(distinct), *values.shape[1:]), np.float32)
        np.add.at(totals, rows, values)
        return cls(distinct, totals)

    def __add__(self, other: "KeyTable") -> "KeyTable":
        keys, values = np.append(self.keys, other.keys), np.concatenate([self.values, other.values])
        return KeyTable.of_totals(keys, values)

    def with_values(self, values: NDArray) -> "KeyTable":
        return KeyTable(self.keys, values)

    def to_arrays(self, name: str) -> dict[str, NDArray]:
        return {f"{name}.keys": self.keys, f"{name}.values": self.values}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray], name: str) -> "KeyTable":
        return cls(arrays[f"{name}.keys"], arrays[f"{name}.values"])

    @cached_property
    def _index(self) -> tuple[np.uint64, Ints, Hashes]:
        bits = len(self).bit_length() + 2
        shift = np.uint64(64 - bits)
        counts = np.bincount((self.keys >> shift).astype(int), minlength=2**bits)
        first_rows = (np.cumsum(counts) - counts).astype(np.int32)
        return shift, first_rows, np.append(self.keys, np.uint64(2**64 - 1))

    @cached_property
    def _values_then_zero(self) -> NDArray:
        zero = np.zeros((1, *self.values.shape[1:]), np.float32)
        return np.concatenate([self.values, zero], dtype=np.float32)
