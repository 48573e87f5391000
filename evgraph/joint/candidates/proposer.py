"""The span proposer: a cheap model that says which spans deserve a place in the graph.

p(span, type) = p(type | head word) · p(span | its head word heads a mention)

Both parts are log-linear. The first also sees word vectors, which carry it to unseen words.
A third guesses traits of a mention, such as being generic, as features for the graph.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Floats, Ints
from evgraph.errors import EvgraphError
from evgraph.joint.features.spans import Passage, Spans
from evgraph.joint.features.table import KeyTable
from evgraph.joint.neural.encoding import Encoding
from evgraph.joint.settings import JointSettings

_BLOCK = 8192  # rows whose features are held at once


@dataclass(frozen=True)
class Proposer:
    """The weights of the three models.

    Attributes:
        words: For each feature of a word, and each type.
        vectors: `[dimension, type]`, for the recipe's vectors, end to end.
        extents: For each feature of a span.
        traits: For each feature of a mention, and each of the recipe's traits.
    """

    words: KeyTable
    vectors: Floats
    extents: KeyTable
    traits: KeyTable

    def type_probabilities(self, passage: Passage, tokens: Ints, recipe: JointSettings) -> Floats:
        """`[token, type]`, the probability that each token heads a mention of each type."""
        return against_none(self.type_scores(passage, tokens, recipe))

    def type_scores(self, passage: Passage, tokens: Ints, recipe: JointSettings) -> Floats:
        scores = np.zeros((len(tokens), self.vectors.shape[1]))
        for start in range(0, len(tokens), _BLOCK):
            words = single_words(passage, tokens[start : start + _BLOCK])
            vectors = word_vectors(words, recipe)
            if vectors.shape[1] != len(self.vectors):
                raise EvgraphError(
                    f"The model was not trained with the vectors of {recipe.pipeline}. "
                    "Restore its recipe.toml, or train it again."
                )
            of_features = self.words[recipe.templates["word"].keys(words)].sum(axis=1)
            # einsum, unlike BLAS, starts no threads to compete with JAX's.
            of_vectors = np.einsum("wd,td->wt", vectors, self.vectors.T.copy())
            scores[start : start + _BLOCK] = of_features + of_vectors
        return scores

    def propose(self, passage: Passage, recipe: JointSettings) -> tuple[Spans, Floats]:
        """The likely spans in text order, and `[span, type]`, their probabilities."""
        options = recipe.proposer
        tokens = possible_heads(passage)
        by_type = self.type_probabilities(passage, tokens, recipe)
        likely = by_type.sum(axis=1) >= options.least_probability
        spans, owner = spans_around(passage, tokens[likely], recipe.candidates.longest_span)
        odds = np.exp(self.extent_scores(spans, recipe))
        priors = by_type[likely][owner] * (odds / np.bincount(owner, odds)[owner])[:, None]
        kept = np.flatnonzero(priors.sum(axis=1) >= options.least_probability)
        kept = kept[np.lexsort((spans.last[kept], spans.first[kept]))]
        return spans.select(kept), priors[kept]

    def trait_probabilities(self, spans: Spans, recipe: JointSettings) -> dict[str, Floats]:
        scores = self.trait_scores(spans, recipe)
        return dict(zip(recipe.proposer.traits, 1 / (1 + np.exp(-scores.T)), strict=True))

    def trait_scores(self, spans: Spans, recipe: JointSettings) -> Floats:
        return self.traits[recipe.templates["trait"].keys(spans)].sum(axis=1)

    def extent_scores(self, spans: Spans, recipe: JointSettings) -> Floats:
        templates, scores = recipe.templates["extent"], np.zeros(len(spans))
        for start in range(0, len(spans), _BLOCK):
            rows = np.arange(start, min(start + _BLOCK, len(spans)))
            scores[rows] = self.extents[templates.keys(spans.select(rows))].sum(axis=1)
        return scores

    def encoding(self, spans: Spans, recipe: JointSettings) -> Encoding | None:
        """What an encoder says of the spans, if the model has one."""
        return None

    def to_arrays(self) -> dict[str, NDArray]:
        tables = self.words.to_arrays("proposer.words") | self.extents.to_arrays("proposer.extents")
        return (
            tables | self.traits.to_arrays("proposer.traits") | {"proposer.vectors": self.vectors}
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> "Proposer":
        return cls(
            KeyTable.from_arrays(arrays, "proposer.words"),
            arrays["proposer.vectors"],
            KeyTable.from_arrays(arrays, "proposer.extents"),
            KeyTable.from_arrays(arrays, "proposer.traits"),
        )


def against_none(scores: Any) -> Any:
    """The probabilities of types, from their log-odds against no event. In NumPy or JAX."""
    xp = scores.__array_namespace__()
    odds = xp.exp(xp.minimum(scores, 30))
    return odds / (1 + odds.sum(axis=1, keepdims=True))


def among(weights: Any, allowed: Any) -> Any:
    """The probabilities of the types of mentions that are known to have an `allowed` one."""
    weights = (weights + 1e-9) * allowed
    return weights / weights.sum(axis=1, keepdims=True)


def possible_heads(passage: Passage) -> Ints:
    return np.flatnonzero(~passage.syntax.is_punctuation)


def single_words(passage: Passage, tokens: Ints) -> Spans:
    return Spans(passage, tokens, tokens, tokens)


def word_vectors(words: Spans, recipe: JointSettings) -> Floats:
    nothing = np.zeros((len(words), 0), np.float32)
    return np.hstack([nothing, *map(words.vectors, recipe.proposer.vectors)])


def spans_around(passage: Passage, heads: Ints, longest: int) -> tuple[Spans, Ints]:
    """Every span of up to `longest` tokens that one of `heads` heads, and which one does."""
    syntax = passage.syntax
    left, right = np.nonzero(np.add.outer(np.arange(longest), np.arange(longest)) < longest)
    owner = np.repeat(np.arange(len(heads)), len(left))
    head = heads[owner]
    first, last = head - np.tile(left, len(heads)), head + np.tile(right, len(heads))
    kept = np.flatnonzero(
        (first >= syntax.sentence_start[head]) & (last < syntax.sentence_end[head])
    )
    kept = kept[~(syntax.is_punctuation[first[kept]] | syntax.is_punctuation[last[kept]])]
    kept = kept[syntax.heads(first[kept], last[kept]) == head[kept]]
    return Spans(passage, first[kept], last[kept], head[kept]), owner[kept]
