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
from evgraph.formats.core.extras import library
from evgraph.formats.core.folder_writer import FolderWriter
from evgraph.formats.core.input_file import OnError, PathName, is_compressed, uncompressed
from evgraph.formats.exchange import maven
from evgraph.formats.exchange.row_writers import LIBRARIES, ROW_WRITERS
from evgraph.tables.rows import Columns, Row, Table

WRITABLE = [name for name, format in FORMATS.items() if format.writer]

_STANDARD_OUTPUT = (Path("-"), Path("/dev/stdout"))


def write(
    documents: Iterable[Document] | Table,
    path: PathName,
    *,
    format: str | None = None,
    on_error: OnError = None,
) -> None:
    """Stream documents to a file, which appears whole or not at all.

    Args:
        documents: They are not touched until the format and the path have been checked.
            Or a table of events or incidents.
        path: A file, `-` for standard output, or a folder for brat, ERE or ACE.
            `.gz` compresses.
        format: One of the manual's. By default the suffix decides, and with none it is `jsonl`.
        on_error: Takes the error of each document that the format cannot hold, which is left out.

    Raises:
        EvgraphError: The format cannot be written, or the file cannot.
    """
    if isinstance(documents, Table):
        write_rows(documents.columns, documents, path, format)
        return
    format = output_format(path, format)
    new_writer, documents = FORMATS[format].writer, _not_emptying(documents, Path(path))
    assert new_writer is not None
    with _explaining(path):
        if isinstance(writer := new_writer(), FolderWriter):
            if Path(path) in _STANDARD_OUTPUT:
                raise EvgraphError(f"{format} has several files. Name a folder to write with -o.")
            writer.write(documents, Path(path), on_error)
        elif format == "maven-ere" and Path(path).suffix.lower() == ".zip":
            maven.write_archive(documents, Path(path), on_error)
        else:
            with _target(path, "Name a file, or pass --to brat.") as file:
                writer.write(documents, file, on_error)


def _not_emptying(documents: Iterable[Document], path: Path) -> Iterator[Document]:
    """No documents at all are more often a failed export than a result."""
    is_empty = True
    for document in documents:
        is_empty = False
        yield document
    if is_empty and path not in _STANDARD_OUTPUT and path.is_file() and path.stat().st_size:
        raise EvgraphError(f"There are no documents, so {path} is left as it was.")


def write_rows(
    columns: Columns, rows: Iterable[Row], path: PathName, format: str | None = None
) -> None:
    writer = ROW_WRITERS[table_format(path, format)]
    with _explaining(path), _target(path, "Name a file.") as file:
        writer(columns, rows, file)


def table_format(path: PathName, format: str | None = None) -> str:
    """Raises, before any work is done, if a table cannot be written so."""
    suffix = uncompressed(Path(path)).suffix.lower()
    format = format or (format_named_by(Path(path)) if suffix else "jsonl")
    format = "csv" if format == "csv-events" else format
    if format not in ROW_WRITERS or (format == "excel" and suffix not in (".xlsx", "")):
        raise EvgraphError(
            f"{path}: a table cannot be written in this format. "
            "End the name in .csv, .tsv, .xlsx, .parquet or .jsonl."
        )
    if format in LIBRARIES:
        library(LIBRARIES[format], "tables", path, "writing it")
    return format


@contextmanager
def _target(path: PathName, remedy: str) -> Iterator[Any]:
    if Path(path) in _STANDARD_OUTPUT:
        sys.stdout.flush()
        yield sys.stdout.buffer
    elif os.fspath(path).endswith(("/", os.sep)) or Path(path).is_dir():
        raise EvgraphError(f"{Path(path)}: this is a folder. {remedy}")
    else:
        with replacing(Path(path)) as scratch, _opened(scratch, is_compressed(Path(path))) as file:
            yield file


@contextmanager
def _explaining(path: PathName) -> Iterator[None]:
    try:
        yield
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
