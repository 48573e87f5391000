"""A problem as a user of evgraph would write it, and any FactorGraph as a problem."""

from functools import cached_property
from itertools import groupby

import jax
import numpy as np
from problems import CONVERGED, DAMPING, MOST_SWEEPS, Factors, Problem

from evgraph import FactorGraph, marginals, packed_marginals


class Peer:
    def __init__(self, problem: Problem, sweeps: int) -> None:
        self.sweeps = sweeps
        self.evidence = {str(variable): state for variable, state in problem.evidence.items()}
        self.graph = graph = FactorGraph()
        graph.add_variables([str(number) for number in range(len(problem.sizes))], problem.sizes)
        for name, own in problem.groups.items():
            if own.kind == "table":
                graph.add_factors(own.scopes, own.cells, group=name)
            elif own.kind == "gated":
                graph.add_gated_factors(*own.gates.T, own.scopes, own.cells, group=name)
            else:
                graph.add_at_most_ones(own.scopes, group=name)
        self.compiled = jax.jit(lambda *given: packed_marginals(*given, iterations=sweeps).states)

    @cached_property
    def arrays(self) -> tuple:
        packed, allowed = self.graph.pack(), self.graph.allowed_states(self.evidence)
        return jax.device_put((packed, packed.flatten(self.graph.log_potentials), allowed))

    def run(self) -> jax.Array:
        return self.compiled(*self.arrays)

    def run_once(self) -> np.ndarray:
        beliefs = marginals(self.graph, self.evidence, iterations=self.sweeps)
        return np.concatenate(list(beliefs.values()))

    def converge(self) -> np.ndarray | None:
        """The packing that is timed is the one that is checked."""
        beliefs = packed_marginals(*self.arrays, iterations=MOST_SWEEPS, damping=DAMPING)
        return (
            np.asarray(beliefs.states)[: len(self.arrays[2])]
            if beliefs.residual <= CONVERGED
            else None
        )


def as_problem(graph: FactorGraph, evidence: dict[str, int]) -> Problem:
    numbers = {name: number for number, name in enumerate(graph.variables)}
    groups = {}
    for (name, kind), members in groupby(graph.factors(), lambda own: (own.group, own.kind)):
        factors = list(members)
        scopes = [[numbers[variable] for variable in factor.variables] for factor in factors]
        if kind == "at-most-one":
            groups[name] = Factors(kind, [np.array(scope) for scope in scopes])
            continue
        table, cells = np.array(scopes), graph.log_potentials[name].ravel()
        if kind == "gated":
            states = [factor.states[0].index(factor.selector_state) for factor in factors]
            groups[name] = Factors(kind, table[:, 1:], cells, np.stack([table[:, 0], states], 1))
        else:
            groups[name] = Factors(kind, table, cells)
    sizes = np.array([len(graph.states(name)) for name in numbers])
    return Problem(sizes, groups, {numbers[name]: state for name, state in evidence.items()})
