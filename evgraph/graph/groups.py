"""Factors of one kind and arity, held together in arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from evgraph.graph.ragged import Ints

Kind = Literal["table", "gated", "at-most-one"]


def _nothing() -> Ints:
    return np.zeros(0, int)


@dataclass(frozen=True)
class FactorGroup:
    """Factors that share a kind and, if they have tables, an arity.

    Attributes:
        arity: The number of axes of each table; 0 where there are no tables.
        lengths: `[factor]`, how many variables each factor has, a selector aside.
        variables: Those variables' numbers, factor after factor.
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


def join_groups(parts: Sequence[FactorGroup]) -> FactorGroup:
    """One group with the factors of all `parts`, which share a kind and an arity."""
    if len(parts) == 1:
        return parts[0]
    arrays = ("lengths", "variables", "cells", "selectors", "selector_states")
    joined = {name: np.concatenate([getattr(part, name) for part in parts]) for name in arrays}
    return replace(parts[0], **joined)


def common_shape(shapes: Ints) -> tuple[int, ...] | None:
    """The shape of every table in `shapes[table, axis]`, if they all have the same."""
    return tuple(shapes[0].tolist()) if len(shapes) and (shapes == shapes[0]).all() else None
