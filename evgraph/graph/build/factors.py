"""One factor at a time: views that are made on demand from a group's arrays."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Ints
from evgraph.graph.build.groups import FactorGroup, Kind
from evgraph.graph.build.logic import RULES
from evgraph.graph.build.variables import State, Variables
from evgraph.graph.ragged import row_starts

if TYPE_CHECKING:
    from evgraph.drawing import Drawing

MOST_CELLS = 2**25
"""The most cells that are ever written out from a smaller description: 256 MB."""

_MOST_PRINTED_ROWS = 40
_LARGEST_EXPORTED = 30
_RELATIONS = {
    "table": "over",
    "at-most-one": "allows at most one of",
    "parity": "allows an even number of",
}


@dataclass(frozen=True, eq=False, repr=False)
class Factor:
    """A read-only view of a factor, from `FactorGraph.factors`. `print` shows its table.

    Attributes:
        group, index: Its group's name, and its place in that group.
        variables: Their names. A gate's selector comes first, and an output last.
        states: The states of each variable: the labels of the axes of `table()`.
        selector_state: The state of the selector that switches a gate on; otherwise None.
        log_potentials: The table as it was given: for a gate, without the selector's axis.
            None for a rule: at-most-one, OR, AND or parity.
    """

    group: str
    index: int
    kind: Kind
    variables: tuple[str, ...]
    states: tuple[tuple[State, ...], ...]
    selector_state: State | None
    log_potentials: NDArray[np.floating] | None

    def table(self) -> NDArray[np.floating]:
        """The log-potentials with an axis for every variable, whatever the factor's kind."""
        if self.kind == "table" and self.log_potentials is not None:
            return self.log_potentials
        shape = tuple(map(len, self.states))
        if math.prod(shape) > MOST_CELLS:
            raise ValueError(f"{self!r} is too large as a table: over {MOST_CELLS:,} cells.")
        if self.selector_state is not None:
            table = np.zeros(shape)
            table[self.states[0].index(self.selector_state)] = self.log_potentials
            return table
        rule = RULES[self.kind]
        return np.where(rule.allows(rule.start, list(shape)), 0, -np.inf)

    def draw(self, path: str | PathLike[str] | None = None) -> "Drawing":
        """Draw the table as a heat map, and save it if a `.svg`, `.png` or `.dot` file is named."""
        from evgraph.view.drawing import draw_factor

        return draw_factor(self, path)

    def _repr_svg_(self) -> str:
        return self.draw().svg

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Factor):
            return NotImplemented
        tables: Any = self.log_potentials, other.log_potentials
        return self._labels() == other._labels() and np.array_equal(*tables)

    def __hash__(self) -> int:
        return hash(self._labels())

    def __repr__(self) -> str:
        return f"<Factor {self._heading()}>"

    def __str__(self) -> str:
        if self.log_potentials is None:
            return self._heading()
        axes = slice(-self.log_potentials.ndim, None)
        cells = zip(itertools.product(*self.states[axes]), self.log_potentials.flat, strict=True)
        rows = [[*self.variables[axes], "log-potential"]]
        for states, value in itertools.islice(cells, _MOST_PRINTED_ROWS):
            rows.append([*map(str, states), f"{value:.4g}"])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [self._heading(), *("  ".join(map(str.rjust, row, widths)) for row in rows)]
        if (hidden := self.log_potentials.size - _MOST_PRINTED_ROWS) > 0:
            lines.append(f"and {hidden} more")
        return "\n".join(lines)

    def _labels(self) -> tuple[object, ...]:
        return self.group, self.index, self.kind, self.variables, self.states, self.selector_state

    def _heading(self) -> str:
        name = f"{self.group}[{self.index}]"
        if self.kind == "gated":
            selector, *others = self.variables
            return f"{name} over {', '.join(others)} while {selector} is {self.selector_state}"
        if self.kind in ("or", "and"):
            *inputs, output = self.variables
            return f"{name} sets {output} to {f' {self.kind} '.join(inputs)}"
        return f"{name} {_RELATIONS[self.kind]} {', '.join(self.variables)}"


def alone(axis: int, rank: int) -> tuple[int | slice, ...]:
    """The index of the cells in which every other variable is in its first state."""
    return tuple(slice(None) if other == axis else 0 for other in range(rank))


def views(known: Variables, name: str, group: FactorGroup, indices: Ints) -> Iterator[Factor]:
    scope_starts = row_starts(group.lengths)
    cell_counts = group.cell_counts(known.sizes)
    cell_starts = row_starts(cell_counts)
    for index in indices.tolist():
        scope = group.variables[scope_starts[index] :][: group.lengths[index]].tolist()
        table, selector_state = None, None
        if group.arity:
            table = group.cells[cell_starts[index] :][: cell_counts[index]]
            table = table.reshape(known.sizes[scope])
            table.flags.writeable = False
        if group.kind == "gated":
            scope.insert(0, group.selectors[index])
            selector_state = known.states(scope[0])[group.selector_states[index]]
        variables = tuple(known.names[number] for number in scope)
        states = tuple(tuple(known.states(number)) for number in scope)
        yield Factor(name, index, group.kind, variables, states, selector_state, table)


def scaled(table: NDArray[np.floating], *, always: bool = False) -> NDArray[np.floating]:
    """A table for tools that take its `exp`. One far from 0 is moved there, lest they overflow."""
    top = table.max()
    return table - top if top > -np.inf and (always or abs(top) > _LARGEST_EXPORTED) else table
