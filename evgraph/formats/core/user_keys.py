"""A user's own keys and columns, from the input to the output."""

import logging
import math
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.formats.core.dates import day_of, day_or_none
from evgraph.formats.core.input_file import ReadOptions

logger = logging.getLogger(__name__)

_REPORTED_DATES = 10


def user_fields(extra: dict[str, Any], taken: Collection[str]) -> dict[str, Any]:
    """The user's own keys. One that the format needs for itself gets the prefix `input_`."""
    fields = {}
    for key, value in extra.items():
        name = key
        while name in taken or (name != key and name in extra):
            name = f"input_{name}"
        fields[name] = value
    return fields


def key_named(names: Collection[str], name: str) -> str | None:
    """This name, or else the first that differs from it only in letter case."""
    alike = (key for key in names if key.casefold() == name.casefold())
    return name if name in names else next(alike, None)


def keys_named(names: Collection[str], field: str) -> list[str]:
    """The key of that name, or else those that it lists with commas. None, if one is missing."""
    whole = key_named(names, field)
    keys = [whole] if whole else [key_named(names, part.strip()) for part in field.split(",")]
    return list(filter(None, keys)) if all(keys) else []


def joined(texts: list[str]) -> str:
    return texts[0] if len(texts) == 1 else "\n\n".join(text for text in texts if text.strip())


def take_date(document: Document, options: ReadOptions, place: str) -> None:
    """Set `date` from the user's keys. Any spelling but our own stays among them."""
    key = key_named(document.extra, options.date_field or "date")
    if key is None or (value := document.extra[key]) is None or not str(value).strip():
        return
    try:
        document.date = day_of(value)
    except EvgraphError as problem:
        count = options.memory["bad dates"] = options.memory.get("bad dates", 0) + 1
        if count <= _REPORTED_DATES:
            rest = " Further such dates are not reported." * (count == _REPORTED_DATES)
            message = "%s: %s, so the document has no date. Write it as YYYY-MM-DD.%s"
            logger.warning(message, place, problem, rest)
        return
    if key == "date" and value == document.date.isoformat():
        del document.extra[key]


def with_date(document: Document) -> dict[str, Any]:
    """The user's keys and `date`, which keeps the user's spelling if that names the same day."""
    if document.date == day_or_none(document.extra.get("date")):
        return document.extra
    dated = {"date": document.date.isoformat()} if document.date else {}
    return dated | user_fields(document.extra, ["date"])


def is_missing(value: Any) -> bool:
    """Whether this is None, or what NumPy and pandas put in its place."""
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def jsonable(value: Any) -> Any:
    """The value as JSON can hold it, as far as it has such a form."""
    if isinstance(value, str | int):
        return value
    if is_missing(value):
        return None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, datetime) and value.tzinfo is None and value.time() == time():
        value = value.date()  # how spreadsheets and pandas hold a day
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if isinstance(value, Decimal | timedelta | UUID):
        return str(value)
    if hasattr(value, "tolist"):  # NumPy and JAX numbers and arrays
        return jsonable(value.tolist())
    return value
