"""Marginals of a factor graph, by name."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from evgraph.graph.factor_graph import FactorGraph
from evgraph.graph.propagation import Solution, propagate
from evgraph.graph.ragged import row_starts
from evgraph.graph.variables import Evidence


class Beliefs(Mapping[str, NDArray[np.floating]]):
    """Each variable's probabilities, in state order.

    Attributes:
        log_partition: The Bethe estimate of log Z, given the evidence. Exact on a tree.
        residual: The largest change of any probability in the last sweep; near 0 once converged.
    """

    def __init__(self, graph: FactorGraph, solution: Solution) -> None:
        self._numbers = {name: number for number, name in enumerate(graph.variables)}
        self._sizes = graph._variables.sizes.copy()
        self._starts = row_starts(self._sizes)
        self._states = np.asarray(solution.states)
        self.log_partition = float(solution.log_partition)
        self.residual = float(solution.residual)

    def __getitem__(self, variable: str) -> NDArray[np.floating]:
        number = self._numbers[variable]
        return self._states[self._starts[number] :][: self._sizes[number]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __repr__(self) -> str:
        return (
            f"<Beliefs of {len(self)} variables: log_partition={self.log_partition:.6g}, "
            f"residual={self.residual:.2g}>"
        )


def marginals(
    graph: FactorGraph,
    evidence: Evidence | None = None,
    *,
    iterations: int = 50,
    damping: float = 0.0,
) -> Beliefs:
    """The variables' marginals by sum-product belief propagation: exact on a tree.

    Args:
        evidence: For some variables, the observed state or a list of possible ones.
        iterations: Sweeps over all factors. News crosses at least one factor a sweep.
        damping: The share of each old message that is kept, in [0, 1). Try 0.5 if the
            residual stays high.

    Raises:
        ValueError: If propagation finds that no assignment is possible.
    """
    if iterations < 1 or not 0 <= damping < 1:
        raise ValueError("iterations must be at least 1, and damping at least 0 and below 1.")
    packed = graph.pack()
    offsets = np.zeros(packed.states.capacity, np.float32)
    offsets[np.flatnonzero(~graph.allowed_states(evidence or {}))] = -np.inf
    cells = packed.flatten(graph.log_potentials)
    solution = propagate(packed, cells, offsets, iterations=iterations, damping=damping or None)
    beliefs = Beliefs(graph, solution)
    if beliefs.log_partition == -np.inf:
        cause = "The evidence is impossible" if evidence else "The graph is impossible"
        raise ValueError(f"{cause}: the factors forbid every assignment.")
    return beliefs
