"""Choosing the links that make chains: each anaphor's best, or by spectral partitioning."""

import numpy as np
from scipy import sparse
from scipy.cluster.vq import vq
from scipy.sparse.csgraph import connected_components

from evgraph.arrays import Floats, Ints
from evgraph.pairwise.clustering.links import Links
from evgraph.pairwise.features.pairs import Pairs, best_candidates
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.recipe import ChainOptions

LARGEST_COMPONENT = 400
"""A larger one is first cut into runs of mentions, since its eigenvectors take cubic time."""


def chosen_links(links: Links, kinds: Ints, threshold: float, options: ChainOptions) -> Links:
    """The links whose transitive closure is the chains. `kinds` are the mentions'."""
    links = links[(links.confidences >= threshold) & (links.confidences > 0)]
    if options.method == "bp" or not len(links):
        return links
    # A noun that follows is no rival of an earlier antecedent: `Lee quit. That was a shock`.
    antecedents, anaphors = links.pairs.antecedents, links.pairs.anaphors
    follows = (antecedents > anaphors) & (kinds[antecedents] == Kind.NP)
    best = best_candidates(Pairs(antecedents, 2 * anaphors + follows), links.confidences)
    if options.method == "best-link":
        return links[best]
    # Without pronouns in the graph, each follows its best link afterwards, as in Best-Cut.
    apart = (kinds[anaphors] == Kind.PRONOUN) & (not options.pronouns)
    clusters = spectral_clusters(links[~apart], len(kinds), options.least_eigenvalue)
    together = clusters[antecedents] == clusters[anaphors]
    return links[np.where(apart, best, together)]


def spectral_clusters(links: Links, count: int, least_eigenvalue: float) -> Ints:
    """For each of `count` mentions a label. Each connected component is partitioned alone."""
    ends = links.pairs.antecedents, links.pairs.anaphors
    affinity = sparse.csr_array((links.confidences, ends), (count, count))
    affinity = affinity + affinity.T
    _, labels = connected_components(affinity, directed=False)
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    fresh = len(sizes)
    for end, size in zip(np.cumsum(sizes)[sizes > 3], sizes[sizes > 3], strict=True):
        for members in np.array_split(order[end - size : end], -(-size // LARGEST_COMPONENT)):
            clusters = ng_jordan_weiss(affinity[members][:, members].toarray(), least_eigenvalue)
            labels[members] = fresh + clusters
            fresh += clusters.max() + 1
    return labels


def ng_jordan_weiss(affinity: Floats, least_eigenvalue: float) -> Ints:
    """Clusters by k-means on the leading eigenvectors of D^-½ A D^-½, with rows at unit length.

    k groups with no link between them have k eigenvalues of 1, and weak links lower those only a
    little. So k is the number of eigenvalues from `least_eigenvalue` up.
    """
    scale = affinity.sum(axis=1).clip(1e-12) ** -0.5
    values, vectors = np.linalg.eigh(affinity * scale * scale[:, None])
    points = vectors[:, values >= min(least_eigenvalue, values[-1])]
    points = points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-12)

    # Their start needs no luck: each next centre is the point most at right angles to the others.
    centres, nearness = np.zeros((points.shape[1], points.shape[1])), np.zeros(len(points))
    for centre in centres:
        centre[:] = points[nearness.argmin()]
        nearness = np.maximum(nearness, np.abs(points @ centre))
    for _ in range(10):
        labels, _ = vq(points, centres)
        for label in np.unique(labels):
            centres[label] = points[labels == label].mean(axis=0)
    return labels
