"""Reading CSV and TSV: a header, then a document a row."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from evgraph.document import Document
from evgraph.errors import EvgraphError, IncompleteInput
from evgraph.formats.core.columns import MOST_TITLE_ROWS, Header, count_filled, is_header
from evgraph.formats.core.input_file import MAX_CHARACTERS, InputFile, ReadOutcome, at_end, attempt

# Where the decimal mark is a comma, spreadsheets save CSV with semicolons.
_DELIMITERS = ",;\t"
_LONGEST_BROKEN_CELL = 200  # lines
# A comma or semicolon as writers use it: before a space, in a number, or between Chinese words.
_IN_PROSE = re.compile(
    r"[,;](?= )|(?<=\d),(?=\d{3}(?!\d))|(?<=[\u2e80-\u9fff])[,;](?=[\u2e80-\u9fff])"
)


class _Header(NamedTuple):
    delimiter: str
    columns: Header
    is_spaced: bool = False

    def looks_like_row(self, line: str) -> bool:
        """Whether a line, whatever its quotes, has as many cells as the header."""
        gaps = len(self.columns.names) - 1
        bare = line if self.is_spaced else _IN_PROSE.sub("", line)
        return gaps > 0 and bare.count(self.delimiter) == gaps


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

    def take_rest_of_cell(self, header: _Header) -> None:
        """If the line that is taken leaves a cell open, take those up to its closing quote."""
        quotes, mark = self.taken[0][1].count('"'), header.delimiter
        for line in islice(self, _LONGEST_BROKEN_CELL if quotes % 2 else 0):
            if header.looks_like_row(line) or re.search(f'(^|{mark})"[^"{mark}\r\n]', line):
                break  # another row or cell begins
            if (quotes := quotes + line.count('"')) % 2 == 0:
                return
        self.keep_only_first()


def columns_of(file: InputFile) -> Header:
    return _header(_Lines(file), file).columns


def has_named_column(file: InputFile) -> bool:
    """Whether a file that is named as text is a table with the user's `text_field`."""
    try:
        return file.options.text_field is not None and len(columns_of(file).names) > 1
    except EvgraphError:
        return False


def read(file: InputFile) -> Iterator[ReadOutcome]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    lines = _Lines(file)
    header = _header(lines, file)
    rows = csv.reader(lines, delimiter=header.delimiter, strict=True)
    while True:
        lines.taken = []
        try:
            cells = next(rows)
            if _are_rows(lines.taken, header):
                raise csv.Error("a quote opens, and whole rows follow before the next")
        except StopIteration:
            return
        except csv.Error as error:
            at_last = str(error) == "unexpected end of data" and not _are_rows(lines.taken, header)
            lines.keep_only_first()
            # Many programs write TSV with no quoting, where a cell may well begin with a quote.
            cells = lines.taken[0][1].rstrip("\r\n").split("\t")
            if header.delimiter != "\t" or len(cells) != len(header.columns.names):
                lines.take_rest_of_cell(header)
                yield _broken_quotes(lines.taken, error, file, is_cut=at_last)
                continue
        if header.columns.is_data(cells):
            number = lines.taken[0][0]
            outcome = attempt(number, _document, cells, header, number, file)
            yield at_end(outcome, lines.taken[-1][1])


def _broken_quotes(
    lines: list[tuple[int, str]], error: csv.Error, file: InputFile, *, is_cut: bool
) -> EvgraphError:
    first, last = lines[0][0], lines[-1][0]
    rest = f" It is skipped with its lines up to {last}." if last > first else ""
    message = (
        f"{file}, line {first}: this row's quotes are broken ({error}).{rest} "
        "Close each quoted cell, and double the quotes inside it."
    )
    if is_cut:
        return IncompleteInput(f"{message} The file may also be cut short.")
    return EvgraphError(message)


def _are_rows(lines: list[tuple[int, str]], header: _Header) -> bool:
    """Whether what looks like one quoted cell is several rows, after a stray quote."""
    written = [line for _, line in lines if line.strip()]
    return len(written) > 1 and all(map(header.looks_like_row, written))


def _header(lines: _Lines, file: InputFile) -> _Header:
    """The first row that names the column of texts. Failing that, the first wide one is blamed."""
    usual = "\t" if ".tsv" in file.path.name.lower() else ","
    blamed: tuple[str, list[str]] = f"{file}, line 1", []
    widest = 0
    for number, line in islice(_opening_rows(lines), MOST_TITLE_ROWS + 1):
        place = f"{file}, line {number}"
        if not widest:
            file.checked(line, number)
        readings = _readings(line, usual, place)
        for mark, cells in readings:
            if is_header(cells, widest, file.options):
                file.checked(line, number)
                is_spaced = line.count(f"{mark} ") == len(cells) - 1
                return _Header(mark, Header.of(cells, file.options, place), is_spaced)
        width = count_filled(readings[0][1])
        if count_filled(blamed[1]) < min(width, 2):
            blamed = place, readings[0][1]
        widest = max(widest, width)
    raise Header.missing(blamed[1], "text", file.options.text_field or "text", blamed[0])


def _readings(line: str, usual: str, place: str) -> list[tuple[str, list[str]]]:
    """The line's cells under each delimiter, those that give the most first."""
    parts = line.splitlines(keepends=True)
    try:
        readings = {mark: next(csv.reader(parts, delimiter=mark)) for mark in usual + _DELIMITERS}
    except csv.Error as error:
        raise EvgraphError(f"{place}: this is not a row of column names ({error}).") from None
    return sorted(readings.items(), key=lambda reading: -len(reading[1]))


def _opening_rows(lines: _Lines) -> Iterator[tuple[int, str]]:
    for line in lines:
        is_hint = re.fullmatch(r'"?sep=.?"?\s*', line, re.IGNORECASE)  # for Excel
        if is_hint or not line.strip(f"{_DELIMITERS} \r\n"):
            continue
        number = lines.taken[-1][0]
        while (
            re.search(f'(^|[{_DELIMITERS}])"[^"]*$', line)
            and line.count('"') % 2
            and len(line) < 10_000
            and (rest := next(lines, ""))
        ):
            line += rest  # a name that is wrapped within its cell
        yield number, line


def _document(cells: list[str], header: _Header, number: int, file: InputFile) -> Document:
    file.checked("".join(cells), number)
    place, width = f"{file}, line {number}", len(header.columns.names)
    if len(cells) < width or any(cell.strip() for cell in cells[width:]):
        raise EvgraphError(
            f"{place}: this row has {len(cells)} cells, and the header {width}. "
            f"Put quotes around a cell that holds {header.delimiter!r} or a line break."
        )
    return header.columns.document(cells, f"{file.id}-{number}", file.options, place)
