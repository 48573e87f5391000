"""What plain `marginals(graph)` does, and says of itself."""

import numpy as np
import pytest

import evgraph
from evgraph.graph.inference.prepared import _Prepared, prepared
from tests.graph.models import Twin, complete, grid


def test_a_narrow_graph_is_exact_unless_propagation_is_named():
    twin = grid(3, 3, 3)
    beliefs = evgraph.marginals(twin.graph)
    assert (beliefs.exact, beliefs.converged, beliefs.iterations) == (True, True, 0)
    np.testing.assert_allclose(beliefs["x4"], twin.marginal(["x4"]))
    for options in ({"method": "bp"}, {"iterations": 50}, {"damping": 0}, {"tolerance": 0}):
        beliefs = evgraph.marginals(twin.graph, **options)
        assert (beliefs.exact, beliefs.iterations) == (False, 50)
    assert not evgraph.marginals(twin.graph, iterations=1).converged


def test_a_long_chain_is_exact():
    twin = Twin([2] * 3000)
    twin.graph.add_factors(np.arange(2999)[:, None] + [0, 1], 10 * np.eye(2))
    agree = (1 + np.tanh(5) ** 2999) / 2
    assert evgraph.marginals(twin.graph, {"x0": 1})["x2999"][1] == pytest.approx(agree)


def test_a_wide_graph_is_damped_until_it_settles():
    twin = Twin([2] * 40)
    twin.graph.add_factors(np.arange(40)[:, None], [0, 0.2])
    twin.graph.add_factors(np.column_stack(np.triu_indices(40, 1)), -0.15 * np.eye(2))
    assert not evgraph.marginals(twin.graph, method="bp").converged
    beliefs = evgraph.marginals(twin.graph)
    assert (beliefs.exact, beliefs.converged) == (False, True)
    on = np.arange(41)
    ways = np.cumprod([1, *((41 - on[1:]) / on[1:])])
    weights = ways * np.exp(0.2 * on + 0.15 * on * (40 - on))
    assert beliefs["x7"][1] == pytest.approx(weights @ on / weights.sum() / 40, abs=0.005)


def test_beliefs_that_do_not_settle_say_so_and_keep_log_z_within_bounds():
    graph = complete(40, 3, seed=2).graph
    with pytest.warns(RuntimeWarning, match="did not settle"):
        beliefs = evgraph.marginals(graph)
    lower, upper = evgraph.log_partition_bounds(graph, max_cells=2**22)
    assert (beliefs.converged, "not converged" in repr(beliefs)) == (False, True)
    assert lower <= beliefs.log_partition <= upper


def test_messages_that_run_away_prove_nothing_impossible():
    """Around cycles of equalities the odds double in every sweep."""
    twin = Twin([2] * 5)
    twin.table([0], np.array([0, 0.1]))
    for pair in zip(*np.triu_indices(5, 1), strict=True):
        twin.table(list(pair), np.where(np.eye(2), 0, -np.inf))
    beliefs = evgraph.marginals(twin.graph, iterations=200)
    assert np.asarray(beliefs._sweeps.log_beliefs)[:10].min() > -1e5
    assert beliefs.log_partition == pytest.approx(0.1, abs=1e-3)


def test_a_linkage_problem_stays_possible(shared):
    path = shared / "uai" / "Pedigree_11.uai"
    graph, evidence = evgraph.read_uai(path), evgraph.read_uai_evidence(f"{path}.evid")
    assert np.isfinite(evgraph.marginals(graph, evidence, iterations=1000).log_partition)


def test_graphs_are_refitted_only_while_that_pays(monkeypatch):
    def layouts(calls):
        graph = grid(2, 2).graph
        kept = [prepared(graph)[0] for _ in range(calls)]
        return len(set(map(id, kept)))

    monkeypatch.setattr(_Prepared, "patience", 1)
    assert [layouts(calls) for calls in (1, 2, 2, 2, 20, 2)] == [1, 2, 1, 1, 2, 2]


def test_named_sweeps_that_run_away_give_a_log_z_that_is_possible(shared):
    path = shared / "uai/Pedigree_11.uai"
    graph, evidence = evgraph.read_uai(path), evgraph.read_uai_evidence(f"{path}.evid")
    assert evgraph.marginals(graph, evidence, iterations=1000).log_partition < 0


def test_an_empty_graph_can_be_sampled_in_any_way():
    assert evgraph.sample(evgraph.FactorGraph(), 3, method="gibbs") == {}
