"""Marginals by belief propagation: by name, and as a pure function of log-potentials."""

from functools import cached_property, reduce
from typing import Any, NamedTuple

import jax
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from evgraph.graph.build.base_graph import BaseGraph, require_graph
from evgraph.graph.build.factors import Factor, alone
from evgraph.graph.build.variables import Evidence
from evgraph.graph.inference.beliefs import Beliefs, Probabilities
from evgraph.graph.inference.elimination import impossible
from evgraph.graph.inference.numerics import SUM, is_zero
from evgraph.graph.inference.packing import PackedGraph, Potentials, clamps, pack, require_packed
from evgraph.graph.inference.propagation import (
    Solution,
    Sweeps,
    checked_damping,
    conclude,
    propagate,
    sweep,
)
from evgraph.graph.ragged import row_starts


def marginals(
    graph: BaseGraph,
    evidence: Evidence | None = None,
    *,
    iterations: int = 50,
    damping: float = 0.0,
    tolerance: float = 0.0,
) -> Beliefs:
    """Marginals by sum-product belief propagation: exact on a tree, given enough sweeps.

    Args:
        evidence: For some variables, the observed state or a list of possible ones.
        iterations: The most sweeps over all factors. News crosses at least one factor a sweep.
        damping: The share of each old message that is kept, in [0, 1). Try 0.5 if the
            residual stays high.
        tolerance: If above 0, stop as soon as the residual is no larger than this, and no
            log-belief has changed by more than this share of its size.

    Raises:
        ValueError: If propagation finds that no assignment is possible.
    """
    require_graph(graph, "marginals")
    if not tolerance >= 0:
        raise ValueError(f"The tolerance must be at least 0, not {tolerance}.")
    packed = pack(graph._variables.sizes, graph._groups(), single_run=True)
    cells = packed.flatten(graph.log_potentials)
    offsets = clamps(packed, graph.allowed_states(evidence or {}), "evidence")
    kept = checked_damping(iterations, damping)
    sweeps = sweep(packed, cells, offsets, iterations, kept, tolerance or None, SUM)
    if is_zero(np.asarray(sweeps.log_mass)[: len(graph.variables)]).any():
        raise impossible(evidence)
    return PropagatedBeliefs(graph, packed, cells, sweeps)


class PackedBeliefs(NamedTuple):
    """What `packed_marginals` returns."""

    states: Array  # [state], padded with zeros; `graph.by_variable` splits it
    log_partition: Array  # the Bethe estimate; -inf where nothing is possible
    residual: Array


def packed_marginals(
    packed: PackedGraph,
    log_potentials: Potentials,
    allowed: ArrayLike | None = None,
    *,
    iterations: int = 50,
    damping: float = 0.0,
) -> PackedBeliefs:
    """`marginals` as a pure function, for `jit`, `grad` (through the sweeps) and `vmap`.

    Args:
        packed: From `graph.pack()`.
        log_potentials: Shaped like `graph.log_potentials`.
        allowed: `[state]`, from `graph.allowed_states(evidence)`.
    """
    require_packed(packed, "packed_marginals")
    allowed = np.ones(packed.states.capacity, bool) if allowed is None else allowed
    solution = propagate(
        packed,
        packed.flatten(log_potentials),
        clamps(packed, allowed, "allowed"),
        iterations=iterations,
        damping=checked_damping(iterations, damping),
    )
    return PackedBeliefs(solution.states, solution.log_partition, solution.residual)


class PropagatedBeliefs(Beliefs):
    """The beliefs of a `sweep` over the flat log-potentials `cells` of the packed `graph`.

    log Z and the factors' beliefs wait until they are read, as they double the compile time.
    """

    def __init__(self, graph: BaseGraph, packed: PackedGraph, cells: Any, sweeps: Sweeps) -> None:
        super().__init__(graph)
        self._sizes = self._variables.sizes.copy()
        self._starts = row_starts(self._sizes)
        self._packed, self._cells, self._sweeps = packed, cells, sweeps
        self._states = np.asarray(sweeps.states)
        self.residual, self.iterations = float(sweeps.residual), int(sweeps.iterations)

    @property
    def log_partition(self) -> float:
        return float(self._solution.log_partition)

    def __getitem__(self, variable: str) -> Probabilities:
        number = self._numbers[variable]
        return self._states[self._starts[number] :][: self._sizes[number]]

    @cached_property
    def _solution(self) -> Solution:
        return jax.device_get(conclude(self._packed, self._cells, self._sweeps, SUM))

    def _of_factor(self, factor: Factor) -> Probabilities:
        if factor.kind == "table":
            return self._cell_beliefs(factor)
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
        group = self._groups[factor.group]
        start += group.cell_counts(self._sizes)[: factor.index].sum()
        shape = self._sizes[group.scopes[factor.index]]
        return np.asarray(self._solution.cells[start : start + shape.prod()]).reshape(shape)


def _normalised(weights: Probabilities) -> Probabilities:
    return weights / (weights.sum() or 1)
