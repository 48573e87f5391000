import itertools

import numpy as np
import pytest

import evgraph
from tests.graph.models import Twin, possible_trees, random_tree, weather

DIFFERENT = np.where(np.eye(3), -np.inf, 0)


def score(twin, evidence=None):
    assignment = evgraph.most_probable(twin.graph, evidence)
    return twin.joint(evidence)[tuple(assignment.values())]


@pytest.mark.parametrize(("scale", "zeros"), [(1, 0), (100, 0), (1, 0.3), (0, 0.3), (0, 0)])
def test_trees_match_brute_force_with_and_without_ties(scale, zeros):
    for twin in possible_trees(20, scale=scale, zeros=zeros):
        assert score(twin) == pytest.approx(twin.joint().max(), abs=1e-4)


def test_evidence_is_obeyed():
    for seed in range(10):
        twin = random_tree(seed)
        evidence = {"x3": twin.sizes[3] - 1, "x5": [0]}
        assert score(twin, evidence) == pytest.approx(twin.joint(evidence).max(), abs=1e-4)


def test_soft_ties_are_broken_together():
    twin = Twin([2] * 8)
    for number in (0, 1, 2, 4, 5, 6):
        twin.table([number, number + 1], 1 - np.eye(2))
    assert score(twin) == 6


def test_a_ring_is_coloured():
    twin = Twin([3] * 5)
    for number in range(5):
        twin.table([number, (number + 1) % 5], DIFFERENT)
    assert score(twin) == 0


def test_a_forbidden_assignment_is_never_returned():
    twin = Twin([3] * 4)
    for pair in itertools.combinations(range(4), 2):
        twin.table(list(pair), DIFFERENT)
    with pytest.raises(ValueError, match="found no possible assignment"):
        evgraph.most_probable(twin.graph)
    with pytest.raises(ValueError, match="evidence is impossible"):
        evgraph.most_probable(twin.graph, {"x0": 1, "x1": 1})


def test_states_are_given_by_name():
    best = evgraph.most_probable(weather(), {"sprinkler": "yes", "dice": 4})
    assert best == {"rain": "no", "sprinkler": "yes", "grass": "wet", "roof": "shut", "dice": 4}
    assert evgraph.most_probable(evgraph.FactorGraph()) == {}


def test_too_few_sweeps_bring_a_warning():
    twin = Twin([2] * 8)
    twin.table([0], np.array([0.0, 3.0]))
    for number in range(7):
        twin.table([number, number + 1], np.array([[5.1, 0], [0, 5]]))
    with pytest.warns(RuntimeWarning, match="did not converge"):
        evgraph.most_probable(twin.graph, iterations=2)
