from functools import partial

import jax
import numpy as np
import pytest

import evgraph
from tests.graph.models import Twin, possible_trees, random_document, random_tree

propagated = partial(evgraph.marginals, method="bp")


def assert_exact(twin, evidence=None, error=1e-4, **options):
    expected, log_partition = twin.brute_force(evidence)
    if expected is None:
        with pytest.raises(ValueError, match="impossible"):
            propagated(twin.graph, evidence, **options)
        return
    beliefs = propagated(twin.graph, evidence, **options)
    for name, probabilities in zip(beliefs, expected, strict=True):
        np.testing.assert_allclose(beliefs[name], probabilities, atol=error)
    assert beliefs.log_partition == pytest.approx(log_partition, rel=1e-5, abs=error)
    assert beliefs.residual < error


@pytest.mark.parametrize(("scale", "zeros"), [(1, 0), (10, 0), (100, 0), (1, 0.3), (30, 0.3)])
def test_trees_match_brute_force(scale, zeros):
    for seed in range(25):
        assert_exact(random_tree(seed, scale, zeros), error=3e-4)


def test_evidence_matches_brute_force():
    for seed in range(25):
        twin = random_tree(seed, zeros=0.1)
        last = {f"x{number}": twin.sizes[number] - 1 for number in (2, 8, 9)}
        assert_exact(twin, last | {"x4": [0, twin.sizes[4] - 1]})


def test_damping_reaches_the_same_answer():
    for seed in range(5):
        assert_exact(random_tree(seed, zeros=0.2), damping=0.5)


def test_float64_follows_jax():
    with jax.enable_x64():
        assert_exact(random_tree(0), error=1e-10)


@pytest.mark.parametrize("scale", [0.5, 1.5])
def test_special_factors_match_their_dense_tables_on_cycles(scale):
    for seed in range(5):
        twin = random_document(seed, scale=scale)
        special, dense = propagated(twin.graph), propagated(twin.dense())
        assert max(special.residual, dense.residual) < 1e-5
        for name in special:
            np.testing.assert_allclose(special[name], dense[name], atol=1e-4)
        assert special.log_partition == pytest.approx(dense.log_partition, abs=1e-4)


def test_a_gate_that_is_nearly_certain_keeps_its_rivals():
    twin = Twin([3, 2])
    twin.table([0], np.array([0.0, 40.0, 0.0]))
    twin.gate(0, 1, [1], np.array([-40.0, -39.0]))
    assert_exact(twin)


def test_the_residual_shows_when_sweeps_were_too_few():
    twin = Twin([2] * 12)
    twin.table([0], np.array([3.0, 0.0]))
    for number in range(11):
        twin.table([number, number + 1], 5 * np.eye(2))
    assert propagated(twin.graph, iterations=3).residual > 0.3
    assert_exact(twin)


def test_an_empty_graph_has_one_assignment():
    beliefs = propagated(evgraph.FactorGraph())
    assert (len(beliefs), beliefs.log_partition) == (0, 0)


@pytest.mark.parametrize(("scale", "zeros"), [(1, 0), (10, 0.2)])
def test_factor_marginals_of_every_kind_match_brute_force(scale, zeros):
    for twin in possible_trees(8, scale=scale, zeros=zeros):
        beliefs = propagated(twin.graph)
        for factor in twin.graph.factors():
            expected = twin.marginal(factor.variables)
            np.testing.assert_allclose(beliefs.of_factor(factor), expected, atol=1e-4)


def test_factor_marginals_are_found_among_many_groups():
    twin = Twin([2, 3] * 6)
    rng = np.random.default_rng(0)
    for number in range(11):
        table = rng.normal(size=twin.shape([number, number + 1]))
        twin.graph.add_factor([number, number + 1], table, group=f"link {number}")
        twin.tables.append(([number, number + 1], table))
    beliefs = propagated(twin.graph)
    for factor in twin.graph.factors():
        expected = twin.marginal(factor.variables)
        np.testing.assert_allclose(beliefs.of_factor(factor), expected, atol=1e-5)


def test_beliefs_keep_to_the_graph_as_it_was():
    twin = Twin([2, 2])
    twin.table([0, 1], np.log([[1.0, 2.0], [3.0, 4.0]]))
    beliefs = propagated(twin.graph)
    twin.graph.add_variable("late", 2)
    twin.graph.add_factor(["x0", "late"], np.ones((2, 2)))
    first, second = twin.graph.factors()
    assert list(beliefs) == ["x0", "x1"]
    assert beliefs.log_partition == pytest.approx(np.log(10))
    np.testing.assert_allclose(beliefs.of_factor(first), [[0.1, 0.2], [0.3, 0.4]], atol=1e-6)
    for stranger in (second, twin.graph.subgraph("late").factors()[0], "x0"):
        with pytest.raises(ValueError, match="not a factor of the graph"):
            beliefs.of_factor(stranger)


def test_a_tolerance_stops_the_sweeps_early():
    twin = Twin([2] * 6)
    twin.table([0], np.array([3.0, 0.0]))
    for number in range(5):
        twin.table([number, number + 1], 5 * np.eye(2))
    assert propagated(twin.graph).iterations == 50
    assert propagated(twin.graph, tolerance=1e-6).iterations == 6
    assert_exact(twin, tolerance=1e-6)
    cut_short = propagated(twin.graph, iterations=3, tolerance=1e-6)
    assert (cut_short.iterations, cut_short.residual > 0.1) == (3, True)


@pytest.mark.parametrize("evidence", [None, {"x1": 1}])
def test_a_tolerance_waits_for_saturated_beliefs_to_turn(evidence):
    twin = Twin([2, 2])
    twin.table([0], np.array([0.0, -30]))
    twin.table([1], np.array([-100.0, 0]))
    twin.table([0, 1], np.array([[0.0, -40], [-40, 0]]))
    beliefs = propagated(twin.graph, evidence, damping=0.5, tolerance=1e-4)
    np.testing.assert_allclose(beliefs["x0"], [4.54e-5, 1 - 4.54e-5], atol=1e-6)
    assert beliefs.iterations < 25


def test_rounding_does_not_keep_the_sweeps_going():
    for twin in possible_trees(5, scale=30, zeros=0.1):
        assert propagated(twin.graph, damping=0.5, tolerance=1e-5).iterations < 50


@pytest.mark.parametrize("iterations", [1, 2, 3])
def test_two_forced_rivals_are_impossible_after_any_sweep(iterations):
    twin = Twin([2, 2])
    twin.at_most_one([0, 1])
    with pytest.raises(ValueError, match="evidence is impossible"):
        propagated(twin.graph, {"x0": 1, "x1": 1}, iterations=iterations)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"evidence": {"x9": 0}}, "no variable 'x9'"),
        ({"evidence": {"x0": 2}}, "'x0' has no state 2"),
        ({"evidence": {"x0": True}}, "'x0' has no state True"),
        ({"evidence": ["x0"]}, "Evidence is a dict"),
        ({"iterations": 0}, "iterations must be"),
        ({"iterations": 2.5}, "iterations must be"),
        ({"damping": 1}, "damping must be"),
        ({"tolerance": -1}, "tolerance must be"),
        ({"method": "gibbs"}, "method must be one of"),
        ({"method": "exact", "damping": 0.5}, "are for method='bp'"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        propagated(Twin([2]).graph, **options)
