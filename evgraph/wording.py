"""Phrases that messages share, and a user's words made fit to stand in them."""

import re

_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def plain(text: str) -> str:
    """The text on one line, without control characters."""
    return re.sub(r"\s+", " ", _UNPRINTABLE.sub(" ", text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
