"""Saying how far the work on one very long text has come."""

import logging
from collections.abc import Iterator, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_LONG, _REPORTS = 100_000, 5  # characters, which take about ten seconds

log = logging.getLogger(__name__)


def note(characters: int, step: str) -> None:
    if characters >= _LONG:
        log.info("A text of %s characters: %s", f"{characters:,}", step)


def noting(items: Sequence[_Item], characters: int, done: str) -> Iterator[_Item]:
    """The items, with a note after each fifth of them."""
    for count, item in enumerate(items, 1):
        yield item
        if _REPORTS * count // len(items) > _REPORTS * (count - 1) // len(items):
            note(characters, f"{count / len(items):.0%} {done}")
