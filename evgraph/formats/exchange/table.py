"""Reading CSV and TSV: a header, then a document a row."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import MAX_CHARACTERS, InputFile, Outcome, attempt

# Where the decimal mark is a comma, spreadsheets save CSV with semicolons.
_DELIMITERS = ",;\t"
_LONGEST_BROKEN_CELL = 200  # lines


class _NoSuchColumn(EvgraphError):
    pass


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

    def take_rest_of_cell(self, delimiter: str) -> None:
        """If the line that is taken leaves a cell open, take those up to its closing quote."""
        quotes = self.taken[0][1].count('"')
        for line in islice(self, _LONGEST_BROKEN_CELL if quotes % 2 else 0):
            if re.search(f'(^|{delimiter})"[^"{delimiter}\r\n]', line):
                break  # another cell opens
            if (quotes := quotes + line.count('"')) % 2 == 0:
                return
        self.keep_only_first()


def has_text(file: InputFile) -> bool:
    """Whether a table found in a folder holds documents, and not a list of them or results."""
    try:
        header = _header(_Lines(file), file)
    except _NoSuchColumn:
        return file.options.text_field is not None or file.options.id_field is not None
    except EvgraphError:
        return True  # so that reading it names the damage
    return header.names[:4] != ["document", "start", "end", "text"]


def has_named_column(file: InputFile) -> bool:
    """Whether a file that is named as text is a table with the user's `text_field`."""
    try:
        return file.options.text_field is not None and len(_header(_Lines(file), file).names) > 1
    except EvgraphError:
        return False


def read(file: InputFile) -> Iterator[Outcome]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    lines = _Lines(file)
    header = _header(lines, file)
    rows = csv.reader(lines, delimiter=header.delimiter, strict=True)
    while True:
        lines.taken = []
        try:
            cells = next(rows)
            if _are_rows(lines.taken, header):
                raise csv.Error
        except StopIteration:
            return
        except csv.Error as error:
            lines.keep_only_first()
            number, line = lines.taken[0]
            # Many programs write TSV with no quoting, where a cell may well begin with a quote.
            cells = line.rstrip("\r\n").split("\t")
            if header.delimiter != "\t" or len(cells) != len(header.names):
                lines.take_rest_of_cell(header.delimiter)
                yield EvgraphError(
                    f"{file}, line {number}: this row's quotes are broken ({error}). "
                    "Close each quoted cell, and double the quotes inside it."
                )
                continue
        # Files that were joined end to end repeat the header.
        bare = [cell.strip('\ufeff" ') for cell in cells]
        if any(cell.strip() for cell in cells) and bare != header.names:
            number = lines.taken[0][0]
            yield attempt(number, _document, cells, header, number, file)


def _are_rows(lines: list[tuple[int, str]], header: _Header) -> bool:
    """Whether what looks like one quoted cell is several whole rows of unquoted TSV."""
    tabs = len(header.names) - 1
    whole = all(line.count("\t") == tabs for _, line in lines)
    return header.delimiter == "\t" and len(lines) > 1 and tabs > 0 and whole


def _header(lines: _Lines, file: InputFile) -> _Header:
    filled = (line for line in lines if line.strip(f"{_DELIMITERS} \r\n"))
    line = next(filled, "")
    if re.fullmatch(r'"?sep=.?"?\s*', line, re.IGNORECASE):  # a hint for Excel
        line = next(filled, "")
    number = lines.taken[-1][0] if lines.taken else 1
    while (
        re.search(f'(^|[{_DELIMITERS}])"[^"]*$', line)
        and line.count('"') % 2
        and len(line) < 10_000
    ):
        if not (rest := next(lines, "")):
            break
        line += rest  # a name that is wrapped within its cell
    place, line = f"{file}, line {number}", file.checked(line, number)
    usual = "\t" if ".tsv" in file.path.name.lower() else ","
    try:
        parts = line.splitlines(keepends=True) or [""]
        readings = {mark: next(csv.reader(parts, delimiter=mark)) for mark in usual + _DELIMITERS}
    except csv.Error as error:
        raise EvgraphError(f"{place}: this is not a row of column names ({error}).") from None
    delimiter = max(readings, key=lambda mark: len(readings[mark]))
    names = [name.strip() for name in readings[delimiter]]
    for name, count in Counter(names).items():
        if name and count > 1:
            raise EvgraphError(f"{place}: {count} columns are named {name!r}. Rename all but one.")

    def missing(name: str, option: str) -> EvgraphError:
        found = ", ".join(repr(column[:40]) for column in names[:20]) or "none"
        return _NoSuchColumn(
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
    return next((n for n, column in enumerate(names) if column.casefold() == name.casefold()), None)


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
