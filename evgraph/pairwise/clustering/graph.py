"""The likely pairs as a factor graph: a yes-or-no variable each, and transitivity in triangles."""

from functools import cached_property

import numpy as np

from evgraph.arrays import Ints
from evgraph.graph.factor_graph import FactorGraph
from evgraph.graph.inference.beliefs import Beliefs
from evgraph.graph.inference.marginals import marginals
from evgraph.pairwise.clustering.links import Links
from evgraph.pairwise.features.pairs import pair_keys

LIKELY = 0.05
"""The confidence from which a pair has a variable."""
STATES = ("apart", "same")

_MOST_PARTNERS = 4  # of a mention, among which triangles are sought
_ITERATIONS, _DAMPING = 20, 0.3


class PairGraph:
    """Two links of a triangle without the third cost `transitivity`.

    An unlikely pair has a variable only if it closes a triangle, or a correction forbids it.

    Attributes:
        links: Those that have variables, in the same order.
    """

    def __init__(self, links: Links, transitivity: float) -> None:
        likely = np.flatnonzero(links.confidences >= LIKELY)
        triangles = _triangles(links, likely)
        kept = np.union1d(np.union1d(likely, triangles), np.flatnonzero(links.confidences == 0))
        self.links, self.factors = links[kept], FactorGraph()
        names = [variable_name(*pair) for pair, _ in self.links.items()]
        variables = self.factors.add_variables(names, STATES)
        with np.errstate(divide="ignore"):  # a correction rules one state out
            unary = np.log(np.column_stack([1 - links.confidences, links.confidences])[kept])
        self.factors.add_factors(variables.reshape(-1, 1), unary, group="confidence")
        table = np.where(np.indices((2, 2, 2)).sum(axis=0) == 2, -transitivity, 0.0)
        self.factors.add_factors(np.searchsorted(kept, triangles), table, group="transitivity")

    @cached_property
    def beliefs(self) -> Beliefs:
        return marginals(self.factors, iterations=_ITERATIONS, damping=_DAMPING)

    @property
    def believed(self) -> Links:
        """The links, with BP's beliefs as their confidences."""
        same = [self.beliefs[name][1] for name in self.factors.variables]
        return Links(self.links.pairs, np.array(same, float))


def variable_name(one: int, other: int) -> str:
    return f"m{min(one, other)}~m{max(one, other)}"


def _triangles(links: Links, likely: Ints) -> Ints:
    """`[triangle, 3]`: two of a mention's strongest links, and the pair of their far ends."""
    pairs = links.pairs[likely]
    near = np.concatenate([pairs.antecedents, pairs.anaphors])
    far = np.concatenate([pairs.anaphors, pairs.antecedents])
    places = np.tile(likely, 2)
    order = np.lexsort((-links.confidences[places], near))
    order = order[
        np.arange(len(order)) - np.searchsorted(near[order], near[order]) < _MOST_PARTNERS
    ]
    found = []
    for step in range(1, _MOST_PARTNERS):
        one, other = order[:-step], order[step:]
        third = links.find(pair_keys(far[one], far[other]))
        closed = (near[one] == near[other]) & (third >= 0)
        found.append(np.column_stack([places[one], places[other], third])[closed])
    return np.unique(np.sort(np.concatenate(found)), axis=0)
