"""Variable elimination in log space, which rewrites a small graph as a Bayesian network."""

import heapq
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evgraph.graph.build.base_graph import BaseGraph
from evgraph.graph.build.factors import MOST_CELLS
from evgraph.graph.build.variables import Evidence


class Table(NamedTuple):
    variables: tuple[str, ...]
    values: NDArray[np.floating]

    def along(self, variables: Sequence[str]) -> NDArray[np.floating]:
        """The values with an axis for each of `variables`, of length 1 where the table has none."""
        absent = [name for name in variables if name not in self.variables]
        padded = self.values.reshape(self.values.shape + (1,) * len(absent))
        return padded.transpose([[*self.variables, *absent].index(name) for name in variables])


def conditionals(graph: BaseGraph, evidence: Evidence) -> tuple[list[Table], float]:
    """Each variable's probabilities given some that follow it in the list; and log Z.

    Raises:
        ValueError: If the tables would be too large, or no assignment is possible.
    """
    allowed = graph.by_variable(graph.allowed_states(evidence))
    factors = graph.factors()
    sizes = {name: len(states) for name, states in allowed.items()}
    families = _families(sizes, (factor.variables for factor in factors))
    turn = {family[0]: number for number, family in enumerate(families)}
    buckets = {name: [Table((name,), np.where(allowed[name], 0, -np.inf))] for name in turn}
    for factor in factors:
        table = Table(factor.variables, factor.table())
        buckets[min(factor.variables, key=turn.__getitem__)].append(table)

    tables, log_partition = [], 0.0
    for family in families:
        joint = np.zeros([sizes[name] for name in family])
        for table in buckets.pop(family[0]):
            joint += table.along(family)
        mass = np.logaddexp.reduce(joint)
        possible = mass > -np.inf
        # Given parents that cannot occur, any distribution will do.
        conditional = np.where(
            possible, np.exp(joint - np.where(possible, mass, 0)), 1 / len(joint)
        )
        tables.append(Table(family, conditional))
        if parents := family[1:]:
            buckets[min(parents, key=turn.__getitem__)].append(Table(parents, mass))
        else:
            log_partition += float(mass)
    if log_partition == -np.inf:
        raise impossible(evidence)
    return tables, log_partition


def impossible(evidence: Evidence | None) -> ValueError:
    cause = "The evidence is impossible" if evidence else "The graph is impossible"
    return ValueError(f"{cause}: the factors forbid every assignment.")


def _families(sizes: dict[str, int], scopes: Iterable[Sequence[str]]) -> list[tuple[str, ...]]:
    """Each variable and its neighbours when it is eliminated, the smallest table first."""
    near: dict[str, set[str]] = {name: {name} for name in sizes}
    place = {name: number for number, name in enumerate(sizes)}

    def cells(names: Sequence[str] | set[str]) -> float:
        # Axes of length 1 count too, since an array can have only so many.
        too_many = len(names) > math.log2(MOST_CELLS)
        return math.inf if too_many else math.prod(max(2, sizes[name]) for name in names)

    def refuse(family: Sequence[str] | set[str]) -> ValueError:
        return ValueError(
            f"The graph is too large to solve exactly: elimination reaches width {len(family) - 1} "
            f"and needs over {MOST_CELLS:,} cells. Use evgraph.marginals, or take a subgraph."
        )

    for scope in scopes:
        if cells(scope) > MOST_CELLS:
            raise refuse(scope)
        for name in scope:
            near[name].update(scope)
    queue = sorted((cells(near[name]), place[name], name) for name in sizes)
    families, total = [], 0.0
    while queue:
        cost, _, name = heapq.heappop(queue)
        if name not in near or cost != cells(near[name]):
            continue
        if (total := total + cost) > MOST_CELLS:
            raise refuse(near[name])
        parents = near.pop(name) - {name}
        families.append((name, *sorted(parents, key=place.__getitem__)))
        for parent in parents:
            near[parent] |= parents
            near[parent].remove(name)
            heapq.heappush(queue, (cells(near[parent]), place[parent], parent))
    return families
