"""The forward pass of BERT (Devlin et al. 2019), which RoBERTa shares."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

Weights = Mapping[str, Any]
"""Arrays under their names in the hub's checkpoints. A matrix is `[output, input]`."""

WORD_EMBEDDINGS = "embeddings.word_embeddings.weight"


@dataclass(frozen=True)
class Architecture:
    """What the weights do not say.

    Attributes:
        first_position: The row of the first position's embedding. RoBERTa skips two.
    """

    layers: int
    heads: int
    width: int
    epsilon: float
    first_position: int


@dataclass(frozen=True)
class Arithmetic:
    """How training departs from the plain pass: products in bfloat16, and dropout."""

    half: bool = False
    dropout: float = 0.0

    def dense(self, weights: Weights, name: str, inputs: Array) -> Array:
        matrix, rows = weights[f"{name}.weight"], inputs.reshape(-1, inputs.shape[-1])
        product = _half_product(rows, matrix) if self.half else rows @ matrix.T
        return product.reshape(*inputs.shape[:-1], -1) + weights[f"{name}.bias"]

    def drop(self, values: Array, key: Array | None, place: int) -> Array:
        """`place` tells apart the uses of one key."""
        if key is None or not self.dropout:
            return values
        kept = jax.random.bernoulli(jax.random.fold_in(key, place), 1 - self.dropout, values.shape)
        return jnp.where(kept, values / (1 - self.dropout), 0)


PLAIN = Arithmetic()


def weight_names(architecture: Architecture) -> list[str]:
    """Of all that `encode` reads."""
    parts = ["attention.self.query", "attention.self.key", "attention.self.value"]
    parts += ["attention.output.dense", "attention.output.LayerNorm"]
    parts += ["intermediate.dense", "output.dense", "output.LayerNorm"]
    modules = [f"encoder.layer.{n}.{part}" for n in range(architecture.layers) for part in parts]
    return [
        *(f"embeddings.{table}_embeddings.weight" for table in ("word", "position", "token_type")),
        *(
            f"{own}.{kind}"
            for own in ("embeddings.LayerNorm", *modules)
            for kind in ("weight", "bias")
        ),
    ]


def encode(
    architecture: Architecture,
    weights: Weights,
    pieces: Array,
    positions: Array,
    windows: Array,
    arithmetic: Arithmetic = PLAIN,
    key: Array | None = None,
) -> list[Array]:
    """The vectors `[row, place, width]` before the first layer, and after each.

    Args:
        pieces: `[row, place]`, ids in the vocabulary.
        positions: Each piece's place in its window, from 0.
        windows: Pieces of a row attend to each other only if they have the same number here.
    """

    def normalise(name: str, values: Array) -> Array:
        standard = jax.nn.standardize(values, epsilon=architecture.epsilon)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def add(name: str, residual: Array, values: Array, place: int) -> Array:
        change = arithmetic.dense(weights, f"{name}.dense", values)
        return normalise(name, residual + arithmetic.drop(change, key, place))

    embedded = (
        weights[WORD_EMBEDDINGS][pieces]
        + weights["embeddings.position_embeddings.weight"][positions + architecture.first_position]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    states = [normalise("embeddings", embedded)]
    barrier = jnp.where(windows[:, None, :, None] == windows[:, None, None, :], 0, -1e9)
    for number in range(architecture.layers):
        layer, hidden = f"encoder.layer.{number}", states[-1]
        query, keys, values = (
            arithmetic.dense(weights, f"{layer}.attention.self.{name}", hidden).reshape(
                *pieces.shape, architecture.heads, -1
            )
            for name in ("query", "key", "value")
        )
        scores = jnp.einsum("rqhd,rkhd->rhqk", query * query.shape[-1] ** -0.5, keys)
        attended = jnp.einsum("rhqk,rkhd->rqhd", jax.nn.softmax(scores + barrier), values)
        hidden = add(
            f"{layer}.attention.output", hidden, attended.reshape(hidden.shape), 2 * number
        )
        inner = arithmetic.dense(weights, f"{layer}.intermediate.dense", hidden)
        inner = jax.nn.gelu(inner, approximate=False)
        states.append(add(f"{layer}.output", hidden, inner, 2 * number + 1))
    return states


def _multiply(left: Array, right: Array) -> Array:
    return jnp.dot(left, right, preferred_element_type=jnp.float32)


@jax.custom_vjp
def _half_product(rows: Array, matrix: Array) -> Array:
    """`rows @ matrix.T` from bfloat16 factors, summed in float32, and likewise its gradient."""
    return _forward(rows, matrix)[0]


def _forward(rows: Array, matrix: Array) -> tuple[Array, tuple[Array, Array]]:
    rows, matrix = rows.astype(jnp.bfloat16), matrix.astype(jnp.bfloat16)
    return _multiply(rows, matrix.T), (rows, matrix)


def _backward(factors: tuple[Array, Array], gradient: Array) -> tuple[Array, Array]:
    rows, matrix = factors
    gradient = gradient.astype(jnp.bfloat16)
    # XLA would fold a transpose into the product, and on a CPU that form is half as fast.
    if rows.shape[1] < gradient.shape[1]:
        of_matrix = _multiply(jax.lax.optimization_barrier(rows.T), gradient).T
    else:
        of_matrix = _multiply(jax.lax.optimization_barrier(gradient.T), rows)
    return _multiply(gradient, matrix), of_matrix


_half_product.defvjp(_forward, _backward)
