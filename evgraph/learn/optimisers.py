"""Optimisers by name, for recipes."""

from collections.abc import Mapping
from typing import Any

import jax.numpy as jnp
import optax

from evgraph.errors import EvgraphError
from evgraph.learn.adagrad import adagrad_l1


def named_optimiser(
    name: str, learning_rate: float, l1: float, options: Mapping[str, Any]
) -> optax.GradientTransformation:
    """`adagrad_l1`, or any optax optimiser that steps on the gradient alone."""
    try:
        if name == "adagrad_l1":
            optimiser = adagrad_l1(learning_rate, l1, **options)
        else:
            optimiser = getattr(optax, name)(learning_rate=learning_rate, **options)
        weights = jnp.zeros(1)
        optimiser.update(weights, optimiser.init(weights), weights)
    except (AttributeError, TypeError, ValueError) as error:
        raise EvgraphError(
            f"training.optimiser = {name!r} cannot be used ({error}). Give adagrad_l1, or an optax "
            "optimiser such as adam with its arguments in training.optimiser_options."
        ) from error
    return optimiser


def anchored(optimiser: optax.GradientTransformation, start: Any) -> optax.GradientTransformation:
    """The optimiser with its penalties on the change from `start`, so that what is known stays."""

    def change(params: Any) -> Any:
        return optax.tree.sub(params, start)

    return optax.GradientTransformation(
        lambda params: optimiser.init(change(params)),
        lambda gradient, state, params=None: optimiser.update(gradient, state, change(params)),
    )
