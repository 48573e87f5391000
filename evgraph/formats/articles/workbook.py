"""Excel and OpenDocument workbooks: each sheet with a column of texts is a table."""

import logging
from collections.abc import Iterator
from itertools import islice
from typing import Any

from evgraph.document import int_if_whole
from evgraph.errors import EvgraphError
from evgraph.formats.core.columns import (
    MOST_TITLE_ROWS,
    Header,
    NoSuchColumn,
    count_filled,
    is_header,
)
from evgraph.formats.core.extras import library
from evgraph.formats.core.input_file import InputFile, ReadOutcome, attempt
from evgraph.formats.core.user_keys import jsonable

logger = logging.getLogger(__name__)

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_Rows = Iterator[tuple[int, list[Any]]]


def read(file: InputFile) -> Iterator[ReadOutcome]:
    tables, others = _tables(file)
    if others:
        logger.warning("%s: skipped sheets with no column of texts: %s", file, ", ".join(others))
    for sheet, columns, rows in tables:
        prefix = f"{file.id}-{sheet}" if len(tables) > 1 else file.id
        for number, cells in rows:
            if columns.is_data(cells):
                row = f"sheet {sheet!r}, row {number}"
                name, place = f"{prefix}-{number}", f"{file}, {row}"
                yield attempt(row, columns.document, cells, name, file.options, place)


def columns_of(file: InputFile) -> Header:
    return _tables(file)[0][0][1]


def _tables(file: InputFile) -> tuple[list[tuple[str, Header, _Rows]], list[str]]:
    """The sheets that have texts, each with its rows below the header, and the others' names."""
    tables, faults = [], {}
    for sheet, rows in _sheets(file):
        number, header = _header(rows, file)
        try:
            if header:
                place = f"{file}, sheet {sheet!r}, row {number}"
                tables.append((sheet, Header.of(header, file.options, place), rows))
        except NoSuchColumn as fault:
            faults[sheet] = fault
    if not tables:
        raise next(iter(faults.values()), NoSuchColumn(f"{file}: this workbook is empty."))
    return tables, list(faults)


def _header(rows: _Rows, file: InputFile) -> tuple[int, list[Any]]:
    """The row that names the column of texts or, failing that, the widest near the top."""
    widest: tuple[int, list[Any]] = 0, []
    for number, cells in islice((row for row in rows if count_filled(row[1])), MOST_TITLE_ROWS + 1):
        if is_header(cells, count_filled(widest[1]), file.options):
            return number, cells
        if count_filled(cells) > count_filled(widest[1]):
            widest = number, cells
    return widest


def _sheets(file: InputFile) -> list[tuple[str, _Rows]]:
    calamine = library("python_calamine", "tables", file)
    try:
        with file.binary() as stream:
            book = calamine.CalamineWorkbook.from_filelike(stream)
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except calamine.PasswordError:
        raise EvgraphError(f"{file}: it has a password. Save a copy without one.") from None
    except calamine.CalamineError as error:
        raise EvgraphError(
            f"{file}: this workbook cannot be read ({error}). "
            "Check that it is complete, and save it again as .xlsx or .csv."
        ) from None
    return [(sheet.name, _rows(sheet)) for sheet in sheets if sheet.height]


def _rows(sheet: Any) -> _Rows:
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield number, [jsonable(int_if_whole(cell)) for cell in cells]
