"""Rows, and the evidence for their cells."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, overload

from evgraph.document import Mention
from evgraph.errors import EvgraphError

if TYPE_CHECKING:
    import pandas

Cell = str | int | float | list[str] | None
Columns = Mapping[str, type]
"""The kind of each column's cells: `str`, `int`, `float` or `list`."""


@dataclass(frozen=True)
class Quote:
    """Where a value was found: a document's id, offsets into its text, and that sentence."""

    document: str
    start: int
    end: int
    sentence: str


@dataclass(frozen=True)
class Value:
    """One that the articles offer for a cell. `chosen` is false if it lost to another.

    `belief` is the model's in it, where a cell is a learnt choice. It is not calibrated.
    """

    value: str | int
    chosen: bool
    quotes: list[Quote]
    belief: float | None = None

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(quote.document for quote in self.quotes))


@dataclass(frozen=True)
class Row:
    """`row["place"]` or `row.place` is a cell. An unknown one is None.

    Attributes:
        mentions: Each has its `document` and `sentence` in its `extra`.
        events: The rows of an incident's events.
    """

    cells: dict[str, Cell]
    values: dict[str, list[Value]] = field(repr=False)
    mentions: list[Mention] = field(repr=False)
    events: list["Row"] = field(default_factory=list, repr=False)

    def __getitem__(self, column: str) -> Any:
        return self.cells[column]

    def __getattr__(self, column: str) -> Any:
        if column not in vars(self).get("cells", ()):
            raise AttributeError(f"The row has no column {column!r}.")
        return self.cells[column]

    @property
    def id(self) -> str:
        return str(next(iter(self.cells.values())))

    def evidence(self, column: str) -> list[Value]:
        """Each value that was found for a cell, the chosen first, with its quotes."""
        if column not in self.values:
            raise EvgraphError(f"{column!r} has no evidence. These do: {', '.join(self.values)}.")
        return self.values[column]

    def flat(self) -> dict[str, str | int | float | None]:
        """The cells as a spreadsheet holds them."""
        return {
            name: "; ".join(cell) or None if isinstance(cell, list) else cell
            for name, cell in self.cells.items()
        }


@dataclass(frozen=True, repr=False)
class Table(Sequence[Row]):
    """Rows, the most reported first. `table[0]` is the first, and `table["e41c…"]` one by its id.

    Attributes:
        left_out: How many of each kind of thing gave no row.
        without_row: The ids of the articles in which no incident was found.
        aliases: For the id of each row that was merged into another, the id of that one.
    """

    columns: Columns
    rows: list[Row]
    left_out: Mapping[str, int] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    without_row: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, key: int | str) -> Row: ...
    @overload
    def __getitem__(self, key: slice) -> list[Row]: ...
    def __getitem__(self, key: int | str | slice) -> Row | list[Row]:
        if not isinstance(key, str):
            return self.rows[key]
        for row in self.rows:
            if row.id == self.aliases.get(key, key):
                return row
        raise KeyError(key)

    def __repr__(self) -> str:
        return f"<evgraph table of {len(self):,} rows: {', '.join(self.columns)}>"

    def _repr_html_(self) -> str | None:
        return self.to_pandas()._repr_html_()

    def to_pandas(self) -> "pandas.DataFrame":
        """Lists are joined by `; `, as in a CSV file."""
        import pandas

        frame = pandas.DataFrame([row.flat() for row in self.rows], columns=list(self.columns))
        counts = [name for name, kind in self.columns.items() if kind is int]
        return frame.astype(dict.fromkeys(counts, "Int64"))


def first_quotes(quotes: Iterable[Quote]) -> list[Quote]:
    """One for each document."""
    by_document: dict[str, Quote] = {}
    for quote in quotes:
        by_document.setdefault(quote.document, quote)
    return list(by_document.values())
