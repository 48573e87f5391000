"""Arithmetic on tables with many short axes, where NumPy's own loops would be short and slow."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from evgraph.arrays import Floats, Ints

Scope = tuple[int, ...]

_SMALL = 2**11  # cells, below which a call costs more than its loops
_RUN = 32  # cells that an inner loop should cover
_LOWEST = -1e300


class ScopedTable(NamedTuple):
    """Values with an axis for each variable of the scope."""

    scope: tuple[Any, ...]
    values: Any

    def along(self, scope: Sequence[Any]) -> Any:
        """The values with an axis for each of `scope`, of length 1 where the table has none."""
        places = [scope.index(variable) for variable in self.scope]
        shape = [1] * len(scope)
        for place, size in zip(places, self.values.shape, strict=True):
            shape[place] = size
        turn = sorted(range(len(places)), key=places.__getitem__)
        return self.values.transpose(turn).reshape(shape)


def add_up(parts: Sequence[Floats], shape: tuple[int, ...]) -> Floats:
    """A new array of `shape`: the sum of parts that broadcast to it."""
    if math.prod(shape) <= _SMALL or len(parts) < 2:
        total: Floats = np.empty(shape)
        total[...] = parts[0] if parts else 0
        for part in parts[1:]:
            total += part
        return total
    total, *rest = sorted(parts, key=np.size)
    is_new = False
    for part in rest:
        both = tuple(map(max, total.shape, part.shape))
        room = total if is_new and total.shape == both else None
        total, is_new = np.add(_widened(total, both), _widened(part, both), room, order="C"), True
    return total if total.shape == shape else add_up([_widened(total, shape)], shape)


def sum_onto(values: Floats, shape: tuple[int, ...]) -> Floats:
    """The sum over each axis that has length 1 in `shape`."""
    summed = [size != kept for size, kept in zip(values.shape, shape, strict=True)]
    if values.size <= _SMALL:
        axes = tuple(axis for axis, is_summed in enumerate(summed) if is_summed)
        return np.add.reduce(values, axes, keepdims=True)
    head = _head(values.shape)
    tail, kept_tail = values.shape[head:], shape[head:]
    if math.prod(tail) > _RUN**2:
        head, tail, kept_tail = len(shape), (), ()
    before, sizes = 1, values.shape
    for is_summed, run in groupby(range(head), summed.__getitem__):
        length = math.prod(sizes[axis] for axis in run)
        if is_summed:
            values = values.reshape(before, length, -1).sum(axis=1)
        else:
            before *= length
    if tail != kept_tail:
        values = values.reshape(before, -1) @ np.eye(math.prod(kept_tail))[spread(kept_tail, tail)]
    return values.reshape(shape)


def spread(shape: tuple[int, ...], wider: tuple[int, ...]) -> Ints:
    """For each cell of a table of shape `wider`, the cell of `shape` that broadcasts to it."""
    return np.broadcast_to(np.arange(math.prod(shape)).reshape(shape), wider).ravel()


def exponentiate(logs: Floats) -> tuple[Floats, Floats]:
    """Turn each column into weights whose largest is 1, in place. Returns their sums and scales."""
    top = subtract_top(logs)
    return np.add.reduce(np.exp(logs, logs)), top


def subtract_top(logs: Floats) -> Floats:
    """Move each column's maximum to 0, in place, unless it is -inf. Returns the maxima."""
    top = np.maximum.reduce(logs)
    logs -= np.maximum(top, _LOWEST)
    return top


def draw_rows(cumulative: Floats, columns: Ints, rng: np.random.Generator) -> Ints:
    """A row of each of the `columns`, by weights that have been summed down the columns."""
    target = rng.random(len(columns)) * cumulative[-1, columns]
    low, high = np.zeros_like(columns), np.full_like(columns, len(cumulative) - 1)
    for _ in range((len(cumulative) - 1).bit_length()):
        middle = (low + high) // 2
        is_below = cumulative[middle, columns] > target
        low, high = np.where(is_below, low, middle + 1), np.where(is_below, middle, high)
    return high


def _head(shape: tuple[int, ...]) -> int:
    """How many axes come before the last few, which together are long enough for a loop."""
    head, cells = len(shape), 1
    while head and cells < _RUN:
        head -= 1
        cells *= shape[head]
    return head


def _widened(values: Floats, shape: tuple[int, ...]) -> Floats:
    """The values, repeated along the last few axes of `shape` if they have only some of them."""
    head = _head(shape)
    tail, cells = values.shape[head:], math.prod(values.shape[head:])
    if tail == shape[head:] or cells == 1 or shape[-1] >= _RUN or math.prod(shape) <= _SMALL:
        return values
    repeated = values.reshape(-1, cells).take(spread(tail, shape[head:]), axis=1)
    return repeated.reshape(values.shape[:head] + shape[head:])
