"""A copy of a text as the parser expects it, with a map back to the user's offsets.

Hard wraps, doubled spaces and curly quotes all change spaCy's analysis, and a headline runs on
into the story even across a blank line. So the parser sees clean paragraphs, one at a time.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from evgraph.document import Span

LONGEST_PIECE = 4000
"""In characters. The parser's memory grows with the length of what it is given."""

_LINE_END = "\r"  # marks a single line break until it is known to be a wrap or a paragraph's end
_INVISIBLE = "\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
_PICTURES = "\u2600-\u27bf\u2b00-\u2bff\ud800-\udfff\U0001f000-\U0001faff"
_BREAK = re.compile(r"\r\n|[\n\r\x0b\x0c\x85\u2028]|(\u2029)")


def _white_space(run: str) -> str:
    breaks = sum(2 if paragraph_mark else 1 for paragraph_mark in _BREAK.findall(run))
    return " " if breaks == 0 else _LINE_END if breaks == 1 else "\n"


def _compose(characters: str) -> str:
    return unicodedata.normalize("NFKC", characters)


_Rule = tuple[re.Pattern[str], str | Callable[[str], str]]
_CHARACTER_RULES: list[_Rule] = [
    (re.compile(f"[{_INVISIBLE}]+"), ""),
    (re.compile(f"[{_PICTURES}]+"), " "),
    (re.compile(r"\s{2,}|[^\S ]"), _white_space),
    (re.compile("[‘’‚‛ʼ′]"), "'"),
    (re.compile("[“”„‟″]|``|''"), '"'),
    (re.compile("[‐‑]"), "-"),
    (re.compile("[A-Za-z][\u0300-\u036f]+|[\ufb00-\ufb06…]"), _compose),
]
# Corpora such as ECB+ come with their tokens spaced out: "the U . S . 's 5 . 9 quake ( AP ) ."
_SPACING_RULES: list[_Rule] = [
    (re.compile(r" \. (?:(?<=\d \. )(?=\d)|(?<=\b[A-Za-z] \. )(?=[A-Za-z] \.))"), "."),
    (re.compile(r" (?=[,.;:?!)%](?:\s|$)|'s\b|n't\b)| (?<=[($] )"), ""),
]


@dataclass(frozen=True)
class Piece:
    """Normalised text, and the span of the user's text that each character stands for."""

    text: str
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]

    def __getitem__(self, part: slice) -> "Piece":
        return Piece(self.text[part], self.starts[part], self.ends[part])


def normalised_pieces(text: str, regions: tuple[Span, ...] | None = None) -> list[Piece]:
    """The paragraphs of a text, or of its regions, cleaned and cut to `LONGEST_PIECE`."""
    pieces: list[Piece] = []
    covered = 0
    for start, end in sorted(regions) if regions is not None else [(0, len(text))]:
        start, covered = max(start, covered), max(end, covered)
        offsets = np.arange(start, end, dtype=np.int32)
        region = _rewrite(Piece(text[start:end], offsets, offsets + 1), _CHARACTER_RULES)
        region = Piece(_unwrap(region.text), region.starts, region.ends)
        pieces += _paragraphs(_rewrite(region, _SPACING_RULES))
    return pieces


def _rewrite(piece: Piece, rules: list[_Rule]) -> Piece:
    for pattern, replacement in rules:
        parts, done = [], 0
        for match in pattern.finditer(piece.text):
            new = replacement if isinstance(replacement, str) else replacement(match[0])
            start, end = piece.starts[match.start()], piece.ends[match.end() - 1]
            parts += [
                piece[done : match.start()],
                Piece(new, start.repeat(len(new)), end.repeat(len(new))),
            ]
            done = match.end()
        if parts:
            parts.append(piece[done:])
            piece = Piece(
                "".join(part.text for part in parts),
                np.concatenate([part.starts for part in parts]),
                np.concatenate([part.ends for part in parts]),
            )
    return piece


def _unwrap(text: str) -> str:
    """Turn each single line break into a space if it only wraps, or else into a paragraph's end.

    A line was wrapped if the next word would hardly have fitted on it, or is in lower case.
    """
    width = max((len(line) for line in re.split("[\r\n]", text) if " " in line), default=0)
    lines = text.split(_LINE_END)
    joined = [lines[0]]
    for line, following in pairwise(lines):
        length = len(line.rpartition("\n")[2]) + 1 + len(following.partition(" ")[0])
        wraps = length >= 0.8 * width or following[:1].islower()
        joined += [" " if wraps else "\n", following]
    return "".join(joined)


def _paragraphs(region: Piece) -> Iterator[Piece]:
    text = region.text
    for paragraph in re.finditer(r"\S(?:[^\n]*\S)?", text):
        start, end = paragraph.span()
        while end - start > LONGEST_PIECE:
            cut = _cut_before(text, start + LONGEST_PIECE // 2, start + LONGEST_PIECE)
            yield region[start:cut]
            start = cut + (text[cut] == " ")
        yield region[start:end]


def _cut_before(text: str, earliest: int, latest: int) -> int:
    """The last likely end of a sentence in a stretch of text, or else its last space."""
    for pattern in (r'[a-z]{3}[.?!]"?(?= "?[A-Z])', r"\S(?= )"):
        if ends := [match.end() for match in re.compile(pattern).finditer(text, earliest, latest)]:
            return ends[-1]
    return latest
