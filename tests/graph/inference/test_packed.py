"""The pure function, and the dense layout that `pack` fits to a graph."""

import jax
import numpy as np
import pytest

import evgraph
from evgraph.graph.inference.layouts import DenseLayout
from evgraph.graph.inference.numerics import MAX
from evgraph.graph.inference.propagation import propagate
from tests.graph.models import Twin, random_table, weather


def forest(scale, zeros):
    """Sixty small trees of mixed shapes, apart and as one graph."""
    rng = np.random.default_rng(0)
    graph, twins = evgraph.FactorGraph(), []
    while len(twins) < 60:
        twin = Twin(rng.integers(1, 4, 5))
        table = random_table(rng, twin.shape([0, 1, 2]), scale, zeros)
        gated = random_table(rng, twin.shape([4, 1]), scale, zeros)
        twin.table([0, 1, 2], table)
        twin.gate(3, 0, [4, 1], gated)
        if twin.joint().max() > -np.inf:
            nodes = graph.add_variables(
                [f"{len(twins)}.{n}" for n in range(5)], np.array(twin.sizes)
            )
            graph.add_factor(nodes[:3], table)
            graph.add_gated_factor(f"{len(twins)}.3", 0, nodes[[4, 1]], gated)
            twins.append(twin)
    assert all(isinstance(stage.layout, DenseLayout) for stage in graph.pack().stages)
    return graph, twins


@pytest.mark.parametrize(("scale", "zeros"), [(1, 0), (100, 0), (1, 0.3), (30, 0.3)])
def test_the_dense_layout_matches_brute_force(scale, zeros):
    graph, twins = forest(scale, zeros)
    packed = graph.pack()
    cells = packed.flatten(graph.log_potentials)
    is_padding = (
        packed.flatten({name: np.zeros_like(part) for name, part in graph.log_potentials.items()})
        < 0
    )
    cells[is_padding] = 7
    solution = propagate(packed, cells, np.zeros(packed.states.capacity), iterations=4)
    truth = [twin.brute_force() for twin in twins]
    expected = np.concatenate([part for marginals, _ in truth for part in marginals])
    np.testing.assert_allclose(solution.states[: len(expected)], expected, atol=1e-4)
    assert float(solution.log_partition) == pytest.approx(sum(z for _, z in truth), rel=1e-5)
    counts = {
        "ternary": [twin.marginal(["x0", "x1", "x2"]).ravel() for twin in twins],
        "gated pairwise": [twin.marginal(["x3", "x4", "x1"])[0].ravel() for twin in twins],
    }
    flat = packed.flatten({name: np.concatenate(part) for name, part in counts.items()})
    np.testing.assert_allclose(solution.cells, flat.clip(0), atol=1e-4)


def test_the_dense_layout_finds_the_best_score():
    graph, twins = forest(1, 0.3)
    packed = graph.pack()
    cells, offsets = packed.flatten(graph.log_potentials), np.zeros(packed.states.capacity)
    best = propagate(packed, cells, offsets, iterations=4, semiring=MAX).log_partition
    assert float(best) == pytest.approx(sum(twin.joint().max() for twin in twins), rel=1e-5)


def test_marginals_have_the_gradient_of_the_exact_ones():
    """d p(x) / dθ(cell) is the covariance of the two indicators."""
    graph, twins = forest(1, 0.3)
    twin = next(twin for twin in twins if min(twin.sizes) > 1)
    number = twins.index(twin)

    def probability(log_potentials):
        beliefs = evgraph.packed_marginals(graph.pack(), log_potentials, iterations=4)
        return graph.by_variable(beliefs.states)[f"{number}.3"][0]

    gradient = jax.jit(jax.grad(probability))(graph.log_potentials)
    assert all(np.isfinite(part).all() for part in gradient.values())
    joint = twin.marginal(["x3", "x0", "x1", "x2"])
    covariance = (joint[0] - joint[0].sum() * joint.sum(axis=0)).ravel()
    start = sum(other.tables[0][1].size for other in twins[:number])
    np.testing.assert_allclose(
        gradient["ternary"][start:][: len(covariance)], covariance, atol=1e-5
    )


def test_under_jit_impossible_evidence_shows_in_the_log_partition():
    twin = Twin([2, 2])
    twin.table([0, 1], np.array([[0, -np.inf], [1, 0]]))
    graph = twin.graph
    allowed = np.array([graph.allowed_states({"x0": state, "x1": 1}) for state in (0, 1)])
    run = jax.jit(jax.vmap(evgraph.packed_marginals, (None, None, 0)))
    beliefs = run(graph.pack(), graph.log_potentials, allowed)
    np.testing.assert_allclose(beliefs.log_partition, [-np.inf, 0], atol=1e-6)
    np.testing.assert_allclose(graph.by_variable(beliefs.states)["x0"][1], [0, 1])


def test_with_fixed_shares_graphs_differ_in_size_class_alone():
    def signature(count, width):
        graph = evgraph.FactorGraph()
        numbers = graph.add_variables([str(n) for n in range(count)], width)
        graph.add_factors(np.stack([numbers[1:], numbers[:-1]], 1), np.eye(width))
        leaves, structure = jax.tree.flatten(graph.pack({"variables": 0.5}))
        return structure, tuple(leaf.shape for leaf in leaves)

    assert len({signature(count, width) for count in (2, 30, 100) for width in (2, 3)}) == 1
    assert len({signature(count, 3) for count in range(2, 800, 7)}) == 4


def test_batches_of_one_group_keep_its_schedule():
    """Two sweeps are far from converged, so any change in the order of updates would show."""
    rng = np.random.default_rng(0)
    graph = evgraph.FactorGraph()
    sizes = rng.choice([2, 3, 7], 300, p=[0.7, 0.1, 0.2])
    graph.add_variables([str(n) for n in range(300)], sizes)
    scopes = np.array([rng.choice(300, 3, replace=False) for _ in range(700)])
    cells = random_table(rng, sizes[scopes[:, 1:]].prod(axis=1).sum(), 1, 0.05)
    graph.add_gated_factors(scopes[:, 0], np.ones(700, int), scopes[:, 1:], cells)
    graph.add_factors(scopes[:, 1:], np.maximum(cells, -1))

    def solve(packed):
        flat = packed.flatten(graph.log_potentials)
        solution = propagate(packed, flat, np.zeros(packed.states.capacity), iterations=2)
        return (
            solution.states[: sizes.sum()],
            solution.cells[flat > -np.inf],
            solution.log_partition,
        )

    assert len(graph.pack().stages) > 3
    for batched, ragged in zip(
        solve(graph.pack()), solve(graph.pack({"variables": 1})), strict=True
    ):
        np.testing.assert_allclose(batched, ragged, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(("scale", "zeros"), [(1, 0), (1, 0.3), (12, 0), (200, 0), (30, 0.7)])
def test_wide_tables_match_brute_force_whether_or_not_probabilities_underflow(scale, zeros):
    rng = np.random.default_rng(0)
    graph, twins = evgraph.FactorGraph(), []
    for number in range(20):
        twin = Twin([10, 11, 2, 10])
        table, gated = (random_table(rng, shape, scale, zeros) for shape in ([10, 11], [10, 11]))
        twin.table([0, 1], table)
        twin.gate(2, 1, [3, 1], gated)
        nodes = graph.add_variables([f"{number}.{n}" for n in range(4)], np.array(twin.sizes))
        graph.add_factor(nodes[:2], table)
        graph.add_gated_factor(f"{number}.2", 1, nodes[[3, 1]], gated)
        twins.append(twin)
    packed = graph.pack()
    assert all(isinstance(stage.layout, DenseLayout) for stage in packed.stages)

    found, gradient = _with_gradient(packed, packed.flatten(graph.log_potentials))
    truth = [twin.brute_force() for twin in twins]
    expected = np.concatenate([part for marginals, _ in truth for part in marginals])
    np.testing.assert_allclose(found.states[: len(expected)], expected, atol=2e-4)
    assert float(found.log_partition) == pytest.approx(sum(z for _, z in truth), rel=1e-5)
    counts = np.concatenate([twin.marginal(["x0", "x1"]).ravel() for twin in twins])
    start = packed.sections[0][1]
    np.testing.assert_allclose(gradient[start : start + len(counts)], counts, atol=5e-4)


@jax.jit
def _with_gradient(packed, cells):
    def log_partition(cells):
        found = propagate(packed, cells, np.zeros(packed.states.capacity), iterations=3)
        return found.log_partition, found

    return jax.grad(log_partition, has_aux=True)(cells)[::-1]


def test_a_tie_keeps_its_curvature():
    twin = Twin([2, 2])
    twin.gate(0, 1, [1], np.zeros(2))
    packed = twin.graph.pack()

    def log_partition(table):
        return evgraph.packed_marginals(packed, {"gated unary": table}, iterations=3).log_partition

    covariance = jax.jit(jax.jacfwd(jax.jacfwd(log_partition)))(np.zeros(2))
    np.testing.assert_allclose(covariance, np.eye(2) / 4 - 1 / 16, atol=1e-6)


def test_each_group_is_found_in_the_flat_vector():
    graph = weather()
    graph.add_factor(["roof"], [3.0, 4.0])
    packed = graph.pack()
    flat = packed.flatten(graph.log_potentials)
    found = {name: flat[place].tolist() for name, place in packed.group_slices().items()}
    assert found == {name: part.ravel().tolist() for name, part in graph.log_potentials.items()}
