"""Linear models with convex losses, fitted by L-BFGS."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import jax
import numpy as np
import optax
from jax import Array
from scipy import optimize, sparse

from evgraph.arrays import Floats

Matrix: TypeAlias = Floats | sparse.csr_array
Losses = Callable[..., Array]
"""Takes the rows' scores, then the data, and gives losses that are to be summed."""


def fit_linear(
    inputs: Sequence[Matrix],
    losses: Losses,
    data: Sequence[Any],
    *,
    l2: float,
    importance: Floats,
    least: Floats | None = None,
    steps: int = 80,
    tolerance: float = 1e-5,
) -> list[Floats]:
    """The weights w that minimise Σ losses(Σᵢ inputsᵢ wᵢ, *data) + l2 |w|² / 2.

    JAX differentiates the losses. The products stay in SciPy, whose sparse ones are quicker.

    Args:
        inputs: Matrices with the same rows. Each gets its own weights.
        importance: Shaped like the scores, `[row]` or `[row, column]`: about how much each counts.
        least: Lower bounds on the weights, end to end.
    """
    # Common features have steep gradients. Scaling by their counts saves most of the steps.
    counts = np.concatenate([(matrix * matrix).T @ importance for matrix in inputs])
    scale = (1 / np.sqrt(l2 + 0.01 * counts)).astype(np.float32)
    ends = np.cumsum([matrix.shape[1] for matrix in inputs])[:-1]
    if not scale.size or not importance.size:
        return np.split(np.zeros_like(scale), ends)
    data = jax.device_put(tuple(data))

    def objective(scaled: Floats) -> tuple[float, Floats]:
        weights = scaled.reshape(scale.shape).astype(np.float32) * scale
        parts = zip(inputs, np.split(weights, ends), strict=True)
        scores = sum(matrix @ part for matrix, part in parts)
        values, by_score = jax.device_get(_with_gradient(losses, scores, data))
        gradient = np.concatenate([matrix.T @ by_score for matrix in inputs]) + l2 * weights
        total = values.sum(dtype=float) + l2 / 2 * np.square(weights).sum(dtype=float)
        return total, (gradient * scale).ravel().astype(float)

    found = optimize.minimize(
        objective,
        np.zeros(scale.size),
        jac=True,
        method="L-BFGS-B",
        bounds=None if least is None else optimize.Bounds((least / scale).ravel()),
        options={"maxiter": steps, "maxcor": 5, "ftol": tolerance},
    )
    return np.split(found.x.reshape(scale.shape).astype(np.float32) * scale, ends)


def logistic_losses(scores: Array, labels: Array, offsets: Any = 0, known: Any = 1) -> Array:
    """Of yes-or-no `labels` under the log-odds `scores + offsets`, where they are `known`."""
    return known * optax.sigmoid_binary_cross_entropy(scores + offsets, labels)


@partial(jax.jit, static_argnums=0)
def _with_gradient(losses: Losses, scores: Array, data: Sequence[Any]) -> tuple[Array, Array]:
    values, pull_back = jax.vjp(lambda scores: losses(scores, *data), scores)
    return values, pull_back(jax.numpy.ones_like(values))[0]
