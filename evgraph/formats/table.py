"""Reading CSV and TSV: a header, then a document a row."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import NamedTuple

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.formats.input_file import MAX_CHARACTERS, InputFile, Outcome, attempt

# Where the decimal mark is a comma, spreadsheets save CSV with semicolons.
_DELIMITERS = ",;\t"


class _Header(NamedTuple):
    delimiter: str
    names: list[str]
    text: int
    id: int | None


class _Lines:
    """Numbered lines for the `csv` module. Those that a broken row swallowed can be put back."""

    def __init__(self, file: InputFile) -> None:
        self._fresh = file.rows()
        self._returned: deque[tuple[int, str]] = deque()
        self.taken: list[tuple[int, str]] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self.taken.append(self._returned.popleft() if self._returned else next(self._fresh))
        return self.taken[-1][1]

    def keep_only_first(self) -> None:
        self._returned.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]


def has_text(file: InputFile) -> bool:
    """Whether a table found in a folder holds documents, and not a list of them or results."""
    try:
        header = _header(_Lines(file), file)
    except EvgraphError:
        return file.options.text_field is not None or file.options.id_field is not None
    return header.names[:4] != ["document", "start", "end", "text"]


def read(file: InputFile) -> Iterator[Outcome]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    lines = _Lines(file)
    header = _header(lines, file)
    rows = csv.reader(lines, delimiter=header.delimiter, strict=True)
    while True:
        lines.taken = []
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            lines.keep_only_first()
            number, line = lines.taken[0]
            # Many programs write TSV with no quoting, where a cell may well begin with a quote.
            cells = line.rstrip("\r\n").split("\t")
            if header.delimiter != "\t" or len(cells) != len(header.names):
                yield EvgraphError(
                    f"{file}, line {number}: this row's quotes are broken ({error}). "
                    "Close each quoted cell, and double the quotes inside it."
                )
                continue
        if any(cell.strip() for cell in cells):
            number = lines.taken[0][0]
            yield attempt(number, _document, cells, header, number, file)


def _header(lines: _Lines, file: InputFile) -> _Header:
    filled = (own for own in lines if own.strip(f"{_DELIMITERS} \r\n"))
    line = next(filled, "")
    if re.fullmatch(r'"?sep=.?"?\s*', line, re.IGNORECASE):  # a hint for Excel
        line = next(filled, "")
    number = lines.taken[-1][0] if lines.taken else 1
    place, line = f"{file}, line {number}", file.checked(line, number)
    usual = "\t" if ".tsv" in file.path.name.lower() else ","
    try:
        readings = {mark: next(csv.reader([line], delimiter=mark)) for mark in usual + _DELIMITERS}
    except csv.Error as error:
        raise EvgraphError(f"{place}: this is not a row of column names ({error}).") from None
    delimiter = max(readings, key=lambda mark: len(readings[mark]))
    names = [name.strip() for name in readings[delimiter]]
    for name, count in Counter(names).items():
        if name and count > 1:
            raise EvgraphError(f"{place}: {count} columns are named {name!r}. Rename all but one.")

    def missing(name: str, option: str) -> EvgraphError:
        found = ", ".join(repr(own[:40]) for own in names[:20]) or "none"
        return EvgraphError(
            f"{place}: there is no column {name!r}; the columns are {found}. "
            f"Name the right one with {option}, and keep the header in the first row."
        )

    text_field, id_field = file.options.text_field or "text", file.options.id_field
    text, id_column = _column(names, text_field), _column(names, id_field or "id")
    if text is None:
        raise missing(text_field, "--text-field")
    if id_field and id_column is None:
        raise missing(id_field, "--id-field")
    return _Header(delimiter, names, text, id_column)


def _column(names: list[str], name: str) -> int | None:
    if name in names:
        return names.index(name)
    return next((n for n, own in enumerate(names) if own.casefold() == name.casefold()), None)


def _document(cells: list[str], header: _Header, number: int, file: InputFile) -> Document:
    file.checked("".join(cells), number)
    width = len(header.names)
    if len(cells) < width or any(cell.strip() for cell in cells[width:]):
        raise EvgraphError(
            f"{file}, line {number}: this row has {len(cells)} cells, and the header {width}. "
            f"Put quotes around a cell that holds {header.delimiter!r} or a line break."
        )
    name = "" if header.id is None else cells[header.id].strip()
    extra = {
        column or f"column_{place + 1}": cell
        for place, (column, cell) in enumerate(zip(header.names, cells, strict=False))
        if place != header.text
        and (column or cell)
        and not (place == header.id and column.lower() == "id")
    }
    return Document(cells[header.text], id=name or f"{file.id}-{number}", extra=extra)
