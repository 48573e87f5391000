"""Writing a table of events or incidents: CSV, TSV, Excel, Parquet and JSON Lines."""

import csv
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import islice
from typing import IO, Any

from evgraph.document import Document
from evgraph.formats.core.cells import BYTE_ORDER_MARK, csv_cell, csv_line, fitted
from evgraph.formats.core.input_file import OnError
from evgraph.formats.core.token_layout import sentence_around, sentence_ends
from evgraph.formats.core.writer import named
from evgraph.tables import events
from evgraph.tables.rows import Columns, Row

RowWriter = Callable[[Columns, Iterable[Row], IO[bytes]], None]

_EVIDENCE = ("column", "value", "chosen", "document", "start", "end", "sentence")
_SHEET_ROWS, _GROUP_ROWS = 1_048_576, 5_000


def _write_csv(delimiter: str, columns: Columns, rows: Iterable[Row], file: IO[bytes]) -> None:
    header = BYTE_ORDER_MARK + csv_line([*columns, "evidence"], delimiter, csv.QUOTE_MINIMAL)
    file.write(f"{header}\r\n".encode())
    for row in rows:
        cells = (csv_cell(cell, row.id) for cell in (*row.flat().values(), _evidence_in_brief(row)))
        file.write(f"{csv_line(cells, delimiter)}\r\n".encode("utf-8", "backslashreplace"))


def _write_jsonl(_: Columns, rows: Iterable[Row], file: IO[bytes]) -> None:
    for row in rows:
        record: dict[str, Any] = dict(row.cells)
        record["evidence"] = {name: list(map(asdict, found)) for name, found in row.values.items()}
        record["spans"] = [
            {
                "document": one.extra["document"],
                "start": one.start,
                "end": one.end,
                "text": one.text,
            }
            for one in row.mentions
        ]
        file.write(
            f"{json.dumps(record, ensure_ascii=False)}\n".encode("utf-8", "backslashreplace")
        )


def _write_parquet(columns: Columns, rows: Iterable[Row], file: IO[bytes]) -> None:
    import pyarrow
    from pyarrow import parquet

    numbers = {int: pyarrow.int64(), float: pyarrow.float64()}
    kinds = {**columns, "evidence": str}
    schema = pyarrow.schema(
        {name: numbers.get(kind, pyarrow.string()) for name, kind in kinds.items()}
    )
    records = (row.flat() | {"evidence": _evidence_in_brief(row)} for row in rows)
    with parquet.ParquetWriter(file, schema) as writer:
        while group := list(islice(records, _GROUP_ROWS)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def _write_excel(columns: Columns, rows: Iterable[Row], file: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    kind = next(iter(columns))
    with Workbook(file, {"constant_memory": True}) as book:
        table = _Sheet(book, f"{kind}s", list(columns))
        evidence = _Sheet(book, "evidence", [kind, *_EVIDENCE])
        for row in rows:
            table.add(row.flat().values(), row.id)
            for cells in _evidence_rows(row):
                evidence.add((row.id, *cells), row.id)


class _Sheet:
    """One that is full goes on in another."""

    def __init__(self, book: Any, name: str, header: list[str]) -> None:
        self._book, self._name, self._header, self._parts = book, name, header, 0
        self._start()

    def add(self, cells: Iterable[Any], name: str) -> None:
        if self._row == _SHEET_ROWS:
            self._start()
        for column, cell in enumerate(cells):
            if isinstance(cell, str):  # `write` would take some for formulas or links
                self._sheet.write_string(self._row, column, fitted(cell, name))
            elif cell is not None:
                self._sheet.write(self._row, column, cell)
        self._row += 1

    def _start(self) -> None:
        self._parts += 1
        self._sheet = self._book.add_worksheet(self._name + f" {self._parts}" * (self._parts > 1))
        self._sheet.write_row(0, 0, self._header, self._book.add_format({"bold": True}))
        self._sheet.freeze_panes(1, 0)
        for column, name in enumerate(self._header):
            self._sheet.set_column(column, column, {"sentence": 80, "label": 40}.get(name, 16))
        self._row = 1


ROW_WRITERS: dict[str, RowWriter] = {
    "csv": partial(_write_csv, ","),
    "tsv": partial(_write_csv, "\t"),
    "jsonl": _write_jsonl,
    "parquet": _write_parquet,
    "excel": _write_excel,
}
LIBRARIES = {"parquet": "pyarrow.parquet", "excel": "xlsxwriter"}
"""Of the extra `tables`."""


class EventTableWriter:
    """Documents as a table of events. Chains are one row if their mentions share an `event`."""

    def write(self, documents: Iterable[Document], file: IO[bytes], _: OnError) -> None:
        reports = defaultdict(list)
        for source, (name, document) in enumerate(named(documents)):
            ends = sentence_ends(document.text)
            for number, chain in enumerate(document.chains):
                for mention in chain:
                    sentence = sentence_around(mention, document, ends)
                    report = events.ChainReport(
                        name,
                        document.date,
                        source,
                        [events.detached(mention, document, name, sentence)],
                    )
                    reports[mention.event or f"{name}:{mention.chain or f'#{number}'}"].append(
                        report
                    )
        rows = (events.event_row(*event) for event in reports.items())
        ROW_WRITERS["csv"](events.COLUMNS, sorted(rows, key=events.rank), file)


def _evidence_rows(row: Row) -> Iterator[tuple[Any, ...]]:
    for column, values in row.values.items():
        for value in values:
            for quote in value.quotes:
                yield column, value.value, value.chosen, *vars(quote).values()


def _evidence_in_brief(row: Row) -> str | None:
    """A sentence for each chosen value, after the columns that it bears out, and its document."""
    columns = defaultdict(list)
    for column, values in row.values.items():
        for quote in (value.quotes[0] for value in values if value.chosen and value.quotes):
            columns[quote.document, quote.sentence].append(column)
    parts = (
        f"{', '.join(dict.fromkeys(names))} [{at[0]}]: {at[1]}" for at, names in columns.items()
    )
    return " | ".join(parts) or None
