"""Factors that have a rule in place of a table. A variable is *on* outside its first state.

Each rule is a machine with one bit of memory that reads its variables in turn, which is why its
cost is linear in their number. The output of OR and AND is read last.
"""

from typing import Any, NamedTuple

import numpy as np

from evgraph.arrays import Flags, Ints
from evgraph.graph.ragged import row_starts

REFUSED = 2
"""What the memory becomes, and stays, once the rule is broken."""


class Rule(NamedTuple):
    """Attributes:
    start: The memory before any variable is read.
    step: `[memory][on]`, the memory after a variable.
    end: `[memory][on]`, whether the last variable may be so.
    """

    start: int
    step: tuple[tuple[int, int], tuple[int, int]]
    end: tuple[tuple[bool, bool], tuple[bool, bool]]

    def read(self, memory: Any, sizes: list[int]) -> Ints:
        """`[*memory, *sizes]`, the memory after variables with `sizes` states each."""
        step = np.array([*self.step, (REFUSED, REFUSED)], np.int8)
        for size in sizes:
            memory = step[:, _is_on(size)][memory]
        return np.asarray(memory)

    def allows(self, memory: Any, sizes: list[int]) -> Flags:
        """`[*memory, *sizes]`, whether the rule holds if these variables are its last."""
        end = np.array([*self.end, (False, False)])
        return end[:, _is_on(sizes[-1])][self.read(memory, sizes[:-1])]


_AS_REMEMBERED = (True, False), (False, True)
RULES = {
    "at-most-one": Rule(0, ((0, 1), (1, REFUSED)), ((True, True), (True, False))),
    "or": Rule(0, ((0, 1), (1, 1)), _AS_REMEMBERED),
    "and": Rule(1, ((0, 0), (0, 1)), _AS_REMEMBERED),
    "parity": Rule(0, ((0, 1), (1, 0)), _AS_REMEMBERED),
}


def holds(kind: str, on: Flags, lengths: Ints) -> Flags:
    """`[factor]`, whether each rule holds, given which of its `lengths` variables are `on`."""
    starts = row_starts(lengths)
    count, last = np.add.reduceat(on, starts, dtype=int), on[starts + lengths - 1]
    if kind == "at-most-one":
        return count <= 1
    if kind == "parity":
        return count % 2 == 0
    return last == (count - last > 0 if kind == "or" else count - last == lengths - 1)


def _is_on(size: int) -> Ints:
    return np.minimum(np.arange(size), 1)
