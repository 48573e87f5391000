"""Parquet: a document a row, read a few rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from evgraph.errors import EvgraphError
from evgraph.formats.core.columns import Header
from evgraph.formats.core.extras import library
from evgraph.formats.core.input_file import InputFile, ReadOutcome, attempt
from evgraph.formats.core.user_keys import jsonable

_BATCH_ROWS = 256


def read(file: InputFile) -> Iterator[ReadOutcome]:
    with _opened(file) as table:
        columns = Header.of(table.schema_arrow.names, file.options, str(file))
        for number, row in enumerate(_rows(table), 1):
            cells, name, place = jsonable(row), f"{file.id}-{number}", f"{file}, row {number}"
            yield attempt(f"row {number}", columns.document, cells, name, file.options, place)


def columns_of(file: InputFile) -> Header:
    with _opened(file) as table:
        return Header.of(table.schema_arrow.names, file.options, str(file))


def _rows(table: Any) -> Iterator[tuple[Any, ...]]:
    for batch in table.iter_batches(_BATCH_ROWS):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


@contextmanager
def _opened(file: InputFile) -> Iterator[Any]:
    arrow, parquet = (library(name, "tables", file) for name in ("pyarrow", "pyarrow.parquet"))
    with file.binary() as stream:
        try:
            yield parquet.ParquetFile(stream)
        except (arrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
            raise EvgraphError(
                f"{file}: this cannot be read as Parquet ({str(error).strip()}). "
                "Check that it is complete, or export it again."
            ) from None
