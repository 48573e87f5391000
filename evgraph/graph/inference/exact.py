"""Exact marginals of small graphs, through pgmpy."""

import warnings
from collections.abc import Sequence

from evgraph.graph.build.factor_graph import FactorGraph, require_graph
from evgraph.graph.build.factors import Factor
from evgraph.graph.build.variables import Evidence
from evgraph.graph.exchange.pgmpy_exchange import bayesian_network
from evgraph.graph.inference.beliefs import Beliefs, Probabilities
from evgraph.graph.inference.elimination import Table, conditionals


def exact_marginals(graph: FactorGraph, evidence: Evidence | None = None) -> Beliefs:
    """Exact marginals and log Z, by variable elimination. Each marginal is computed when read.

    Raises:
        ValueError: At once, if elimination would need too large tables; or if no assignment is
            possible.
    """
    require_graph(graph, "exact_marginals")
    return _ExactBeliefs(graph, evidence or {})


class _ExactBeliefs(Beliefs):
    """pgmpy is given the posterior as a Bayesian network, whose tables cannot overflow."""

    def __init__(self, graph: FactorGraph, evidence: Evidence) -> None:
        super().__init__(graph)
        tables, self._log_partition = conditionals(graph, evidence)
        self._order = [table.variables[0] for table in tables]
        self._network = bayesian_network(graph, tables)

    @property
    def log_partition(self) -> float:
        return self._log_partition

    def __getitem__(self, variable: str) -> Probabilities:
        if variable not in self:
            raise KeyError(variable)
        return self._query([variable])

    def _of_factor(self, factor: Factor) -> Probabilities:
        return self._query(factor.variables)

    def _query(self, variables: Sequence[str]) -> Probabilities:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # about pgmpy itself
            from pgmpy.inference import VariableElimination

        order = [name for name in self._order if name not in variables]
        joint = VariableElimination(self._network).query(
            list(variables), elimination_order=order, show_progress=False
        )
        return Table(tuple(joint.variables), joint.values).along(variables)
