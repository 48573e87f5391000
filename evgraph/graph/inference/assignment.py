"""The most probable assignment, by max-product belief propagation."""

import warnings
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from evgraph.arrays import Ints
from evgraph.graph.build.base_graph import BaseGraph, require_graph
from evgraph.graph.build.groups import FactorGroup
from evgraph.graph.build.variables import Evidence, State
from evgraph.graph.inference.elimination import impossible
from evgraph.graph.inference.numerics import MAX
from evgraph.graph.inference.packing import clamps, pack
from evgraph.graph.inference.propagation import checked_damping, propagate
from evgraph.graph.ragged import row_and_place, row_starts

_TIE = 1e-3  # in log space; taking a near tie for a tie only costs another run
_UNSETTLED = 0.01
_NOT_CONVERGED = (
    "Belief propagation did not converge, so the assignment may be far from the best. "
    "Try more iterations (a tree needs as many as its longest path) or, with cycles, damping=0.5."
)


def most_probable(
    graph: BaseGraph,
    evidence: Evidence | None = None,
    *,
    iterations: int = 50,
    damping: float = 0.0,
) -> dict[str, State]:
    """A state for each variable: the best assignment on a tree, and a possible one elsewhere.

    A tree needs as many `iterations` as its longest path has factors.
    Each variable's best state need not fit its neighbours' when there are ties, so one of the
    variables in doubt is fixed and propagation runs again. The arguments are as in `marginals`.

    Raises:
        ValueError: If no possible assignment is found.
    """
    require_graph(graph, "most_probable")
    sizes, groups = graph._variables.sizes, graph._groups()
    packed = pack(sizes, groups, single_run=True)
    cells = packed.flatten(graph.log_potentials)
    kept = checked_damping(iterations, damping)
    allowed = graph.allowed_states(evidence or {})
    owner, place = row_and_place(sizes)
    fixed = np.zeros(len(sizes), bool)
    while True:
        offsets = clamps(packed, allowed, "evidence")
        solution = propagate(
            packed, cells, offsets, iterations=iterations, damping=kept, semiring=MAX
        )
        if (estimate := float(solution.log_partition)) == -np.inf:
            break
        beliefs = np.asarray(solution.states)[: len(owner)]
        best = place[np.lexsort((-beliefs, owner))[row_starts(sizes)]]
        weights = [group.log_weights(best, sizes) for group in groups.values()]
        score = sum(by_factor.sum() for by_factor in weights)
        in_doubt = np.bincount(owner, beliefs > 1 - _TIE, len(sizes)) > 1
        if score > -np.inf and (not in_doubt.any() or np.isclose(score, estimate, 1e-6, 1e-6)):
            if float(solution.residual) > _UNSETTLED:
                warnings.warn(_NOT_CONVERGED, RuntimeWarning, stacklevel=2)
            known = graph._variables
            return {name: known.states(n)[best[n]] for n, name in enumerate(known.names)}
        for group, by_factor in zip(groups.values(), weights, strict=True):
            factors, variables = group.edges()
            in_doubt[variables[by_factor[factors] == -np.inf]] = True
        chosen = _one_of_each_cluster(in_doubt & ~fixed, groups.values())
        if not len(chosen):
            break
        fixed[chosen] = True
        allowed = allowed & (~fixed[owner] | (place == best[owner]))
    if not fixed.any():
        raise impossible(evidence)
    raise ValueError(
        "Belief propagation found no possible assignment, though there may be one. "
        "Try more iterations (a tree needs as many as its longest path) or, with cycles, "
        "damping=0.5; exact_marginals can tell for a small graph."
    )


def _one_of_each_cluster(marked: NDArray[np.bool_], groups: Iterable[FactorGroup]) -> Ints:
    """The first of each set of marked variables that factors join."""
    incidence = []
    for group in groups:
        factors, variables = group.edges()
        shape = len(group), len(marked)
        incidence.append(sparse.csr_array((np.ones(len(factors)), (factors, variables)), shape))
    links = sparse.vstack(incidence, "csr")[:, marked]
    _, cluster = connected_components(sparse.block_array([[None, links.T], [links, None]]))
    return np.flatnonzero(marked)[np.unique(cluster[: marked.sum()], return_index=True)[1]]
