"""`read`: documents from any mix of files, folders, lists and standard input."""

import logging
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from evgraph.document import Document, MadeUpId
from evgraph.errors import EvgraphError, IncompleteInput
from evgraph.formats.articles import frames, table
from evgraph.formats.catalogue import FORMATS, READABLE, format_of, stem_of
from evgraph.formats.core.input_file import (
    InputFile,
    OnError,
    PathName,
    ReadOptions,
    ReadOutcome,
    decoded_lines,
    uncompressed,
)
from evgraph.formats.core.markup import without_quotes
from evgraph.formats.exchange import json_array, store_file
from evgraph.formats.finding import find_files

logger = logging.getLogger(__name__)


_STANDARD_INPUT = Path("-")
_STARTS = {
    "jsonl": re.compile(r'\{\s*"'),
    "json": json_array.ARRAY,
    "html": re.compile(r"(?i)<!doctype html|<html[\s>]"),
    "tbf": re.compile(r"#BeginOfDocument"),
    "conll": re.compile(r"#\s*(begin document|annotated_regions)"),
    "conllu": re.compile(r"# (newdoc|sent_id =|global\.)"),
}
_RECORD = re.compile(r'\s*\{\s*".*\}\s*')
# Remembering every id would make the memory grow with the input.
_REMEMBERED_IDS = 100_000


def read(
    inputs: PathName | Iterable[PathName] | Any,
    *,
    format: str | None = None,
    sources: PathName | None = None,
    root: PathName | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    date_field: str | None = None,
    encoding: str | None = None,
    on_error: OnError = None,
    skip_quotes: bool = False,
) -> Iterator[Document]:
    """Stream documents, each with an id. All paths are checked before the first is read.

    Args:
        inputs: One path or several: a file, a folder, a `.list` of file names, or `-`.
            Or a data frame, of pandas or Polars.
        format: One of the manual's, such as `jsonl` or `brat`. By default the name decides.
        sources: The folder with the texts, for formats that keep them apart from the annotation.
        root: The folder under which the names in a list are found. By default, the list's.
        text_field, id_field, date_field: The column or key to use for `text`, `id` and `date`.
            `title,body` joins two as the text.
        encoding: That of the files, if it is not UTF-8.
        on_error: Takes the error of each bad record or file, and then reading goes on.
        skip_quotes: Leave the quoted parts of forum posts out of `regions` and `mentions`.

    Raises:
        EvgraphError: An input is missing or, with no `on_error`, malformed.
    """
    sources, root = (None if folder is None else Path(folder) for folder in (sources, root))
    options = ReadOptions(
        format, sources, root, text_field, id_field, encoding, skip_quotes, date_field
    )
    if (frame := frames.as_frame(inputs)) is not None:
        records = _documents([(frames.NAME, frames.read(frame, options))], on_error)
    else:
        records = read_placed(inputs, options, on_error)
    return (document for _, document in records)


def read_placed(
    inputs: PathName | Iterable[PathName],
    options: ReadOptions,
    on_error: OnError,
    on_empty: Callable[[str], None] = logger.warning,
) -> Iterator[tuple[str, Document]]:
    """Like `read`, but before each document comes its place, such as `a.jsonl, line 3`.

    `on_empty` takes a message about each file that holds no documents.
    """
    _check(options)
    paths = _paths(inputs, options)
    stems = Counter(map(stem_of, set(paths)))
    files = []
    for path in paths:
        if path == _STANDARD_INPUT:
            files.append(_standard_input(options))
        else:
            stem = stem_of(path)
            file = InputFile(path, MadeUpId(stem if stems[stem] == 1 else path.as_posix()), options)
            files.append((file, options.format or _format_by_name(file)))
    outcomes = ((str(file), _outcomes(file, format, on_empty)) for file, format in files)
    return _documents(outcomes, on_error)


def _check(options: ReadOptions) -> None:
    try:
        "".encode(options.encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise EvgraphError(
            f"There is no encoding {options.encoding!r}. Give one such as utf-8, cp1252 or gb18030."
        ) from None
    if options.format is not None and options.format not in READABLE:
        raise EvgraphError(
            f"There is no format {options.format!r} to read. Choose from {', '.join(READABLE)}."
        )
    for folder, flag in ((options.sources, "--sources"), (options.root, "--root")):
        if folder is not None and not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir can raise)
            raise EvgraphError(f"{folder}: there is no such folder. Check the path after {flag}.")


def _paths(inputs: PathName | Iterable[PathName], options: ReadOptions) -> list[Path]:
    paths = []
    for name in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        if name == "":
            raise EvgraphError("An input's path is empty. Name a file or a folder.")
        path = Path(name)
        paths += [path] if path == _STANDARD_INPUT else find_files(path, options)
    return paths


def _format_by_name(file: InputFile) -> str:
    if store_file.is_store(file.path):  # only when it is named: in a folder it is no article
        return "store"
    suffix = uncompressed(file.path).suffix
    format = format_of(file) or (None if suffix else "text")
    if format is None:
        raise EvgraphError(
            f"{file}: the suffix {suffix} names no known format. "
            f"Pass --from with one of {', '.join(READABLE)}."
        )
    return "tsv" if format == "text" and table.has_named_column(file) else format


def _standard_input(options: ReadOptions) -> tuple[InputFile, str]:
    if sys.stdin is None:
        raise EvgraphError("Standard input is closed. Name a file.")
    lines, opening = decoded_lines(sys.stdin.buffer, options.encoding), []

    def noted() -> Iterator[str]:
        for line in lines:
            opening.append(line)
            yield line

    first = InputFile(_STANDARD_INPUT, "stdin", options, noted()).first_line().lstrip()
    fitting = (name for name, start in _STARTS.items() if start.match(first))
    format = options.format or next(fitting, None)
    if format is None:
        second = next((line for line in noted() if line.strip()), "")
        if first.strip() == "[" and second.lstrip().startswith("{"):
            format = "json"
        elif _RECORD.fullmatch(second):
            format = "jsonl"  # whose first line is damaged
    otherwise = "csv" if options.text_field or options.id_field else "text"
    file = InputFile(_STANDARD_INPUT, MadeUpId("stdin"), options, chain(opening, lines))
    return file, format or otherwise


def _documents(
    inputs: Iterable[tuple[str, Iterator[ReadOutcome]]], on_error: OnError
) -> Iterator[tuple[str, Document]]:
    seen: set[str | None] = set()
    for name, outcomes in inputs:
        for outcome in outcomes:
            if isinstance(outcome, EvgraphError):
                if on_error is None:
                    raise outcome
                on_error(outcome)
                continue
            row, document = outcome if isinstance(outcome, tuple) else (None, outcome)
            if document.id in seen:
                logger.warning("%s: an earlier document also has the id %r", name, document.id)
            if len(seen) < _REMEMBERED_IDS:
                seen.add(document.id)
            row = f"line {row}" if isinstance(row, int) else row
            yield f"{name}, {row}" if row else name, document


def _outcomes(file: InputFile, name: str, on_empty: Callable[[str], None]) -> Iterator[ReadOutcome]:
    format, is_empty = FORMATS[name], True
    assert format.read is not None
    try:
        for outcome in format.read(file):
            is_empty = False
            yield _unquoted(outcome) if file.options.skip_quotes else outcome
    except EvgraphError as error:
        yield error if format.single else IncompleteInput(str(error))
        return
    if is_empty and not format.single:
        on_empty(f"{file}: it holds no documents.")


def _unquoted(outcome: ReadOutcome) -> ReadOutcome:
    if isinstance(outcome, tuple):
        return outcome[0], without_quotes(outcome[1])
    return without_quotes(outcome) if isinstance(outcome, Document) else outcome
