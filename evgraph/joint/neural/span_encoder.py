"""A fine-tuned network, run over whole documents."""

import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Flags, Ints
from evgraph.encoder.differences import restore, without
from evgraph.encoder.pretrained import Pretrained, load_pretrained, unpacked
from evgraph.encoder.transformer import WORD_EMBEDDINGS, Weights
from evgraph.encoder.windows import WindowRows, fill_rows, lay_out
from evgraph.errors import EvgraphError
from evgraph.headway import noting
from evgraph.joint.features.cues import type_keys
from evgraph.joint.features.spans import Passage
from evgraph.joint.features.syntax import Syntax
from evgraph.joint.neural.inputs import in_slots, label_buckets, tokenise
from evgraph.joint.neural.network import Network
from evgraph.joint.neural.token_scores import TokenScores
from evgraph.joint.settings import ARGUMENTS, EncoderOptions, JointSettings, Labels

_ROWS = 2  # at once: one shape to compile, and little padding in a short text
_SHORT = 20_000  # characters
_PREFIX, _FILE, _DIGEST = "network.", "encoder.file.", "encoder.sha256"

_read = jax.jit(Network.read, static_argnums=0)
_vectors = jax.jit(Network.vectors, static_argnums=0)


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
        self.network, self.base, self._stored = network, base, stored
        self._scores: weakref.WeakKeyDictionary[Syntax, TokenScores] = weakref.WeakKeyDictionary()
        self._started: weakref.WeakKeyDictionary[Syntax, Future] = weakref.WeakKeyDictionary()
        # JAX runs one thread's programs in turn, and a graph must not wait for later passages.
        self._background = ThreadPoolExecutor(1)

    def __reduce__(self) -> tuple[Any, ...]:
        return SpanEncoder, (self.network, self.base, self._stored, self.options)

    @classmethod
    def from_arrays(
        cls,
        arrays: Mapping[str, NDArray],
        recipe: JointSettings,
        types: Sequence[str],
        labels: Labels,
    ) -> "SpanEncoder":
        files = {
            name.removeprefix(_FILE): array.tobytes()
            for name, array in arrays.items()
            if name.startswith(_FILE)
        }
        held = unpacked(recipe.encoder.base, files) if files else None
        network, base = set_up(recipe, types, labels, held)
        if arrays[_DIGEST].tobytes() != base.digest:
            raise EvgraphError(
                f"{recipe.name} is stored as changes to other weights than those of "
                f"{recipe.encoder.base}. In its recipe.toml, set encoder.base and encoder.revision "
                "to the encoder that it learnt from."
            )
        stored = {
            name.removeprefix(_PREFIX): array
            for name, array in arrays.items()
            if name.startswith(_PREFIX)
        }
        for name, array in network.initial_weights(np.random.default_rng(0)).items():
            if stored[name].shape != array.shape:
                raise ValueError(f"{name} does not fit the recipe")
        return cls(network, base, stored, recipe.encoder)

    def to_arrays(self) -> dict[str, NDArray]:
        arrays = {_PREFIX + name: array for name, array in self._stored.items()}
        held = {_FILE + name: content for name, content in self.base.files.items()}
        held[_DIGEST] = self.base.digest
        return arrays | {name: np.frombuffer(content, np.uint8) for name, content in held.items()}

    def word_vectors(self, words: Sequence[str]) -> NDArray[np.float32]:
        """`[word, width]`, the direction of each word's pieces in the base's table."""
        table = self.base.weights[WORD_EMBEDDINGS]
        vectors = np.zeros((len(words), table.shape[1]), np.float32)
        for row, pieces in enumerate(self.base.pieces([f" {word}" for word in words])):
            vectors[row] = table[pieces].sum(axis=0)
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)

    def start(self, passage: Passage) -> None:
        """A short passage is read in the background, while the caller goes on."""
        if len(passage.text) <= _SHORT:
            reading = self._reading(list(self.batches(passage, _ROWS)))
            with suppress(RuntimeError):  # no thread takes work once the main one has ended
                self._started[passage.syntax] = self._background.submit(lambda: list(reading))

    def read(self, passage: Passage) -> TokenScores:
        """Arrays over the passage's words, computed once and kept while the passage lives."""
        if passage.syntax not in self._scores:
            started = self._started.pop(passage.syntax, None)
            batches = started.result() if started else self._reading(self.batches(passage, _ROWS))
            parts = [
                [np.asarray(part)[are_words] for part in found] for are_words, found in batches
            ]
            self._scores[passage.syntax] = TokenScores(
                *map(np.concatenate, zip(*parts, strict=True))
            )
        return self._scores[passage.syntax]

    def _reading(
        self, batches: Iterable[tuple[WindowRows, Ints]]
    ) -> Iterator[tuple[Flags, TokenScores]]:
        for rows, labels in batches:
            yield rows.sentences > 0, _read(self.network, self._weights, rows, labels)

    def type_units(self, passage: Passage) -> NDArray[np.float32]:
        """`[word, unit]`, of which the scores of types are a linear function."""
        return np.concatenate(
            [
                np.asarray(_vectors(self.network, self._weights, rows, labels)[-1])[
                    rows.sentences > 0
                ]
                for rows, labels in self.batches(passage, _ROWS)
            ]
        )

    def with_top(self, top: Mapping[str, NDArray], network: Network) -> "SpanEncoder":
        """The same encoder under other layers."""
        return SpanEncoder(network, self.base, {**self._stored, **top}, self.options)

    def batches(self, passage: Passage, size: int) -> Iterator[tuple[WindowRows, Ints]]:
        """The network's input, `size` rows at a time: the pieces, and each slot's labels."""
        text, labels = tokenise(passage, self.base), label_buckets(passage, self.network)
        rows, shape = fill_rows([text], self.options.window), (size, self.options.window)
        for start in noting(range(0, max(len(rows), 1), size), len(passage.text), "encoded"):
            laid = lay_out([text], rows[start : start + size], shape, self.base.marks)
            inside, labels = np.split(labels, [np.count_nonzero(laid.sentences)])
            yield laid, in_slots(inside, laid)

    @cached_property
    def tuned(self) -> dict[str, jax.Array]:
        """The weights that learnt."""
        return jax.device_put(restore(self._stored, self.base.weights))

    @cached_property
    def top(self) -> dict[str, NDArray]:
        """Those of the layers on top, in NumPy."""
        return {name: array for name, array in self._stored.items() if name.startswith("top.")}

    @cached_property
    def frozen(self) -> dict[str, jax.Array]:
        """The rest of the base's."""
        weights = self.base.weights
        return jax.device_put({name: weights[name] for name in weights if name not in self._stored})

    def with_weights(self, tuned: Mapping[str, NDArray]) -> "SpanEncoder":
        """What has changed is stored whole, as rounding might undo a small change."""
        changed = {name for name in tuned if not np.array_equal(tuned[name], self.tuned[name])}
        stored = without(self._stored, changed) | {name: tuned[name] for name in sorted(changed)}
        return SpanEncoder(self.network, self.base, stored, self.options)

    @property
    def _weights(self) -> Weights:
        return self.frozen | self.tuned


def set_up(
    recipe: JointSettings, types: Sequence[str], labels: Labels, base: Pretrained | None = None
) -> tuple[Network, Pretrained]:
    """The network that a recipe describes, and the encoder that it starts from."""
    options = recipe.encoder
    base = base or load_pretrained(options.base, options.revision)
    for key, wanted, most in (
        ("window", options.window, base.longest_window),
        ("fine_tuning.layers", options.fine_tuning.layers, base.architecture.layers),
    ):
        if wanted > most:
            raise EvgraphError(
                f"encoder.{key} is {wanted}, and {options.base} allows at most {most}. Lower it."
            )
    traits, longest = len(recipe.proposer.traits), recipe.candidates.longest_span
    counts = {task: len(names) for task, names in sorted(labels.items())}
    roles = counts.pop(ARGUMENTS, 0)
    cued = tuple(type_keys(types).tolist()) if recipe.cues else ()
    sizes = len(types), traits, longest, tuple(counts.items()), roles
    return Network(base.architecture, *sizes, cued), base
