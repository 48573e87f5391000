"""Rewriting text while keeping a map back to the user's offsets, and the rules for any language."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Rule = tuple[re.Pattern[str], str | Callable[[str], str]]

LINE_END = "\r"
"""Marks a single line break until it is known to be a wrap or a paragraph's end."""

_INVISIBLE = "\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
_INVISIBLE += "\u20e3\U000e0020-\U000e007f"  # the frame of a keycap, and the tags of a flag
# Unicode's Extended_Pictographic, but for ©, ® and ™, with the symbols and surrogates around it.
_PICTURES = (
    "\u203c\u2049\u2139\u2194-\u2199\u21a9\u21aa\u231a\u231b\u2328\u2388\u23cf\u23e9-\u23f3"
    "\u23f8-\u23fa\u24c2\u25aa\u25ab\u25b6\u25c0\u25fb-\u25fe\u2600-\u27bf\u2934\u2935\u2b00-\u2bff"
    "\u3030\u303d\u3297\u3299\ud800-\udfff\U0001f000-\U0001faff\U0001fc00-\U0001fffd"
)
_BREAK = re.compile(r"\r\n|[\n\r\x0b\x0c\x85\u2028]|(\u2029)")

SKIPPED = re.compile(rf"[\s{_INVISIBLE}{_PICTURES}]")
"""A character that is in no token, though a token's span may hold it."""


def _white_space(run: str) -> str:
    breaks = sum(2 if paragraph_mark else 1 for paragraph_mark in _BREAK.findall(run))
    return " " if breaks == 0 else LINE_END if breaks == 1 else "\n"


def compose(characters: str) -> str:
    return unicodedata.normalize("NFKC", characters)


CHARACTER_RULES: list[Rule] = [
    (re.compile("[©®™]\ufe0f"), " "),  # text, unless marked as emoji
    (re.compile(f"[{_INVISIBLE}]+"), ""),
    (re.compile(f"[{_PICTURES}]+"), " "),
    (re.compile(r"\s{2,}|[^\S ]"), _white_space),
    (re.compile("[‘’‚‛ʼ′]"), "'"),
    (re.compile("[“”„‟″]|``|''"), '"'),
    (re.compile("[‐‑]"), "-"),
    (re.compile("[A-Za-z][\u0300-\u036f]+|[\ufb00-\ufb06…]"), compose),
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
