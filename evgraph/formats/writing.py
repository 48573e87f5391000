"""`write`: documents to a file or to standard output."""

import gzip
import os
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import IO

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.files import replacing
from evgraph.formats.catalogue import FORMATS, format_named_by
from evgraph.formats.input_file import is_compressed, uncompressed
from evgraph.formats.writer import Writer

PathName = str | os.PathLike[str]

WRITABLE = [name for name, format in FORMATS.items() if format.writer]


def write(documents: Iterable[Document], path: PathName, *, format: str | None = None) -> None:
    """Stream documents to a file, which appears whole or not at all.

    Args:
        documents: They are not touched until the format and the path have been checked.
        path: A file, or `-` for standard output. A name that ends in `.gz` is compressed.
        format: One of the manual's. By default the suffix decides, and with none it is `jsonl`.

    Raises:
        EvgraphError: The format cannot be written, or the file cannot.
    """
    path, names_folder = Path(path), os.fspath(path).endswith(("/", os.sep))
    new_writer = FORMATS[output_format(path, format)].writer
    assert new_writer is not None
    try:
        if path in (Path("-"), Path("/dev/stdout")):
            sys.stdout.flush()
            _stream(documents, new_writer(), sys.stdout.buffer)
        elif names_folder or path.is_dir():
            raise EvgraphError(f"{path}: this is a folder. Name a file to write.")
        else:
            with replacing(path) as scratch, scratch.open("wb") as file:
                if is_compressed(path):
                    with gzip.GzipFile("", "wb", 6, file, mtime=0) as compressed:
                        _stream(documents, new_writer(), compressed)
                else:
                    _stream(documents, new_writer(), file)
    except BrokenPipeError:
        raise  # the reader has had enough, as with `| head`: not the user's mistake
    except OSError as error:
        raise EvgraphError(
            f"{path}: cannot be written ({error.strerror}). "
            "Check the path, its permissions and the free space."
        ) from error


def output_format(path: PathName, format: str | None = None) -> str:
    suffix = uncompressed(Path(path)).suffix
    format = format or (format_named_by(Path(path)) if suffix else "jsonl")
    if format is None or format not in WRITABLE:
        raise EvgraphError(
            f"{path}: cannot write the format {format or suffix!r}. End the name in a suffix "
            f"such as .jsonl, .csv or .tbf, or pass --to with one of {', '.join(WRITABLE)}."
        )
    return format


def _stream(documents: Iterable[Document], writer: Writer, file: IO[bytes] | gzip.GzipFile) -> None:
    def put(lines: Iterable[str]) -> None:
        # A lone surrogate becomes \udXXX, which is also its escape in JSON.
        text = "".join(line + writer.line_end for line in lines)
        file.write(text.encode("utf-8", "backslashreplace"))

    rest = iter(documents)
    first = next(rest, None)
    put(writer.header(first))
    for number, document in enumerate(chain([first], rest) if first else (), 1):
        put(writer.lines(document, document.id or f"document-{number}"))
        if not isinstance(file, gzip.GzipFile):
            file.flush()  # for whoever reads the other end of a pipe
