from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from jax.flatten_util import ravel_pytree
from scipy.special import logsumexp

import evgraph
from tests.graph.models import Twin, possible_trees, random_document, random_tree

SHARES = {"variables": 1.0}

jit = partial(jax.jit, static_argnames=("iterations", "damping", "unroll"))
loss = jit(evgraph.softmax_margin)
differentiated = jit(jax.value_and_grad(evgraph.softmax_margin, argnums=1))


def loss_and_gradient(*arguments, **options):
    return jax.device_get(differentiated(*arguments, **options))


def example(twin, seed):
    """Evidence that is possible, with latent and partly known variables, and random costs."""
    rng = np.random.default_rng(seed)
    joint = twin.joint()
    possible = np.argwhere(joint > -np.inf)
    truth = possible[rng.integers(len(possible))].tolist()
    evidence = {f"x{n}": [truth[n]] for n in range(0, len(truth), 2)}
    evidence["x1"] = [0, truth[1]]
    return evidence, rng.uniform(0, 2, sum(twin.sizes))


def brute_force(twin, evidence, costs):
    augmented = twin.joint()
    by_variable = np.split(costs, np.cumsum(twin.sizes)[:-1])
    for part, states in zip(by_variable, np.indices(twin.sizes, sparse=True), strict=True):
        augmented = augmented + part[states]
    return logsumexp(augmented) - logsumexp(twin.joint(evidence))


def padded(twin, seed):
    """The arguments of the loss, all with the lengths of the size class."""
    evidence, costs = example(twin, seed)
    packed = twin.graph.pack(SHARES)
    spare = (0, packed.states.capacity - len(costs))
    observed = np.pad(twin.graph.allowed_states(evidence), spare)
    return packed, packed.flatten(twin.graph.log_potentials), observed, np.pad(costs, spare)


def ring():
    rng = np.random.default_rng(0)
    twin = Twin([3, 3, 3])
    for scope in ([0, 1], [1, 2], [2, 0]):
        twin.table(scope, rng.normal(0, 2, (3, 3)))
    return twin


def pair(weights):
    graph = evgraph.FactorGraph()
    graph.add_variables(["a", "b"], 2)
    graph.add_factor(["a", "b"], np.log(weights))
    return graph


@pytest.mark.parametrize(("scale", "zeros"), [(1, 0), (20, 0), (1, 0.25)])
def test_trees_match_brute_force(scale, zeros):
    for seed, twin in enumerate(possible_trees(15, scale=scale, zeros=zeros)):
        value, _ = loss_and_gradient(*padded(twin, seed))
        assert value == pytest.approx(brute_force(twin, *example(twin, seed)), abs=2e-4)


def test_without_costs_it_is_the_negative_log_likelihood():
    graph = pair([[1, 2], [3, 4]])
    observed = graph.allowed_states({"a": 1})
    value = evgraph.softmax_margin(graph.pack(), graph.log_potentials, observed)
    assert float(value) == pytest.approx(-np.log(0.7), abs=1e-5)


@pytest.mark.parametrize("twin", [random_tree(1), random_tree(3, zeros=0.2), random_document(0)])
def test_the_gradient_matches_finite_differences(twin):
    with jax.enable_x64():
        packed, cells, observed, costs = padded(twin, 0)
        _, gradient = loss_and_gradient(packed, cells, observed, costs)
        for cell in np.flatnonzero(cells > -np.inf):
            step = 1e-5 * (np.arange(len(cells)) == cell)
            above, below = (
                loss_and_gradient(packed, moved, observed, costs)[0]
                for moved in (cells + step, cells - step)
            )
            assert gradient[cell] == pytest.approx((above - below) / 2e-5, abs=1e-6)


def test_unrolling_equals_expected_counts_once_converged():
    trees = [*possible_trees(6), *possible_trees(12, zeros=0.25), *possible_trees(6, scale=30)]
    for seed, twin in enumerate(trees):
        arguments = padded(twin, seed)
        value, counts = loss_and_gradient(*arguments)
        unrolled_value, unrolled = loss_and_gradient(*arguments, unroll=True)
        assert unrolled_value == pytest.approx(value, abs=1e-4)
        np.testing.assert_allclose(unrolled, counts, atol=2e-4)


def test_unrolling_is_the_true_gradient_before_convergence():
    with jax.enable_x64():
        packed, cells, observed, costs = padded(ring(), 0)
        run = partial(loss_and_gradient, iterations=2, damping=0.3, unroll=True)
        step = 1e-6 * np.random.default_rng(0).normal(size=len(cells))
        above, below, here = (run(packed, cells + s, observed, costs) for s in (step, -step, 0))
        assert here[1] @ step == pytest.approx((above[0] - below[0]) / 2, rel=1e-5)


@pytest.mark.parametrize("unroll", [False, True])
def test_hard_zeros_and_padding_get_no_gradient(unroll):
    for seed, twin in enumerate(possible_trees(15, zeros=0.3)):
        packed, cells, observed, costs = padded(twin, seed)
        _, gradient = loss_and_gradient(packed, cells, observed, costs, unroll=unroll)
        assert np.isfinite(gradient).all()
        assert not gradient[cells == -np.inf].any()


def test_whatever_stands_in_the_padding_is_ignored():
    packed, cells, observed, costs = padded(random_tree(0), 0)
    is_padding = cells == -np.inf
    value, gradient = loss_and_gradient(packed, cells, observed, costs)
    for filler in (0, 7):
        filled = loss_and_gradient(packed, np.where(is_padding, filler, cells), observed, costs)
        assert filled[0] == pytest.approx(value, abs=1e-5)
        np.testing.assert_allclose(filled[1], gradient, atol=1e-5)


@pytest.mark.parametrize("unroll", [False, True])
def test_an_impossible_observation_costs_infinity_and_has_a_finite_gradient(unroll):
    seen = 0
    for seed, twin in enumerate(possible_trees(12, zeros=0.25)):
        packed, cells, _, costs = padded(twin, seed)
        forbidden = np.argwhere(twin.joint() == -np.inf)
        for states in forbidden[:: max(1, len(forbidden) // 4)].tolist():
            observed = twin.graph.allowed_states({f"x{n}": s for n, s in enumerate(states)})
            observed = np.pad(observed, (0, len(costs) - len(observed)))
            value, gradient = loss_and_gradient(packed, cells, observed, costs, unroll=unroll)
            assert value == np.inf
            assert np.abs(gradient).max() <= 1 + 1e-4
            seen += 1
    assert seen


def test_costs_have_a_gradient_too():
    graph = pair([[1, 2], [3, 4]])
    arguments = graph.pack(), graph.log_potentials, graph.allowed_states({"a": 1}), np.zeros(4)
    gradient = jit(jax.grad(evgraph.softmax_margin, argnums=3))(*arguments)
    np.testing.assert_allclose(gradient, [0.3, 0.7, 0.4, 0.6], atol=1e-5)


def test_vmap_over_potentials():
    twins = [Twin([2, 3, 2]) for _ in range(3)]
    rng = np.random.default_rng(0)
    for twin in twins:
        twin.table([0, 1], rng.normal(size=(2, 3)))
        twin.table([1, 2], rng.normal(size=(3, 2)))
    graph, evidence = twins[0].graph, {"x0": [1], "x1": [2]}
    stacked = {"pairwise": np.stack([twin.graph.log_potentials["pairwise"] for twin in twins])}
    observed = graph.allowed_states(evidence)
    values = jax.vmap(lambda tables: loss(graph.pack(), tables, observed, ~observed))(stacked)
    expected = [brute_force(twin, evidence, ~observed) for twin in twins]
    np.testing.assert_allclose(values, expected, atol=1e-5)


def test_vmap_over_stacked_graphs():
    twins = [Twin([2, 3, 2][:count]) for count in (2, 3)]
    for twin in twins:
        twin.gate(0, 1, [len(twin.sizes) - 1], np.arange(twin.sizes[-1], dtype=float))
    batch = [padded(twin, 0) for twin in twins]
    stacked = jax.tree.map(lambda *leaves: np.stack(leaves), *batch)
    values, gradients = jax.device_get(jax.vmap(differentiated)(*stacked))
    for value, gradient, twin, arguments in zip(values, gradients, twins, batch, strict=True):
        assert value == pytest.approx(brute_force(twin, *example(twin, 0)), abs=1e-5)
        np.testing.assert_allclose(gradient, loss_and_gradient(*arguments)[1], atol=1e-5)


def test_optax_learns_the_frequencies_of_the_data():
    graph = pair(np.ones((2, 2)))
    pairs = [(0, 0)] * 4 + [(0, 1)] * 3 + [(1, 0)] * 2 + [(1, 1)]
    data = np.array([graph.allowed_states({"a": a, "b": b}) for a, b in pairs])
    optimiser = optax.sgd(2.0)

    def mean_loss(params):
        return jax.vmap(partial(evgraph.softmax_margin, graph.pack(), params))(data).mean()

    @jax.jit
    def step(params, state):
        updates, state = optimiser.update(jax.grad(mean_loss)(params), state)
        return optax.apply_updates(params, updates), state

    params = jax.tree.map(jnp.asarray, graph.log_potentials)
    state = optimiser.init(params)
    for _ in range(60):
        params, state = step(params, state)
    learnt = jax.nn.softmax(ravel_pytree(params)[0])
    np.testing.assert_allclose(learnt, [0.4, 0.3, 0.2, 0.1], atol=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"observed": np.array([1, 0])}, r"observed needs a value for each state, shape \(4,\)"),
        ({"observed": np.array([0, 1, 1, 0])}, "observed must be Boolean"),
        ({"costs": np.zeros(3)}, "costs needs a value for each state"),
        ({"log_potentials": {"pairwise": np.zeros(3)}}, r"'pairwise' need shape \(1, 2, 2\)"),
        ({"log_potentials": {"pairwise": np.zeros((2, 2, 1))}}, "'pairwise' need shape"),
        ({"log_potentials": {"pairs": np.zeros(4)}}, r"needed for \['pairwise'\]"),
        ({"log_potentials": np.zeros(4)}, "Pass a dict"),
        ({"iterations": 0}, "iterations must be"),
        ({"damping": 1.0}, "damping must be"),
    ],
)
def test_mistakes_are_refused(change, message):
    graph = pair(np.ones((2, 2)))
    arguments = {"log_potentials": graph.log_potentials, "observed": graph.allowed_states({})}
    with pytest.raises(ValueError, match=message):
        evgraph.softmax_margin(graph.pack(), **arguments | change)


def chain(length):
    graph = evgraph.FactorGraph()
    nodes = graph.add_variables([f"x{n}" for n in range(length)], 2)
    graph.add_factors(np.column_stack([nodes[:-1], nodes[1:]]), np.eye(2))
    observed = graph.allowed_states({"x0": 0})
    return graph.pack(SHARES), graph.log_potentials, observed, np.zeros(len(observed))


@pytest.mark.parametrize("wrong", [1, 2, 3], ids=["log_potentials", "observed", "costs"])
def test_a_wrong_shape_raises_under_jit_even_in_a_trace_made_for_another_graph(wrong):
    run = jax.jit(jax.value_and_grad(partial(evgraph.softmax_margin, iterations=4), 1))
    short, long = chain(3), chain(4)
    mixed = [*long[:wrong], short[wrong], *long[wrong + 1 :]]
    with pytest.raises(ValueError, match=r"shape \((3, 2, 2|8,)\), not"):
        run.trace(*mixed)
    if wrong == 1:
        for arguments in (short, long):
            assert run(*arguments)[0] == pytest.approx(np.log(2), abs=1e-5)
        with pytest.raises(Exception, match=r"shape \((3, 2, 2|8,)\), not"):
            jax.block_until_ready(run(long[0], *short[1:]))


def test_shapes_are_checked_for_each_graph_of_a_stack():
    (short, tables, *_), (long, longer, *_) = chain(3), chain(4)
    stacked = jax.tree.map(lambda *leaves: np.stack(leaves), short, long)
    flatten = jax.jit(evgraph.PackedGraph.flatten)
    second = jax.tree.map(lambda leaf: leaf[1], stacked)
    np.testing.assert_array_equal(flatten(second, longer), long.flatten(longer))
    with pytest.raises(Exception, match=r"need shape \(3, 2, 2\)"):
        jax.block_until_ready(jax.vmap(flatten, (0, None))(stacked, tables))


def test_graphs_of_one_size_class_share_a_trace():
    traces = []
    run = jax.jit(lambda packed, cells: traces.append(packed.flatten(cells).shape))
    for packed, tables, *_ in (chain(3), chain(4)):
        run(packed, packed.flatten(tables))
    assert len(traces) == 1
