"""Rewriting text while keeping a map back to the user's offsets, and the rules for any language."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Rule = tuple[re.Pattern[str], str | Callable[[str], str]]

Edit = tuple[int, int, str]
"""A span that is not empty, and what replaces it."""

LINE_END = "\r"
"""Marks a single line break until it is known to be a wrap or a paragraph's end."""

# Control characters, and Unicode's Default_Ignorable_Code_Point.
INVISIBLE = (
    "\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x90\x95\x98-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5"
    "\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0"
    "\ufff0-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
    "\u20e3"  # the frame of a keycap
)
_MISREAD = "\x91-\x94\x96\x97"  # Windows' quotes and dashes, in text that was read as Latin-1
# Unicode's Extended_Pictographic, but for ©, ® and ™, with the symbols and surrogates around it.
_PICTURES = (
    "\u203c\u2049\u2139\u2194-\u2199\u21a9\u21aa\u231a\u231b\u2328\u2388\u23cf\u23e9-\u23f3"
    "\u23f8-\u23fa\u24c2\u25aa\u25ab\u25b6\u25c0\u25fb-\u25fe\u2600-\u27bf\u2934\u2935\u2b00-\u2bff"
    "\u3030\u303d\u3297\u3299\ud800-\udfff\U0001f000-\U0001faff\U0001fc00-\U0001fffd"
    "\u2800\ufffc\ue000-\uf8ff"  # blanks, and the bullets that PDFs draw from private fonts
)
_BREAK = re.compile(r"\r\n|[\n\r\x0b\x0c\x85\u2028]|(\u2029)")

SKIPPED = re.compile(rf"[\s{INVISIBLE}{_PICTURES}]")
"""A character that is in no token, though a token's span may hold it."""


def _white_space(run: str) -> str:
    breaks = sum(2 if paragraph_mark else 1 for paragraph_mark in _BREAK.findall(run))
    return " " if breaks == 0 else LINE_END if breaks == 1 else "\n"


def compose(characters: str) -> str:
    return unicodedata.normalize("NFKC", characters)


CHARACTER_RULES: list[Rule] = [
    (re.compile("[©®™]\ufe0f"), " "),  # text, unless marked as emoji
    (re.compile(f"[{_MISREAD}]"), lambda mark: mark.encode("latin-1").decode("cp1252")),
    (re.compile(f"[{INVISIBLE}]+"), ""),
    (re.compile(f"[{_PICTURES}]+"), " "),
    (re.compile(r"\s{2,}|[^\S ]"), _white_space),
    (re.compile("[‘’‚‛ʼ′]"), "'"),
    (re.compile("[“”„‟″]|``|''"), '"'),
    (re.compile("[‐‑]"), "-"),
    # Loose accents, ligatures, and the bold and italic alphabets of social media.
    (re.compile("[A-Za-z][\u0300-\u036f]+|[\ufb00-\ufb06…\U0001d400-\U0001d7ff]"), compose),
]


@dataclass(frozen=True)
class Piece:
    """Normalised text, and the span of the user's text that each character stands for."""

    text: str
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]

    @classmethod
    def verbatim(cls, text: str, start: int = 0) -> "Piece":
        offsets = np.arange(start, start + len(text), dtype=np.int32)
        return cls(text, offsets, offsets + 1)

    def __getitem__(self, part: slice) -> "Piece":
        return Piece(self.text[part], self.starts[part], self.ends[part])


def rewrite(piece: Piece, rules: list[Rule]) -> Piece:
    for pattern, new in rules:
        matches = pattern.finditer(piece.text)
        piece = edited(
            piece, ((*m.span(), new if isinstance(new, str) else new(m[0])) for m in matches)
        )
    return piece


def edited(piece: Piece, edits: Iterable[Edit]) -> Piece:
    """With some edits, given in order. Each new character stands for all that it replaces."""
    texts, starts, ends, done = [], [], [], 0
    for start, end, new in edits:
        texts += [piece.text[done:start], new]
        starts += [piece.starts[done:start], piece.starts[start].repeat(len(new))]
        ends += [piece.ends[done:start], piece.ends[end - 1].repeat(len(new))]
        done = end
    if not texts:
        return piece
    return Piece(
        "".join(texts) + piece.text[done:],
        np.concatenate([*starts, piece.starts[done:]]),
        np.concatenate([*ends, piece.ends[done:]]),
    )
