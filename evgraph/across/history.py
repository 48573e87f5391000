"""A review's changes, each with what it replaced, so that it can be undone."""

import json
import sqlite3
from collections.abc import Mapping
from typing import Any

from evgraph.errors import EvgraphError

SCHEMA = """
    CREATE TABLE changes (change INTEGER PRIMARY KEY AUTOINCREMENT, description TEXT, place TEXT);
    CREATE TABLE replaced (change INTEGER, target, former TEXT, PRIMARY KEY (target, change));
    CREATE INDEX replaced_by_change ON replaced (change);
"""

Changed = int | str
"""An article's number, or a row's id."""


class Conflict(EvgraphError):
    """What was to be changed is no longer as the user saw it."""


class History:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def record(self, description: str, place: Mapping[str, Any], former: Mapping[Any, Any]) -> None:
        """`former` has the state of each target, as JSON can hold it."""
        row = json.dumps(description), json.dumps(place)
        change = self._run("INSERT INTO changes VALUES (NULL, ?, ?)", row).lastrowid
        for target, state in former.items():
            self._run("INSERT INTO replaced VALUES (?, ?, ?)", (change, target, json.dumps(state)))

    def latest(self, count: int) -> list[dict[str, Any]]:
        """The newest last."""
        rows = self._run("SELECT * FROM changes ORDER BY change DESC LIMIT ?", (count,)).fetchall()
        return [
            {"change": change, "description": json.loads(description), "place": json.loads(place)}
            for change, description, place in reversed(rows)
        ]

    def former(self, change: int) -> dict[Changed, Any]:
        """What undoing it must bring back."""
        rows = self._run("SELECT target, former FROM replaced WHERE change = ?", (change,))
        if not (former := {target: json.loads(state) for target, state in rows}):
            raise Conflict("That change has been undone already, or its article replaced.")
        later = "SELECT 1 FROM replaced WHERE target = ? AND change > ?"
        if any(self._run(later, (target, change)).fetchone() for target in former):
            raise Conflict("Another tab has changed this since. Undo that change first.")
        return former

    def remove(self, change: int) -> None:
        for table in ("changes", "replaced"):
            self._run(f"DELETE FROM {table} WHERE change = ?", (change,))

    def forget(self, target: Changed) -> None:
        query = "SELECT change FROM replaced WHERE target = ?"
        for (change,) in self._run(query, (target,)).fetchall():
            self.remove(change)
