import copy
import pickle

import numpy as np
import pytest
from scipy.special import logsumexp

import evgraph
from evgraph.graph.exact.ordering import best_elimination
from tests.graph.models import (
    Twin,
    complete,
    grid,
    possible_tangles,
    possible_trees,
    random_document,
    weather,
)


@pytest.mark.parametrize(
    "twin",
    [
        *(random_document(0, scale=2), random_document(1, scale=1000)),
        *(*possible_trees(5, zeros=0.2), *possible_tangles(18)),
    ],
)
def test_exact_marginals_match_brute_force(twin):
    best = np.unravel_index(twin.joint().argmax(), twin.sizes)
    for evidence in ({}, {"x1": int(best[1]), "x6": [0, int(best[6])]}):
        beliefs = evgraph.exact_marginals(twin.graph, evidence)
        assert beliefs.log_partition == pytest.approx(twin.brute_force(evidence)[1])
        for name in beliefs:
            np.testing.assert_allclose(beliefs[name], twin.marginal([name], evidence), atol=1e-9)
    for factor in twin.graph.factors():
        expected = twin.marginal(factor.variables, evidence)
        np.testing.assert_allclose(beliefs.of_factor(factor), expected, atol=1e-9)


def test_impossible_evidence_is_refused():
    with pytest.raises(ValueError, match="evidence is impossible"):
        evgraph.exact_marginals(weather(), {"sprinkler": "yes", "grass": "dry"})


def test_beliefs_are_a_mapping():
    beliefs = evgraph.exact_marginals(weather())
    assert ("rain" in beliefs, beliefs.get("snow"), beliefs.residual) == (True, None, 0)


def test_wide_graphs_are_refused_before_any_table_is_made():
    with pytest.raises(ValueError, match="reaches width 39"):
        evgraph.exact_marginals(complete(40, 1).graph)
    with pytest.raises(ValueError, match="over 100 cells"):
        evgraph.exact_marginals(grid(4, 4).graph, max_cells=100)


def test_a_star_is_narrow_however_many_its_points():
    star = Twin([2] * 200)
    star.graph.add_factors([[0, point] for point in range(1, 200)], np.log([[1, 1], [1, 2]]))
    expected = np.logaddexp(199 * np.log(2), 199 * np.log(3))
    assert evgraph.exact_marginals(star.graph).log_partition == pytest.approx(expected)


@pytest.mark.parametrize("zeros", [0, 0.2])
def test_large_cliques_with_evidence_match_brute_force(zeros):
    rng = np.random.default_rng(0)
    twin = Twin([2, 3, 2, 2, 5, 2, 1, 2, 3, 2, 2, 2, 40, 2])
    for arity in [1] * 5 + [2] * 20 + [3] * 12 + [5]:
        scope = rng.choice(14, arity, replace=False).tolist()
        table = rng.normal(size=twin.shape(scope))
        twin.table(scope, np.where(rng.random(table.shape) < zeros * (arity > 2), -np.inf, table))
    best = np.unravel_index(twin.joint().argmax(), twin.sizes)
    for evidence in ({}, {"x0": int(best[0]), "x4": [3, int(best[4])]}):
        beliefs = evgraph.exact_marginals(twin.graph, evidence)
        expected, log_partition = twin.brute_force(evidence)
        assert beliefs.log_partition == pytest.approx(log_partition)
        np.testing.assert_allclose(np.hstack([*beliefs.values()]), np.hstack(expected), atol=1e-9)
    factor = twin.graph.factors()[-1]
    expected = twin.marginal(factor.variables, evidence)
    np.testing.assert_allclose(beliefs.of_factor(factor), expected, atol=1e-9)


def test_evidence_makes_a_wide_graph_narrow():
    twin = complete(40, 0.1)
    beliefs = evgraph.marginals(twin.graph, {f"x{number}": 0 for number in range(2, 40)})
    unary, pairs = twin.graph.log_potentials.values()
    joint = unary[0, :, None] + unary[1] + pairs[0]
    joint += pairs[1:39, :, 0].sum(axis=0)[:, None] + pairs[39:77, :, 0].sum(axis=0)
    assert beliefs.exact
    np.testing.assert_allclose(beliefs["x0"], np.exp(logsumexp(joint, 1) - logsumexp(joint)))


def test_a_grid_is_eliminated_at_its_treewidth():
    scopes = [tuple(map(int, scope)) for scope, _ in grid(18, 18).tables]
    assert best_elimination([2] * 18**2, scopes, 2**28, 2**40).width == 18


def test_answers_follow_changes_to_the_graph():
    twin = grid(2, 2)
    for method in ("exact", "bp"):
        before = evgraph.marginals(twin.graph, method=method)
        twin.graph.add_variable(method, 2)
        assert evgraph.marginals(twin.graph, method=method)[method].tolist() == [0.5, 0.5]
        twin.graph.add_factor([method], [0, -np.inf])
        for graph in (
            twin.graph,
            copy.deepcopy(twin.graph),
            pickle.loads(pickle.dumps(twin.graph)),
        ):
            assert evgraph.marginals(graph, method=method)[method].tolist() == [1, 0]
        assert method not in before


@pytest.mark.parametrize("max_cells", [1, 100, 400])
def test_bounds_hold(max_cells):
    for twin in [*possible_tangles(12), grid(4, 4, 3)]:
        lower, upper = evgraph.log_partition_bounds(twin.graph, max_cells=max_cells)
        assert -np.inf < lower <= twin.brute_force()[1] + 1e-9 <= upper + 2e-9


def test_bounds_close_in_with_more_cells():
    graph, evidence = grid(12, 12).graph, {"x70": 1}
    truth = evgraph.exact_marginals(graph, evidence).log_partition
    found = [evgraph.log_partition_bounds(graph, evidence, max_cells=2**n) for n in (10, 15, 20)]
    assert found[0].lower < found[1].lower < truth < found[1].upper < found[0].upper < 1.25 * truth
    assert found[2] == pytest.approx((truth, truth))


@pytest.mark.parametrize(("name", "log_partition"), [("Grids_12", 697.9), ("Pedigree_11", -39.6)])
def test_the_default_is_exact_on_competition_graphs(shared, name, log_partition):
    path = shared / "uai" / f"{name}.uai"
    beliefs = evgraph.marginals(evgraph.read_uai(path), evgraph.read_uai_evidence(f"{path}.evid"))
    assert (beliefs.exact, round(beliefs.log_partition, 1)) == (True, log_partition)
