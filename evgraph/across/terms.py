"""Words as numbers, how rare each is, and how alike two bags of them are."""

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from evgraph.arrays import Flags, Floats, Ints

BUCKETS = 2**20

_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+")
_ENDING = re.compile(r"(?<=\w\w\w)(?:ing|ed|es|e|s)$")
_SHINGLE = 5


@lru_cache(2**16)
def term(word: str) -> int:
    """Stored data holds these, so they must never change."""
    return zlib.crc32(_ENDING.sub("", word.casefold()).encode("utf-8", "replace")) % BUCKETS


def terms_of(text: str) -> list[int]:
    return list(map(term, _WORD.findall(text)))


def combined(first: Ints, second: Ints) -> Ints:
    """A term for each pair of terms."""
    return (first * 1_000_003 + second * 7_919 + 1) % BUCKETS


class TextTerms(NamedTuple):
    starts: Ints
    terms: Ints
    is_name: Flags
    is_number: Flags

    @classmethod
    def of(cls, text: str) -> "TextTerms":
        found = list(_WORD.finditer(text))
        return cls(
            np.array([word.start() for word in found], np.int64),
            np.array([term(word[0]) for word in found], np.int64),
            np.array([word[0][0].isupper() for word in found], bool),
            np.array([word[0][0].isdigit() for word in found], bool),
        )

    def within(self, start: int, end: int) -> slice:
        return slice(*np.searchsorted(self.starts, (start, end)).tolist())

    def shingles(self) -> Ints:
        """A sorted number for each distinct run of a few words."""
        count = max(len(self.terms) - _SHINGLE + 1, min(len(self.terms), 1))
        keys = np.zeros(count, np.int64)
        for shift in range(min(_SHINGLE, len(self.terms))):
            keys = keys * 1_000_003 + self.terms[shift : shift + count]
        return np.unique(keys)


def containment(first: Ints, second: Ints) -> float:
    """The share of the shorter text's shingles that the other has too."""
    shared = len(np.intersect1d(first, second, assume_unique=True))
    return shared / max(min(len(first), len(second)), 1)


class Bags(NamedTuple):
    """Several bags of terms: each entry's bag, term and weight in that bag."""

    size: int
    rows: Ints
    terms: Ints
    weights: Floats

    @classmethod
    def of(cls, bags: Sequence[Iterable[int]]) -> "Bags":
        keys = [row * BUCKETS + np.fromiter(bag, np.int64) for row, bag in enumerate(bags)]
        unique, counts = np.unique(
            np.concatenate([np.zeros(0, np.int64), *keys]), return_counts=True
        )
        rows, terms = np.divmod(unique, BUCKETS)
        weights = 1 + np.log(counts, dtype=np.float32)
        return cls(len(bags), rows.astype(np.int32), terms.astype(np.int32), weights)

    @classmethod
    def joined(cls, parts: Sequence["Bags"]) -> "Bags":
        starts = np.cumsum([0, *(part.size for part in parts)]).tolist()
        return cls(
            starts[-1],
            np.concatenate([part.rows + start for part, start in zip(parts, starts, strict=False)]),
            np.concatenate([part.terms for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    def table(self, terms: Ints) -> Floats:
        """`[bag, term]`, the weights of these terms, which are sorted."""
        columns = np.searchsorted(terms, self.terms)
        found = np.flatnonzero(np.append(terms, -1)[columns] == self.terms)
        table = np.zeros((self.size, len(terms)), np.float32)
        table[self.rows[found], columns[found]] = self.weights[found]
        return table


class Frequencies:
    """In how many stories each term has been met. One that a story repeats stays rare."""

    def __init__(self, counts: Ints | None = None, stories: int = 0) -> None:
        self.counts = np.zeros(BUCKETS, np.int32) if counts is None else counts.astype(np.int32)
        self.stories = stories

    def add(self, terms: Ints) -> None:
        self.counts[terms] += 1
        self.stories += 1

    def rarity(self, terms: Ints) -> Floats:
        return np.log((self.stories + 3) / (self.counts[terms] + 2)).astype(np.float32)


def cosines(first: Bags, second: Bags, frequencies: Frequencies | None = None) -> Floats:
    """`[first, second]`, with NaN where either bag is empty."""
    own, tables = np.unique(first.terms), []
    for bags in (first, second):
        weights = bags.weights * frequencies.rarity(bags.terms) if frequencies else bags.weights
        lengths = np.sqrt(np.bincount(bags.rows, weights * weights, bags.size), dtype=np.float32)
        table = bags._replace(weights=weights).table(own)
        tables.append((table, np.where(lengths > 0, lengths, np.nan)))
    (one, lengths), (other, their_lengths) = tables
    # These are too small for BLAS, whose threads would wait on each other.
    return np.einsum("it,jt->ij", one, other) / lengths[:, None] / their_lengths
