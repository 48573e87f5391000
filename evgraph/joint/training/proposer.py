"""Fitting the span proposer: three convex problems, by L-BFGS, on any subset of the documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray
from scipy import sparse

from evgraph.arrays import Floats, Hashes, Ints
from evgraph.joint.candidates.annotation import UNKNOWN, Annotation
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


@dataclass(frozen=True)
class _Design:
    """The features of many rows.

    Attributes:
        documents: The one that each row comes from.
        start, offsets: A trained model's weights, if any, and what they give each row.
    """

    keys: Hashes
    matrix: sparse.csr_array
    documents: Ints
    start: KeyTable | None
    offsets: Floats

    @classmethod
    def of(cls, blocks: Sequence[Hashes], least_count: int, start: KeyTable | None) -> "_Design":
        keys, counts = np.unique_counts(np.concatenate([block.ravel() for block in blocks]))
        keys = keys[(counts >= least_count) & (keys != ABSENT)]
        table = KeyTable(keys, np.zeros(len(keys)))
        matrix = sparse.vstack([_indicators(table.rows(block), len(keys)) for block in blocks])
        documents = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
        offsets = np.zeros(len(documents), np.float32)
        if start is not None:
            offsets = np.concatenate([start[block].sum(axis=1) for block in blocks])
        return cls(keys, matrix.tocsr(), documents, start, offsets)

    def table(self, change: Floats) -> KeyTable:
        kept = (np.abs(change) > _NEGLIGIBLE).any(axis=tuple(range(1, change.ndim)))
        table = KeyTable(self.keys[kept], change[kept])
        table = table if self.start is None else table + self.start
        return table.with_values(table.values.astype(np.float16))


class ProposerTrainer:
    """Extracts the features once, so that each fold costs only its optimisation.

    Args:
        start: A trained proposer. The penalty is then on the change from its weights.
    """

    def __init__(
        self,
        annotations: Sequence[Annotation],
        recipe: JointRecipe,
        seed: int,
        start: Proposer | None,
    ) -> None:
        self._recipe, self._start = recipe, start
        self._extract_words(annotations, np.random.default_rng(seed))
        self._extract_extents(annotations)
        self._extract_traits(annotations)

    def fit(self, documents: NDArray[np.bool_]) -> Proposer:
        """A proposer that has seen only the chosen documents."""
        return Proposer(
            *self._fit_words(documents), self._fit_extents(documents), self._fit_traits(documents)
        )

    def _design(self, blocks: Sequence[Hashes], table: str) -> _Design:
        return _Design.of(
            blocks, self._recipe.proposer.least_count, getattr(self._start, table, None)
        )

    def _extract_words(self, annotations: Sequence[Annotation], rng: np.random.Generator) -> None:
        options = self._recipe.proposer
        lemmas = np.concatenate([gold.spans["head.lemma"].values[:, 0] for gold in annotations])
        keys, allowed, importance, vectors = [], [], [], []
        for gold in annotations:
            passage = gold.spans.passage
            # Words that never head a mention teach little, so a sample stands for them.
            tokens = possible_heads(passage)
            is_known = np.isin(passage.syntax.parse.labels["lemma"][tokens], lemmas)
            share = np.where(is_known, 1, options.sample_rate)
            sampled = rng.random(len(tokens)) < share
            words = single_words(passage, tokens[sampled])
            keys.append(self._recipe.templates["word"].keys(words))
            allowed.append(gold.head_labels[words.head])
            importance.append(1 / share[sampled])
            vectors += [word_vectors(words, self._recipe)] if len(words) else []
        self._words = self._design(keys, "words")
        self._allowed = np.concatenate(allowed)
        self._importance = np.concatenate(importance).astype(np.float32)
        self._vectors = np.concatenate(vectors or [np.zeros((0, 0), np.float32)])

    def _extract_extents(self, annotations: Sequence[Annotation]) -> None:
        keys, owners, correct = [], [], []
        heads_so_far = 0
        for gold in annotations:
            heads = np.unique(gold.spans.head)
            spans, owner = spans_around(
                gold.spans.passage, heads, self._recipe.candidates.longest_span
            )
            is_gold = gold.find(spans) != UNKNOWN
            reachable = np.isin(owner, owner[is_gold])
            keys.append(self._recipe.templates["extent"].keys(spans.select(reachable)))
            owners.append(heads_so_far + owner[reachable])
            correct.append(is_gold[reachable])
            heads_so_far += len(heads)
        self._extents = self._design(keys, "extents")
        self._owners, self._correct = np.concatenate(owners), np.concatenate(correct)

    def _extract_traits(self, annotations: Sequence[Annotation]) -> None:
        traits, templates = self._recipe.proposer.traits, self._recipe.templates["trait"]
        self._traits = self._design([templates.keys(gold.spans) for gold in annotations], "traits")
        labels = np.zeros((2, len(self._traits.documents), len(traits)), np.float32)
        for column, definition in enumerate(traits.values()):
            labels[..., column] = np.hstack([gold.trait(definition) for gold in annotations])
        self._has_trait, self._trait_known = labels

    def _fit_words(self, documents: NDArray[np.bool_]) -> tuple[KeyTable, Floats]:
        options, rows = self._recipe.proposer, documents[self._words.documents]
        vectors, allowed = self._vectors[rows], self._allowed[rows]
        importance, offsets = self._importance[rows], _as_columns(self._words.offsets[rows])
        if self._start:
            offsets = offsets + vectors @ self._start.vectors
        vectors *= np.float32(options.vector_scale)
        of_features, of_vectors = map(
            _by_type,
            fit_linear(
                [self._words.matrix[rows], vectors],
                _word_losses,
                (allowed, importance, offsets),
                l2=options.word_l2,
                importance=np.broadcast_to(importance[:, None], allowed.shape),
            ),
        )
        of_vectors *= np.float32(options.vector_scale)
        return self._words.table(of_features), of_vectors + getattr(self._start, "vectors", 0)

    def _fit_extents(self, documents: NDArray[np.bool_]) -> KeyTable:
        rows = documents[self._extents.documents]
        owners = np.unique_inverse(self._owners[rows]).inverse_indices
        (change,) = fit_linear(
            [self._extents.matrix[rows]],
            _extent_losses,
            (owners, self._correct[rows], self._extents.offsets[rows]),
            l2=self._recipe.proposer.extent_l2,
            importance=np.ones(len(owners), np.float32),
        )
        return self._extents.table(change)

    def _fit_traits(self, documents: NDArray[np.bool_]) -> KeyTable:
        rows = documents[self._traits.documents]
        known = self._trait_known[rows]
        (change,) = fit_linear(
            [self._traits.matrix[rows]],
            logistic_losses,
            (self._has_trait[rows], _as_columns(self._traits.offsets[rows]), known),
            l2=self._recipe.proposer.trait_l2,
            importance=known,
        )
        return self._traits.table(change)


def _by_type(columns: Any) -> Any:
    """The first column is shared by all types: what marks one kind of event marks others."""
    return columns[:, :1] + columns[:, 1:]


def _word_losses(scores: Array, allowed: Array, importance: Array, offsets: Array) -> Array:
    odds = jnp.exp(jnp.clip(_by_type(scores) + offsets, -30, 30))
    correct = allowed[:, 0] + (odds * allowed[:, 1:]).sum(axis=1)
    return importance * (jnp.log1p(odds.sum(axis=1)) - jnp.log(correct))


def _extent_losses(scores: Array, owners: Array, correct: Array, offsets: Array) -> Array:
    """For each head word. There are fewer of them than rows, and the rest get 0."""
    odds = jnp.exp(jnp.clip(scores + offsets, -30, 30))
    totals = jax.ops.segment_sum(jnp.column_stack([odds, odds * correct]), owners, len(odds))
    total, of_correct = jnp.log(jnp.where(totals > 0, totals, 1)).T
    return total - of_correct


def _as_columns(offsets: Floats) -> Floats:
    return offsets if offsets.ndim > 1 else offsets[:, None]


def _indicators(columns: Ints, width: int) -> sparse.csr_array:
    """A row for each row of `columns`, with ones at those that are below `width`."""
    present = columns < width
    starts = np.concatenate([[0], present.sum(axis=1).cumsum()]).astype(np.int32)
    entries = np.ones(starts[-1], np.float32), columns[present].astype(np.int32), starts
    return sparse.csr_array(entries, (len(columns), width))
