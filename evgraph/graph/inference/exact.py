"""Exact marginals by a junction tree, and bounds on log Z where that would be too large."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from evgraph.graph.build.base_graph import BaseGraph, require_graph
from evgraph.graph.build.factors import Factor
from evgraph.graph.build.variables import Evidence
from evgraph.graph.exact import conditioning
from evgraph.graph.exact.cliques import Cliques
from evgraph.graph.exact.junction_tree import SumTree
from evgraph.graph.exact.ordering import best_elimination
from evgraph.graph.exact.planning import (
    CHEAP_CELLS,
    MOST_EXACT_CELLS,
    ImpossibleError,
    Plan,
    affordable_plan,
    exact_plan,
    restrict,
    too_large,
)
from evgraph.graph.exact.tables import Scope, ScopedTable, sum_onto
from evgraph.graph.inference.beliefs import Beliefs, Probabilities
from evgraph.graph.inference.options import require_count


def exact_marginals(
    graph: BaseGraph, evidence: Evidence | None = None, *, max_cells: int = MOST_EXACT_CELLS
) -> Beliefs:
    """All marginals and log Z, exactly, in two passes over a junction tree.

    Args:
        max_cells: The most that the tree's tables may hold, at 8 bytes each.

    Raises:
        ValueError: Before any table is made, if they would be larger; or if no assignment is
            possible.
    """
    require_graph(graph, "exact_marginals")
    require_count("max_cells", max_cells)
    return ExactBeliefs(graph, exact_plan(graph, graph.allowed_states(evidence or {}), max_cells))


class Bounds(NamedTuple):
    """What `log_partition_bounds` returns."""

    lower: float
    upper: float


def log_partition_bounds(
    graph: BaseGraph, evidence: Evidence | None = None, *, max_cells: int = CHEAP_CELLS
) -> Bounds:
    """Numbers between which log Z is sure to lie. They meet if a junction tree fits `max_cells`.

    The upper one is from weighted mini-buckets (Liu and Ihler 2011). The lower is an exact sum
    with some variables held at a good guess, and is -inf if no possible assignment is found.

    Args:
        max_cells: About how many the tables may hold. More give closer bounds.

    Raises:
        ValueError: If the bounds show that no assignment is possible.
    """
    require_graph(graph, "log_partition_bounds")
    require_count("max_cells", max_cells)
    allowed = graph.allowed_states(evidence or {})
    if plan := affordable_plan(graph, allowed, max_cells):
        return Bounds(*[plan.summed().log_partition] * 2)
    found = Bounds(*conditioning.bounds(restrict(graph, allowed), max_cells))
    if found.upper == -np.inf:
        raise ImpossibleError(bool(evidence))
    return found


class ExactBeliefs(Beliefs):
    """The tree's tables may be large, so they are made again if a factor's beliefs are read."""

    exact = True

    def __init__(self, graph: BaseGraph, plan: Plan) -> None:
        tree, kept = plan.summed(), plan.restriction
        self._plan, self._log_partition = plan, tree.log_partition
        states = np.zeros(len(kept.whole.unary))
        found = tree.marginals(kept.starts.tolist(), len(kept.states))
        states[kept.states] = found / np.add.reduceat(found, kept.starts).repeat(kept.sizes)
        states.flags.writeable = False
        super().__init__(graph, states)

    @property
    def log_partition(self) -> float:
        return self._log_partition

    @cached_property
    def _joints(self) -> dict[int, Probabilities]:
        return dict(self._plan.summed().joints())

    def _of_factor(self, factor: Factor) -> Probabilities:
        kept, joint = self._plan.restriction, np.zeros_like(factor.table())
        variables = [self._variables.by_name[name] for name in factor.variables]
        scope = tuple(variable for variable in variables if kept.sizes[variable] > 1)
        weights = self._joint(scope) if scope else np.ones(())
        places = [kept.kept_places(variable) for variable in variables]
        joint[np.ix_(*places)] = weights.reshape([*map(len, places)]) / weights.sum()
        return joint

    def _joint(self, scope: Scope) -> Probabilities:
        cliques = self._plan.cliques
        if set(scope) <= set(cliques.members[cliques.holding(scope)].scope):
            joints = self._joints
        else:
            cliques, joints = self._with_clique_on(scope)
        number = cliques.holding(scope)
        axes = cliques.members[number].scope
        shape = tuple(cliques.sizes[variable] if variable in scope else 1 for variable in axes)
        summed = sum_onto(joints[number], shape).squeeze()
        return ScopedTable(tuple(v for v in axes if v in scope), summed).along(scope)

    def _with_clique_on(self, scope: Scope) -> tuple[Cliques, dict[int, Probabilities]]:
        """Another tree, for a long rule, whose variables this one has spread over a chain."""
        kept, limit = self._plan.restriction, MOST_EXACT_CELLS
        found = best_elimination(kept.sizes, [*kept.scopes, scope], limit, limit**2)
        if found.cells > limit:
            raise too_large(found, limit)
        cliques = Cliques(kept.sizes, found.families)
        parts, _ = cliques.share_out([*kept.tables, *self._plan.masks])
        return cliques, dict(SumTree(cliques, parts, 0).joints())
