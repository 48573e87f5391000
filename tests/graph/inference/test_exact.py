import itertools

import numpy as np
import pytest

import evgraph
from tests.graph.models import Twin, possible_trees, random_document, weather


@pytest.mark.parametrize(
    "twin",
    [random_document(0, scale=2), random_document(1, scale=1000), *possible_trees(5, zeros=0.2)],
)
def test_exact_marginals_match_brute_force(twin):
    best = np.unravel_index(twin.joint().argmax(), twin.sizes)
    for evidence in ({}, {"x1": int(best[1]), "x6": [0, int(best[6])]}):
        beliefs = evgraph.exact_marginals(twin.graph, evidence)
        assert beliefs.log_partition == pytest.approx(twin.brute_force(evidence)[1])
        for name in beliefs:
            np.testing.assert_allclose(beliefs[name], twin.marginal([name], evidence), atol=1e-9)
    for factor in twin.graph.factors()[-4:]:
        expected = twin.marginal(factor.variables, evidence)
        np.testing.assert_allclose(beliefs.of_factor(factor), expected, atol=1e-9)


def test_impossible_evidence_is_refused():
    with pytest.raises(ValueError, match="evidence is impossible"):
        evgraph.exact_marginals(weather(), {"sprinkler": "yes", "grass": "dry"})


def test_beliefs_are_a_mapping():
    beliefs = evgraph.exact_marginals(weather())
    assert ("rain" in beliefs, beliefs.get("snow"), beliefs.residual) == (True, None, 0)


def test_wide_graphs_are_refused_before_any_table_is_made():
    clique, rivals = Twin([2] * 40), Twin([2] * 5000)
    clique.graph.add_factors(list(itertools.combinations(range(40), 2)), np.eye(2))
    rivals.graph.add_at_most_one(rivals.graph.variables)
    for twin in (clique, rivals):
        with pytest.raises(ValueError, match=f"reaches width {len(twin.sizes) - 1}"):
            evgraph.exact_marginals(twin.graph)


def test_a_star_is_narrow_however_many_its_points():
    star = Twin([2] * 200)
    star.graph.add_factors([[0, point] for point in range(1, 200)], np.log([[1, 1], [1, 2]]))
    expected = np.logaddexp(199 * np.log(2), 199 * np.log(3))
    assert evgraph.exact_marginals(star.graph).log_partition == pytest.approx(expected)
