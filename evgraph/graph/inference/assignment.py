"""The most probable assignments: exact where that is cheap, and otherwise by max-product."""

import warnings
from collections.abc import Iterable
from itertools import islice
from typing import overload

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from evgraph.arrays import Flags, Ints
from evgraph.graph.build.base_graph import BaseGraph, require_graph
from evgraph.graph.build.groups import FactorGroup
from evgraph.graph.build.variables import Evidence, State
from evgraph.graph.exact.planning import ImpossibleError, affordable_plan, exact_plan
from evgraph.graph.inference.numerics import MAX
from evgraph.graph.inference.options import (
    SETTLING,
    Method,
    Schedule,
    asked_schedule,
    require_count,
)
from evgraph.graph.inference.packed_graph import clamps
from evgraph.graph.inference.prepared import prepared
from evgraph.graph.inference.propagation import propagate
from evgraph.graph.ragged import row_and_place, row_starts

Assignment = dict[str, State]

_TIE = 1e-3  # in log space; taking a near tie for a tie only costs another run
_UNSETTLED = 0.01
_ADVICE = "Try method='exact', or more iterations with damping=0.5."
_NOT_CONVERGED = "Belief propagation did not converge, so the assignment may be far from the best."


@overload
def most_probable(
    graph: BaseGraph,
    evidence: Evidence | None = None,
    *,
    k: None = None,
    method: Method = "auto",
    iterations: int | None = None,
    damping: float | None = None,
) -> Assignment: ...


@overload
def most_probable(
    graph: BaseGraph, evidence: Evidence | None = None, *, k: int, method: Method = "auto"
) -> list[tuple[Assignment, float]]: ...


def most_probable(
    graph: BaseGraph,
    evidence: Evidence | None = None,
    *,
    k: int | None = None,
    method: Method = "auto",
    iterations: int | None = None,
    damping: float | None = None,
) -> Assignment | list[tuple[Assignment, float]]:
    """A state for each variable: the best assignment where that is cheap, else a possible one.

    The other arguments are as in `marginals`.

    Args:
        k: List the `k` best, or all that are possible, each with the sum of its log-potentials.
            The list is always exact, so a graph that is too wide is refused.

    Raises:
        ValueError: If no possible assignment is found.
    """
    require_graph(graph, "most_probable")
    schedule = asked_schedule(method, iterations, damping, None)
    allowed, known = graph.allowed_states(evidence or {}), graph._variables

    def named(places: Ints) -> Assignment:
        return {known.names[n]: known.states(n)[place] for n, place in enumerate(places.tolist())}

    if k is not None:
        require_count("k", k)
        if schedule is not None:
            raise ValueError("The k best are found exactly, so k takes no option of 'bp'.")
    choose = exact_plan if k or method == "exact" else affordable_plan
    if schedule is None and (plan := choose(graph, allowed)):
        ranked = islice(plan.maximised().ranked(), k or 1)
        best = [(named(plan.restriction.places(places)), score) for places, score in ranked]
        return best if k else best[0][0]
    return named(_by_propagation(graph, allowed, schedule or SETTLING))


def _by_propagation(graph: BaseGraph, allowed: Flags, schedule: Schedule) -> Ints:
    """Each variable's best state need not fit its neighbours' when there are ties, so one of the
    variables in doubt is fixed and propagation runs again.
    """
    sizes, groups = graph._variables.sizes, graph._groups()
    packed, cells = prepared(graph)
    owner, place = row_and_place(sizes)
    fixed = np.zeros(len(sizes), bool)
    while True:
        offsets = clamps(packed, allowed, "evidence")
        solution = propagate(packed, cells, offsets, *schedule, MAX)
        if (estimate := float(solution.log_partition)) == -np.inf:
            break
        beliefs = np.asarray(solution.states)[: len(owner)]
        best = place[np.lexsort((-beliefs, owner))[row_starts(sizes)]]
        weights = [group.log_weights(best, sizes) for group in groups.values()]
        score = sum(by_factor.sum() for by_factor in weights)
        in_doubt = np.bincount(owner, beliefs > 1 - _TIE, len(sizes)) > 1
        if score > -np.inf and (not in_doubt.any() or np.isclose(score, estimate, 1e-6, 1e-6)):
            if float(solution.residual) > _UNSETTLED:
                warnings.warn(f"{_NOT_CONVERGED} {_ADVICE}", RuntimeWarning, stacklevel=3)
            return best
        for group, by_factor in zip(groups.values(), weights, strict=True):
            factors, variables = group.edges()
            in_doubt[variables[by_factor[factors] == -np.inf]] = True
        chosen = _one_of_each_cluster(in_doubt & ~fixed, groups.values())
        if not len(chosen):
            break
        fixed[chosen] = True
        allowed = allowed & (~fixed[owner] | (place == best[owner]))
    if not fixed.any():
        raise ImpossibleError(not allowed.all())
    raise ValueError(
        f"Belief propagation found no possible assignment, though there may be one. {_ADVICE}"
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
