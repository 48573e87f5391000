"""Calendar dates for English words of time: which Monday is meant, and which March."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from dateutil.parser import parserinfo
from dateutil.relativedelta import relativedelta

from evgraph.text.numbers import number_in

_NAMES = parserinfo()
_MONTH = rf"(?P<month>{'|'.join(name for names in _NAMES.MONTHS for name in names)})\b\.?"
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?\b(?![:.][0-9])"
_YEAR = r"(?P<year>1[5-9][0-9][0-9]|2[01][0-9][0-9])\b"
_DATES = [
    re.compile(rf"\b{pattern}", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}-(?P<month>[01][0-9])-{_DAY}",
        rf"{_MONTH},? {_DAY}(?:,? {_YEAR})?",
        rf"(?<![:.]){_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
        rf"{_MONTH}(?:,? (?:of )?{_YEAR})?",
        _YEAR,
    )
]
_WEEKDAY = re.compile(rf"\b(?:{'|'.join(names[-1] for names in _NAMES.WEEKDAYS)})\b", re.IGNORECASE)
_NEAR_DAYS = {
    -2: "day before yesterday",
    -1: "yesterday|last (?:night|evening)",
    1: "tomorrow",
    0: "today|tonight|this (?:morning|afternoon|evening)",
}
_UNIT = r"(?P<unit>day|weekend|week|month|year|decade|spring|summer|autumn|fall|winter)"
_BESIDE = re.compile(rf"\b(?P<which>this|last|past|next|coming|end of the) {_UNIT}\b")
_AGO = re.compile(rf"(?P<count>.*?){_UNIT}s? ago\b")
_STRETCH = re.compile(
    r"\b(?:between|since)\b|\bfrom\b.+\b(?:to|until)\b|"
    r"[0-9]{4} ?(?:[-–/]|and|to) ?[0-9]{2}"
)
_CLOCK = re.compile(
    r"[0-9][:.][0-5][0-9]|[0-9] ?[ap]\.?m\b|o'clock|\b(?:noon|midnight|midday|dawn|UTC|GMT)\b",
    re.IGNORECASE,
)
_NO_TIME = re.compile(r"(?:aged? (?:of )?)?[0-9]{1,3}|.*\b(?:aged?|years?[- ]old)\b.*")
_NEAR = timedelta(45)  # a date so near is meant, whatever the tense
_LONGEST = 200  # characters of a time's words that are read
_TOP, _MOST_OTHER_WORDS = 600, 8  # where a date of publication stands, and in how bare a line


def calendar_value(words: str, today: date | None, *, ahead: bool | None = None) -> str | None:
    """A day, month or year in ISO form, if the words settle one.

    Args:
        today: When they were written. Without it, only a date with its year has a value.
        ahead: Whether the time is yet to come. If that is not known, the nearest is taken.
    """
    words = " ".join(words[:_LONGEST].lower().split())
    if _STRETCH.search(words) and not _DATES[0].search(words):
        return None
    strictly = re.search(r"\b(last|next)\b", words)
    ahead = strictly[1] == "next" if strictly else ahead
    year, month, day = next(_written_dates(words), (None, None, None))
    with suppress(ValueError, OverflowError):  # as for February 30
        if year:
            return _iso(
                date(year, month or 1, day or 1), "day" if day else "month" if month else "year"
            )
        if today and month:
            return _in_some_year(month, day, words, today, ahead, bool(strictly))
        if today:
            return _relative(words, today, ahead, bool(strictly))
    return None


def publication_date(text: str) -> date | None:
    """A whole date on a line near the top that says little else, as a byline does."""
    for line in text[:_TOP].splitlines()[: None if len(text) <= _TOP else -1]:
        others = [word for word in line.split() if word.isalpha() and word.islower()]
        is_bare = len(others) <= 3 and len(line.split()) <= 3 + _MOST_OTHER_WORDS
        is_marked = re.match(r"\W*(?:published|posted|(?:last )?updated)\b", line, re.IGNORECASE)
        year, month, day = next(_written_dates(line), (None, None, None))
        if year and month and day and (is_marked or (is_bare and not _is_sentence(line))):
            with suppress(ValueError):
                return date(year, month, day)
    return None


def weekday_in(words: str) -> str | None:
    return found[0].lower() if (found := _WEEKDAY.search(words)) else None


def is_calendar_word(word: str) -> bool:
    """Whether it names a month or a weekday."""
    word = word.rstrip(".")
    return bool(weekday_in(word) or _NAMES.month(word))


def is_clock_time(words: str) -> bool:
    return bool(_CLOCK.search(words))


def may_be_time(words: str) -> bool:
    """False for an age, and for a number that is no year."""
    return not _NO_TIME.fullmatch(words.lower())


def _is_sentence(line: str) -> bool:
    return bool(re.search(r"\b(?:on|in|since|until|by|from|of) \w+\.? [0-9]+\b.*\w\w\.\s*$", line))


def _written_dates(words: str) -> Iterator[tuple[int | None, int | None, int | None]]:
    """Year, month and day, the fullest spellings first."""
    for pattern in _DATES:
        if found := pattern.search(words):
            year, month, day = map(found.groupdict().get, ("year", "month", "day"))
            number = month and (int(month) if month.isdigit() else _NAMES.month(month))
            if not year and (apart := _DATES[-1].search(words)):
                year = apart["year"]
            yield int(year) if year else None, number or None, int(day) if day else None


def _in_some_year(
    month: int, day: int | None, words: str, today: date, ahead: bool | None, strictly: bool
) -> str:
    unit, now = ("day", today) if day else ("month", today.replace(day=1))
    if (beside := _BESIDE.search(words)) and beside["unit"] == "year":
        return _iso(date(today.year + _step(beside["which"]), month, day or 1), unit)
    choices = []
    for year in range(today.year - 1, today.year + 2):
        with suppress(ValueError):
            choices.append(date(year, month, day or 1))
    choices.sort(key=lambda choice: abs(choice - now))
    for choice in choices:
        is_near = abs(choice - now) <= (_NEAR if day else timedelta(0)) and not strictly
        if ahead is None or is_near or (choice > now if ahead else choice < now):
            return _iso(choice, unit)
    raise ValueError("no such day")


def _relative(words: str, today: date, ahead: bool | None, strictly: bool) -> str | None:
    if weekday := weekday_in(words):
        since = (today.weekday() - (_NAMES.weekday(weekday) or 0)) % 7
        days = (-since % 7 or 7 * strictly) if ahead else -(since or 7 * strictly)
        return _iso(today + timedelta(days), "day")
    for days, pattern in _NEAR_DAYS.items():
        if re.search(rf"\b(?:{pattern})\b", words):
            return _iso(today + timedelta(days), "day")
    if found := _BESIDE.search(words):
        steps: float | None = _step(found["which"])
    elif found := _AGO.search(words):
        count = 1 if re.search(r"\b(?:an?|one) $", found["count"]) else number_in(found["count"])
        steps = count and -count
    if not found or steps is None:
        return None
    unit, steps = found["unit"], int(steps)
    if unit == "day":
        return _iso(today + timedelta(steps), "day") if "ago" in words else None
    if unit.startswith("week"):
        return _iso(today + timedelta(weeks=steps), "month")
    if unit == "month":
        return _iso(today + relativedelta(months=steps), "month")
    if unit == "year" or (unit != "decade" and not steps):
        return _iso(today + relativedelta(years=steps), "year")
    return None


def _step(which: str) -> int:
    return {"last": -1, "past": -1, "next": 1, "coming": 1}.get(which, 0)


def _iso(day: date, unit: str) -> str:
    return day.isoformat()[: {"year": 4, "month": 7, "day": 10}[unit]]
