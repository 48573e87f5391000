import numpy as np
import pytest
from pgmpy.factors import factor_product
from pgmpy.factors.discrete import DiscreteFactor, TabularCPD
from pgmpy.models import DiscreteBayesianNetwork, DiscreteMarkovNetwork
from scipy.special import softmax

import evgraph
from tests.graph.models import distribution, random_document, random_tree, weather


@pytest.mark.parametrize("kind", ["factor", "markov", "bayesian"])
@pytest.mark.parametrize(
    "graph", [weather(), random_document(0).graph, random_tree(3, zeros=0.2).graph]
)
def test_the_distribution_survives_both_ways(graph, kind):
    expected = softmax(distribution(graph))
    model = graph.to_pgmpy(kind)
    assert model.check_model()
    factors = [cpd.to_factor() for cpd in model.cpds] if kind == "bayesian" else model.factors
    joint = factor_product(*factors).normalize(inplace=False)
    assert joint.state_names == {name: graph.states(name) for name in graph.variables}
    values = joint.values.transpose([joint.variables.index(name) for name in graph.variables])
    np.testing.assert_allclose(values, expected, atol=1e-12)

    back = evgraph.FactorGraph.from_pgmpy(model)
    assert [(x, back.states(x)) for x in back.variables] == list(
        zip(graph.variables, map(graph.states, graph.variables), strict=True)
    )
    np.testing.assert_allclose(softmax(distribution(back)), expected, atol=1e-12)


def test_a_bayesian_network_gives_its_posterior():
    model = DiscreteBayesianNetwork([("ill", "test")])
    states = {"ill": [False, True], "test": ["-", "+"]}
    model.add_cpds(
        TabularCPD("ill", 2, [[0.9], [0.1]], state_names={"ill": states["ill"]}),
        TabularCPD("test", 2, [[0.8, 0.0], [0.2, 1.0]], ["ill"], [2], states),
    )
    graph = evgraph.FactorGraph.from_pgmpy(model)
    beliefs = evgraph.marginals(graph, {"test": "+"})
    assert graph.states("ill") == ["False", "True"]
    np.testing.assert_allclose(beliefs["ill"], np.array([0.18, 0.1]) / 0.28, atol=1e-6)
    assert beliefs.log_partition == pytest.approx(np.log(0.28), abs=1e-5)


def markov(*factors, nodes=(7,)):
    model = DiscreteMarkovNetwork()
    model.add_nodes_from(nodes)
    model.add_factors(*(DiscreteFactor([7], [2], part, {7: names}) for part, names in factors))
    return model


def test_states_are_matched_by_name_not_by_place():
    graph = evgraph.FactorGraph.from_pgmpy(markov(([1, 2], ["a", "b"]), ([3, 5], ["b", "a"])))
    assert (graph.variables, graph.states("7")) == (["7"], ["a", "b"])
    np.testing.assert_allclose(np.exp(distribution(graph)), [5, 6])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (markov(([1, 2], ["a", "b"]), ([1, 2], ["a", "c"])), "disagree on 7"),
        (markov(([1, -2], ["a", "b"])), "negative or undefined"),
        (markov(([1, 2], ["a", "b"]), nodes=[7, 8]), "no table for 8"),
        (DiscreteBayesianNetwork([("a", "b")]), "no table for 'a'"),
        ("model.bif", "not a str"),
    ],
)
def test_models_without_a_distribution_are_refused(model, message):
    with pytest.raises(ValueError, match=message):
        evgraph.FactorGraph.from_pgmpy(model)


def test_an_unknown_kind_is_refused():
    with pytest.raises(ValueError, match="not 'junction'"):
        weather().to_pgmpy("junction")


def test_an_integer_is_not_taken_for_a_place_where_it_also_names_a_state():
    graph = evgraph.FactorGraph()
    graph.add_variable("age", ["1.0", "2.0"])
    with pytest.raises(ValueError, match=r"'1\.0' names another"):
        evgraph.marginals(graph, {"age": 1})
