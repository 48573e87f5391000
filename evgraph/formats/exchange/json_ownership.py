"""Telling our values from those that users keep under the same keys, by their shape."""

from collections.abc import Callable
from typing import Any


def _is_whole(value: Any) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())


def _is_label(value: Any) -> bool:
    return isinstance(value, str) or _is_whole(value)


def _are_spans(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(span, list) and len(span) == 2 and all(map(_is_whole, span)) for span in value
    )


def _any_has(value: Any, *keys: str) -> bool:
    items = value if isinstance(value, list) else []
    return any(isinstance(item, dict) and key in item for item in items for key in keys)


def _are_arguments(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(item, dict) and {"role", "start", "end"} <= item.keys() for item in value
    )


MENTION_SHAPES: dict[str, Callable[[Any], bool]] = {
    "event": lambda value: _is_label(value) and value != "",
    "salience": lambda value: type(value) in (int, float) and 0 <= value <= 1,
    "attributes": lambda value: isinstance(value, dict) and all(map(_is_label, value.values())),
    "arguments": _are_arguments,
}


def foreign_mention_keys(fields: dict[str, Any]) -> list[str]:
    return [
        key
        for key, fits in MENTION_SHAPES.items()
        if fields.get(key) is not None and not fits(fields[key])
    ]


def foreign_document_keys(fields: dict[str, Any], *, scraped: bool) -> list[str]:
    """With `scraped`, the records are known not to be ours, so less is taken for a slip."""
    name, mentions, quotes, regions, corrections, parse = map(
        fields.get, ("id", "mentions", "quotes", "regions", "corrections", "gold_parse")
    )
    # Bare offsets are more likely annotation in the wrong form, which must be reported.
    is_annotated = _any_has(mentions, "start", "end") or (
        isinstance(mentions, list)
        and not any(isinstance(item, str | dict) for item in mentions)
        and not (scraped and mentions)
    )
    has_quotes = bool(quotes) and _are_spans(quotes)
    may_be_empty = has_quotes or (is_annotated and not scraped)
    ours = {
        "id": _is_label(name),
        "language": isinstance(fields.get("language"), str),
        "skeleton": isinstance(fields.get("skeleton"), bool),
        "mentions": is_annotated,
        "quotes": has_quotes,
        "regions": _are_spans(regions) and (bool(regions) or may_be_empty),
        "corrections": corrections == []
        or _any_has(corrections, "span", "start", "same_as", "different_from"),
        "mentions_checked": is_annotated and isinstance(fields.get("mentions_checked"), bool),
        "gold_parse": isinstance(parse, dict) and bool(parse.keys() & {"tokens", "sentences"}),
    }
    return [key for key, is_ours in ours.items() if fields.get(key) is not None and not is_ours]
