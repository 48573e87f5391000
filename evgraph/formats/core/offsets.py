"""Checks of annotations against the text at their offsets."""

import reprlib
from collections import Counter
from collections.abc import Sequence
from html import unescape
from itertools import pairwise

from evgraph.document import Mention, Span
from evgraph.errors import EvgraphError

_CONVENTION = "Offsets count code points from 0, and the end is exclusive."


def pieces_of(mention: Mention) -> tuple[Span, ...]:
    return mention.pieces or ((mention.start, mention.end),)


def check_spans(spans: Sequence[Span], length: int, place: str) -> None:
    """Refuse a span that is empty or lies outside a text of this length."""
    for start, end in spans:
        if start >= end:
            raise EvgraphError(f"{place}: the span {start},{end} covers nothing. {_CONVENTION}")
        if start < 0 or end > length:
            raise EvgraphError(
                f"{place}: the span {start},{end} lies outside the text, "
                f"which has {length} characters. {_CONVENTION}"
            )


def in_text_order(pieces: Sequence[Span], place: str) -> tuple[Span, ...]:
    ordered = tuple(sorted(pieces))
    if any(second[0] < first[1] for first, second in pairwise(ordered)):
        raise EvgraphError(f"{place}: the mention's pieces overlap. Merge them into one.")
    return ordered


def checked_words(
    text: str,
    pieces: Sequence[Span],
    claimed: str | None,
    place: str,
    convention: str = _CONVENTION,
) -> str:
    """The words at these offsets, which must be those that the annotation claims, if any."""
    found = words_at(text, pieces)
    if not claimed or (_same_words(found, claimed) and pieces[-1][1] <= len(text)):
        check_spans(pieces, len(text), place)
        return found
    cause = _likely_cause(text, pieces, claimed)
    if cause is None:
        check_spans(pieces, len(text), place)
    span = ";".join(f"{start},{end}" for start, end in pieces)
    raise EvgraphError(
        f"{place}: the annotation says {reprlib.repr(claimed)}, but the text at {span} is "
        f"{reprlib.repr(found)}. {cause or 'Correct the offsets or the words'}. {convention}"
    )


def checked_source_words(
    source: str,
    pieces: Sequence[Span],
    claimed: str | None,
    place: str,
    convention: str = _CONVENTION,
) -> str:
    """The same where an annotation's outer white space and escapes may differ from the source's."""
    found = words_at(source, pieces)
    if claimed and "".join(unescape(found).split()) == "".join(unescape(claimed).split()):
        claimed = None
    return checked_words(source, pieces, claimed, place, convention)


def check_ids(mentions: Sequence[Mention], place: str) -> None:
    for mention_id, count in Counter(mention.id for mention in mentions).items():
        if mention_id is not None and count > 1:
            raise EvgraphError(
                f"{place}: {count} mentions have the id {mention_id!r}. "
                "Give each its own; mentions of one event share `chain`."
            )


def words_at(text: str, pieces: Sequence[Span]) -> str:
    return " ".join(text[start:end] for start, end in pieces)


def _same_words(found: str, claimed: str) -> bool:
    """Annotation tools collapse inner white space, but a space at an edge betrays a shift."""
    return (
        "".join(found.split()) == "".join(claimed.split())
        and found[:1].isspace() == claimed[:1].isspace()
        and found[-1:].isspace() == claimed[-1:].isspace()
    )


def _likely_cause(text: str, pieces: Sequence[Span], claimed: str) -> str | None:
    def in_units(encoding: str, width: int) -> str:
        encoded = text.encode(encoding)
        parts = (encoded[start * width : end * width] for start, end in pieces)
        return " ".join(part.decode(encoding, "replace") for part in parts)

    with_lf = text.replace("\r\n", "\n")
    readings = {
        "The end seems to be inclusive": words_at(text, [(a, b + 1) for a, b in pieces]),
        "The offsets seem to count each CRLF line end as one character": words_at(with_lf, pieces),
        "The offsets seem to be for a copy with CRLF line ends": words_at(
            with_lf.replace("\n", "\r\n"), pieces
        ),
        "The offsets seem to count UTF-16 units": in_units("utf-16-le", 2),
        "The offsets seem to count UTF-8 bytes": in_units("utf-8", 1),
        "The offsets seem to count from 1, or to count a byte order mark": words_at(
            " " + text, pieces
        ),
    }
    return next((cause for cause, found in readings.items() if _same_words(found, claimed)), None)
