import numpy as np
import pytest
from scipy.special import softmax

import evgraph
from tests.graph.models import Twin, complete, grid, possible_tangles, weather


def frequencies(twin, samples):
    counts = np.zeros(twin.sizes)
    np.add.at(counts, tuple(samples.values()), 1)
    return counts / counts.sum()


def test_exact_samples_follow_the_joint_distribution():
    for twin in [*possible_tangles(9), grid(3, 4, 2)]:
        evidence = {"x2": int(np.unravel_index(twin.joint().argmax(), twin.sizes)[2])}
        samples = evgraph.sample(twin.graph, 20000, evidence)
        expected = softmax(twin.joint(evidence))
        allowance = 5 * np.sqrt(expected / 20000) + 1e-4 * (expected > 0)
        assert samples.exact
        assert (abs(frequencies(twin, samples) - expected) <= allowance).all()


def test_gibbs_samples_have_the_marginals_and_keep_the_rules():
    for twin in possible_tangles(6):
        samples = evgraph.sample(twin.graph, 1500, method="gibbs", burn_in=3)
        assert not samples.exact
        assert (twin.joint()[tuple(samples.values())] > -np.inf).all()
        for places, expected in zip(samples.values(), twin.brute_force()[0], strict=True):
            found = np.bincount(places, minlength=len(expected)) / 1500
            np.testing.assert_allclose(found, expected, atol=0.06)


def test_gibbs_sampling_holds_some_variables_of_a_dense_graph():
    graph = complete(14, 0.7).graph
    samples = evgraph.sample(graph, 3000, {"x0": 1}, method="gibbs")
    beliefs = evgraph.exact_marginals(graph, {"x0": 1})
    for factor in graph.factors(group="pairwise"):
        one, two = (samples[name] for name in factor.variables)
        assert (one == two).mean() == pytest.approx(np.trace(beliefs.of_factor(factor)), abs=0.06)


def test_a_wide_graph_says_that_it_used_gibbs():
    graph = complete(40, 0.1).graph
    with pytest.warns(RuntimeWarning, match="Gibbs samples"):
        samples = evgraph.sample(graph, 5, burn_in=1)
    assert (samples.exact, samples["x0"].shape) == (False, (5,))
    with pytest.raises(ValueError, match="too large to solve exactly"):
        evgraph.sample(graph, 5, method="exact")


def test_the_seed_decides():
    first, again, other = (evgraph.sample(weather(), 50, seed=seed)["dice"] for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize(("method", "message"), [("auto", "impossible"), ("gibbs", "found no")])
def test_nothing_forbidden_is_drawn(method, message):
    twin = Twin([2] * 3)
    for pair in ([0, 1], [1, 2], [0, 2]):
        twin.table(pair, np.where(np.eye(2), -np.inf, 0))
    with pytest.raises(ValueError, match=message):
        evgraph.sample(twin.graph, 3, method=method)


@pytest.mark.parametrize("options", [{"n": 0}, {"n": 2.5}, {"n": 1, "method": "bp"}])
def test_bad_arguments_are_refused(options):
    with pytest.raises(ValueError, match="must be"):
        evgraph.sample(weather(), **options)
