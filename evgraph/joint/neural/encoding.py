"""What the network says of a document's candidates, and the features that the graph makes of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from evgraph.arrays import Floats, Ints
from evgraph.joint.neural.token_scores import TokenScores, link_scores

_BLOCK = 4096  # pairs whose vectors are held at once


@dataclass(frozen=True)
class Encoding:
    """Arrays over candidates.

    Attributes:
        heads: The scores of each one's head word.
        words: That word's unit vector out of context, which fine-tuning leaves alone.
        evidence: `[candidate, type]`, what the encoder added to the log-odds in the priors.
    """

    heads: TokenScores
    words: Floats
    evidence: Floats

    def likeness(self, earlier: Ints, later: Ints) -> Floats:
        """The cosines of the triggers' vectors."""
        return _cosines(self.heads.trigger, earlier, later)

    def link_features(self, earlier: Ints, later: Ints, given: bool) -> dict[str, Floats]:
        def best(scores: Floats) -> Floats:
            by_later = np.full(len(self.words), -np.inf)
            np.maximum.at(by_later, later, scores)
            return by_later[later]

        return link_features(self.heads, self.words, earlier, later, given, _cosines, best)


def link_features(
    heads: TokenScores,
    words: Any,
    earlier: Any,
    later: Any,
    given: Any,
    cosines: Callable[[Any, Any, Any], Any],
    best: Callable[[Any], Any],
) -> dict[str, Any]:
    """For pairs of candidates, in NumPy or JAX. A saved model finds each one's weight by name.

    Args:
        cosines: Of the vectors of `earlier` and `later`.
        best: For each pair, the highest score of any pair with its later candidate.
    """
    trigger, context, word = (
        cosines(vectors, earlier, later) for vectors in (heads.trigger, heads.context, words)
    )
    scores = link_scores(trigger, context, heads.roles[earlier, 0], heads.roles[later, 1])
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
