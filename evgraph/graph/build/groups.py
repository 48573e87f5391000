"""Factors of one kind and arity, held together in arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Ints
from evgraph.graph.build.logic import RULES, holds
from evgraph.graph.ragged import row_and_place, row_starts

Kind = Literal["table", "gated", "at-most-one", "or", "and", "parity"]
ARRAYS = ("lengths", "variables", "cells", "selectors", "selector_states")


def _nothing() -> Ints:
    return np.zeros(0, int)


@dataclass(frozen=True)
class FactorGroup:
    """Factors that share a kind and, if they have tables, an arity.

    Attributes:
        arity: The number of axes of each table; 0 where there are no tables.
        lengths: `[factor]`, how many variables each factor has, a selector aside.
        variables: Those variables' numbers, factor after factor. An output comes last.
        cells: The row-major tables of log-potentials, factor after factor.
        selectors, selector_states: `[factor]`, what switches each gated factor on.
    """

    kind: Kind
    arity: int
    lengths: Ints
    variables: Ints
    cells: NDArray[np.floating]
    selectors: Ints = field(default_factory=_nothing)
    selector_states: Ints = field(default_factory=_nothing)

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def scopes(self) -> Ints:
        """`[factor, axis]`, the variables of each table."""
        return self.variables.reshape(len(self), self.arity)

    @property
    def is_unary(self) -> bool:
        return self.kind == "table" and self.arity == 1

    @property
    def description(self) -> str:
        """The kind and arity in words, which is also the group's default name."""
        if self.kind in RULES:
            return self.kind
        size = {1: "unary", 2: "pairwise", 3: "ternary"}.get(self.arity, f"{self.arity}-ary")
        return f"gated {size}" if self.kind == "gated" else size

    def members(self) -> list[Ints]:
        """Each factor's variables, a selector aside."""
        return np.split(self.variables, self.lengths.cumsum())[:-1]

    def edges(self) -> tuple[Ints, Ints]:
        """The factor and the variable of each edge, those of selectors included."""
        factors = np.concatenate([row_and_place(self.lengths)[0], np.arange(len(self.selectors))])
        return factors, np.concatenate([self.variables, self.selectors])

    def touches(self, chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """`[factor]`, whether it has one of the variables that `chosen[variable]` marks."""
        factors, variables = self.edges()
        return np.bincount(factors[chosen[variables]], minlength=len(self)) > 0

    def cell_counts(self, sizes: Ints) -> Ints:
        """`[factor]`, in a graph whose variables have `sizes` states each."""
        return sizes[self.scopes].prod(axis=1) if self.arity else np.zeros(len(self), int)

    def potentials_shape(self, sizes: Ints) -> tuple[int, ...]:
        """`[factor, *shape]`, or flat if the tables' shapes differ."""
        shape = common_shape(sizes[self.scopes])
        return (len(self), *shape) if shape else self.cells.shape

    def within(self, kept: NDArray[np.bool_], sizes: Ints) -> "FactorGroup":
        """The factors that have only `kept` variables, with those variables numbered anew."""
        inside = ~self.touches(~kept)
        gates = inside[: len(self.selectors)]
        renumber = np.cumsum(kept) - 1
        return replace(
            self,
            lengths=self.lengths[inside],
            variables=renumber[self.variables[inside.repeat(self.lengths)]],
            cells=self.cells[inside.repeat(self.cell_counts(sizes))],
            selectors=renumber[self.selectors[gates]],
            selector_states=self.selector_states[gates],
        )

    def log_weights(self, assignment: Ints, sizes: Ints) -> NDArray[np.floating]:
        """`[factor]`, each one's log-potential when the variables are in `assignment`."""
        if self.kind in RULES:
            on = assignment[self.variables] > 0
            return np.where(holds(self.kind, on, self.lengths), 0, -np.inf)
        place = np.zeros(len(self), int)
        for axis in self.scopes.T:
            place = place * sizes[axis] + assignment[axis]
        weights = self.cells[row_starts(self.cell_counts(sizes)) + place]
        if self.kind == "gated":
            return np.where(assignment[self.selectors] == self.selector_states, weights, 0)
        return weights


def join_groups(parts: Sequence[FactorGroup]) -> FactorGroup:
    """One group with the factors of all `parts`, which share a kind and an arity."""
    if len(parts) == 1:
        return parts[0]
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in ARRAYS
    }
    return replace(parts[0], **joined)


def loops(variables: int, groups: Iterable[FactorGroup]) -> int:
    """At least so many edges must go before a graph is a forest."""
    edges = sum(len(group.variables) + len(group.selectors) - len(group) for group in groups)
    return edges - variables + 1


def common_shape(shapes: Ints) -> tuple[int, ...] | None:
    """The shape of every table in `shapes[table, axis]`, if they all have the same."""
    return tuple(shapes[0].tolist()) if len(shapes) and (shapes == shapes[0]).all() else None
