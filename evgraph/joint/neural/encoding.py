"""What the network says of a document's candidates, and the features that the graph makes of it.

Each function of features runs in NumPy and in JAX. A saved model finds their weights by name.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evgraph.arrays import Floats, Ints
from evgraph.joint.features.dense import Dense
from evgraph.joint.neural.token_scores import TokenScores, link_scores, role_scores
from evgraph.text.referents import WordVectors

_BLOCK = 4096  # pairs whose vectors are held at once
_SCORE = "encoder's score"
_TRUST = 0.7  # the weight that a score starts from, as a network is too sure of itself


@dataclass(frozen=True)
class Encoding:
    """Attributes:
    tokens: The scores of all the words of the text.
    head_tokens: Each candidate's head word.
    words: That word's unit vector out of context, which fine-tuning leaves alone.
    evidence: `[candidate, type]`, what the encoder added to the log-odds in the priors.
    top: The weights of the layers on top of the encoder.
    label_columns: Where each task's scores lie in `tokens.labels`.
        word_vectors: What `words` came from, for any other words.
    """

    tokens: TokenScores
    head_tokens: Ints
    words: Floats
    evidence: Floats
    top: Mapping[str, Floats]
    label_columns: Mapping[str, slice]
    word_vectors: WordVectors

    @cached_property
    def heads(self) -> TokenScores:
        return TokenScores(*(scores[self.head_tokens] for scores in self.tokens))

    def likeness(self, earlier: Ints, later: Ints) -> Floats:
        """The cosines of the triggers' vectors."""
        return _cosines(self.heads.trigger, earlier, later)

    def mean_link_score(self, later: int, earlier: list[int]) -> float:
        heads = self.heads
        trigger, context = (at[earlier] @ at[later] for at in (heads.trigger, heads.context))
        ends = heads.link_ends[earlier, 0], heads.link_ends[later, 1]
        return float(link_scores(trigger, context, *ends).mean())

    def role_scores(self, triggers: Ints, words: Ints, paths: Ints) -> Floats:
        """`[pair, role]`."""
        scores = np.zeros((len(words), len(self.top["top.roles.bias"])), np.float32)
        for start in range(0, len(words), _BLOCK):
            block = slice(start, start + _BLOCK)
            ends = self.tokens.governor[triggers[block]], self.tokens.filler[words[block]]
            scores[block] = role_scores(self.top, *ends, paths[block])
        return scores

    def of_links(self, cells: Ints, earlier: Ints, later: Ints, given: bool) -> Dense:
        def best(scores: Floats) -> Floats:
            by_later = np.full(len(self.words), -np.inf)
            np.maximum.at(by_later, later, scores)
            return by_later[later]

        features = link_features(self.heads, self.words, earlier, later, given, _cosines, best)
        return Dense.of("link", cells, features, np.column_stack([earlier, later]))

    def of_labels(self, cells: Ints, candidates: Ints, columns: Ints) -> Dense:
        reads = np.column_stack([self.head_tokens[candidates], columns])
        return Dense.of("label", cells, label_features(self.tokens, reads), reads, _TRUST)

    def of_arguments(
        self, cells: Ints, candidates: Ints, words: Ints, roles: Ints, paths: Ints
    ) -> Dense:
        reads = np.column_stack([self.head_tokens[candidates], words, roles, paths])
        features = argument_features(self.top, self.tokens, reads)
        return Dense.of("argument", cells, features, reads, _TRUST)


def label_features(tokens: TokenScores, reads: Any) -> dict[str, Any]:
    """A row of `reads` is a word, and a label's column."""
    return {_SCORE: tokens.labels[reads[:, 0], reads[:, 1]]}


def argument_features(top: Mapping[str, Any], tokens: TokenScores, reads: Any) -> dict[str, Any]:
    """A row of `reads` is a trigger, a word, a role, and the buckets of their path."""
    scores = role_scores(
        top, tokens.governor[reads[:, 0]], tokens.filler[reads[:, 1]], reads[:, 3:]
    )
    return {_SCORE: scores[np.arange(len(reads)), reads[:, 2]]}


def link_features(
    heads: TokenScores,
    words: Any,
    earlier: Any,
    later: Any,
    given: Any,
    cosines: Callable[[Any, Any, Any], Any],
    best: Callable[[Any], Any],
) -> dict[str, Any]:
    """For pairs of candidates.

    Args:
        cosines: Of the vectors of `earlier` and `later`.
        best: For each pair, the highest score of any pair with its later candidate.
    """
    trigger, context, word = (
        cosines(vectors, earlier, later) for vectors in (heads.trigger, heads.context, words)
    )
    scores = link_scores(trigger, context, heads.link_ends[earlier, 0], heads.link_ends[later, 1])
    # AdaGrad moves all weights at one pace, so these are scaled to matter about equally.
    features = {
        "score": scores / 2,
        "score, with given mentions": scores / 2 * given,
        "probability": 1.5 * (1 + scores.__array_namespace__().tanh(scores / 2)),
        "score less the best": (scores - best(scores)) / 2,
        "cosine of triggers": 3 * trigger,
        "cosine of contexts": 3 * context,
        "product of those cosines": 3 * trigger * context,
        "cosine of words": 3 * word,
        "cosine of words, up to a half": 6 * word.clip(0, 0.5),
    }
    return {f"encoder's {name}": values for name, values in features.items()}


def _cosines(vectors: Floats, earlier: Ints, later: Ints) -> Floats:
    cosines = np.zeros(len(later), np.float32)
    for start in range(0, len(later), _BLOCK):
        block = slice(start, start + _BLOCK)
        cosines[block] = np.einsum("pd,pd->p", vectors[earlier[block]], vectors[later[block]])
    return cosines
