"""A document's date, from the ways in which people and programs write one."""

import re
import reprlib
from datetime import date, datetime
from typing import Any

from dateutil import parser

from evgraph.errors import EvgraphError

_ISO = re.compile(r"(\d{4})[-_/.年](\d\d?)[-_/.月](\d\d?)(?!\d)|(\d{4})(\d\d)(\d\d)(?:T|$)")
_YEAR = re.compile(r"(?<![\d+])\d{4}(?!\d)")
_LONGEST = 60
# A part that the value leaves out shows as a difference between the readings.
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)


def day_of(value: Any) -> date:
    """The calendar day that a value names. A time keeps the day of its own zone.

    Raises:
        EvgraphError: It names no whole day, or could name two.
    """
    shown = reprlib.repr(value)
    text = str(value).strip() if isinstance(value, str | int | date) else ""
    try:
        if found := _ISO.match(text):
            return date(*(int(part) for part in found.groups() if part))
        if len(text) <= _LONGEST and _YEAR.search(text):
            day, again = (_parsed(text, default, day_first=False) for default in _DEFAULTS)
            if day == again == _parsed(text, _DEFAULTS[0], day_first=True):
                return day
            if day == again:
                raise EvgraphError(f"the date {shown} could have its day or its month first")
    except EvgraphError:
        raise
    except (ValueError, ArithmeticError):
        pass
    raise EvgraphError(f"{shown} is not a date with a day, a month and a year")


def day_or_none(value: Any) -> date | None:
    try:
        return day_of(value)
    except EvgraphError:
        return None


def _parsed(text: str, default: datetime, *, day_first: bool) -> date:
    return parser.parse(text, default=default, dayfirst=day_first, ignoretz=True).date()
