"""`write`: documents to a file or to standard output."""

import gzip
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.files import replacing
from evgraph.formats.catalogue import FORMATS, format_named_by
from evgraph.formats.core.folder_writer import FolderWriter
from evgraph.formats.core.input_file import OnError, PathName, is_compressed, uncompressed
from evgraph.formats.exchange import maven

WRITABLE = [name for name, format in FORMATS.items() if format.writer]


def write(
    documents: Iterable[Document],
    path: PathName,
    *,
    format: str | None = None,
    on_error: OnError = None,
) -> None:
    """Stream documents to a file, which appears whole or not at all.

    Args:
        documents: They are not touched until the format and the path have been checked.
        path: A file, `-` for standard output, or a folder for brat, ERE or ACE.
            `.gz` compresses.
        format: One of the manual's. By default the suffix decides, and with none it is `jsonl`.
        on_error: Takes the error of each document that the format cannot hold, which is left out.

    Raises:
        EvgraphError: The format cannot be written, or the file cannot.
    """
    format = output_format(path, format)
    path, names_folder = Path(path), os.fspath(path).endswith(("/", os.sep))
    new_writer, to_stdout = FORMATS[format].writer, path in (Path("-"), Path("/dev/stdout"))
    assert new_writer is not None
    writer = new_writer()
    try:
        if isinstance(writer, FolderWriter):
            if to_stdout:
                raise EvgraphError(f"{format} has several files. Name a folder to write with -o.")
            writer.write(documents, path, on_error)
        elif to_stdout:
            sys.stdout.flush()
            writer.write(documents, sys.stdout.buffer, on_error)
        elif names_folder or path.is_dir():
            raise EvgraphError(f"{path}: this is a folder. Name a file, or pass --to brat.")
        elif format == "maven-ere" and path.suffix.lower() == ".zip":
            maven.write_archive(documents, path, on_error)
        else:
            with replacing(path) as scratch, _opened(scratch, is_compressed(path)) as file:
                writer.write(documents, file, on_error)
    except BrokenPipeError:
        raise  # the reader has had enough, as with `| head`: not the user's mistake
    except OSError as error:
        raise EvgraphError(
            f"{path}: cannot be written ({error.strerror}). "
            "Check the path, its permissions and the free space."
        ) from error


@contextmanager
def _opened(path: Path, compress: bool) -> Iterator[Any]:
    # With no name or time in a gzip file, the same documents give the same bytes.
    with (
        path.open("wb") as file,
        gzip.GzipFile("", "wb", 6, file, mtime=0) if compress else nullcontext(file) as opened,
    ):
        yield opened


def output_format(path: PathName, format: str | None = None) -> str:
    suffix = uncompressed(Path(path)).suffix
    asked = format or suffix
    format = format or (format_named_by(Path(path)) if suffix else "jsonl")
    if format is None or format not in WRITABLE:
        raise EvgraphError(
            f"{path}: cannot write the format {asked!r}. End the name in a suffix "
            f"such as .jsonl, .csv or .tbf, or pass --to with one of {', '.join(WRITABLE)}."
        )
    return format
