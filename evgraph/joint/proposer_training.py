"""Fitting the span proposer: two convex problems, by L-BFGS, on any subset of the documents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from evgraph.joint.annotation import UNKNOWN, Annotation
from evgraph.joint.features.columns import ABSENT
from evgraph.joint.features.pairs import Floats
from evgraph.joint.features.syntax import unit_vectors
from evgraph.joint.features.table import KeyTable
from evgraph.joint.proposer import (
    Proposer,
    possible_heads,
    role_weights,
    single_words,
    spans_around,
)
from evgraph.joint.recipe import JointRecipe
from evgraph.text.parse import Hashes, Ints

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
        matrix = sparse.vstack([indicator_matrix(table.rows(own), len(keys)) for own in blocks])
        return cls(keys, matrix.tocsr(), np.repeat(np.arange(len(blocks)), list(map(len, blocks))))

    def table(self, weights: Floats) -> KeyTable:
        kept = np.abs(weights).max(axis=tuple(range(1, weights.ndim))) > _NEGLIGIBLE
        return KeyTable(self.keys[kept], weights[kept].astype(np.float16))


class ProposerTrainer:
    """Extracts the features once, so that each fold costs only its optimisation."""

    def __init__(self, annotations: Sequence[Annotation], recipe: JointRecipe, seed: int) -> None:
        self._recipe = recipe
        self._extract_words(annotations, np.random.default_rng(seed))
        self._extract_extents(annotations)

    def fit(self, documents: NDArray[np.bool_]) -> Proposer:
        """A proposer that has seen only the chosen documents."""
        return Proposer(*self._fit_words(documents), self._fit_extents(documents))

    def _extract_words(self, annotations: Sequence[Annotation], rng: np.random.Generator) -> None:
        options = self._recipe.proposer
        lemmas = np.concatenate([gold.spans["head.lemma"].values[:, 0] for gold in annotations])
        vectors = annotations[0].spans.syntax.parse.vocab.vectors.data
        keys, allowed, importance, roles = [], [], [], []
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
            rows = np.append(
                np.where(parse.vector_rows < 0, len(vectors), parse.vector_rows), [len(vectors)] * 2
            )
            roles.append(
                [
                    indicator_matrix(
                        rows[words.tokens(role)], len(vectors), role_weights(words, role)
                    )
                    for role in options.vectors
                ]
            )
        self._words = _Design.of(keys, options.least_count)
        self._allowed = np.concatenate(allowed)
        self._importance = np.concatenate(importance).astype(np.float32)
        stacked = [sparse.vstack(blocks).tocsr() for blocks in zip(*roles, strict=True)]
        used = np.unique(np.concatenate([np.zeros(0, int), *(role.indices for role in stacked)]))
        self._vectors = unit_vectors(vectors, used) * np.float32(options.vector_scale)
        self._word_matrix = sparse.hstack(
            [self._words.matrix, *(role[:, used] for role in stacked)]
        ).tocsr()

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

    def _fit_words(self, documents: NDArray[np.bool_]) -> tuple[KeyTable, Floats]:
        options = self._recipe.proposer
        rows = documents[self._words.documents]
        matrix, allowed = self._word_matrix[rows], self._allowed[rows]
        importance = self._importance[rows, None]
        is_head = allowed.any(axis=1, keepdims=True)
        features, types = len(self._words.keys), allowed.shape[1]
        roles, (used, dimensions) = len(options.vectors), self._vectors.shape

        def split(free: Floats) -> tuple[Floats, Floats]:
            # The first column is shared by all types: what marks one kind of event marks others.
            weights = free[:, :1] + free[:, 1:]
            return weights[:features], weights[features:].reshape(roles, dimensions, types)

        def objective(free: Floats) -> tuple[float, Floats]:
            of_features, of_vectors = split(free)
            of_words = (self._vectors @ of_vectors).reshape(-1, types)
            odds = np.exp(np.clip(matrix @ np.concatenate([of_features, of_words]), -60, 60))
            total = 1 + odds.sum(axis=1, keepdims=True)
            correct = (odds * allowed).sum(axis=1, keepdims=True) + ~is_head
            gradient = matrix.T @ (
                importance * odds * (1 / total - allowed / correct.astype(np.float32))
            )
            by_role = self._vectors.T @ gradient[features:].reshape(roles, used, types)
            gradient = np.concatenate([gradient[:features], by_role.reshape(-1, types)])
            loss = (importance * np.log(total / correct)).sum(dtype=float)
            return loss, np.column_stack([gradient.sum(axis=1), gradient])

        counts = np.concatenate(
            [
                (matrix.T @ importance)[:features, 0],
                np.full(
                    roles * dimensions,
                    importance.sum() * options.vector_scale**2 / max(dimensions, 1),
                ),
            ]
        )
        free = _minimise(objective, np.repeat(counts[:, None], 1 + types, axis=1), options.word_l2)
        of_features, of_vectors = split(free)
        return self._words.table(of_features), (of_vectors * options.vector_scale).astype(
            np.float32
        )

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


def indicator_matrix(columns: Ints, width: int, values: Floats | None = None) -> sparse.csr_array:
    """A row for each row of `columns`, with entries at those that are below `width`."""
    present = columns < width
    data = (
        np.ones(present.sum(), np.float32) if values is None else values[present].astype(np.float32)
    )
    starts = np.concatenate([[0], present.sum(axis=1).cumsum()]).astype(np.int32)
    return sparse.csr_array(
        (data, columns[present].astype(np.int32), starts), (len(columns), width)
    )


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
