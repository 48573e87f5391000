import itertools

import numpy as np
import pytest

import evgraph
from tests.graph.models import (
    Twin,
    complete,
    grid,
    possible_tangles,
    possible_trees,
    random_tree,
    weather,
)

DIFFERENT = np.where(np.eye(3), -np.inf, 0)


@pytest.fixture(params=["bp", "auto"])
def score(request):
    def of_best(twin, evidence=None):
        assignment = evgraph.most_probable(twin.graph, evidence, method=request.param)
        return twin.joint(evidence)[tuple(assignment.values())]

    return of_best


@pytest.mark.parametrize(("scale", "zeros"), [(1, 0), (100, 0), (1, 0.3), (0, 0.3), (0, 0)])
def test_trees_match_brute_force_with_and_without_ties(score, scale, zeros):
    for twin in possible_trees(20, scale=scale, zeros=zeros):
        assert score(twin) == pytest.approx(twin.joint().max(), abs=1e-4)


def test_evidence_is_obeyed(score):
    for seed in range(10):
        twin = random_tree(seed)
        evidence = {"x3": twin.sizes[3] - 1, "x5": [0]}
        assert score(twin, evidence) == pytest.approx(twin.joint(evidence).max(), abs=1e-4)


def test_soft_ties_are_broken_together(score):
    twin = Twin([2] * 8)
    for number in (0, 1, 2, 4, 5, 6):
        twin.table([number, number + 1], 1 - np.eye(2))
    assert score(twin) == 6


def test_a_ring_is_coloured(score):
    twin = Twin([3] * 5)
    for number in range(5):
        twin.table([number, (number + 1) % 5], DIFFERENT)
    assert score(twin) == 0


def test_a_forbidden_assignment_is_never_returned():
    twin = Twin([3] * 4)
    for pair in itertools.combinations(range(4), 2):
        twin.table(list(pair), DIFFERENT)
    with pytest.raises(ValueError, match="found no possible assignment"):
        evgraph.most_probable(twin.graph, method="bp")
    with pytest.raises(ValueError, match="graph is impossible"):
        evgraph.most_probable(twin.graph)
    with pytest.raises(ValueError, match="evidence is impossible"):
        evgraph.most_probable(twin.graph, {"x0": 1, "x1": 1}, method="bp")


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


@pytest.mark.parametrize("scale", [0, 1])
def test_the_k_best_match_brute_force(scale):
    for twin in [*possible_tangles(12, scale=scale), grid(4, 4, scale)]:
        evidence = {"x2": int(np.unravel_index(twin.joint().argmax(), twin.sizes)[2])}
        joint = twin.joint(evidence)
        found = evgraph.most_probable(twin.graph, evidence, k=60)
        places = [tuple(assignment.values()) for assignment, _ in found]
        expected = np.sort(joint[joint > -np.inf])[::-1][:60]
        assert len(set(places)) == len(places)
        np.testing.assert_allclose([score for _, score in found], expected, atol=1e-9)
        np.testing.assert_allclose([joint[place] for place in places], expected, atol=1e-9)


def test_a_wide_graph_has_a_best_but_no_list():
    twin = complete(40, 0.02)
    best = list(evgraph.most_probable(twin.graph).values())
    for variable in range(40):
        others = {f"x{n}": state for n, state in enumerate(best) if n != variable}
        assert evgraph.most_probable(twin.graph, others)[f"x{variable}"] == best[variable]
    with pytest.raises(ValueError, match="too large to solve exactly"):
        evgraph.most_probable(twin.graph, k=2)


@pytest.mark.parametrize(
    ("options", "message"), [({"k": 0}, "k must be"), ({"k": 2, "iterations": 5}, "found exactly")]
)
def test_bad_lists_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        evgraph.most_probable(weather(), **options)
