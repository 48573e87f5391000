import copy

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import evgraph
from tests.graph.models import describe, distribution, random_tree, weather

TWO = np.zeros((2, 2))


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("add_variable", ("rain", 2), "already has a variable 'rain'"),
        ("add_variable", (3, 2), "must be a string"),
        ("add_variable", ("x", 0), "'x' needs at least one state"),
        ("add_variable", ("x", "ab"), "a count or a list"),
        ("add_variable", ("x", {"a", "b"}), "a count or a list"),
        ("add_variable", ("x", [1, 2]), "must be strings"),
        ("add_variable", ("x", ["a", "a"]), "state 'a' twice"),
        ("add_variables", ("xy", 2), "a list of names"),
        ("add_variables", (["x", "x"], 2), "'x' is given twice"),
        ("add_variables", (["x", "y"], np.array([2])), "2 names, but states for 1"),
        ("add_variables", (["x", "y", "z"], [1, 2, 3]), "counts as a NumPy array"),
        ("add_variables", (["x", "y", "z"], range(1, 4)), "labels as strings"),
        ("add_factors", ([["rain"], ["rain", "roof"]], TWO), r"different arities, \[1, 2\]"),
        ("allowed_states", ({"rain": jnp.array(True)},), "'rain' has no state"),
        ("allowed_states", ({"rain": jnp.array(1.0)},), "'rain' has no state"),
        ("add_factor", (["rain", "snow"], TWO), "no variable 'snow'"),
        ("add_factor", (["rain", "rain"], TWO), "'rain' is given twice"),
        ("add_factor", ("rain", [0, 0]), "a list of variables"),
        ("add_factor", ([], 0), "a list of variables"),
        ("add_factor", (["rain", "grass"], np.zeros((3, 2))), r"\(2, 3\), not \(3, 2\)"),
        ("add_factor", (["rain", "grass"], np.zeros(6)), r"\(2, 3\), not \(6,\)"),
        ("add_factor", (["rain"], ["a", "b"]), "a table of numbers"),
        ("add_factor", (["rain"], [0, np.nan]), r"\['rain'\] has a log-potential of nan"),
        ("add_factor", (["rain"], [0, np.inf]), "log-potential of inf"),
        ("add_factor", (["rain"], [0, 1e39]), "log-potential of 1e"),
        ("add_factors", (["rain", "roof"], TWO), r"as \[factor, axis\]"),
        ("add_factors", (np.array([[0, 9]]), TWO), "no variable 9"),
        ("add_factors", (np.array([[0, -1]]), TWO), "no variable -1"),
        ("add_factors", ([[0, 1], [0, 3]], np.zeros((3, 2, 2))), "2 factors need as many"),
        ("add_factors", ([[0, 1], [0, 2]], TWO), r"\['rain', 'grass'\] needs"),
        ("add_factors", ([[0], [1]], [[0, 0], [0, np.nan]]), r"\['sprinkler'\] has"),
        ("add_gated_factor", ("roof", "ajar", ["rain"], [0, 0]), "'roof' has no state 'ajar'"),
        ("add_gated_factor", ("roof", "open", ["roof"], [0, 0]), "both a gate's selector"),
        ("add_gated_factors", ([3], np.array([2]), [[0]], [0, 0]), "'roof' has no state 2"),
        ("add_gated_factors", ([3], [0], [[0], [1]], [0, 0]), "as many selectors"),
        ("add_at_most_one", (["rain", "rain"],), "'rain' is given twice"),
        ("add_at_most_ones", (["rain", "roof"],), "a list of variables"),
        ("neighbours", ("snow",), "no variable 'snow'"),
        ("with_log_potentials", ({"at-most-one": []},), "groups with tables are"),
        ("with_log_potentials", ({"priors": [0, np.nan]},), "log-potential of nan"),
        ("by_variable", (np.zeros(5),), "15 states"),
        ("pack", ({"variables": 0},), "Shares must be positive"),
    ],
)
def test_mistakes_are_refused_by_name_and_change_nothing(method, arguments, message):
    graph = weather()
    with pytest.raises(ValueError, match=message):
        getattr(graph, method)(*arguments)
    assert describe(graph) == describe(weather())


def test_a_group_holds_one_kind():
    with pytest.raises(ValueError, match="'priors' holds unary factors, not pairwise"):
        weather().add_factor(["rain", "roof"], TWO, group="priors")
    with pytest.raises(ValueError, match="no group 'prior'"):
        weather().factors(group="prior")


def test_every_form_of_tables_gives_the_same_factors():
    def tables(scopes, given):
        graph = evgraph.FactorGraph()
        graph.add_variables(["a", "b", "c"], np.array([2, 2, 3]))
        graph.add_factors(scopes, given)
        return [factor.table().tolist() for factor in graph.factors()]

    square, wide = [[1, 2], [3, 4]], [[5, 6, 7], [8, 9, 10]]
    assert tables([["a", "b"], ["b", "a"]], square) == [square, square]
    assert tables(np.array([[0, 1], [1, 0]]), np.array([square, square])) == [square, square]
    assert tables([["a", "b"], ["a", "c"]], [square, wide]) == [square, wide]
    assert tables([["a", "b"], ["a", "c"]], np.arange(1, 11)) == [square, wide]


def test_a_graph_shares_no_array_with_its_user():
    graph, table = weather(), np.zeros((1, 2))
    graph.add_factors([["roof"]], table, group="mine")
    table[:] = 1
    assert not graph.log_potentials["mine"].any()
    for view in (graph.log_potentials["mine"], graph.factors(group="mine")[0].table()):
        with pytest.raises(ValueError, match="read-only"):
            view[0] = 1


def test_factor_tables_give_the_distribution():
    for seed in range(5):
        twin = random_tree(seed, zeros=0.1)
        np.testing.assert_allclose(distribution(twin.graph), twin.joint())


def test_what_a_graph_shows_of_itself():
    graph = weather()
    assert repr(graph) == (
        "<FactorGraph: 5 variables, 4 factors "
        "(priors: 1, pairwise: 1, gated pairwise: 1, at-most-one: 1)>"
    )
    assert graph.neighbours("rain") == ["sprinkler", "grass", "roof"]
    assert graph.neighbours("dice") == []
    prior, gate, rivals = graph.factors("rain")
    assert repr(gate) == "<Factor gated pairwise[0] over rain, grass while roof is open>"
    assert gate.states == (("open", "shut"), ("no", "yes"), ("dry", "damp", "wet"))
    assert str(rivals) == "at-most-one[0] allows at most one of rain, sprinkler"
    assert str(prior).splitlines() == [
        "priors[0] over rain",
        "rain  log-potential",
        "  no              0",
        " yes             -1",
    ]
    assert str(gate).splitlines()[-1].split() == ["yes", "wet", "2"]


def test_long_tables_are_cut_in_print_and_huge_ones_refused():
    graph = evgraph.FactorGraph()
    graph.add_variables([f"x{n}" for n in range(40)], 10)
    graph.add_factor(["x0", "x1"], np.zeros((10, 10)))
    graph.add_at_most_one(graph.variables)
    table, rivals = graph.factors()
    assert str(table).endswith("and 60 more")
    with pytest.raises(ValueError, match="too large as a table"):
        rivals.table()


@pytest.mark.parametrize("radius", [0, 1, 2, 10**9])
def test_a_subgraph_keeps_the_factors_among_nearby_variables(radius):
    for seed in range(5):
        twin = random_tree(seed)
        near = {4}
        for _ in range(min(radius, 10)):
            near |= {n for scope, _ in twin.tables if near & set(scope) for n in scope}
        expected = {
            tuple(f"x{n}" for n in scope): table.tolist()
            for scope, table in twin.tables
            if near >= set(scope)
        }
        subgraph = twin.graph.subgraph("x4", radius=radius)
        assert subgraph.variables == [f"x{n}" for n in sorted(near)]
        assert {f.variables: f.table().tolist() for f in subgraph.factors()} == expected


def test_new_log_potentials_go_into_a_copy():
    graph = weather()
    learnt = graph.with_log_potentials({"gated pairwise": np.ones((1, 2, 3))})
    assert learnt.factors("roof")[0].table().tolist() == [[[1] * 3] * 2, [[0] * 3] * 2]
    learnt.add_variable("snow", 2)
    learnt.add_factor(["snow"], [0, 1], group="priors")
    assert describe(graph) == describe(weather())


def test_an_integer_that_names_something_else_is_refused():
    graph = evgraph.FactorGraph()
    first, second = graph.add_variables(["1", "0"], [["1", "2", "3"], ["0", "1"]])
    for face in (1, 3, [1, 2]):
        with pytest.raises(ValueError, match="names another of them"):
            graph.allowed_states({"1": face})
    with pytest.raises(ValueError, match="'0' names another variable"):
        graph.allowed_states({0: "1"})
    assert graph.allowed_states({"1": "1", "0": 1}).tolist() == [1, 0, 0, 0, 1]
    graph.add_gated_factors(np.array([first]), np.array([1]), np.array([[second]]), [0, 1])
    (gate,) = copy.copy(graph).subgraph("0").factors()
    assert (gate.variables, gate.selector_state) == (("1", "0"), "2")


def test_jax_integers_are_states():
    allowed = weather().allowed_states({"dice": jnp.array(4), "grass": jnp.array([0, 2])})
    assert allowed.tolist() == weather().allowed_states({"dice": 4, "grass": [0, 2]}).tolist()


def test_a_copy_is_independent():
    graph = weather()
    other = copy.copy(graph)
    assert describe(other) == describe(graph)
    other.add_variable("snow", 2)
    other.add_factor(["rain"], [0, 1], group="priors")
    assert describe(graph) == describe(weather())


def test_factors_compare_by_value():
    graph = weather()
    assert graph.factors() == graph.factors()
    assert len({*graph.factors(), *graph.factors("rain")}) == 4
    assert graph.factors()[0] != graph.with_log_potentials({"priors": [5, 6]}).factors()[0]


def test_an_empty_list_adds_nothing():
    graph = weather()
    graph.add_factors([], TWO, group="none")
    graph.add_gated_factors([], 0, [], TWO, group="none")
    assert repr(graph) == repr(weather())


@pytest.mark.parametrize("state", [1, "yes"])
def test_gates_share_one_state(state):
    graph = weather()
    graph.add_gated_factors(["rain", "sprinkler"], state, [["roof"]] * 2, [0, 1], group="gates")
    assert [gate.selector_state for gate in graph.factors(group="gates")] == ["yes", "yes"]


def test_traced_tables_are_sent_to_the_pure_functions():
    for build in (
        lambda table: weather().add_factor(["rain"], table),
        lambda table: weather().add_factor(["rain"], [0, table[0]]),
        lambda table: weather().with_log_potentials({"priors": table}),
    ):
        for transform in (jax.grad, jax.jit):
            with pytest.raises(ValueError, match=r"traced.*packed_marginals"):
                transform(build)(jnp.zeros(2))


def test_a_folder_is_not_a_file(tmp_path):
    for write in (evgraph.FactorGraph.save, evgraph.write_uai):
        with pytest.raises(evgraph.EvgraphError, match="this is a folder"):
            write(weather(), tmp_path)


def test_graphs_and_packed_graphs_are_not_confused():
    graph = weather()
    packed, tables = graph.pack(), graph.log_potentials
    for solve in (evgraph.marginals, evgraph.most_probable, evgraph.exact_marginals):
        with pytest.raises(ValueError, match=r"not a PackedGraph.*packed_marginals"):
            solve(packed)
    for pure in (evgraph.softmax_margin, evgraph.packed_marginals):
        with pytest.raises(ValueError, match=r"takes graph\.pack\(\), not a FactorGraph"):
            pure(graph, tables, graph.allowed_states({}))
        with pytest.raises(ValueError, match=r"not a dict\. graph\.allowed_states"):
            pure(packed, tables, {"rain": "yes"})
