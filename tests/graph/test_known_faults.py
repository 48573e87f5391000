"""Inputs on which other factor-graph libraries have been reported to fail."""

from functools import partial

import jax
import numpy as np
import pytest
from pgmpy.inference import VariableElimination

import evgraph
from tests.graph.models import Twin, distribution


@pytest.fixture(params=["bp", "exact"])
def solve(request):
    return partial(evgraph.marginals, method=request.param)


def chain(length, states, offset=0.0):
    rng = np.random.default_rng(0)
    twin = Twin([states] * length)
    for number in range(length - 1):
        twin.table([number, number + 1], offset + rng.normal(size=(states, states)))
    return twin


def assert_solved(twin, solve):
    beliefs, exported = solve(twin.graph), VariableElimination(twin.graph.to_pgmpy("markov"))
    assert list(beliefs) == twin.graph.variables
    for name in beliefs:
        theirs = exported.query([name], show_progress=False).normalize(inplace=False).values
        np.testing.assert_allclose([beliefs[name], theirs], [twin.marginal([name])] * 2, atol=1e-4)


def test_a_zero_probability(solve):
    twin = chain(3, 2)
    twin.table([1], np.array([0, -np.inf]))
    assert solve(twin.graph)["x1"].tolist() == [1, 0]
    assert_solved(twin, solve)


@pytest.mark.parametrize("method", ["bp", "exact"])
def test_a_zero_probability_has_finite_gradients(method):
    twin = chain(3, 2)
    twin.table([1], np.array([0, -np.inf]))
    packed = twin.graph.pack(method=method)
    first = jax.jit(jax.grad(lambda tables: evgraph.packed_marginals(packed, tables).states[0]))
    gradient = first(twin.graph.log_potentials)
    assert all(np.isfinite(part).all() for part in gradient.values())
    assert gradient["pairwise"].any()


def test_equal_factors_both_count(solve):
    twin = Twin([2])
    for _ in range(2):
        twin.table([0], np.log([1, 3]))
    for graph in (twin.graph, evgraph.FactorGraph.from_pgmpy(twin.graph.to_pgmpy())):
        np.testing.assert_allclose(solve(graph)["x0"], [0.1, 0.9], atol=1e-6)
    assert_solved(twin, solve)


def test_a_disconnected_graph(solve):
    twin = Twin([2, 2, 2, 2, 3])
    twin.table([0, 1], np.log([[1, 2], [3, 4]]))
    twin.table([2, 3], np.log([[5, 1], [1, 1]]))
    assert_solved(twin, solve)


def test_a_uai_round_trip(tmp_path):
    twin = Twin([3, 10, 2])
    twin.table([1, 0], np.log(np.linspace(1e-7, 1, 30)).reshape(10, 3))
    evgraph.write_uai(twin.graph, tmp_path / "graph.uai")
    back = evgraph.read_uai(tmp_path / "graph.uai")
    assert [factor.variables for factor in back.factors()] == [("1", "0")]
    np.testing.assert_allclose(distribution(back), twin.joint(), atol=1e-12, strict=True)


def test_one_pair_in_both_orders(solve):
    twin = Twin([2, 2])
    twin.table([0, 1], np.log(np.outer([1, 2], [1, 5])))
    twin.table([1, 0], np.log(np.outer([1, 3], [7, 1])))
    assert_solved(twin, solve)


@pytest.mark.parametrize("offset", [100, 1000, -1000])
def test_large_potentials(solve, offset):
    assert_solved(chain(9, 2, offset), solve)


@pytest.mark.parametrize("offset", [29, -27])
def test_many_moderate_tables_do_not_overflow_pgmpy(offset):
    twin, table = Twin([2] * 31), np.array([[0, -1], [-2, 0]])
    for number in range(30):
        twin.table([number, number + 1], offset + table)
    exported = VariableElimination(twin.graph.to_pgmpy("markov"))
    theirs = exported.query(["x0"], show_progress=False).normalize(inplace=False).values
    first = np.linalg.matrix_power(np.exp(table), 30).sum(axis=1)
    np.testing.assert_allclose(theirs, first / first.sum())


def test_a_cycle():
    twin = chain(3, 2)
    twin.table([2, 0], 0.5 * np.eye(2))
    beliefs = evgraph.marginals(twin.graph, method="bp")
    assert beliefs.residual < 1e-6
    np.testing.assert_allclose(beliefs["x0"], twin.marginal(["x0"]), atol=0.02)


def test_a_chain_with_too_many_assignments_to_list(solve):
    twin = chain(20, 5)
    first = np.linalg.multi_dot([np.exp(table) for _, table in twin.tables]).sum(axis=1)
    beliefs = solve(twin.graph)
    np.testing.assert_allclose(beliefs["x0"], first / first.sum(), atol=1e-5)
    assert beliefs.log_partition == pytest.approx(np.log(first.sum()), rel=1e-5)
