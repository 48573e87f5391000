"""Index arithmetic for ragged arrays: rows of different lengths, stored end to end."""

from typing import Any

import numpy as np

from evgraph.arrays import Ints


def row_starts(lengths: Ints) -> Ints:
    """Where each row begins."""
    return np.cumsum(lengths) - lengths


def row_and_place(lengths: Ints) -> tuple[Ints, Ints]:
    """For each element, the row that holds it and its place in that row."""
    row = np.repeat(np.arange(len(lengths)), lengths)
    return row, np.arange(len(row)) - np.repeat(row_starts(lengths), lengths)


def table_cells(shapes: Ints) -> tuple[Ints, list[Ints]]:
    """For each cell of row-major tables of `shapes[table, axis]`, its table and its coordinates."""
    table, rest = row_and_place(shapes.prod(axis=1))
    coordinates = []
    for axis in range(shapes.shape[1] - 1, 0, -1):
        rest, coordinate = np.divmod(rest, shapes[:, axis][table])
        coordinates.append(coordinate)
    return table, [rest, *reversed(coordinates)]


def padded(index: Ints, capacity: int, past_end: int) -> Any:
    """An index array for JAX, with its last axis filled up to `capacity` with `past_end`."""
    filled = np.full((*index.shape[:-1], capacity), past_end, np.int32)
    filled[..., : index.shape[-1]] = index
    return filled
