"""The vectors that a plan's indices point into. Each starts with two constants."""

import jax.numpy as jnp
from jax import Array

from evgraph.graph.inference.numerics import LOG_ZERO

NEUTRAL, FORBIDDEN, FIRST = 0, 1, 2


def pooled(*parts: Array) -> Array:
    return jnp.concatenate([jnp.array([0, LOG_ZERO], parts[0].dtype), *parts])
