"""`read`: documents from any mix of files, folders, lists and standard input."""

import logging
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.formats.catalogue import FORMATS, format_of
from evgraph.formats.finding import find_files
from evgraph.formats.input_file import InputFile

logger = logging.getLogger(__name__)

PathName = str | os.PathLike[str]

_STANDARD_INPUT = Path("-")
_STARTS = {
    "jsonl": re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"'),
    "tbf": re.compile(rb"(\xef\xbb\xbf)?\s*#BeginOfDocument"),
}


def read(
    inputs: PathName | Iterable[PathName],
    *,
    format: str | None = None,
    sources: PathName | None = None,
    root: PathName | None = None,
) -> Iterator[Document]:
    """Stream documents, each with an id. All paths are checked before the first is read.

    Args:
        inputs: One path or several: a file, a folder, a `.list` of file names, or `-`.
        format: `text`, `jsonl`, `tbf`, `casie` or `ecbplus`. By default the suffix decides.
        sources: The folder with the texts of a TBF file. By default, the file's own folder.
        root: The folder under which the names in a list are found. By default, the list's.

    Raises:
        EvgraphError: An input is missing or malformed.
    """
    if format is not None and format not in FORMATS:
        raise EvgraphError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    sources, root = _folder(sources, "--sources"), _folder(root, "--root")
    paths = []
    for name in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        if name == "":
            raise EvgraphError("An input's path is empty. Name a file or a folder.")
        path = Path(name)
        paths += [path] if path == _STANDARD_INPUT else find_files(path, format, root)
    stems = Counter(path.stem for path in set(paths))
    files = []
    for path in paths:
        if path == _STANDARD_INPUT:
            files.append(_standard_input(format, sources))
        else:
            name = path.stem if stems[path.stem] == 1 else path.as_posix()
            files.append((InputFile(path, name, sources), format or _format_by_name(path)))
    return _documents(files)


def _folder(name: PathName | None, option: str) -> Path | None:
    if name is not None and not os.path.isdir(name):  # noqa: PTH112 (Path.is_dir can raise)
        raise EvgraphError(f"{name}: there is no such folder. Check the path given as {option}.")
    return None if name is None else Path(name)


def _format_by_name(path: Path) -> str:
    format = format_of(path) if path.suffix else "text"
    if format is None:
        raise EvgraphError(
            f"{path}: the suffix {path.suffix} names no known format. "
            f"Pass --from with one of {', '.join(FORMATS)}."
        )
    return format


def _standard_input(format: str | None, sources: Path | None) -> tuple[InputFile, str]:
    if sys.stdin is None:
        raise EvgraphError("Standard input is closed. Name a file.")
    opening = []
    for line in sys.stdin.buffer:
        opening.append(line)
        if line.strip():
            break
    file = InputFile(_STANDARD_INPUT, "stdin", sources, chain(opening, sys.stdin.buffer))
    evident = (name for name, start in _STARTS.items() if start.match(b"".join(opening)))
    return file, format or next(evident, "text")


def _documents(files: Iterable[tuple[InputFile, str]]) -> Iterator[Document]:
    seen = set()
    for file, format in files:
        for document in FORMATS[format].read(file):
            if document.id in seen:
                logger.warning("%s: an earlier document also has the id %r", file, document.id)
            seen.add(document.id)
            yield document
