"""Exact marginals of small graphs, by variable elimination."""

from collections.abc import Sequence

import numpy as np

from evgraph.graph.build.base_graph import BaseGraph, require_graph
from evgraph.graph.build.factors import Factor
from evgraph.graph.build.variables import Evidence
from evgraph.graph.inference.beliefs import Beliefs, Probabilities
from evgraph.graph.inference.elimination import Table, conditionals


def exact_marginals(graph: BaseGraph, evidence: Evidence | None = None) -> Beliefs:
    """Exact marginals and log Z, by variable elimination.

    Raises:
        ValueError: At once, if elimination would need too large tables; or if no assignment is
            possible.
    """
    require_graph(graph, "exact_marginals")
    return _ExactBeliefs(graph, evidence or {})


class _ExactBeliefs(Beliefs):
    def __init__(self, graph: BaseGraph, evidence: Evidence) -> None:
        super().__init__(graph)
        tables, self._log_partition = conditionals(graph, evidence)
        self._joints: dict[str, Table] = {}
        self._turn = {table.variables[0]: number for number, table in enumerate(tables)}
        for family, values in reversed(tables):
            self._joints[family[0]] = Table(family, values * self._query(family[1:]))

    @property
    def log_partition(self) -> float:
        return self._log_partition

    def __getitem__(self, variable: str) -> Probabilities:
        return self._query([variable])

    def _of_factor(self, factor: Factor) -> Probabilities:
        return self._query(factor.variables)

    def _query(self, variables: Sequence[str]) -> Probabilities:
        if not variables:
            return np.ones(())
        family, joint = self._joints[min(variables, key=self._turn.__getitem__)]
        others = tuple(axis for axis, name in enumerate(family) if name not in variables)
        kept = tuple(name for name in family if name in variables)
        weights = Table(kept, joint.sum(axis=others)).along(variables)
        return weights / weights.sum()
