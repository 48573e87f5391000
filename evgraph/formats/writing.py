"""`write`: documents to a file or to standard output."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.files import replacing
from evgraph.formats.catalogue import FORMATS, format_of


def write(
    documents: Iterable[Document], path: str | os.PathLike[str], *, format: str | None = None
) -> None:
    """Stream documents to a file, which appears whole or not at all.

    Args:
        documents: They are not touched until the format and the path have been checked.
        path: A file, or `-` for standard output.
        format: `jsonl` or `tbf`. By default the suffix decides, and with none it is `jsonl`.

    Raises:
        EvgraphError: The format cannot be written, or the file cannot.
    """
    path, names_folder = Path(path), os.fspath(path).endswith(("/", os.sep))
    format = format or (format_of(path) if path.suffix else "jsonl")
    to_lines = FORMATS[format].lines if format in FORMATS else None
    if to_lines is None:
        names = [name for name, known in FORMATS.items() if known.lines]
        raise EvgraphError(
            f"{path}: cannot write the format {format or path.suffix!r}. "
            f"End the name in .{' or .'.join(names)}, or pass --to {' or '.join(names)}."
        )
    try:
        if path in (Path("-"), Path("/dev/stdout")):
            sys.stdout.flush()
            _write_lines(to_lines(documents), sys.stdout.buffer)
        elif names_folder or path.is_dir():
            raise EvgraphError(f"{path}: this is a folder. Name a file to write.")
        else:
            with replacing(path) as scratch, scratch.open("wb") as file:
                _write_lines(to_lines(documents), file)
    except BrokenPipeError:
        raise  # the reader has had enough, as with `| head`: not the user's mistake
    except OSError as error:
        raise EvgraphError(
            f"{path}: cannot be written ({error.strerror}). "
            "Check the path, its permissions and the free space."
        ) from error


def _write_lines(lines: Iterable[str], file: BinaryIO) -> None:
    for line in lines:
        # A lone surrogate becomes \udXXX, which is also its escape in JSON.
        file.write(f"{line}\n".encode("utf-8", "backslashreplace"))
        file.flush()
