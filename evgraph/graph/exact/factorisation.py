"""Any graph as plain tables. A long rule becomes a chain of them, through hidden variables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from evgraph.arrays import Flags, Floats, Ints
from evgraph.graph.build.groups import FactorGroup
from evgraph.graph.build.logic import RULES
from evgraph.graph.exact.tables import Scope, ScopedTable
from evgraph.graph.ragged import row_and_place, row_starts

_LINK = 16  # joint states of the variables that one link of a rule's chain reads


class Factorisation:
    """The scopes come first, so that the tables' cost is known before they are written out.

    Attributes:
        sizes: The states of the graph's variables, then of the hidden ones.
        visible: How many variables are the graph's.
        scopes: Of each table. Unary groups are not among them.
        unary: `[state]`, those groups added up.
    """

    def __init__(self, sizes: Ints, groups: Mapping[str, FactorGroup]) -> None:
        self.visible, self._groups = len(sizes), groups
        self._sizes: list[int] = sizes.tolist()
        self.scopes: list[Scope] = []
        self._links: dict[str, list[tuple[bool, list[int], bool]]] = {}
        for name, group in groups.items():
            if group.kind in RULES:
                self._links[name] = [link for rule in group.members() for link in self._chain(rule)]
            elif group.kind == "gated":
                self.scopes += map(tuple, np.column_stack([group.selectors, group.scopes]).tolist())
            elif not group.is_unary:
                self.scopes += map(tuple, group.scopes.tolist())
        self.sizes = np.array(self._sizes, int)
        self.starts = row_starts(self.sizes)
        self.unary: Floats = np.zeros(self.sizes.sum())
        for group in groups.values():
            if group.is_unary:
                factor, place = row_and_place(sizes[group.variables])
                np.add.at(self.unary, self.starts[group.variables][factor] + place, group.cells)

    @cached_property
    def tables(self) -> list[ScopedTable]:
        """The log-potentials on each scope."""
        cells = {name: group.cells for name, group in self._groups.items()}
        return self.filled(cells, 0.0, -np.inf)

    def filled(self, cells: Mapping[str, Any], neutral: Any, forbidden: Any) -> list[ScopedTable]:
        """The tables, made of each group's flat `cells` and two constants."""
        values: list[Any] = []
        for name, group in self._groups.items():
            if group.kind in RULES:
                allowed = (_link(group.kind, *link) for link in self._links[name])
                values += (np.where(flags, neutral, forbidden) for flags in allowed)
            elif not group.is_unary:
                values += self._of_group(group, cells[name], neutral)
        return list(map(ScopedTable, self.scopes, values))

    def possible(self, allowed: Flags | None = None) -> Flags:
        """`[state]`, hidden ones too: whether the unary factors and `allowed` both allow it."""
        possible = self.unary > -np.inf
        if allowed is not None:
            possible[: len(allowed)] &= allowed
        return possible

    def counts(self, possible: Flags) -> Ints:
        """`[variable]`, how many of its states are `possible`."""
        return np.add.reduceat(possible, self.starts, dtype=int)

    def _of_group(self, group: FactorGroup, cells: Any, neutral: Any) -> Iterator[Any]:
        start = 0
        for number, shape in enumerate(self.sizes[group.scopes].tolist()):
            table = cells[start : start + math.prod(shape)].reshape(shape)
            start += table.size
            if group.kind == "gated":
                gated = np.full((self.sizes[group.selectors[number]], *shape), neutral)
                gated[group.selector_states[number]] = table
                table = gated
            yield table

    def _chain(self, variables: Ints) -> Iterator[tuple[bool, list[int], bool]]:
        """Add a rule's scopes. Yields if each is the first, the sizes it reads, and if the last."""
        runs: list[list[int]] = [[]]
        for variable in variables.tolist():
            cells = math.prod(max(2, self._sizes[member]) for member in [*runs[-1], variable])
            if runs[-1] and cells > (_LINK if len(variables) <= 4 else 2):
                runs.append([])
            runs[-1].append(variable)
        memory: list[int] = []
        for run in runs:
            before, memory = memory, [] if run is runs[-1] else [len(self._sizes)]
            self._sizes += [2] * len(memory)
            self.scopes.append((*before, *run, *memory))
            yield not before, [self._sizes[variable] for variable in run], not memory


def _link(kind: str, is_first: bool, sizes: list[int], is_last: bool) -> Flags:
    rule = RULES[kind]
    memory = rule.start if is_first else np.arange(2)
    if is_last:
        return rule.allows(memory, sizes)
    return rule.read(memory, sizes)[..., None] == np.arange(2)


class Restriction:
    """A factorisation with only its `possible[state]`. Variables left with one leave the tables.

    Attributes:
        sizes: The states that each variable keeps.
        states: Those states' numbers in the factorisation, variable after variable.
    """

    def __init__(self, whole: Factorisation, possible: Flags) -> None:
        self.whole, self.states = whole, np.flatnonzero(possible)
        self._counts = whole.counts(possible)
        self.sizes: list[int] = self._counts.tolist()
        self.starts = row_starts(self._counts)

    @cached_property
    def scopes(self) -> list[Scope]:
        sizes = self.sizes
        return [tuple([v for v in scope if sizes[v] > 1]) for scope in self.whole.scopes]

    @cached_property
    def tables(self) -> list[ScopedTable]:
        """Those of the scopes, then the unary ones. Some may have no axis."""
        whole, sizes = self.whole, self.sizes
        kept = {v: self.kept_places(v) for v in np.flatnonzero(self._counts < whole.sizes).tolist()}
        tables = []
        for (scope, values), left in zip(whole.tables, self.scopes, strict=True):
            for axis, variable in enumerate(scope):
                if variable in kept:
                    values = values.take(kept[variable], axis)
            tables.append(ScopedTable(left, values.reshape([sizes[variable] for variable in left])))
        unary = whole.unary[self.states]
        is_scored = np.logical_or.reduceat(unary != 0, self.starts) & (self._counts > 1)
        for variable in np.flatnonzero(is_scored).tolist():
            tables.append(
                ScopedTable((variable,), unary[self.starts[variable] :][: sizes[variable]])
            )
        return [*tables, ScopedTable((), np.array(unary[self.starts[self._counts == 1]].sum()))]

    def kept_places(self, variable: int) -> Ints:
        states = self.states[self.starts[variable] :][: self.sizes[variable]]
        return states - self.whole.starts[variable]

    def places(self, kept: Ints) -> Ints:
        """From `[variable, ...]` places among the kept states to the graph's variables' own."""
        visible = slice(self.whole.visible)
        states = self.states[kept[visible].T + self.starts[visible]]
        return (states - self.whole.starts[visible]).T


def score(tables: Sequence[ScopedTable], places: Ints) -> Floats:
    """The log-weight of each assignment in `places[variable, assignment]`."""
    total = np.zeros(places.shape[1])
    for scope, values in tables:
        total += values[tuple(places[variable] for variable in scope)]
    return total
