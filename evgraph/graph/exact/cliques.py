"""The shape of a junction tree: its cliques, and how each one's axes meet its parent's."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from evgraph.graph.exact.tables import Scope, ScopedTable

_SMALL_CLIQUE = 256  # cells, whose arithmetic takes no longer than starting on another clique


class Clique(NamedTuple):
    """Its table is a matrix: a row for each joint state of the variables that are eliminated in
    it, and a column for each of the rest, which it shares with its parent.

    Attributes:
        scope: The eliminated variables, then the rest, in the same order in every clique.
        eliminated: How many those are.
        parent: A later clique's number, or -1.
        in_parent: The shape of the shared variables among the parent's axes.
    """

    scope: Scope
    shape: tuple[int, ...]
    eliminated: int
    rows: int
    parent: int
    in_parent: tuple[int, ...]


class Cliques:
    """A junction tree, with each clique before its parent.

    Args:
        families: Of an elimination.
        merge: Join cliques where that saves time. Otherwise each eliminates one variable.
    """

    def __init__(
        self, sizes: Sequence[int], families: Sequence[Scope], *, merge: bool = True
    ) -> None:
        self.sizes = sizes
        groups = _merged(sizes, families) if merge else [([f[0]], f[1:]) for f in families]
        self.home = {v: number for number, (inner, _) in enumerate(groups) for v in inner}
        self._turn = {variable: turn for turn, variable in enumerate(self.home)}
        scopes = [(*inner, *sorted(shared, key=self._turn.__getitem__)) for inner, shared in groups]
        self.members: list[Clique] = []
        self.children: list[list[int]] = [[] for _ in groups]
        for number, ((inner, shared), scope) in enumerate(zip(groups, scopes, strict=True)):
            shape, count = tuple([sizes[variable] for variable in scope]), len(inner)
            parent, in_parent = -1, []
            if shared:
                parent = self.home[scope[count]]
                in_parent = [sizes[v] if v in shared else 1 for v in scopes[parent]]
                self.children[parent].append(number)
            rows = math.prod(shape[:count])
            self.members.append(Clique(scope, shape, count, rows, parent, tuple(in_parent)))

    def holding(self, scope: Scope) -> int:
        """The clique that holds a scope of the eliminated graph."""
        return self.home[min(scope, key=self._turn.__getitem__)]

    def share_out(self, tables: Iterable[ScopedTable]) -> tuple[list[list[Any]], list[Any]]:
        """Each clique's tables, along its axes; and the values of those that have no axis."""
        parts: list[list[Any]] = [[] for _ in self.members]
        constants = []
        for table in tables:
            if table.scope:
                number = self.holding(table.scope)
                parts[number].append(table.along(self.members[number].scope))
            else:
                constants.append(table.values)
        return parts, constants


def _merged(sizes: Sequence[int], families: Sequence[Scope]) -> list[tuple[list[int], Scope]]:
    """The eliminated and the shared variables of each clique."""
    turns = {family[0]: turn for turn, family in enumerate(families)}
    inner = {turn: [family[0]] for turn, family in enumerate(families)}
    waiting: dict[int, list[tuple[int, int, int]]] = {}
    for turn, (variable, *shared) in enumerate(families):
        rows, columns = sizes[variable], math.prod(map(sizes.__getitem__, shared))
        for cells, child_rows, child in sorted(waiting.pop(turn, ()), reverse=True):
            if child_rows * rows * columns <= max(cells, _SMALL_CLIQUE):
                inner[turn][:0] = inner.pop(child)
                rows *= child_rows
        if shared:
            parent = min(map(turns.__getitem__, shared))
            waiting.setdefault(parent, []).append((rows * columns, rows, turn))
    return [(variables, families[turn][1:]) for turn, variables in inner.items()]
