"""Compiled exact inference, alone and in batches."""

from functools import partial

import jax
import numpy as np
import pytest

import evgraph
from evgraph.graph.inference.two_pass.chain import Chain
from evgraph.graph.inference.two_pass.tape import Tape
from tests.graph.models import Twin, complete, grid, possible_tangles, random_table, weather


def chains(seed, scale, zeros=0.0):
    """Two chains and a lone variable, numbered and joined in any order."""
    rng = np.random.default_rng(seed)
    twin = Twin(rng.integers(2, 4, 7 + seed % 3))
    order = rng.permutation(len(twin.sizes)).tolist()
    for number in order[1:]:
        twin.table([number], random_table(rng, twin.shape([number]), scale, 0))
    for place in rng.permutation([1, 2, *range(4, len(order) - 1)]):
        pair = rng.permutation(order[place : place + 2]).tolist()
        twin.table(pair, random_table(rng, twin.shape(pair), scale, zeros))
    return twin


def solved(packed, tables, allowed, **options):
    def log_partition(tables):
        beliefs = evgraph.packed_marginals(packed, tables, allowed, **options)
        return beliefs.log_partition, beliefs

    best = evgraph.packed_most_probable(packed, tables, allowed, **options)
    return *jax.grad(log_partition, has_aux=True)(tables), best


solve_all = jax.jit(jax.vmap(solved))


def assert_solved(twins, evidence, found):
    for number, (twin, given) in enumerate(zip(twins, evidence, strict=True)):
        counts, beliefs, best = jax.tree.map(lambda leaf, n=number: np.asarray(leaf)[n], found)
        expected, log_partition = twin.brute_force(given)
        assert beliefs.log_partition == pytest.approx(log_partition, rel=1e-5, abs=1e-4)
        assert all(np.isfinite(part).all() for part in counts.values())
        if expected is None:
            assert best.log_score == -np.inf
            continue
        states = np.hstack([*expected, np.zeros(len(beliefs.states) - sum(twin.sizes))])
        np.testing.assert_allclose(beliefs.states, states, atol=2e-4)
        joint = twin.joint(given)
        scores = joint[tuple(best.places[: len(twin.sizes)])], best.log_score
        assert scores == pytest.approx((joint.max(),) * 2, rel=1e-5, abs=1e-4)
        pairs = [f for f in twin.graph.factors() if f.group == "pairwise"]
        cells = np.hstack([[], *(twin.marginal(f.variables, given).ravel() for f in pairs)])
        padded = np.pad(cells, (0, counts["pairwise"].size - len(cells)))
        np.testing.assert_allclose(counts["pairwise"].ravel(), padded, atol=2e-4)


def with_rubbish_for_padding(stack, twins):
    for name, tables in stack.log_potentials.items():
        for row, twin in zip(tables, twins, strict=True):
            row.reshape(-1)[np.size(twin.graph.log_potentials.get(name, [])) :] = 7
    return stack


def test_a_batch_of_tangles_matches_brute_force():
    twins = [*possible_tangles(6), *possible_tangles(3, scale=100), *possible_tangles(3, scale=0)]
    twins += [grid(3, 4), Twin([1, 3])]
    evidence = [{"x1": number % 2} for number in range(len(twins))]
    stack = with_rubbish_for_padding(evgraph.batch([t.graph for t in twins], evidence), twins)
    assert isinstance(stack.packed.two_pass, Tape)
    assert_solved(twins, evidence, solve_all(*stack))


@pytest.mark.parametrize(("scale", "zeros"), [(1, 0), (0, 0), (100, 0), (1, 0.4)])
def test_a_batch_of_chains_matches_brute_force(scale, zeros):
    twins = [chains(seed, scale, zeros) for seed in range(9)]
    evidence = [{"x1": 1, "x2": [0, 1]}] * 9
    stack = with_rubbish_for_padding(evgraph.batch([t.graph for t in twins], evidence), twins)
    assert isinstance(stack.packed.two_pass, Chain)
    assert_solved(twins, evidence, solve_all(*stack))


def test_a_batch_for_propagation_matches_brute_force_on_trees():
    twins = [chains(seed, seed % 2, 0.1) for seed in range(6)]
    stack = with_rubbish_for_padding(evgraph.batch([t.graph for t in twins], method="bp"), twins)
    assert not stack.packed.exact
    assert_solved(twins, [{}] * 6, jax.jit(jax.vmap(partial(solved, iterations=6)))(*stack))


@pytest.mark.parametrize("twin", [grid(2, 3), chains(0, 1)], ids=["tape", "chain"])
def test_the_loss_and_the_gradient_of_a_marginal_are_exact(twin):
    packed, tables = twin.graph.pack(), twin.graph.log_potentials
    observed = twin.graph.allowed_states({"x1": 1})

    @jax.jit
    def both(tables):
        first = jax.grad(lambda tables: evgraph.packed_marginals(packed, tables).states[0])
        return evgraph.softmax_margin(packed, tables, observed), first(tables)

    loss, gradient = both(tables)
    assert loss == pytest.approx(-np.log(twin.marginal(["x1"])[1]), abs=1e-5)
    factors, first = twin.graph.factors(group="pairwise"), twin.marginal(["x0"])[0]
    shifts = [twin.marginal(f.variables, {"x0": 0}) - twin.marginal(f.variables) for f in factors]
    expected = first * np.hstack([shift.ravel() for shift in shifts])
    np.testing.assert_allclose(gradient["pairwise"].ravel(), expected, atol=1e-5)


@pytest.mark.parametrize("legs", [0, 700], ids=["chain", "chain with a hub"])
def test_a_deep_tree_keeps_its_precision(legs):
    rng, twin = np.random.default_rng(0), Twin([3] * (2000 + legs))
    parents = np.append(np.arange(1999), np.full(legs, 5))
    pairs = np.column_stack([parents, np.arange(len(parents)) + 1])
    twin.graph.add_factors(pairs, rng.normal(50, 1, (len(pairs), 3, 3)) + 6 * np.eye(3))
    found = evgraph.packed_marginals(twin.graph.pack(), twin.graph.log_potentials)
    truth = evgraph.exact_marginals(twin.graph)
    np.testing.assert_allclose(
        found.states[: 3 * len(truth)], np.hstack([*truth.values()]), atol=2e-4
    )
    assert found.log_partition == pytest.approx(truth.log_partition, rel=1e-5)


def test_who_gets_an_exact_plan():
    small, middling, wide = weather(), grid(11, 11).graph, complete(40, 1).graph
    assert [graph.pack().exact for graph in (small, middling, wide)] == [True, False, False]
    assert (small.pack({"variables": 1}).exact, middling.pack(method="exact").exact) == (
        False,
        True,
    )
    with pytest.raises(ValueError, match="too large to solve exactly"):
        wide.pack(method="exact")
    with pytest.raises(ValueError, match="has no exact plan"):
        evgraph.packed_marginals(wide.pack(), wide.log_potentials, method="exact")


def test_sweeps_stop_under_jit_once_settled():
    graph = grid(3, 3, 0.5).graph
    packed, observed = graph.pack(method="bp"), graph.allowed_states({"x4": 1})

    def loss_and_gradient(**options):
        loss = partial(evgraph.softmax_margin, packed, observed=observed, **options)
        return jax.tree.leaves(jax.jit(jax.value_and_grad(loss))(graph.log_potentials))

    endless = loss_and_gradient(iterations=2**30, tolerance=1e-6)
    for found, expected in zip(endless, loss_and_gradient(), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_mistaken_batches_are_refused():
    one, other = Twin([2, 2]).graph, Twin([2, 2]).graph
    one.add_factor(["x0"], [0, 1], group="mine")
    other.add_parity(["x0", "x1"], group="mine")
    for arguments, message in [
        (([],), "one or more graphs"),
        (([one.pack()],), "takes a FactorGraph"),
        (([one], {"x0": 1}), "as many dicts"),
        (([one, other],), "unary factors in one graph"),
    ]:
        with pytest.raises(ValueError, match=message):
            evgraph.batch(*arguments)
