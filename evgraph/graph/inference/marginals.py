"""Marginals by name: exact where that is cheap, and otherwise by belief propagation."""

import copy
import warnings
from functools import cached_property, reduce
from typing import Any

import jax
import numpy as np
from scipy.special import softmax

from evgraph.graph.build.base_graph import BaseGraph, require_graph
from evgraph.graph.build.factors import Factor, alone
from evgraph.graph.build.variables import Evidence
from evgraph.graph.exact.planning import ImpossibleError, affordable_plan, exact_plan
from evgraph.graph.inference.beliefs import Beliefs, Probabilities
from evgraph.graph.inference.exact import ExactBeliefs, log_partition_bounds
from evgraph.graph.inference.numerics import SUM, is_zero
from evgraph.graph.inference.options import SETTLING, Method, asked_schedule
from evgraph.graph.inference.packed_graph import PackedGraph, clamps
from evgraph.graph.inference.packing import plan_stages
from evgraph.graph.inference.prepared import prepared
from evgraph.graph.inference.propagation import Solution, Sweeps, conclude, sweep

_BOUNDING_CELLS = 2**22
_NOT_CONVERGED = (
    "The graph is too wide for an exact answer by default, and belief propagation did not settle: "
    "these beliefs may be far off. Try exact_marginals with more max_cells, or sample."
)


def marginals(
    graph: BaseGraph,
    evidence: Evidence | None = None,
    *,
    method: Method = "auto",
    iterations: int | None = None,
    damping: float | None = None,
    tolerance: float | None = None,
) -> Beliefs:
    """Each variable's probabilities. `.exact` and `.converged` say how far to trust them.

    Args:
        evidence: For some variables, the observed state or a list of possible ones.
        method: "auto" is exact where that is cheap. Elsewhere it runs sum-product belief
            propagation until that settles, and warns if it does not. "exact" is
            `exact_marginals`. "bp" runs the sweeps as the next three say; so does naming one.
        iterations: The most sweeps, by default 50. News crosses at least one factor a sweep.
        damping: The share of each old message that is kept, in [0, 1). By default none.
        tolerance: If above 0, stop as soon as the residual is no larger than this, and no
            log-belief has moved by more than this share of its size.

    Raises:
        ValueError: If no assignment is possible. Propagation may fail to notice that.
    """
    require_graph(graph, "marginals")
    schedule = asked_schedule(method, iterations, damping, tolerance)
    allowed = graph.allowed_states(evidence or {})
    choose = exact_plan if method == "exact" else affordable_plan
    if schedule is None and (plan := choose(graph, allowed)):
        return ExactBeliefs(graph, plan)
    packed, cells = prepared(graph)
    sweeps = sweep(packed, cells, clamps(packed, allowed, "evidence"), *(schedule or SETTLING), SUM)
    if is_zero(np.asarray(sweeps.log_mass)[: len(graph._variables)]).any():
        raise ImpossibleError(bool(evidence))
    if sweeps.settled:
        return PropagatedBeliefs(graph, packed, cells, sweeps)
    if schedule is None:
        warnings.warn(_NOT_CONVERGED, RuntimeWarning, stacklevel=2)
    return _UnsettledBeliefs(graph, packed, cells, sweeps, evidence, is_named=bool(schedule))


class PropagatedBeliefs(Beliefs):
    """The beliefs of a `sweep` over the flat log-potentials `cells` of the packed `graph`.

    log Z and the factors' beliefs wait until they are read, as they double the compile time.
    """

    exact = False

    def __init__(self, graph: BaseGraph, packed: PackedGraph, cells: Any, sweeps: Sweeps) -> None:
        super().__init__(graph, np.asarray(sweeps.states))
        self._packed, self._cells, self._sweeps = packed, cells, sweeps

    @property
    def log_partition(self) -> float:
        return float(self._solution.log_partition)

    @property
    def converged(self) -> bool:
        return bool(self._sweeps.settled)

    @property
    def residual(self) -> float:
        return float(self._sweeps.residual)

    @property
    def iterations(self) -> int:
        return int(self._sweeps.iterations)

    @cached_property
    def _solution(self) -> Solution:
        return jax.device_get(conclude(self._packed, self._cells, self._sweeps, SUM))

    def _of_factor(self, factor: Factor) -> Probabilities:
        if factor.kind == "table":
            return self._cell_beliefs(factor)
        if factor.kind in ("or", "and", "parity"):
            return self._of_rule(factor)
        beliefs = [self[name] for name in factor.variables]
        joint = np.zeros_like(factor.table())
        if factor.selector_state is None:
            for axis, belief in enumerate(beliefs):
                joint[alone(axis, joint.ndim)] = belief
            joint.flat[0] = max(0, 1 - sum(belief[1:].sum() for belief in beliefs))
        else:
            # While the gate is off its variables are independent, and hold the rest of their mass.
            gate = factor.states[0].index(factor.selector_state)
            joint[gate] = self._cell_beliefs(factor)
            axes = set(range(joint.ndim))
            rests = [
                belief - joint.sum(tuple(axes - {axis})) for axis, belief in enumerate(beliefs)
            ]
            rests[0][gate] = 0
            while_off = reduce(np.multiply.outer, (_normalised(rest.clip(0)) for rest in rests))
            joint += max(0, 1 - joint.sum()) * while_off
        return _normalised(joint)

    def _cell_beliefs(self, factor: Factor) -> Probabilities:
        start = self._packed.group_slices()[factor.group].start
        group, sizes = self._groups[factor.group], self._variables.sizes
        start += group.cell_counts(sizes)[: factor.index].sum()
        shape = sizes[group.scopes[factor.index]]
        return np.asarray(self._solution.cells[start : start + shape.prod()]).reshape(shape)

    def _of_rule(self, factor: Factor) -> Probabilities:
        """The rule's table times what each variable tells it."""
        stages = enumerate(plan_stages(self._groups), 1)
        section, names = next(stage for stage in stages if factor.group in stage[1])
        first = sum(len(self._groups[n].variables) for n in names[: names.index(factor.group)])
        first += self._groups[factor.group].lengths[: factor.index].sum()
        edges = slice(first, first + len(factor.variables))
        number = self._packed.stage_sections.index(section)
        stage: Any = self._packed.stages[number]
        states = np.asarray(stage.receivers)[:, edges]
        totals = np.asarray(self._sweeps.log_beliefs, float)[states]
        told = totals - np.asarray(self._sweeps.messages[number])[:, edges]
        told = np.take_along_axis(np.where(is_zero(totals), -np.inf, told), states.argsort(0), 0)
        return softmax(factor.table() + reduce(np.add.outer, told.T))


class _UnsettledBeliefs(PropagatedBeliefs):
    """Away from a fixed point the Bethe estimate can be anything, so it is held within bounds."""

    def __init__(
        self,
        graph: BaseGraph,
        packed: PackedGraph,
        cells: Any,
        sweeps: Sweeps,
        evidence: Evidence | None,
        *,
        is_named: bool,
    ) -> None:
        super().__init__(graph, packed, cells, sweeps)
        self._is_named = is_named
        self._problem = copy.copy(graph), copy.deepcopy(evidence)

    @property
    def log_partition(self) -> float:
        # Whoever names the sweeps gets their estimate, unless no such graph could have it.
        if self._is_named and super().log_partition <= _ceiling(self._problem[0]):
            return super().log_partition
        lower, upper = self._bounds
        return upper if lower == -np.inf else min(max(super().log_partition, lower), upper)

    @cached_property
    def _bounds(self) -> tuple[float, float]:
        return log_partition_bounds(*self._problem, max_cells=_BOUNDING_CELLS)


def _ceiling(graph: BaseGraph) -> float:
    """log Z if every assignment had every factor's highest value."""
    highest = (group.cells.max(initial=0) * len(group) for group in graph._groups().values())
    return float(sum(highest) + np.log(graph._variables.sizes).sum())


def _normalised(weights: Probabilities) -> Probabilities:
    return weights / (weights.sum() or 1)
