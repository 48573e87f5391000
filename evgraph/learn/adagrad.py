"""AdaGrad with an L1 penalty, as an optax transformation."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array


class AdagradL1State(NamedTuple):
    sum_of_squares: Any


def adagrad_l1(
    learning_rate: float = 1.0, l1: float = 0.001, *, delta: float = 1.0
) -> optax.GradientTransformation:
    """AdaGrad's composite mirror descent for an L1 penalty (Duchi, Hazan and Singer 2011).

    With the step s = learning_rate / (delta + √Σg²), each weight moves to w − s·g and is then
    shrunk towards zero by s·l1, so weights that do not earn their keep become exactly zero.
    `update` needs the parameters.

    >>> optimiser = adagrad_l1(learning_rate=1.0, l1=0.5)
    >>> weights = jnp.array([1.0, 0.2])
    >>> updates, _ = optimiser.update(jnp.array([-1.0, 0.0]), optimiser.init(weights), weights)
    >>> optax.apply_updates(weights, updates).tolist()
    [1.25, 0.0]
    """
    if learning_rate <= 0 or l1 < 0 or delta <= 0:
        raise ValueError("learning_rate and delta must be above 0, and l1 at least 0.")

    def init(params: Any) -> AdagradL1State:
        return AdagradL1State(jax.tree.map(jnp.zeros_like, params))

    def move(gradient: Array, squares: Array, weights: Array) -> Array:
        step = learning_rate / (delta + jnp.sqrt(squares))
        moved = weights - step * gradient
        return jnp.sign(moved) * jnp.maximum(jnp.abs(moved) - step * l1, 0) - weights

    def update(
        gradients: Any, state: AdagradL1State, params: Any = None
    ) -> tuple[Any, AdagradL1State]:
        if params is None:
            raise ValueError("adagrad_l1 needs the parameters: update(gradients, state, params).")
        squares = jax.tree.map(lambda old, new: old + new**2, state.sum_of_squares, gradients)
        return jax.tree.map(move, gradients, squares, params), AdagradL1State(squares)

    return optax.GradientTransformation(init, update)
