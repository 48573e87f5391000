"""The layers on top of the encoder: what they say of each word, were it to head a mention."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

from evgraph.encoder.transformer import PLAIN, Architecture, Arithmetic, Weights, encode
from evgraph.encoder.windows import WindowRows
from evgraph.joint.features.cues import CUES
from evgraph.joint.features.paths import PATH_BUCKETS
from evgraph.joint.neural.token_scores import TokenScores

LABELS = ("tag", "dep", "entity")
"""spaCy's labels of a word, which the layers see beside its vectors."""
LABEL_BUCKETS = 1021
TRIGGER_WIDTH, CONTEXT_WIDTH = 128, 64
FILLER_REACH = 8
"""An argument reaches fewer words than this to each side of its head."""

_LABEL_WIDTH, _HIDDEN, _EDGE_WIDTH, _ROLE_WIDTH = 16, 256, 64, 128
_FIRST_TRUST, _CUE_PACE = 3.5, 3  # a cue's log-odds before training, and how fast its vector learns


@dataclass(frozen=True)
class Network:
    """The sizes of the whole network. Its weights are passed in.

    Attributes:
        labels: The name of each task that labels mentions, and how many labels it has.
        cued_types: If the recipe has cues, the key that stands for each type among them.
    """

    architecture: Architecture
    types: int
    traits: int
    longest_span: int
    labels: tuple[tuple[str, int], ...] = ()
    roles: int = 0
    cued_types: tuple[int, ...] = ()

    @property
    def label_columns(self) -> dict[str, slice]:
        ends = accumulate(count for _, count in self.labels)
        return {
            task: slice(end - count, end)
            for (task, count), end in zip(self.labels, ends, strict=True)
        }

    def initial_weights(self, rng: np.random.Generator) -> dict[str, NDArray[np.float32]]:
        """Of the layers on top."""
        width = 2 * self.architecture.width
        weights = {
            "top.labels": rng.normal(0, 0.3, (len(LABELS), LABEL_BUCKETS, _LABEL_WIDTH)),
            "top.reach": rng.normal(0, 0.3, (2, self.longest_span, _EDGE_WIDTH)),
            "top.edge": rng.normal(0, 0.05, (2, _EDGE_WIDTH)),
        }
        tagged = width + len(LABELS) * _LABEL_WIDTH
        layers = [
            ("hidden", _HIDDEN, tagged, 1.0),
            ("scores", self.types + self.traits + 2, _HIDDEN, 0.1),
            ("edges", 6 * _EDGE_WIDTH, _HIDDEN, 0.7),
            ("trigger", TRIGGER_WIDTH, width, 1),
            ("context", CONTEXT_WIDTH, width, 1),
            *((f"label.{task}", count, _HIDDEN, 0.1) for task, count in self.labels),
        ]
        if self.roles:
            layers += [
                ("role_ends", 2 * _ROLE_WIDTH, tagged, 0.7),
                ("roles", self.roles, _ROLE_WIDTH, 0.5),
                ("filler_edges", 6 * _EDGE_WIDTH, _HIDDEN, 0.7),
            ]
            weights["top.paths"] = np.zeros((PATH_BUCKETS, _ROLE_WIDTH))
            weights["top.filler_reach"] = rng.normal(0, 0.3, (2, FILLER_REACH, _EDGE_WIDTH))
            weights["top.filler_edge"] = rng.normal(0, 0.05, (2, _EDGE_WIDTH))
        if self.cued_types:
            layers.append(("trust", 1, _HIDDEN, 0.1))
            weights["top.cues"] = np.zeros((LABEL_BUCKETS, len(LABELS) * _LABEL_WIDTH))
        for name, outputs, inputs, gain in layers:
            weights[f"top.{name}.weight"] = rng.normal(0, gain * inputs**-0.5, (outputs, inputs))
            weights[f"top.{name}.bias"] = np.zeros(outputs)
        weights["top.scores.bias"][: self.types] = -3 - np.log(self.types)  # mentions are rare
        if self.roles:
            weights["top.roles.bias"] -= 3
        return {name: values.astype(np.float32) for name, values in weights.items()}

    def vectors(
        self,
        weights: Weights,
        rows: WindowRows,
        labels: Any,
        arithmetic: Arithmetic = PLAIN,
        key: Array | None = None,
    ) -> tuple[Array, Array, Array]:
        """Each word's from the encoder, that with its labels, and the units that score types."""
        pieces, positions, windows, slots, sentences = map(jnp.asarray, rows)
        states = encode(self.architecture, weights, pieces, positions, windows, arithmetic, key)
        # A middle layer knows more of the word itself, and the last more of its context.
        both = [jax.nn.standardize(states[layer]) for layer in (len(states) // 2, -1)]
        of_word = jnp.arange(slots.shape[1])[:, None] == slots[:, None, :]
        words = arithmetic.drop(_means(of_word, jnp.concatenate(both, axis=-1)), key, 1000)
        labels, cues, _ = jnp.split(labels, [len(LABELS), len(LABELS) + len(CUES)], -1)
        tags = weights["top.labels"][jnp.arange(len(LABELS)), labels].reshape(*slots.shape, -1)
        if self.cued_types:
            tags += _CUE_PACE * weights["top.cues"][cues].sum(axis=-2)
        tagged = jnp.concatenate([words, tags], axis=-1)
        hidden = jax.nn.gelu(arithmetic.dense(weights, "top.hidden", tagged))
        return words, tagged, hidden * (sentences[..., None] > 0)

    def read(
        self,
        weights: Weights,
        rows: WindowRows,
        labels: Any,
        arithmetic: Arithmetic = PLAIN,
        key: Array | None = None,
    ) -> TokenScores:
        """`labels[row, slot, label]` are each word's `label_buckets`."""

        def dense(name: str, inputs: Array) -> Array:
            return arithmetic.dense(weights, f"top.{name}", inputs)

        words, tagged, hidden = self.vectors(weights, rows, labels, arithmetic, key)
        sentences, suggested = jnp.asarray(rows.sentences), labels[..., len(LABELS) + len(CUES) :]

        def edge_scores(prefix: str) -> list[Array]:
            sides = jnp.split(dense(f"{prefix}edges", hidden), 2, axis=-1)
            reach, edge = weights[f"top.{prefix}reach"], weights[f"top.{prefix}edge"]
            return [
                _edge_scores(sides[side], reach[side], edge[side], step)
                for side, step in enumerate((1, -1))
            ]

        types, traits, link_ends = jnp.split(
            dense("scores", hidden), [self.types, self.types + self.traits], axis=-1
        )
        if self.cued_types:  # one weight for all types, so that the rare ones gain from the rest
            is_suggested = jax.nn.one_hot(suggested - 1, self.types).sum(axis=-2)
            types += is_suggested * (_FIRST_TRUST + dense("trust", hidden))
        context = _means(sentences[:, :, None] == sentences[:, None, :], dense("context", words))
        nothing = hidden[..., :0]
        of_labels = [nothing, *(dense(f"label.{task}", hidden) for task, _ in self.labels)]
        of_roles = [nothing] * 4
        if self.roles:
            of_roles = jnp.split(dense("role_ends", tagged), 2, axis=-1) + edge_scores("filler_")
        left, right = edge_scores("")
        of_links = _unit(dense("trigger", words)), _unit(context), link_ends
        return TokenScores(
            types, left, right, traits, *of_links, jnp.concatenate(of_labels, axis=-1), *of_roles
        )


def _edge_scores(vectors: Array, of_reaches: Array, output: Array, step: int) -> Array:
    """A span's edge is judged from its head, its outermost word, and the word beyond."""
    head, inside, beyond = jnp.split(vectors, 3, axis=-1)
    edge = inside + jnp.roll(beyond, step, axis=1)
    edges = [jnp.roll(edge, step * reach, axis=1) for reach in range(len(of_reaches))]
    return jax.nn.relu(head[:, :, None] + jnp.stack(edges, axis=2) + of_reaches) @ output


def _means(members: Array, vectors: Array) -> Array:
    """For each group in `members[row, group, place]`, the mean of its `vectors[row, place]`."""
    return (members / jnp.maximum(members.sum(axis=-1, keepdims=True), 1)) @ vectors


def _unit(vectors: Array) -> Array:
    return vectors * jax.lax.rsqrt(jnp.square(vectors).sum(axis=-1, keepdims=True) + 1e-6)
