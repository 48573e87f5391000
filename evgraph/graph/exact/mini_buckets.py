"""Weighted mini-buckets (Liu and Ihler 2011): elimination that splits tables to keep them small.

By Hölder's inequality, eliminating a variable from each part alone can only overstate the sum.
"""

import math
from collections.abc import Sequence

import numpy as np

from evgraph.arrays import Floats, Ints
from evgraph.graph.exact.tables import ScopedTable, add_up, draw_rows, exponentiate


class MiniBuckets:
    """Attributes:
    upper: A bound on log Z, which is exact if no table had to be split.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        tables: Sequence[ScopedTable],
        order: Sequence[int],
        most_cells: int,
    ) -> None:
        self._sizes, self._most_cells = sizes, most_cells
        self._turn = {variable: turn for turn, variable in enumerate(order)}
        self._buckets = {v: [ScopedTable((v,), np.zeros(sizes[v]))] for v in order}
        self.upper = 0.0
        for table in tables:
            self._place(table)
        for variable in order:
            joints = self._split(self._buckets[variable])
            if len(joints) > 1:
                _match(joints)
            for scope, logs in joints:
                scaled = logs.reshape(len(logs), -1) * len(joints)
                message = _log_sums(scaled).reshape(logs.shape[1:]) / len(joints)
                self._place(ScopedTable(scope[1:], message))

    def sample(self, count: int, rng: np.random.Generator) -> Ints:
        """`[variable, count]`: guesses at likely assignments, which may be forbidden ones."""
        places = np.zeros((len(self._sizes), count), int)
        for variable, tables in reversed(self._buckets.items()):
            states = np.arange(self._sizes[variable])[:, None]
            logs = np.zeros((len(states), count))
            for scope, values in tables:
                logs += values[tuple(states if v == variable else places[v] for v in scope)]
            exponentiate(logs)
            places[variable] = draw_rows(logs.cumsum(axis=0), np.arange(count), rng)
        return places

    def _place(self, table: ScopedTable) -> None:
        if table.scope:
            self._buckets[min(table.scope, key=self._turn.__getitem__)].append(table)
        else:
            self.upper += float(table.values)

    def _split(self, tables: list[ScopedTable]) -> list[ScopedTable]:
        """The sums of as few sets of the tables as will fit. The largest choose first."""
        parts: list[tuple[set[int], list[ScopedTable]]] = []
        for table in sorted(tables, key=lambda table: -table.values.size):
            for scope, members in parts:
                wider = scope.union(table.scope)
                if wider == scope or math.prod(self._sizes[v] for v in wider) <= self._most_cells:
                    scope |= wider
                    members.append(table)
                    break
            else:
                parts.append((set(table.scope), [table]))
        joints = []
        for variables, members in parts:
            axes = tuple(sorted(variables, key=self._turn.__getitem__))
            shape = tuple(self._sizes[variable] for variable in axes)
            joints.append(
                ScopedTable(axes, add_up([table.along(axes) for table in members], shape))
            )
        return joints


def _match(joints: list[ScopedTable]) -> None:
    """Move weight among the tables until they agree on their common variables. Their sum stays."""
    common = tuple(v for v in joints[0].scope if all(v in scope for scope, _ in joints))
    marginals = []
    for scope, logs in joints:
        turned = ScopedTable(scope, logs).along([*(v for v in scope if v not in common), *common])
        shape = turned.shape[-len(common) :]
        scaled = np.multiply(turned, len(joints), order="C").reshape(-1, math.prod(shape))
        marginals.append(_log_sums(scaled).reshape(shape) / len(joints))
    mean = np.mean(marginals, axis=0)
    for (scope, logs), marginal in zip(joints, marginals, strict=True):
        logs += ScopedTable(common, mean - np.where(mean > -np.inf, marginal, 0)).along(scope)


def _log_sums(logs: Floats) -> Floats:
    sums, top = exponentiate(logs)
    return np.log(np.maximum(sums, 1)) + top
