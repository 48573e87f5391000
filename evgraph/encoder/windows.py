"""Texts of any length as rows of one length. A row holds windows, each a run of whole sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evgraph.arrays import Ints
from evgraph.encoder.pretrained import Pretrained
from evgraph.graph.ragged import row_and_place

MOST_PIECES = 14
"""Of one word. Only the likes of web addresses have more, and their start stands for them."""


@dataclass(frozen=True)
class Tokenisation:
    """A text as pieces. Word i has `pieces[bounds[i] : bounds[i + 1]]`."""

    pieces: Ints
    bounds: Ints
    sentences: Ints

    @classmethod
    def of(cls, words: Sequence[str], sentences: Ints, pretrained: Pretrained) -> "Tokenisation":
        distinct = list(dict.fromkeys(words))
        known = dict(zip(distinct, pretrained.pieces(distinct), strict=True))
        by_word = [known[word][:MOST_PIECES] for word in words]
        pieces = np.array([piece for own in by_word for piece in own], np.int32)
        return cls(pieces, np.cumsum([0, *map(len, by_word)]), sentences)

    def select(self, words: Ints) -> "Tokenisation":
        sizes = np.diff(self.bounds)[words]
        word, place = row_and_place(sizes)
        pieces = self.pieces[self.bounds[words][word] + place]
        return Tokenisation(pieces, np.append([0], sizes.cumsum()), self.sentences[words])

    def runs(self, room: int) -> Iterator[tuple[int, int]]:
        """The words of each sentence, or of parts of it that have at most `room` pieces."""
        starts = np.flatnonzero(np.diff(self.sentences, prepend=-1)).tolist()
        for start, end in pairwise([*starts, len(self.sentences)]):
            while start < end:
                stop = min(
                    end, np.searchsorted(self.bounds, self.bounds[start] + room, "right") - 1
                )
                yield start, int(stop)
                start = int(stop)


class Window(NamedTuple):
    """The words of a text from `start` up to `end`, and the place in a row where they begin."""

    text: int
    start: int
    end: int
    place: int


class WindowRows(NamedTuple):
    """The encoder's input, `[row, place]`. A window's words have slots from its `place` on.

    Attributes:
        slots: For each piece, the slot of its word; beyond the row, if it has none.
        sentences: For each slot, a number that the words of one sentence share; 0 if it is empty.
    """

    pieces: Ints
    positions: Ints
    windows: Ints
    slots: Ints
    sentences: Ints


def fill_rows(texts: Sequence[Tokenisation], length: int) -> list[list[Window]]:
    """The windows of each row. Every word is in exactly one."""
    rows: list[list[Window]] = []
    used = length
    for text, own in enumerate(texts):
        for start, end in own.runs(length - 2):
            size = int(own.bounds[end] - own.bounds[start])
            if start and used + size <= length:
                rows[-1][-1] = rows[-1][-1]._replace(end=end)
                used += size
                continue
            if used + size + 2 > length:
                rows.append([])
                used = 0
            rows[-1].append(Window(text, start, end, used + 1))
            used += size + 2
    return rows


def lay_out(
    texts: Sequence[Tokenisation],
    rows: Sequence[Sequence[Window]],
    shape: tuple[int, int],
    marks: tuple[int, int],
) -> WindowRows:
    """`marks` are the pieces that open and close a window."""
    laid = WindowRows(*np.zeros((len(WindowRows._fields), *shape), np.int32))
    laid.slots[:] = shape[1]
    for row, windows in enumerate(rows):
        for text, start, end, place in windows:
            own = texts[text]
            pieces = own.pieces[own.bounds[start] : own.bounds[end]]
            whole = slice(place - 1, place + len(pieces) + 1)
            laid.pieces[row, whole] = marks[0], *pieces, marks[1]
            laid.positions[row, whole] = np.arange(len(pieces) + 2)
            laid.windows[row, whole] = place
            slots = place + np.arange(end - start)
            sizes = np.diff(own.bounds[start : end + 1])
            laid.slots[row, place : place + len(pieces)] = slots.repeat(sizes)
            laid.sentences[row, slots] = place + np.unique_inverse(own.sentences[start:end])[1]
    return laid
