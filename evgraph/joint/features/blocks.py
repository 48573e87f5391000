"""Where features fire: a group of factors, and the blocks of its cells."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from evgraph.arrays import Floats, Ints
from evgraph.joint.features.columns import Column, Rows, View
from evgraph.joint.features.dense import Dense

_MOST_CELLS = 32768  # whose features are held at once


@dataclass(frozen=True)
class FeatureBlock:
    """The cells in which one kind of template fires.

    Attributes:
        base, rows: Candidates or pairs, and the one that each cell sees.
        of_cells: The cells' own attributes.
    """

    kind: str
    cells: Ints
    base: View
    rows: Ints
    of_cells: dict[str, Column] = field(default_factory=dict)

    def parts(self) -> Iterator[tuple[Ints, View]]:
        for start in range(0, len(self.cells), _MOST_CELLS):
            part = np.arange(start, min(start + _MOST_CELLS, len(self.cells)))
            yield self.cells[part], self.view(part)

    def view(self, places: Ints) -> View:
        of_cells = {name: column[places] for name, column in self.of_cells.items()}
        return Rows(self.base, self.rows[places], of_cells)


@dataclass(frozen=True)
class Tables:
    """The cells of a group of factors, end to end: a fixed base, and where features add to it."""

    base: Floats
    blocks: tuple[FeatureBlock, ...]
    dense: Dense | None = None
