"""Writing CSV and TSV for spreadsheets: a row a mention."""

import csv
from collections.abc import Iterator
from typing import Any

from evgraph.document import Argument, Document, Mention, by_position
from evgraph.formats.core.cells import BYTE_ORDER_MARK, csv_cell, csv_line
from evgraph.formats.core.token_layout import sentence_around, sentence_ends
from evgraph.formats.core.user_keys import user_fields, with_date
from evgraph.formats.core.writer import Writer

_ROLES = ("agent", "patient", "place", "time")
_COLUMNS = (
    *("document", "start", "end", "text", "type", "chain", "probability"),
    *("sentence", "names", "dates", "date", "status", *_ROLES),
    *("other_arguments", "salience", "event"),
)
_OTHER = "other_fields"


class MentionTableWriter(Writer):
    line_end = "\r\n"

    def __init__(self, delimiter: str = ",") -> None:
        self._delimiter = delimiter
        self._user_columns: list[str] = []

    def header(self, first: Document | None) -> Iterator[str]:
        self._user_columns = [key for key in _user_fields(first) if key != "date"] if first else []
        cells = [csv_cell(name, "the header") for name in (*_COLUMNS, *self._user_columns, _OTHER)]
        yield BYTE_ORDER_MARK + csv_line(cells, self._delimiter, csv.QUOTE_MINIMAL)

    def lines(self, document: Document, name: str) -> Iterator[str]:
        fields = _user_fields(document)
        date = fields.pop("date", None)
        user_cells = [csv_cell(fields.pop(column, None), name) for column in self._user_columns]
        user_cells.append(csv_cell(fields or None, name))
        ends = sentence_ends(document.text)
        for mention in by_position(document.mentions or []):
            around = document.text[slice(*sentence_around(mention, document, ends))]
            values = (
                *(name, mention.start, mention.end, _words(mention, document)),
                *(mention.type, mention.chain, mention.probability),
                " ".join(str(mention.extra.get("sentence") or around).split()),
                *(_listed(mention, "names"), _listed(mention, "dates"), date),
                mention.attributes.get("status") or mention.realis,
                *_fillers(mention, document),
                *(mention.salience, mention.event),
            )
            yield csv_line(
                [*(csv_cell(value, name) for value in values), *user_cells], self._delimiter
            )


def _user_fields(document: Document) -> dict[str, Any]:
    return user_fields(with_date(document), {*_COLUMNS, _OTHER} - {"date"})


def _fillers(mention: Mention, document: Document) -> Iterator[str]:
    """Those of each usual role, then the others."""
    fillers: dict[str | None, list[str]] = {role: [] for role in (*_ROLES, None)}
    for argument in mention.arguments or ():
        words = argument.value or _words(argument, document)
        if (role := argument.role.lower()) in _ROLES:
            fillers[role].append(words)
        else:
            fillers[None].append(f"{argument.role}: {words}")
    return ("; ".join(dict.fromkeys(found)) for found in fillers.values())


def _words(mention: Mention | Argument, document: Document) -> str:
    return " ".join((mention.text or document.text[mention.start : mention.end]).split())


def _listed(mention: Mention, key: str) -> str:
    entry = mention.extra.get(key) or []
    return "; ".join(dict.fromkeys(map(str, entry if isinstance(entry, list | tuple) else [entry])))
