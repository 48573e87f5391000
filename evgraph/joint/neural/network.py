"""The layers on top of the encoder: what they say of each word, were it to head a mention."""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

from evgraph.encoder.transformer import PLAIN, Architecture, Arithmetic, Weights, encode
from evgraph.encoder.windows import WindowRows
from evgraph.joint.neural.token_scores import TokenScores

LABELS = ("tag", "dep", "entity")
"""spaCy's labels of a word, which the layers see beside its vectors."""
LABEL_BUCKETS = 1021
TRIGGER_WIDTH, CONTEXT_WIDTH = 128, 64

_LABEL_WIDTH, _HIDDEN, _EDGE_WIDTH = 16, 256, 64


@dataclass(frozen=True)
class Network:
    """The sizes of the whole network. Its weights are passed in."""

    architecture: Architecture
    types: int
    traits: int
    longest_span: int

    def initial_weights(self, rng: np.random.Generator) -> dict[str, NDArray[np.float32]]:
        """Of the layers on top."""
        width = 2 * self.architecture.width
        weights = {
            "top.labels": rng.normal(0, 0.3, (len(LABELS), LABEL_BUCKETS, _LABEL_WIDTH)),
            "top.reach": rng.normal(0, 0.3, (2, self.longest_span, _EDGE_WIDTH)),
            "top.edge": rng.normal(0, 0.05, (2, _EDGE_WIDTH)),
        }
        for name, outputs, inputs, gain in (
            ("hidden", _HIDDEN, width + len(LABELS) * _LABEL_WIDTH, 1),
            ("scores", self.types + self.traits + 2, _HIDDEN, 0.1),
            ("edges", 6 * _EDGE_WIDTH, _HIDDEN, 0.7),
            ("trigger", TRIGGER_WIDTH, width, 1),
            ("context", CONTEXT_WIDTH, width, 1),
        ):
            weights[f"top.{name}.weight"] = rng.normal(0, gain * inputs**-0.5, (outputs, inputs))
            weights[f"top.{name}.bias"] = np.zeros(outputs)
        weights["top.scores.bias"][: self.types] = -3 - np.log(self.types)  # mentions are rare
        return {name: values.astype(np.float32) for name, values in weights.items()}

    def read(
        self,
        weights: Weights,
        rows: WindowRows,
        labels: Any,
        arithmetic: Arithmetic = PLAIN,
        key: Array | None = None,
    ) -> TokenScores:
        """`labels[row, slot, label]` are the buckets of each word's `LABELS`."""

        def dense(name: str, inputs: Array) -> Array:
            return arithmetic.dense(weights, f"top.{name}", inputs)

        pieces, positions, windows, slots, sentences = map(jnp.asarray, rows)
        states = encode(self.architecture, weights, pieces, positions, windows, arithmetic, key)
        # A middle layer knows more of the word itself, and the last more of its context.
        both = [jax.nn.standardize(states[layer]) for layer in (len(states) // 2, -1)]
        of_word = jnp.arange(slots.shape[1])[:, None] == slots[:, None, :]
        words = arithmetic.drop(_means(of_word, jnp.concatenate(both, axis=-1)), key, 1000)
        tags = weights["top.labels"][jnp.arange(len(LABELS)), labels].reshape(*slots.shape, -1)
        hidden = jax.nn.gelu(dense("hidden", jnp.concatenate([words, tags], axis=-1)))
        hidden *= sentences[..., None] > 0

        types, traits, roles = jnp.split(
            dense("scores", hidden), [self.types, self.types + self.traits], axis=-1
        )
        left, right = (
            self._edge_scores(weights, side, vectors)
            for side, vectors in enumerate(jnp.split(dense("edges", hidden), 2, axis=-1))
        )
        context = _means(sentences[:, :, None] == sentences[:, None, :], dense("context", words))
        trigger = dense("trigger", words)
        return TokenScores(types, left, right, traits, _unit(trigger), _unit(context), roles)

    def _edge_scores(self, weights: Weights, side: int, vectors: Array) -> Array:
        """A span's edge is judged from its head, its outermost word, and the word beyond."""
        step = -1 if side else 1
        head, inside, beyond = jnp.split(vectors, 3, axis=-1)
        edge = inside + jnp.roll(beyond, step, axis=1)
        edges = [jnp.roll(edge, step * reach, axis=1) for reach in range(self.longest_span)]
        joined = head[:, :, None] + jnp.stack(edges, axis=2) + weights["top.reach"][side]
        return jax.nn.relu(joined) @ weights["top.edge"][side]


def _means(members: Array, vectors: Array) -> Array:
    """For each group in `members[row, group, place]`, the mean of its `vectors[row, place]`."""
    return (members / jnp.maximum(members.sum(axis=-1, keepdims=True), 1)) @ vectors


def _unit(vectors: Array) -> Array:
    return vectors * jax.lax.rsqrt(jnp.square(vectors).sum(axis=-1, keepdims=True) + 1e-6)
