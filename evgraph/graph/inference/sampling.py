"""Assignments drawn from a graph's distribution."""

import warnings
from typing import Literal

import numpy as np

from evgraph.arrays import Ints
from evgraph.graph.build.base_graph import BaseGraph, require_graph
from evgraph.graph.build.variables import Evidence
from evgraph.graph.exact.conditioning import gibbs
from evgraph.graph.exact.planning import affordable_plan, exact_plan, restrict
from evgraph.graph.inference.options import require_count, require_method

_NOT_EXACT = (
    "The graph is too wide to sample exactly, so these are Gibbs samples: they are correlated, "
    "and strong factors can keep a chain from some assignments. Name method='gibbs' to accept that."
)


class Samples(dict[str, Ints]):
    """For each variable, its state's place in each sample.

    Attributes:
        exact: Whether they are independent draws from the distribution itself.
    """

    exact: bool


def sample(
    graph: BaseGraph,
    n: int,
    evidence: Evidence | None = None,
    *,
    seed: int | np.random.Generator = 0,
    method: Literal["auto", "exact", "gibbs"] = "auto",
    burn_in: int = 20,
) -> Samples:
    """`n` assignments: exact where that is cheap, and otherwise by Gibbs sampling, with a warning.

    Args:
        burn_in: How often Gibbs sampling redraws every variable before the first sample.

    Raises:
        ValueError: If no possible assignment is found.
    """
    require_graph(graph, "sample")
    require_method(method, ("auto", "exact", "gibbs"))
    require_count("n", n)
    require_count("burn_in", burn_in, 0)
    allowed, rng = graph.allowed_states(evidence or {}), np.random.default_rng(seed)
    choose = exact_plan if method == "exact" else affordable_plan
    if plan := None if method == "gibbs" and graph.variables else choose(graph, allowed):
        places = plan.restriction.places(plan.summed().sample(n, rng))
    else:
        restriction = restrict(graph, allowed)
        places = restriction.places(gibbs(restriction, n, burn_in, rng))
        if method == "auto":
            warnings.warn(_NOT_EXACT, RuntimeWarning, stacklevel=2)
    samples = Samples(zip(graph.variables, places, strict=True))
    samples.exact = plan is not None
    return samples
