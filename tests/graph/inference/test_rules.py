"""OR, AND and parity, against their tables."""

import jax
import numpy as np
import pytest

import evgraph
from tests.graph.models import Twin, describe, distribution, random_table


def tree(seed, scale, zeros=0.0):
    rng = np.random.default_rng(seed)
    twin, used = Twin([2] * 12), 1
    for number in range(12):
        twin.table([number], random_table(rng, 2, scale, zeros))
    for kind, fresh in zip(["or", "and", "parity"], rng.permutation([1, 4, 6]), strict=True):
        twin.rule(kind, rng.permutation([rng.integers(used), *range(used, used + fresh)]).tolist())
        used += fresh
    return twin


@pytest.mark.parametrize(("scale", "zeros"), [(0, 0), (1, 0), (60, 0), (2, 0.15)])
def test_propagation_on_trees_matches_brute_force(scale, zeros):
    for twin in (tree(seed, scale, zeros) for seed in range(12)):
        expected, log_partition = twin.brute_force()
        if expected is None:
            with pytest.raises(ValueError, match="impossible"):
                evgraph.marginals(twin.graph, method="bp")
            continue
        beliefs = evgraph.marginals(twin.graph, method="bp")
        np.testing.assert_allclose([*beliefs.values()], expected, atol=2e-4)
        assert beliefs.log_partition == pytest.approx(log_partition, rel=1e-5, abs=1e-4)
        for factor in twin.graph.factors()[-3:]:
            joint = twin.marginal(factor.variables)
            np.testing.assert_allclose(beliefs.of_factor(factor), joint, atol=2e-4)
        best = evgraph.most_probable(twin.graph, method="bp")
        assert twin.joint()[tuple(best.values())] == pytest.approx(twin.joint().max(), abs=1e-3)


def test_cycles_match_their_dense_tables():
    twin = tree(0, 1)
    for kind, scope in [("or", [0, 5, 9]), ("and", [3, 11, 1]), ("parity", [2, 6, 10, 4])]:
        twin.rule(kind, scope)
    special, dense = (
        evgraph.marginals(g, damping=0.5, iterations=200) for g in (twin.graph, twin.dense())
    )
    np.testing.assert_allclose([*special.values()], [*dense.values()], atol=1e-4)
    assert special.log_partition == pytest.approx(dense.log_partition, abs=1e-3)


def test_gradients_are_exact_even_at_even_odds_and_zeros():
    @jax.jit
    @jax.grad
    def first_on(unary, packed):
        return evgraph.packed_marginals(packed, {"unary": unary}, iterations=4).states[1]

    for kind in ("or", "and", "parity"):
        twin = Twin([2] * 4)
        for number, table in enumerate([[0, 1], [0, 0], [0.5, -1], [-np.inf, 0]]):
            twin.table([number], np.array(table, float))
        twin.rule(kind, [3, 0, 1, 2] if kind == "and" else [0, 1, 2, 3])
        gradient = first_on(twin.graph.log_potentials["unary"], twin.graph.pack(method="bp"))
        for number in (1, 2, 3):
            joint = twin.marginal(["x0", f"x{number}"])
            covariance = joint[1] - joint[1].sum() * joint.sum(axis=0)
            np.testing.assert_allclose(gradient[number], covariance, atol=1e-5)


@pytest.mark.parametrize("method", ["exact", "bp"])
def test_long_rules_need_no_table(method):
    graph, count, chance = evgraph.FactorGraph(), 400, 1e-3
    names = [f"x{number}" for number in range(count)]
    inputs = graph.add_variables([*names, "any"], 2)[:-1]
    graph.add_factors(inputs[:, None], np.log([1 - chance, chance]))
    graph.add_or(inputs, "any")
    beliefs = evgraph.marginals(graph, {"any": 1}, method=method)
    some = 1 - (1 - chance) ** count
    assert beliefs["x7"][1] == pytest.approx(chance / some, rel=1e-4)
    assert beliefs.log_partition == pytest.approx(np.log(some), abs=1e-3)


def test_rules_are_shown_saved_and_exported(tmp_path):
    twin = tree(0, 1)
    twin.graph.save(tmp_path / "rules.npz")
    evgraph.write_uai(twin.graph, tmp_path / "rules.uai")
    assert describe(evgraph.FactorGraph.load(tmp_path / "rules.npz")) == describe(twin.graph)
    np.testing.assert_allclose(distribution(evgraph.read_uai(tmp_path / "rules.uai")), twin.joint())
    graph = Twin([2] * 3).graph
    graph.add_or(["x0", "x1"], "x2")
    graph.add_parity(["x0", "x1"])
    assert [*map(str, graph.factors())] == [
        "or[0] sets x2 to x0 or x1",
        "parity[0] allows an even number of x0, x1",
    ]


@pytest.mark.parametrize(
    ("inputs", "output", "message"),
    [
        (["x0", "x2"], "x1", "'x2' has 3"),
        (["x0"], "x0", "given twice"),
        ([], "x0", "needs a list of variables"),
        (["x0"], ["x1"], "needs one output"),
    ],
)
def test_mistakes_are_refused(inputs, output, message):
    with pytest.raises(ValueError, match=message):
        Twin([2, 2, 3]).graph.add_and(inputs, output)
