import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

import evgraph
from evgraph.learn.optimisers import named_optimiser


def minimise(optimiser, target, steps):
    def step(_, carry):
        weights, state = carry
        updates, state = optimiser.update(weights - target, state, weights)
        return optax.apply_updates(weights, updates), state

    weights = jnp.ones_like(target)
    return jax.lax.fori_loop(0, steps, step, (weights, optimiser.init(weights)))[0]


def test_it_finds_the_soft_thresholded_minimum_with_exact_zeros():
    found = minimise(evgraph.adagrad_l1(1.0, 0.5), jnp.array([2.0, -1.5, 0.3, -0.4]), 300)
    np.testing.assert_allclose(found[:2], [1.5, -1.0], atol=1e-5)
    assert found[2:].tolist() == [0, 0]


def test_without_a_penalty_it_is_adagrad():
    target = jnp.array([2.0, -1.5])
    ours = minimise(evgraph.adagrad_l1(0.3, 0.0, delta=1e-9), target, 5)
    theirs = minimise(optax.adagrad(0.3, initial_accumulator_value=0, eps=0), target, 5)
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


@pytest.mark.parametrize(("name", "options"), [("adum", {}), ("adam", {"b9": 1}), ("lbfgs", {})])
def test_an_unusable_optimiser_is_refused_by_name(name, options):
    with pytest.raises(evgraph.EvgraphError, match=name):
        named_optimiser(name, 0.1, 0.0, options)
