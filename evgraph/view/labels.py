"""A user's words as labels: short, on one line, and never read as markup."""

import html
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from evgraph.wording import plain


def one_line(text: str) -> str:
    return plain(text).strip() or "␣"


@lru_cache(maxsize=4096)
def shortened(text: str, room: int) -> str:
    """The text in about `room` average letters. The middle goes, since names differ at the ends."""
    text = one_line(text)
    if _fitting(text, room) == len(text):
        return text
    start = _fitting(text, (room - 1) * 0.6)
    end = _fitting(reversed(text), (room - 1) * 0.4)
    return f"{text[:start].rstrip()}…{text[len(text) - end :].lstrip()}"


def in_graphviz(text: str) -> str:
    """For a quoted or an HTML-like label. Graphviz expands entities and `\\N` in both."""
    return html.escape(one_line(text)).replace("\\", "\\\\")


def _fitting(letters: Iterable[str], room: float) -> int:
    count = 0
    for letter in letters:
        if unicodedata.east_asian_width(letter) in "WF":
            room -= 2
        else:
            room -= 1.4 if letter.isupper() or letter in "mw" else 0.6 if letter in "ijlt ." else 1
        if room < 0:
            break
        count += 1
    return count
