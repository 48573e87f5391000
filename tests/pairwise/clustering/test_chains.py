import itertools

import numpy as np
import pytest
from sklearn.cluster import spectral_clustering

from evgraph.pairwise.clustering.graph import PairGraph
from evgraph.pairwise.clustering.links import Links
from evgraph.pairwise.clustering.partition import LARGEST_COMPONENT, chosen_links, spectral_clusters
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.recipe import ChainOptions


def links_of(confidences):
    return Links.join([Links.of(confidences)])


def chosen(confidences, pronoun_numbers=(), **options):
    kinds = np.where(np.isin(np.arange(10), pronoun_numbers), Kind.PRONOUN, Kind.NP)
    pairs = chosen_links(links_of(confidences), kinds, 0.2, ChainOptions(**options)).pairs
    return set(zip(pairs.antecedents.tolist(), pairs.anaphors.tolist(), strict=True))


def groups(labels):
    return {frozenset(np.flatnonzero(labels == label)) for label in labels}


def test_a_weak_bridge_is_cut_by_partitioning_and_kept_by_best_link():
    cliques = {
        pair: 0.9 for part in ((0, 1, 2), (3, 4, 5)) for pair in itertools.combinations(part, 2)
    }
    assert chosen(cliques | {(2, 3): 0.3}) == set(cliques)
    assert (2, 3) in chosen(cliques | {(2, 3): 0.3}, method="best-link")


def test_a_pronoun_joins_its_antecedents_only_when_it_is_in_the_graph():
    links = {(0, 2): 0.6, (1, 2): 0.7, (0, 1): 0.1}
    assert chosen(links, [2], pronouns=True) == {(0, 2), (1, 2)}
    assert chosen(links, [2], pronouns=False) == {(1, 2)}


def test_a_noun_that_follows_is_no_rival_of_an_earlier_antecedent():
    links = {(0, 2): 0.3, (1, 2): 0.4, (3, 2): 0.9, (4, 2): 0.8}
    assert chosen(links, [2], method="best-link") == {(1, 2), (3, 2)}


@pytest.mark.parametrize("count", [2, 3, 5])
def test_planted_groups_are_found_as_scikit_learn_finds_them(count):
    random = np.random.default_rng(count)
    truth = random.permutation(np.arange(6 * count) % count)
    affinity = np.triu(
        np.where(truth == truth[:, None], 0.6, 0) + 0.02 * random.random(2 * truth.shape), 1
    )
    links = links_of({pair: value for pair, value in np.ndenumerate(affinity) if value})
    theirs = spectral_clustering(affinity + affinity.T, n_clusters=count, random_state=0)
    assert groups(spectral_clusters(links, len(truth), 0.7)) == groups(theirs) == groups(truth)


def test_a_huge_component_is_partitioned_in_runs():
    count = 2 * LARGEST_COMPONENT + 1
    labels = spectral_clusters(links_of({(0, other): 0.9 for other in range(1, count)}), count, 0.7)
    assert 1 < np.bincount(labels).max() <= LARGEST_COMPONENT


def test_beliefs_in_a_triangle_are_those_of_enumeration():
    confidences = {(0, 1): 0.9, (0, 2): 0.01, (1, 2): 0.8, (3, 4): 0.4, (3, 5): 0.01}
    built = PairGraph(links_of(confidences), transitivity=2.0)
    assert built.factors.variables == ["m0~m1", "m0~m2", "m1~m2", "m3~m4"]
    states = np.array(list(itertools.product([0, 1], repeat=3)))
    sure = np.array([0.9, 0.01, 0.8])
    weights = np.where(states, sure, 1 - sure).prod(axis=1) * np.exp(
        -2.0 * (states.sum(axis=1) == 2)
    )
    expected = [*(weights @ states / weights.sum()), 0.4]
    assert built.believed.confidences == pytest.approx(expected, abs=1e-4)
