"""Cells that a spreadsheet shows as they are, and never runs."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterable
from numbers import Real
from typing import Any

from evgraph.formats.core.user_keys import jsonable

logger = logging.getLogger(__name__)

BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel does not take a CSV file for UTF-8."""

_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]|[\t\r]")
_NUMBER = re.compile(r"-\d+([.,]\d+)?")
# Excel holds 32,767 UTF-16 units in a cell, and spills the rest into new rows.
_MAX_CELL = 32_000


def fitted(text: str, name: str) -> str:
    """`name` is what a warning calls the row."""
    units = text.encode("utf-16-le", "surrogatepass")
    if len(units) <= 2 * _MAX_CELL:
        return text
    logger.warning("%s: cut a cell of %d characters to fit a spreadsheet", name, len(text))
    return units[: 2 * _MAX_CELL].decode("utf-16-le", "ignore") + "…"


def csv_cell(value: Any, name: str) -> Any:
    if (value := jsonable(value)) is None or isinstance(value, Real):
        return value
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False, default=str)
    text = fitted(str(value), name)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def csv_line(cells: Iterable[Any], delimiter: str, quoting: Any = csv.QUOTE_NONNUMERIC) -> str:
    # Quotes also keep a cell whole in a spreadsheet that cuts rows at semicolons.
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter, quoting=quoting).writerow(cells)
    return line.getvalue().removesuffix("\r\n")
