"""Fitting dense layouts to a group: which tables to pad to one shape, and where their cells go."""

import math
from typing import Any

import numpy as np

from evgraph.arrays import Ints
from evgraph.graph.inference import size_classes
from evgraph.graph.inference.layouts import DenseLayout
from evgraph.graph.ragged import padded, row_starts

_MOST_TERMS = 96  # dense sums are written out term by term, and long ones compile slowly
_MOST_PADDING = 8  # times the real cells
_MOST_BATCHES = 3

# What a slot and a further batch cost in each sweep on a CPU, counted in cells.
_SLOT_COST = 4
_BATCH_COST = 6000


def plan_batches(shapes: Ints) -> list[Ints]:
    """Divide tables of `shapes[table, axis]` into a few batches of similar shapes.

    There are none where ragged tables are the better choice.
    """
    if not len(shapes):
        return []
    widths = np.sort(shapes, axis=1)
    batches: list[Ints] = [np.arange(len(shapes))]
    while len(batches) < _MOST_BATCHES:
        splits = [_best_split(widths[batch]) for batch in batches]
        best = max(range(len(batches)), key=lambda number: splits[number][0])
        saving, narrow = splits[best]
        if saving <= _BATCH_COST:
            break
        batches[best : best + 1] = batches[best][narrow], batches[best][~narrow]
    widest = widths.max(axis=0).tolist()
    terms = sum(math.prod(widest) // width for width in widest)
    cells = sum(len(batch) * math.prod(widths[batch].max(axis=0).tolist()) for batch in batches)
    suits = terms <= _MOST_TERMS and cells <= _MOST_PADDING * shapes.prod(axis=1).sum()
    return batches if suits else []


def _best_split(widths: Ints) -> tuple[float, Any]:
    """The largest saving from setting apart the tables that are narrow on one axis; and those."""

    def cost(part: Ints) -> float:
        shape = [int(axis.max()) for axis in part.T]
        return len(part) * (math.prod(shape) + _SLOT_COST * sum(shape))

    choices = (axis <= limit for axis in widths.T for limit in np.unique(axis)[:-1])
    whole = cost(widths)
    savings = ((whole - cost(widths[narrow]) - cost(widths[~narrow]), narrow) for narrow in choices)
    return max(savings, key=lambda split: split[0], default=(0, None))


def dense_layout(
    batch: Ints, shapes: Ints, first_states: Ints, cell_capacity: int, state_capacity: int
) -> DenseLayout:
    """The layout of one batch of a group's tables, each turned so that its axes widen."""
    first_cells = row_starts(shapes.prod(axis=1))[batch]
    shapes, first_states = shapes[batch], first_states[batch]
    strides = shapes[:, ::-1].cumprod(axis=1)[:, ::-1] // shapes
    turn = shapes.argsort(axis=1, kind="stable")
    turned = [
        np.take_along_axis(x, turn, 1).T.astype(np.int32) for x in (shapes, first_states, strides)
    ]
    factor_capacity = size_classes.just_above(
        len(batch) + 1, math.prod(turned[0].max(axis=1).tolist())
    )

    slot_states = []
    cell, real = first_cells.astype(np.int32), np.ones(len(batch), bool)
    for sizes, first, stride in zip(*turned, strict=True):
        place = np.arange(sizes.max(), dtype=np.int32)[:, None]
        states = np.where(place < sizes, first + place, state_capacity)
        slot_states.append(padded(states, factor_capacity, state_capacity))
        cell, real = cell[..., None, :] + place * stride, real[..., None, :] & (place < sizes)
    table_cell = padded(np.where(real, cell, cell_capacity), factor_capacity, cell_capacity)
    cell_table: Any = np.full(cell_capacity + 1, table_cell.size, np.int32)
    cell_table[table_cell.ravel()] = np.arange(table_cell.size, dtype=np.int32)
    return DenseLayout(tuple(slot_states), table_cell, cell_table[:-1])
