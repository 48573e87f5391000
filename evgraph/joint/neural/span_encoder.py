"""A fine-tuned network, run over whole documents."""

import weakref
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray

from evgraph.encoder.differences import restore
from evgraph.encoder.pretrained import Pretrained, load_pretrained
from evgraph.encoder.transformer import WORD_EMBEDDINGS, Weights
from evgraph.encoder.windows import fill_rows, lay_out
from evgraph.errors import EvgraphError
from evgraph.joint.features.spans import Passage
from evgraph.joint.features.syntax import Syntax
from evgraph.joint.neural.inputs import in_slots, label_buckets, wording
from evgraph.joint.neural.network import Network
from evgraph.joint.neural.recipe import EncoderOptions
from evgraph.joint.neural.token_scores import TokenScores
from evgraph.joint.recipe import JointRecipe

_ROWS = 2  # at once: one shape to compile, and little padding in a short text
_PREFIX, _DIGEST = "network.", "encoder.sha256"

_read = jax.jit(Network.read, static_argnums=0)


class SpanEncoder:
    """`stored` is what `compress` made of the weights that learnt."""

    def __init__(
        self,
        network: Network,
        base: Pretrained,
        stored: Mapping[str, NDArray],
        options: EncoderOptions,
    ) -> None:
        self.options = options.model_copy(update={"base": base.name, "revision": base.revision})
        self._network, self._base, self._stored = network, base, stored
        self._readings: weakref.WeakKeyDictionary[Syntax, TokenScores] = weakref.WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return SpanEncoder, (self._network, self._base, self._stored, self.options)

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, NDArray], recipe: JointRecipe, types: int
    ) -> "SpanEncoder":
        network, base = set_up(recipe, types)
        if arrays[_DIGEST].tobytes() != base.digest:
            raise EvgraphError(
                f"{recipe.name} is stored as changes to other weights than those of "
                f"{recipe.encoder.base}. In its recipe.toml, set encoder.base and encoder.revision "
                "to the encoder that it learnt from."
            )
        stored = {
            name.removeprefix(_PREFIX): own
            for name, own in arrays.items()
            if name.startswith(_PREFIX)
        }
        for name, own in network.initial_weights(np.random.default_rng(0)).items():
            if stored[name].shape != own.shape:
                raise ValueError(f"{name} does not fit the recipe")
        return cls(network, base, stored, recipe.encoder)

    def to_arrays(self) -> dict[str, NDArray]:
        arrays = {_PREFIX + name: own for name, own in self._stored.items()}
        return arrays | {_DIGEST: np.frombuffer(self._base.digest, np.uint8)}

    def word_vectors(self, words: Sequence[str]) -> NDArray[np.float32]:
        """`[word, width]`, the direction of each word's pieces in the base's table."""
        table = self._base.weights[WORD_EMBEDDINGS]
        vectors = np.zeros((len(words), table.shape[1]), np.float32)
        for row, pieces in enumerate(self._base.pieces([f" {word}" for word in words])):
            vectors[row] = table[pieces].sum(axis=0)
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)

    def read(self, passage: Passage) -> TokenScores:
        """Arrays over the passage's words, computed once and kept while the passage lives."""
        if passage.syntax not in self._readings:
            self._readings[passage.syntax] = self._compute(passage)
        return self._readings[passage.syntax]

    @cached_property
    def _weights(self) -> Weights:
        return jax.device_put(self._base.weights | restore(self._stored, self._base.weights))

    def _compute(self, passage: Passage) -> TokenScores:
        text, labels = wording(passage, self._base), label_buckets(passage)
        rows = fill_rows([text], self.options.window)
        parts, done = [], 0
        for start in range(0, max(len(rows), 1), _ROWS):
            shape = _ROWS, self.options.window
            laid = lay_out([text], rows[start : start + _ROWS], shape, self._base.marks)
            filled = laid.sentences > 0
            own_labels = in_slots(labels[done : done + filled.sum()], laid)
            reading = _read(self._network, self._weights, laid, own_labels)
            parts.append([np.asarray(own)[filled] for own in reading])
            done += filled.sum()
        return TokenScores(*map(np.concatenate, zip(*parts, strict=True)))


def set_up(recipe: JointRecipe, types: int) -> tuple[Network, Pretrained]:
    """The network that a recipe describes, and the encoder that it starts from."""
    options = recipe.encoder
    base = load_pretrained(options.base, options.revision)
    for key, wanted, most in (
        ("window", options.window, base.longest_window),
        ("fine_tuning.layers", options.fine_tuning.layers, base.architecture.layers),
    ):
        if wanted > most:
            raise EvgraphError(
                f"encoder.{key} is {wanted}, and {options.base} allows at most {most}. Lower it."
            )
    traits, longest = len(recipe.proposer.traits), recipe.candidates.longest_span
    return Network(base.architecture, types, traits, longest), base
