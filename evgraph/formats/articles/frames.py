"""Data frames, from pandas, Polars, Arrow or whatever else narwhals knows."""

from collections.abc import Iterator
from typing import Any

import narwhals as nw
from narwhals.exceptions import DuplicateError

from evgraph.errors import EvgraphError
from evgraph.formats.core.columns import Header
from evgraph.formats.core.input_file import ReadOptions, ReadOutcome, attempt
from evgraph.formats.core.user_keys import jsonable

NAME = "The data frame"


def as_frame(source: Any) -> nw.DataFrame[Any] | None:
    """None if this is no frame."""
    try:
        found = nw.from_native(source, pass_through=True)
        if isinstance(found, nw.LazyFrame):
            found = found.collect()
        if not isinstance(found, nw.DataFrame):
            return None
        # An index with a name was a column, as after `set_index("id")`.
        if (index := nw.maybe_get_index(found)) is not None:
            levels = [name for name in index.names if name and name not in found.columns]
            found = nw.from_native(found.to_native().reset_index(levels)) if levels else found
    except DuplicateError:
        raise EvgraphError(f"{NAME} has two columns of one name. Rename one.") from None
    return found


def is_column(source: Any) -> bool:
    return nw.dependencies.is_into_series(source)


def read(frame: nw.DataFrame[Any], options: ReadOptions) -> Iterator[ReadOutcome]:
    """Rows count from 0, as the frame's own do."""
    columns = Header.of(frame.columns, options, NAME)
    return (
        attempt(f"row {n}", columns.document, jsonable(row), str(n), options, f"{NAME}, row {n}")
        for n, row in enumerate(frame.iter_rows())
    )
