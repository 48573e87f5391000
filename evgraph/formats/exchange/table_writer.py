"""Writing CSV and TSV for spreadsheets: a row a mention, or a row an event."""

import csv
import io
import json
import logging
import re
from abc import abstractmethod
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any

from evgraph.document import Argument, Document, Mention, by_position
from evgraph.formats.core.token_layout import sentence_ends
from evgraph.formats.core.user_keys import plain, user_fields, with_date
from evgraph.formats.core.writer import Writer

logger = logging.getLogger(__name__)

_CONTEXT = ("sentence", "names", "dates")
_ROLES = ("agent", "patient", "place", "time")
_FACTS = ("date", "status", *_ROLES, "other_arguments", "salience", "event")
_OTHER = "other_fields"
_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]|[\t\r]")
_NUMBER = re.compile(r"-\d+([.,]\d+)?")
# Excel holds 32,767 UTF-16 units in a cell, and spills the rest into new rows.
_MAX_CELL = 32_000


class _TableWriter(Writer):
    line_end = "\r\n"
    columns: tuple[str, ...]

    def __init__(self, delimiter: str = ",") -> None:
        self._delimiter = delimiter
        self._user_columns: list[str] = []

    def header(self, first: Document | None) -> Iterator[str]:
        self._user_columns = (
            [key for key in self._user_fields(first) if key != "date"] if first else []
        )
        names = (*self.columns, *_CONTEXT, *_FACTS, *self._user_columns, _OTHER)
        cells = [_cell(name, "the header") for name in names]
        # Without a byte order mark, Excel does not take the file for UTF-8.
        yield "\ufeff" + self._line(cells, csv.QUOTE_MINIMAL)

    def lines(self, document: Document, name: str) -> Iterator[str]:
        fields = self._user_fields(document)
        date = fields.pop("date", None)
        user_cells = [_cell(fields.pop(column, None), name) for column in self._user_columns]
        user_cells.append(_cell(fields or None, name))
        ends = sentence_ends(document.text)
        for cells, mentions in self._rows(document):
            sentence = mentions[0].extra.get("sentence") or _around(mentions[0], document, ends)
            names, dates = _gathered(mentions, "names"), _gathered(mentions, "dates")
            context = " ".join(str(sentence).split()), names, dates
            row = [
                _cell(value, name)
                for value in (name, *cells, *context, date, *_facts(mentions, document))
            ]
            yield self._line(row + user_cells)

    @abstractmethod
    def _rows(self, document: Document) -> Iterator[tuple[tuple[Any, ...], list[Mention]]]:
        """Each row's cells for the columns after `document`, and the mentions it stands for."""

    def _user_fields(self, document: Document) -> dict[str, Any]:
        return user_fields(
            with_date(document), {*self.columns, *_CONTEXT, *_FACTS, _OTHER} - {"date"}
        )

    def _line(self, cells: list[Any], quoting: Any = csv.QUOTE_NONNUMERIC) -> str:
        # Quotes also keep a cell whole in a spreadsheet that cuts rows at semicolons.
        line = io.StringIO()
        csv.writer(line, delimiter=self._delimiter, quoting=quoting).writerow(cells)
        return line.getvalue().removesuffix(self.line_end)


class MentionTableWriter(_TableWriter):
    columns = ("document", "start", "end", "text", "type", "chain", "probability")

    def _rows(self, document: Document) -> Iterator[tuple[tuple[Any, ...], list[Mention]]]:
        for mention in by_position(document.mentions or []):
            labels = mention.type, mention.chain, mention.probability
            yield (mention.start, mention.end, _words(mention, document), *labels), [mention]


class EventTableWriter(_TableWriter):
    columns = ("document", "chain", "type", "size", "probability", "mentions")

    def _rows(self, document: Document) -> Iterator[tuple[tuple[Any, ...], list[Mention]]]:
        for chain in document.chains:
            beliefs = [mention.probability for mention in chain if mention.probability is not None]
            kind = _commonest(mention.type for mention in chain)
            words = "; ".join(_words(mention, document) for mention in chain)
            yield (chain[0].chain, kind, len(chain), max(beliefs, default=None), words), chain


def _facts(mentions: list[Mention], document: Document) -> Iterator[Any]:
    """The cells from `status` to `event`."""
    yield _commonest(mention.attributes.get("status") or mention.realis for mention in mentions)
    fillers: dict[str | None, list[str]] = {role: [] for role in (*_ROLES, None)}
    for argument in (argument for mention in mentions for argument in mention.arguments or ()):
        words = argument.value or _words(argument, document)
        if (role := argument.role.lower()) in _ROLES:
            fillers[role].append(words)
        else:
            fillers[None].append(f"{argument.role}: {words}")
    yield from ("; ".join(dict.fromkeys(found)) for found in fillers.values())
    saliences = (mention.salience for mention in mentions if mention.salience is not None)
    yield max(saliences, default=None)
    yield _commonest(mention.event for mention in mentions)


def _commonest(labels: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, labels))
    return max(counts, key=counts.__getitem__, default=None)


def _words(mention: Mention | Argument, document: Document) -> str:
    return " ".join((mention.text or document.text[mention.start : mention.end]).split())


def _around(mention: Mention, document: Document, ends: list[int]) -> str:
    before, after = bisect_right(ends, mention.start), bisect_left(ends, mention.end)
    start, end = ends[before - 1] if before else 0, ends[after] if after < len(ends) else None
    return "" if document.skeleton else document.text[start:end]


def _gathered(mentions: list[Mention], key: str) -> str:
    entries = (mention.extra.get(key) or [] for mention in mentions)
    lists = (entry if isinstance(entry, list | tuple) else [entry] for entry in entries)
    values = (value for entry in lists for value in entry)
    return "; ".join(dict.fromkeys(map(str, values)))


def _cell(value: Any, name: str) -> Any:
    if (value := plain(value)) is None or isinstance(value, Real):
        return value
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False, default=str)
    text = str(value)
    units = text.encode("utf-16-le", "surrogatepass")
    if len(units) > 2 * _MAX_CELL:
        logger.warning("%s: cut a cell of %d characters to fit a spreadsheet", name, len(text))
        text = units[: 2 * _MAX_CELL].decode("utf-16-le", "ignore") + "…"
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
