"""Fitting the span proposer: three convex problems, by L-BFGS, on any subset of the documents.

Where the annotation is silent, a trained proposer is held to what it used to say. Otherwise a few
corrections, which are all exceptions, would be taken for the rule.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray
from scipy import sparse, special

from evgraph.arrays import Floats, Hashes, Ints
from evgraph.joint.candidates.annotation import UNKNOWN, Annotation
from evgraph.joint.candidates.neural_proposer import NeuralProposer
from evgraph.joint.candidates.proposer import (
    Proposer,
    possible_heads,
    single_words,
    spans_around,
    word_vectors,
)
from evgraph.joint.features.columns import ABSENT
from evgraph.joint.features.table import KeyTable
from evgraph.joint.recipe import JointRecipe
from evgraph.learn.convex import fit_linear, logistic_losses

_NEGLIGIBLE = 0.01  # weights that stay below this are dropped, to keep models small
_CORRECTION, _MEMORY = 3.0, 0.3  # what each counts for, beside an annotated word
# Corrections have no other counterweight, so there memory is firmer: each stated event is set
# against this many remembered words, unless that would make one count for more than a correction.
_WORDS_AN_EVENT = 120
_LIKE_CORRECTED = 0.05  # the share of memory for such a word: the user may have left it wrong
# With little data, vectors carry more and the types move apart.
_VECTOR_GAIN, _UNIT_SCALE, _SHARED = 2.7, 0.5, 0.2
_LIKELY = 0.3  # a word that used to head a mention this probably keeps its boundaries


@dataclass(frozen=True)
class _Design:
    """The features of many rows.

    Attributes:
        documents: The one that each row comes from.
        start: A trained model's weights, if any.
        share: The part of the scores that these weights decide, beside an encoder's.
    """

    keys: Hashes
    matrix: sparse.csr_array
    documents: Ints
    start: KeyTable | None
    share: float

    @classmethod
    def of(
        cls, blocks: Sequence[Hashes], least_count: int, start: KeyTable | None, share: float
    ) -> "_Design":
        keys, counts = np.unique_counts(np.concatenate([block.ravel() for block in blocks]))
        keys = keys[(counts >= least_count) & (keys != ABSENT) & (share > 0)]
        table = KeyTable(keys, np.zeros(len(keys)))
        matrix = sparse.vstack([_indicators(table.rows(block), len(keys)) for block in blocks])
        documents = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
        return cls(keys, matrix.tocsr(), documents, start, share or 1)

    def table(self, change: Floats) -> KeyTable:
        kept = (np.abs(change) > _NEGLIGIBLE).any(axis=tuple(range(1, change.ndim)))
        table = KeyTable(self.keys[kept], change[kept] / self.share)
        table = table if self.start is None else table + self.start
        return table.with_values(table.values.astype(np.float16))


class ProposerTrainer:
    """Extracts the features once, so that each fold costs only its optimisation.

    Args:
        start: A trained proposer. The penalty is then on the change from its weights. If it has
            an encoder, what is fitted is the blend, and the encoder's last layer learns too.
        known_types: How many of the types, from the first, that proposer has learnt.
    """

    def __init__(
        self,
        annotations: Sequence[Annotation],
        recipe: JointRecipe,
        seed: int,
        start: Proposer | None,
        known_types: int,
    ) -> None:
        self._recipe, self._start, self._known_types = recipe, start, known_types
        self._encoder = start.encoder if isinstance(start, NeuralProposer) else None
        is_little = self._encoder or any(gold.corrected for gold in annotations)
        self._least_count = 1 if is_little else recipe.proposer.least_count
        self._vector_scale = recipe.proposer.vector_scale * (_VECTOR_GAIN if is_little else 1)
        self._shared = _SHARED if is_little else 1.0
        corrected = [gold for gold in annotations if gold.corrected]
        words = sum(len(gold.spans.syntax.parse) for gold in corrected)
        density = _WORDS_AN_EVENT * sum(map(len, corrected)) / max(words, 1)
        self._firm_memory = max(_MEMORY, _CORRECTION * min(density, 1))
        self._extract_words(annotations, np.random.default_rng(seed))
        self._extract_extents(annotations)
        self._extract_traits(annotations)

    def fit(self, documents: NDArray[np.bool_]) -> Proposer:
        """A proposer that has seen only the chosen documents."""
        words, vectors, units = self._fit_words(documents)
        fitted = Proposer(words, vectors, self._fit_extents(documents), self._fit_traits(documents))
        if not (encoder := self._encoder):
            return fitted
        last_layer = encoder.top["top.scores.weight"].astype(np.float32)
        last_layer[: units.shape[1]] += units.T / (self._recipe.encoder.share or np.inf)
        return NeuralProposer.over(
            fitted, encoder.with_top({"top.scores.weight": last_layer}, encoder.network)
        )

    def _memory_of(self, gold: Annotation) -> float:
        return self._firm_memory if gold.corrected else _MEMORY

    def _design(self, blocks: Sequence[Hashes], table: str, encoder_share: float) -> _Design:
        share = 1 - encoder_share if self._encoder else 1
        return _Design.of(blocks, self._least_count, getattr(self._start, table, None), share)

    def _extract_words(self, annotations: Sequence[Annotation], rng: np.random.Generator) -> None:
        recipe, start = self._recipe, self._start
        lemmas = np.concatenate([_stated_lemmas(gold) for gold in annotations])
        keys, rows = [], []
        for gold in annotations:
            passage, tokens = gold.spans.passage, possible_heads(gold.spans.passage)
            allowed = gold.head_labels[tokens]
            scores = np.zeros((len(tokens), allowed.shape[1] - 1 if start else 1), np.float32)
            if start:
                scores[:] = start.type_scores(passage, tokens, recipe)
            is_like_stated = np.isin(passage.syntax.parse.labels["lemma"][tokens], lemmas)
            memory = np.zeros(allowed.shape, np.float32)
            if start:
                known = self._known_types
                memory[:, : 1 + known] = _memory(scores[:, :known], allowed[:, : 1 + known])
            # Words that never head a mention teach little, so a sample stands for them.
            is_telling = is_like_stated | (memory[:, 1:].sum(axis=1) > 0.02)
            memory *= self._memory_of(gold)
            if gold.corrected:
                memory[is_like_stated] *= _LIKE_CORRECTED
            share = np.where(is_telling, 1, recipe.proposer.sample_rate)
            sampled = np.flatnonzero(rng.random(len(tokens)) < share)
            if not len(sampled):
                keys.append(np.zeros((0, 1), np.uint64))
                continue
            words, weight = single_words(passage, tokens[sampled]), 1 / share[sampled]
            keys.append(recipe.templates["word"].keys(words))
            units = np.zeros((len(words), 0), np.float32)
            if self._encoder:
                units = _UNIT_SCALE * self._encoder.type_units(passage)[words.head]
            importance = weight * np.where(allowed[sampled].all(axis=1), 0, _weight_of(gold))
            targets = allowed[sampled], importance, memory[sampled] * weight[:, None]
            rows.append((word_vectors(words, recipe), units, *targets, scores[sampled]))
        self._words = self._design(keys, "words", recipe.encoder.share)
        self._word_rows = _joined(rows)

    def _extract_extents(self, annotations: Sequence[Annotation]) -> None:
        recipe, keys, rows = self._recipe, [], []
        heads_so_far = 0
        for gold in annotations:
            heads = np.union1d(gold.spans.head, remembered := self._remembered_heads(gold))
            spans, owner = spans_around(gold.spans.passage, heads, recipe.candidates.longest_span)
            is_gold, is_remembered = gold.find(spans) != UNKNOWN, np.isin(spans.head, remembered)
            kept = np.isin(owner, owner[is_gold]) | is_remembered
            spans, owner = spans.select(kept), owner[kept]
            keys.append(recipe.templates["extent"].keys(spans))
            scores = self._start.extent_scores(spans, recipe) if self._start else 0.0 * owner
            memory = (
                self._memory_of(gold) * np.exp(scores) / np.bincount(owner, np.exp(scores))[owner]
            )
            stated = _weight_of(gold) * is_gold[kept]
            rows.append((heads_so_far + owner, stated, memory * is_remembered[kept], scores))
            heads_so_far += len(heads)
        self._extents = self._design(keys, "extents", recipe.encoder.boundary_share)
        self._extent_rows = _joined(rows)

    def _remembered_heads(self, gold: Annotation) -> Ints:
        """The words that used to head a mention, of a type on which the annotation is silent."""
        tokens = possible_heads(gold.spans.passage)
        if not (self._start and gold.unlabelled_types.any()):
            return tokens[:0]
        by_type = self._start.type_probabilities(gold.spans.passage, tokens, self._recipe)
        likely = by_type @ gold.unlabelled_types > _LIKELY
        return np.setdiff1d(tokens[likely], [*gold.spans.head, *gold.rejected])

    def _extract_traits(self, annotations: Sequence[Annotation]) -> None:
        recipe, traits = self._recipe, self._recipe.proposer.traits
        keys = [recipe.templates["trait"].keys(gold.spans) for gold in annotations]
        self._traits = self._design(keys, "traits", recipe.encoder.share)
        labels = np.zeros((3, len(self._traits.documents), len(traits)), np.float32)
        for column, definition in enumerate(traits.values()):
            labels[::2, :, column] = np.hstack([gold.trait(definition) for gold in annotations])
        if start := self._start:
            labels[1] = np.vstack([start.trait_scores(gold.spans, recipe) for gold in annotations])
        self._trait_rows = labels

    def _fit_words(self, documents: NDArray[np.bool_]) -> tuple[KeyTable, Floats, Floats]:
        options, rows = self._recipe.proposer, documents[self._words.documents]
        vectors, units, allowed, importance, memory, offsets = (at[rows] for at in self._word_rows)
        vectors *= np.float32(self._vector_scale)
        weights = importance + memory.sum(axis=1)
        of_features, of_vectors, of_units = map(
            partial(_by_type, shared=self._shared),
            fit_linear(
                [self._words.matrix[rows], vectors, units],
                _word_losses,
                (allowed, importance, memory, offsets, np.float32(self._shared)),
                l2=options.word_l2,
                importance=np.broadcast_to(weights[:, None], allowed.shape),
            ),
        )
        of_vectors *= np.float32(self._vector_scale / self._words.share)
        of_vectors += getattr(self._start, "vectors", 0)
        return self._words.table(of_features), of_vectors, _UNIT_SCALE * of_units

    def _fit_extents(self, documents: NDArray[np.bool_]) -> KeyTable:
        rows = documents[self._extents.documents]
        owners, *targets = (part[rows] for part in self._extent_rows)
        (change,) = fit_linear(
            [self._extents.matrix[rows]],
            _extent_losses,
            (np.unique_inverse(owners).inverse_indices, *targets),
            l2=self._recipe.proposer.extent_l2,
            importance=np.ones(len(owners), np.float32),
        )
        return self._extents.table(change)

    def _fit_traits(self, documents: NDArray[np.bool_]) -> KeyTable:
        rows = documents[self._traits.documents]
        has_trait, offsets, known = self._trait_rows[:, rows]
        (change,) = fit_linear(
            [self._traits.matrix[rows]],
            logistic_losses,
            (has_trait, offsets, known),
            l2=self._recipe.proposer.trait_l2,
            importance=known,
        )
        return self._traits.table(change)


def _weight_of(gold: Annotation) -> float:
    return _CORRECTION if gold.corrected else 1


def _stated_lemmas(gold: Annotation) -> Hashes:
    return gold.spans.syntax.parse.labels["lemma"][[*gold.spans.head, *gold.rejected]]


def _memory(scores: Floats, allowed: NDArray[np.bool_]) -> Floats:
    """`[word, 1 + type]`, what used to be believed among the labels that are left open."""
    beliefs = special.softmax(np.where(allowed, np.pad(scores, ((0, 0), (1, 0))), -1e4), axis=1)
    return beliefs * (allowed.sum(axis=1, keepdims=True) > 1)


def _joined(rows: Sequence[tuple[NDArray, ...]]) -> list[NDArray]:
    parts = map(np.concatenate, zip(*rows, strict=True))
    return [part.astype(np.float32) if part.dtype.kind == "f" else part for part in parts]


def _by_type(columns: Any, shared: Any) -> Any:
    """The first column is shared by all types: what marks one kind of event marks others."""
    return shared * columns[:, :1] + columns[:, 1:]


def _word_losses(
    scores: Array, allowed: Array, importance: Array, memory: Array, offsets: Array, shared: Array
) -> Array:
    scores = jnp.pad(jnp.clip(_by_type(scores, shared) + offsets, -30, 30), ((0, 0), (1, 0)))
    odds = jnp.exp(scores)
    total = jnp.log(odds.sum(axis=1))
    stated = total - jnp.log((odds * allowed).sum(axis=1))
    return importance * stated + (memory * (total[:, None] - scores)).sum(axis=1)


def _extent_losses(
    scores: Array, owners: Array, stated: Array, memory: Array, offsets: Array
) -> Array:
    """Of each span among those with its head, by how much it is stated or remembered."""
    scores = jnp.clip(scores + offsets, -30, 30)
    totals = jax.ops.segment_sum(jnp.exp(scores), owners, len(scores))
    return (stated + memory) * (jnp.log(totals[owners]) - scores)


def _indicators(columns: Ints, width: int) -> sparse.csr_array:
    """A row for each row of `columns`, with ones at those that are below `width`."""
    present = columns < width
    starts = np.concatenate([[0], present.sum(axis=1).cumsum()]).astype(np.int32)
    entries = np.ones(starts[-1], np.float32), columns[present].astype(np.int32), starts
    return sparse.csr_array(entries, (len(columns), width))
