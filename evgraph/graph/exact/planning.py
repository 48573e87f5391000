"""From a graph and evidence to a junction tree, if one is affordable. Plans are remembered."""

from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from evgraph.arrays import Flags, Floats, Ints
from evgraph.graph.build.base_graph import BaseGraph
from evgraph.graph.build.groups import loops
from evgraph.graph.exact.cliques import Cliques
from evgraph.graph.exact.factorisation import Factorisation, Restriction
from evgraph.graph.exact.junction_tree import MaxTree, Parts, SumTree
from evgraph.graph.exact.ordering import Elimination, best_elimination
from evgraph.graph.exact.tables import ScopedTable, add_up
from evgraph.graph.ragged import row_starts

CHEAP_CELLS = 2**26
"""The default is exact up to here, where that takes about as long as compiling propagation."""

MOST_EXACT_CELLS = 2**28
"""The default limit for those who ask for an exact answer: 2 GB of tables."""

_MOST_CHEAP_LOOPS = 2**15  # with more, even the search for an order is not cheap
_CELLS_A_VARIABLE = 2**11  # up to here, planning for the evidence costs more than it saves
_CEILING = 2**14  # times the limit
_MOST_PLANS = 8


class ImpossibleError(ValueError):
    def __init__(self, has_evidence: bool) -> None:
        cause = "The evidence is impossible" if has_evidence else "The graph is impossible"
        super().__init__(f"{cause}: the factors forbid every assignment.")

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return ValueError, self.args


class Plan(NamedTuple):
    """A junction tree with its log-potentials, ready for a pass."""

    restriction: Restriction
    cliques: Cliques
    parts: Parts
    constant: float
    has_evidence: bool
    # Evidence that is among the parts, but not in the restriction.
    masks: tuple[ScopedTable, ...] = ()

    def summed(self) -> SumTree:
        tree = SumTree(self.cliques, self.parts, self.constant)
        if tree.log_partition == -np.inf:
            raise ImpossibleError(self.has_evidence)
        return tree

    def maximised(self) -> MaxTree:
        tree = MaxTree(self.cliques, self.parts, self.constant)
        if tree.best_score == -np.inf:
            raise ImpossibleError(self.has_evidence)
        return tree


def affordable_plan(graph: BaseGraph, allowed: Flags, max_cells: int = CHEAP_CELLS) -> Plan | None:
    """A plan if one is soon found. After the first call, a refusal takes next to no time."""
    if loops(len(graph._variables), graph._groups().values()) > _MOST_CHEAP_LOOPS:
        return None
    planner = _planner(graph, max_cells, allowed)
    if planner.is_hopeless(allowed):
        return None
    found = planner.plan(allowed)
    return found if isinstance(found, Plan) else None


def exact_plan(graph: BaseGraph, allowed: Flags, max_cells: int = MOST_EXACT_CELLS) -> Plan:
    """Raises a `ValueError`, before any table is made, if they would have over `max_cells`."""
    found = _planner(graph, max_cells, allowed).plan(allowed)
    if isinstance(found, Elimination):
        raise too_large(found, max_cells)
    return found


def too_large(elimination: Elimination, limit: int) -> ValueError:
    return ValueError(
        f"The graph is too large to solve exactly: elimination reaches width {elimination.width} "
        f"and needs over {limit:,} cells. Use evgraph.marginals and "
        "evgraph.log_partition_bounds, or take a subgraph."
    )


def factorise(graph: BaseGraph) -> Factorisation:
    return graph._remembered(
        "factorisation", lambda: Factorisation(graph._variables.sizes.copy(), graph._groups())
    )


def restrict(graph: BaseGraph, allowed: Flags) -> Restriction:
    whole = factorise(graph)
    restriction = Restriction(whole, whole.possible(allowed))
    if 0 in restriction.sizes:
        raise ImpossibleError(not allowed.all())
    return restriction


def _planner(graph: BaseGraph, limit: int, allowed: Flags) -> "_Planner":
    def make() -> _Planner:
        return _Planner(restrict(graph, np.ones_like(allowed)), limit)

    return graph._remembered(("planner", limit), make)


class _Planner:
    """Plans for one graph. That for no evidence serves all evidence if it is small."""

    def __init__(self, unobserved: Restriction, limit: int) -> None:
        self._base, self._whole, self._limit = unobserved, unobserved.whole, int(limit)
        self._elimination = self._search(unobserved, [])
        self._known: dict[bytes, Cliques | Elimination] = {}

    def plan(self, allowed: Flags) -> Plan | Elimination:
        """A plan or, if it would be too large, the best elimination that was found."""
        has_evidence = not allowed.all()
        possible = self._whole.possible(allowed)
        counts = self._whole.counts(possible)
        if not counts.all():
            raise ImpossibleError(has_evidence)
        if self._elimination.cells <= min(self._limit, _CELLS_A_VARIABLE * len(counts)):
            return self._masked(possible, counts)._replace(has_evidence=has_evidence)
        restriction = Restriction(self._whole, possible)
        cliques = self._known.pop(key := counts.tobytes(), None) or self._cliques(restriction)
        self._known = dict([*self._known.items(), (key, cliques)][-_MOST_PLANS:])
        if isinstance(cliques, Elimination):
            return cliques
        parts, constants = cliques.share_out(restriction.tables)
        return Plan(restriction, cliques, parts, float(sum(constants)), has_evidence)

    def is_hopeless(self, allowed: Flags) -> bool:
        """Whether the evidence is too slight to bring a graph that is too large within reach."""
        if self._elimination.cells <= self._limit:
            return False
        counts = self._whole.counts(self._whole.possible(allowed))
        members, starts, sizes = self._largest_families
        if not counts.all() or np.count_nonzero(counts < sizes) > len(counts) / 16:
            return False
        bits = np.add.reduceat(np.log2(counts[members]), starts)
        return bool(np.exp2(bits.clip(max=100)).sum() > 8 * self._limit)

    @cached_property
    def _largest_families(self) -> tuple[Ints, Ints, Ints]:
        families = sorted(self._elimination.families, key=len)[-256:]
        members = np.fromiter(chain.from_iterable(families), int)
        return members, row_starts(np.array([*map(len, families)])), np.array(self._base.sizes)

    def _search(self, restriction: Restriction, known: list[int]) -> Elimination:
        sizes, scopes = restriction.sizes, restriction.scopes
        return best_elimination(sizes, scopes, self._limit, _CEILING * self._limit, known)

    def _cliques(self, restriction: Restriction) -> Cliques | Elimination:
        found = self._elimination
        if restriction.sizes != self._base.sizes:
            found = self._search(restriction, [family[0] for family in found.families])
        return Cliques(restriction.sizes, found.families) if found.cells <= self._limit else found

    @cached_property
    def _unobserved(self) -> Plan:
        cliques = Cliques(self._base.sizes, self._elimination.families)
        parts, constants = cliques.share_out(self._base.tables)
        summed = [
            [add_up(some, np.broadcast_shapes(*{part.shape for part in some}))] if some else []
            for some in parts
        ]
        return Plan(self._base, cliques, summed, float(sum(constants)), False)

    def _masked(self, possible: Flags, counts: Ints) -> Plan:
        plan, base = self._unobserved, self._base
        parts, masks = list(plan.parts), []
        mask: Floats = np.where(possible[base.states], 0, -np.inf)
        for variable in np.flatnonzero(counts < base.sizes).tolist():
            number = plan.cliques.home[variable]
            table = ScopedTable((variable,), mask[base.starts[variable] :][: base.sizes[variable]])
            parts[number] = [*parts[number], table.along(plan.cliques.members[number].scope)]
            masks.append(table)
        return plan._replace(parts=parts, masks=tuple(masks))
