"""A model's gradient against finite differences."""

import jax
import numpy as np
import pytest


def check_gradient(model, example, part, **options):
    """Compare along a random direction in each array of `params[part]`, in double precision.

    Returns the names of the arrays along which the loss moves.
    """
    rng, moving = np.random.default_rng(0), set()
    with jax.enable_x64():
        params = jax.tree.map(lambda values: np.array(values, float), model.params)
        both = jax.jit(jax.value_and_grad(lambda params: model.loss(params, example, **options)))
        gradient = both(params)[1][part]
        arrays = params[part] if isinstance(gradient, dict) else {part: params[part]}
        for name, values in arrays.items():
            direction = rng.normal(size=values.shape)
            slope = np.vdot(gradient[name] if isinstance(gradient, dict) else gradient, direction)
            values += 1e-6 * direction
            above = float(both(params)[0])
            values -= 2e-6 * direction
            below = float(both(params)[0])
            values += 1e-6 * direction
            assert (above - below) / 2e-6 == pytest.approx(slope, rel=1e-3, abs=1e-5), name
            moving |= {name} if abs(slope) > 1e-3 else set()
    return moving
