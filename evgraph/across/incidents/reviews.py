"""What a user has said of rows: which reports they hold, their cells, and that they are right."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace

from evgraph.tables.rows import Cell, Row, Value

SCHEMA = "CREATE TABLE row_reviews (incident TEXT PRIMARY KEY, review TEXT);"

FACTS = (
    *("label", "type", "status", "date", "address", "town", "region"),
    *("killed", "injured", "victims", "agents"),
)
"""The cells that a user can edit, and that verifying fixes."""

_DISPUTABLE = FACTS[1:]


@dataclass(frozen=True)
class RowReview:
    """Attributes:
    members: The keys of the articles' parts that are in this row, wherever a model would put them.
    cells: Those that the user has edited or, if the row is verified, all its `FACTS`.
    edited: The columns of those that the user wrote.
    seen: If it is verified, the model's own cells at that time.
    verified_members: Its members at that time.
    apart: The rows that it is stated not to be.
    """

    members: list[str]
    cells: dict[str, Cell] = field(default_factory=dict)
    edited: list[str] = field(default_factory=list)
    seen: dict[str, Cell] | None = None
    verified_members: list[str] = field(default_factory=list)
    apart: list[str] = field(default_factory=list)

    def applied_to(self, row: Row, news: Row | None) -> Row:
        """`row` is the model's. `news` is its row from the reports since the verification alone."""
        disputes = list(dict.fromkeys(self._disputes([row, *filter(None, [news])])))
        state = "edited" if self.cells else None
        if self.seen is not None:
            state = "disputed" if disputes else "verified"
        values = {
            column: _with_choice(found, self.cells[column]) if column in self.cells else found
            for column, found in row.values.items()
        }
        cells = row.cells | self.cells | {"review": state, "disputes": disputes}
        return replace(row, cells=cells, values=values)

    def _disputes(self, rows: list[Row]) -> Iterator[str]:
        for row, column in ((row, at) for row in rows for at in _DISPUTABLE if self.seen):
            known = {
                str(value).casefold()
                for cells in (self.cells, self.seen or {})
                for value in _listed(cells.get(column))
            }
            for value in row.values.get(column, ()):
                if value.chosen and str(value.value).casefold() not in known:
                    yield f"{column}: {value.value} ({', '.join(value.sources[:3])})"


def read_reviews(database: sqlite3.Connection) -> dict[str, RowReview]:
    rows = database.execute("SELECT incident, review FROM row_reviews ORDER BY incident")
    return {name: RowReview(**json.loads(review)) for name, review in rows}


def write_reviews(database: sqlite3.Connection, changes: Mapping[str, RowReview | None]) -> None:
    for name, review in changes.items():
        database.execute("DELETE FROM row_reviews WHERE incident = ?", (name,))
        if review:
            row = name, json.dumps(asdict(review))
            database.execute("INSERT INTO row_reviews VALUES (?, ?)", row)


def _listed(cell: Cell) -> list[str | int]:
    if isinstance(cell, list):
        return list(cell)
    return [cell] if isinstance(cell, str | int) else []


def _with_choice(found: list[Value], cell: Cell) -> list[Value]:
    """A value that no article offers has no quotes."""
    offered = {value.value: value.quotes for value in found}
    chosen = [Value(value, True, offered.get(value, [])) for value in _listed(cell)]
    return chosen + [replace(one, chosen=False) for one in found if one.value not in _listed(cell)]
