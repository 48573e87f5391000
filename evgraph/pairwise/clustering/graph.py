"""The likely pairs as a factor graph: a yes-or-no variable each, and transitivity in triangles."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class PairGraph:
    """A graph, and the pairs that its variables stand for.

    Attributes:
        links: In the order of the graph's variables.
    """

    links: Links
    graph: FactorGraph

    def infer(self) -> tuple[Beliefs, Links]:
        """BP's beliefs, and the links with those as their confidences."""
        beliefs = marginals(self.graph, iterations=_ITERATIONS, damping=_DAMPING)
        same = np.array([beliefs[name][1] for name in self.graph.variables], float)
        return beliefs, Links(self.links.pairs, same)


def variable_name(one: int, other: int) -> str:
    return f"m{min(one, other)}~m{max(one, other)}"


def pair_graph(links: Links, transitivity: float) -> PairGraph:
    """Two links of a triangle without the third cost `transitivity`.

    An unlikely pair has a variable only if it closes a triangle, or a correction forbids it.
    """
    likely = np.flatnonzero(links.confidences >= LIKELY)
    triangles = _triangles(links, likely)
    kept = np.union1d(np.union1d(likely, triangles), np.flatnonzero(links.confidences == 0))
    links, graph = links[kept], FactorGraph()
    ends = zip(links.pairs.antecedents.tolist(), links.pairs.anaphors.tolist(), strict=True)
    variables = graph.add_variables([variable_name(*own) for own in ends], STATES)
    with np.errstate(divide="ignore"):  # a correction rules one state out
        unary = np.log(np.column_stack([1 - links.confidences, links.confidences]))
    graph.add_factors(variables.reshape(-1, 1), unary, group="confidence")
    table = np.where(np.indices((2, 2, 2)).sum(axis=0) == 2, -transitivity, 0.0)
    graph.add_factors(np.searchsorted(kept, triangles), table, group="transitivity")
    return PairGraph(links, graph)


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
