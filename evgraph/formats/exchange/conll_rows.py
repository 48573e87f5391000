"""Cutting a CoNLL document's lines into cells, in the layouts that corpora really have."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile

NO_MENTION = ("-", "_", "*")
_BRACKETS = re.compile(r"\([^\s()]*\d\S*|\S*\d[^\s()]*\)\S*")
_FULL_WIDTH = 12


class ConllRow(NamedTuple):
    line: int
    word: str
    coreference: str
    tag: str = "-"
    parse_bit: str = "*"
    entity: str = "*"


class _Cells(NamedTuple):
    line: int
    cells: list[str]
    ends_in_tab: bool


def rows_of(sentences: list[list[tuple[int, str]]], file: InputFile) -> list[list[ConllRow]]:
    """Each sentence's rows, from its numbered lines."""
    lines = [line for sentence in sentences for _, line in sentence if not line.startswith("#")]
    # Where tabs alone divide the cells, a word may hold a space.
    tabbed = 2 * sum("\t" in line and " " not in line.strip() for line in lines) > len(lines)
    gap = re.compile(r" *+\t[ \t]*" if tabbed else r"[ \t]+")
    split = [
        [
            _Cells(number, gap.split(file.checked(line, number).strip(" \t")), line.endswith("\t"))
            for number, line in sentence
        ]
        for sentence in sentences
    ]
    whole = [kept for sentence in split if (kept := _completed(list(_words(sentence)), file))]
    index = _index_column(whole)
    return [[_row(cells, index, file) for cells in sentence] for sentence in whole]


def _is_coreference(cell: str) -> bool:
    return cell in NO_MENTION or bool(_BRACKETS.fullmatch(cell))


def _words(sentence: list[_Cells]) -> Iterator[_Cells]:
    """A line that begins with `#` is a comment, unless it is shaped like a row."""
    widths = {len(row.cells) for row in sentence if not row.cells[0].startswith("#")} or {2}
    for row in sentence:
        last, width = row.cells[-1], len(row.cells)
        is_row = width in widths and width > 1 and (_is_coreference(last) or last.isdigit())
        if not row.cells[0].startswith("#") or is_row or (row.ends_in_tab and width <= max(widths)):
            yield row


def _completed(sentence: list[_Cells], file: InputFile) -> list[_Cells]:
    """With a hyphen for an empty last cell, which LitBank has outside mentions."""
    width = max((len(row.cells) for row in sentence), default=0)
    if all(row.ends_in_tab for row in sentence) and not all(
        len(row.cells) > 1 and (_is_coreference(row.cells[-1]) or row.cells[-1].isdigit())
        for row in sentence
    ):
        width += 1
    for row in sentence:
        last = row.cells[-1]
        # An editor may have removed the tab.
        may_be_empty = row.ends_in_tab or (width > _FULL_WIDTH and last == "_")
        if len(row.cells) == width - 1 and may_be_empty and not _BRACKETS.fullmatch(last):
            row.cells.append("-")
        if len(row.cells) != width or width < 2:
            raise EvgraphError(
                f"{file}, line {row.line}: this row has {len(row.cells)} columns, where "
                f"{max(width, 2)} are expected. "
                "Give each a word and, last, its coreference or a hyphen."
            )
    return sentence


def _index_column(sentences: list[list[_Cells]]) -> int | None:
    """The column that counts the words, which the word follows: the first in SemEval-2010."""
    steps = [pair for sentence in sentences for pair in pairwise(sentence)]
    narrowest = min((len(sentence[0].cells) for sentence in sentences), default=0)
    for column in (2, 1, 0):
        if not steps or column + 2 >= narrowest:
            continue
        numbers = [(first.cells[column], second.cells[column]) for first, second in steps]
        if all(
            re.fullmatch(r"\d{1,9} \d{1,9}", f"{a} {b}") and int(a) < int(b) for a, b in numbers
        ):
            return column
    return None


def _row(row: _Cells, index: int | None, file: InputFile) -> ConllRow:
    cells = row.cells
    column = index + 1 if index is not None else 3 if len(cells) > 4 else -2
    if cells[column] == "[WORD]":
        raise EvgraphError(
            f"{file}, line {row.line}: this is a skeleton, with [WORD] for each word. "
            "Fill in the words from OntoNotes with the shared task's skeleton2conll script."
        )
    if len(cells) < _FULL_WIDTH or column != 3:
        return ConllRow(row.line, cells[column], cells[-1])
    return ConllRow(row.line, cells[column], cells[-1], cells[4], cells[5], cells[10])
