import jax
import numpy as np
import pytest

import evgraph
from evgraph.graph.layouts import DenseLayout
from tests.graph.models import Twin, random_document, random_tree


def assert_exact(twin, evidence=None, tolerance=1e-4, **options):
    expected, log_partition = twin.brute_force(evidence)
    if expected is None:
        with pytest.raises(ValueError, match="impossible"):
            evgraph.marginals(twin.graph, evidence, **options)
        return
    beliefs = evgraph.marginals(twin.graph, evidence, **options)
    for name, probabilities in zip(beliefs, expected, strict=True):
        np.testing.assert_allclose(beliefs[name], probabilities, atol=tolerance)
    assert beliefs.log_partition == pytest.approx(log_partition, rel=1e-5, abs=tolerance)
    assert beliefs.residual < tolerance


@pytest.mark.parametrize(("scale", "zeros"), [(1, 0), (10, 0), (100, 0), (1, 0.3), (30, 0.3)])
def test_trees_match_brute_force(scale, zeros):
    for seed in range(25):
        assert_exact(random_tree(seed, scale, zeros), tolerance=3e-4)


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
        assert_exact(random_tree(0), tolerance=1e-10)


@pytest.mark.parametrize("scale", [0.5, 1.5])
def test_special_factors_match_their_dense_tables_on_cycles(scale):
    for seed in range(5):
        twin = random_document(seed, scale=scale)
        special, dense = evgraph.marginals(twin.graph), evgraph.marginals(twin.dense())
        assert max(special.residual, dense.residual) < 1e-5
        for name in special:
            np.testing.assert_allclose(special[name], dense[name], atol=1e-4)
        assert special.log_partition == pytest.approx(dense.log_partition, abs=1e-4)


def test_a_gate_that_is_nearly_certain_keeps_its_rivals():
    twin = Twin([3, 2])
    twin.table([0], np.array([0.0, 40.0, 0.0]))
    twin.gate(0, 1, [1], np.array([-40.0, -39.0]))
    assert_exact(twin)


def test_a_large_group_of_one_shape_matches_its_small_copies():
    rng = np.random.default_rng(0)
    twin = Twin([3, 4, 2, 3, 4])
    twin.table([0, 1], np.where(np.eye(3, 4), -np.inf, rng.normal(size=(3, 4))))
    twin.gate(2, 1, [3, 1], rng.normal(size=(3, 4)))
    expected, log_partition = twin.brute_force()

    graph = evgraph.FactorGraph()
    copies = np.array(
        [graph.add_variables([f"{c}.{n}" for n in range(5)], twin.sizes) for c in range(200)]
    )
    graph.add_factors(copies[:, [0, 1]], twin.tables[0][1])
    graph.add_gated_factors(
        copies[:, 2], np.ones(200, int), copies[:, [3, 1]], twin.tables[1][1][1]
    )
    assert all(isinstance(stage.layout, DenseLayout) for stage in graph.pack().stages)
    beliefs = evgraph.marginals(graph)
    for number in range(5):
        np.testing.assert_allclose(beliefs[f"199.{number}"], expected[number], atol=1e-5)
    assert beliefs.log_partition == pytest.approx(200 * log_partition, rel=1e-5)


def test_the_residual_shows_when_sweeps_were_too_few():
    twin = Twin([2] * 12)
    twin.table([0], np.array([3.0, 0.0]))
    for number in range(11):
        twin.table([number, number + 1], 5 * np.eye(2))
    assert evgraph.marginals(twin.graph, iterations=3).residual > 0.3
    assert_exact(twin)


def test_an_empty_graph_has_one_assignment():
    beliefs = evgraph.marginals(evgraph.FactorGraph())
    assert (len(beliefs), beliefs.log_partition) == (0, 0)
