"""An attribute's values over many rows, as 64-bit integers that can be read back as words."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from spacy.strings import StringStore

from evgraph.arrays import Hashes, Ints

ABSENT = np.uint64(0)
"""Pads a bag of values. No feature fires for it."""

_NUMBER_ZERO = 2**40
_NUMBER_RANGE = 2**31
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

NONE = np.uint64(2**41)
"""The value of something that is not there, such as a missing subject."""


@dataclass(frozen=True)
class Column:
    """`values[row, item]`: one item a row, or a bag of them.

    A phrase is one value that stands for several; `phrase[row, place]` keeps them for reading.
    """

    values: Hashes
    phrase: Hashes | None = None

    def __getitem__(self, rows: Ints) -> "Column":
        phrase = None if self.phrase is None else self.phrase.take(rows, axis=0)
        return Column(self.values.take(rows, axis=0), phrase)

    def describe(self, row: int, item: int, strings: StringStore) -> str:
        if self.phrase is None:
            return _describe(int(self.values[row, item % self.values.shape[1]]), strings)
        return " ".join(_describe(value, strings) for value in self.phrase[row].tolist() if value)


class View(Protocol):
    """Rows that have named attributes: spans, pairs of spans, or cells of factor tables."""

    def __len__(self) -> int: ...

    def __getitem__(self, attribute: str) -> Column: ...


@dataclass(frozen=True)
class Rows:
    """Some rows of a view, perhaps repeated, with attributes of their own."""

    base: View
    rows: Ints
    of_rows: dict[str, Column]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, attribute: str) -> Column:
        if attribute in self.of_rows:
            return self.of_rows[attribute]
        return self.base[attribute][self.rows]


def labels(values: Hashes) -> Column:
    return Column(values[:, None] if values.ndim == 1 else values)


def number_ids(values: ArrayLike) -> Hashes:
    return (np.asarray(values, np.int64) + _NUMBER_ZERO).view(np.uint64)


def numbers(values: ArrayLike) -> Column:
    return labels(number_ids(values))


def bins(values: ArrayLike, floors: tuple[int, ...]) -> Column:
    """Each value as the greatest of `floors` that it reaches, or else the first."""
    return numbers(np.array(floors)[np.searchsorted(floors[1:], values, "right")])


def phrases(parts: Hashes) -> Column:
    """One value for each row of `parts[row, place]`, whatever its padding."""
    weights = np.cumprod(np.full(parts.shape[1], _MULTIPLIER))
    return Column((parts * weights).sum(axis=1, keepdims=True), parts)


def _describe(value: int, strings: StringStore) -> str:
    if abs(value - _NUMBER_ZERO) < _NUMBER_RANGE:
        return str(value - _NUMBER_ZERO)
    return "<none>" if value == NONE else strings[value]
