"""Fitting the span proposer: three convex problems, by L-BFGS, on any subset of the documents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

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

_STEPS = 80
_NEGLIGIBLE = 0.01  # weights that stay below this are dropped, to keep models small


@dataclass(frozen=True)
class _Design:
    """The features of many rows, and the document that each row comes from."""

    keys: Hashes
    matrix: sparse.csr_array
    documents: Ints

    @classmethod
    def of(cls, blocks: Sequence[Hashes], least_count: int) -> "_Design":
        keys, counts = np.unique(
            np.concatenate([own.ravel() for own in blocks]), return_counts=True
        )
        keys = keys[(counts >= least_count) & (keys != ABSENT)]
        table = KeyTable(keys, np.zeros(len(keys)))
        matrix = sparse.vstack([_indicators(table.rows(own), len(keys)) for own in blocks])
        return cls(keys, matrix.tocsr(), np.repeat(np.arange(len(blocks)), list(map(len, blocks))))

    def table(self, weights: Floats) -> KeyTable:
        kept = (np.abs(weights) > _NEGLIGIBLE).any(axis=tuple(range(1, weights.ndim)))
        return KeyTable(self.keys[kept], weights[kept].astype(np.float16))


class ProposerTrainer:
    """Extracts the features once, so that each fold costs only its optimisation."""

    def __init__(self, annotations: Sequence[Annotation], recipe: JointRecipe, seed: int) -> None:
        self._recipe = recipe
        self._extract_words(annotations, np.random.default_rng(seed))
        self._extract_extents(annotations)
        self._extract_traits(annotations)

    def fit(self, documents: NDArray[np.bool_]) -> Proposer:
        """A proposer that has seen only the chosen documents."""
        return Proposer(
            *self._fit_words(documents), self._fit_extents(documents), self._fit_traits(documents)
        )

    def _extract_words(self, annotations: Sequence[Annotation], rng: np.random.Generator) -> None:
        options = self._recipe.proposer
        lemmas = np.concatenate([gold.spans["head.lemma"].values[:, 0] for gold in annotations])
        keys, allowed, importance, vectors = [], [], [], []
        for gold in annotations:
            passage = gold.spans.passage
            parse = passage.syntax.parse
            # Words that never head a mention teach little, so a sample stands for them.
            tokens = possible_heads(passage)
            share = np.where(np.isin(parse.labels["lemma"][tokens], lemmas), 1, options.sample_rate)
            sampled = rng.random(len(tokens)) < share
            words = single_words(passage, tokens[sampled])
            types = np.zeros((len(parse), gold.types.shape[1]), bool)
            np.logical_or.at(types, gold.spans.head, gold.types)
            keys.append(self._recipe.templates["word"].keys(words))
            allowed.append(types[words.head])
            importance.append(1 / share[sampled])
            vectors += [word_vectors(words, self._recipe)] if len(words) else []
        self._words = _Design.of(keys, options.least_count)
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
        self._extents = _Design.of(keys, self._recipe.proposer.least_count)
        self._owners, self._correct = np.concatenate(owners), np.concatenate(correct)

    def _extract_traits(self, annotations: Sequence[Annotation]) -> None:
        options, templates = self._recipe.proposer, self._recipe.templates["trait"]
        keys = [templates.keys(gold.spans) for gold in annotations]
        self._traits = _Design.of(keys, options.least_count)
        labels = np.zeros((2, len(self._traits.documents), len(options.traits)), np.float32)
        for column, definition in enumerate(options.traits.values()):
            labels[..., column] = np.hstack([gold.trait(definition) for gold in annotations])
        self._has_trait, self._trait_known = labels

    def _fit_traits(self, documents: NDArray[np.bool_]) -> KeyTable:
        rows = documents[self._traits.documents]
        matrix, has, known = (
            self._traits.matrix[rows],
            self._has_trait[rows],
            self._trait_known[rows],
        )

        def objective(weights: Floats) -> tuple[float, Floats]:
            scores = matrix @ weights
            loss = (known * (np.logaddexp(0, scores) - has * scores)).sum(dtype=float)
            return loss, matrix.T @ (known * (special.expit(scores) - has))

        weights = _minimise(objective, matrix.T @ known, self._recipe.proposer.trait_l2)
        return self._traits.table(weights)

    def _fit_words(self, documents: NDArray[np.bool_]) -> tuple[KeyTable, Floats]:
        options = self._recipe.proposer
        rows = documents[self._words.documents]
        matrix, allowed = self._words.matrix[rows], self._allowed[rows]
        vectors = self._vectors[rows] * np.float32(options.vector_scale)
        importance = self._importance[rows, None]
        is_head = allowed.any(axis=1, keepdims=True)

        def split(free: Floats) -> list[Floats]:
            # The first column is shared by all types: what marks one kind of event marks others.
            return np.split(free[:, :1] + free[:, 1:], [matrix.shape[1]])

        def objective(free: Floats) -> tuple[float, Floats]:
            of_features, of_vectors = split(free)
            odds = np.exp(np.clip(matrix @ of_features + vectors @ of_vectors, -60, 60))
            total = 1 + odds.sum(axis=1, keepdims=True)
            correct = (odds * allowed).sum(axis=1, keepdims=True) + ~is_head
            errors = importance * odds * (1 / total - allowed / correct)
            gradient = np.concatenate([matrix.T @ errors, vectors.T @ errors])
            loss = (importance * np.log(total / correct)).sum(dtype=float)
            return loss, np.column_stack([gradient.sum(axis=1), gradient])

        counts = np.concatenate([matrix.T @ importance, np.square(vectors).T @ importance])
        free = _minimise(objective, counts.repeat(1 + allowed.shape[1], axis=1), options.word_l2)
        of_features, of_vectors = split(free)
        return self._words.table(of_features), of_vectors * np.float32(options.vector_scale)

    def _fit_extents(self, documents: NDArray[np.bool_]) -> KeyTable:
        rows = documents[self._extents.documents]
        matrix, correct = self._extents.matrix[rows], self._correct[rows]
        owner = np.unique(self._owners[rows], return_inverse=True)[1]

        def objective(weights: Floats) -> tuple[float, Floats]:
            odds = np.exp(np.clip(matrix @ weights, -60, 60))
            total, of_correct = np.bincount(owner, odds), np.bincount(owner, odds * correct)
            errors = odds * (1 / total[owner] - correct / of_correct[owner])
            return np.log(total / of_correct).sum(), matrix.T @ errors.astype(np.float32)

        weights = _minimise(objective, matrix.sum(axis=0), self._recipe.proposer.extent_l2)
        return self._extents.table(weights)


def _indicators(columns: Ints, width: int) -> sparse.csr_array:
    """A row for each row of `columns`, with ones at those that are below `width`."""
    present = columns < width
    starts = np.concatenate([[0], present.sum(axis=1).cumsum()]).astype(np.int32)
    entries = np.ones(starts[-1], np.float32), columns[present].astype(np.int32), starts
    return sparse.csr_array(entries, (len(columns), width))


def _minimise(
    objective: Callable[[Floats], tuple[float, Floats]], counts: Floats, l2: float
) -> Floats:
    """The weights, shaped like `counts`, that minimise the objective plus an L2 penalty."""
    if not counts.size:
        return counts
    # Common features have steep gradients. Scaling by their counts saves most of the steps.
    scale = (1 / np.sqrt(l2 + 0.01 * counts)).astype(np.float32)

    def scaled(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(scale.shape).astype(np.float32) * scale
        loss, gradient = objective(weights)
        penalty = l2 / 2 * np.square(weights).sum(dtype=float)
        return loss + penalty, ((gradient + l2 * weights) * scale).ravel().astype(float)

    options = {"maxiter": _STEPS, "maxcor": 5, "ftol": 1e-5}
    found = optimize.minimize(
        scaled, np.zeros(scale.size), jac=True, method="L-BFGS-B", options=options
    )
    return found.x.reshape(scale.shape).astype(np.float32) * scale
