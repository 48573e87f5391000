"""What the network says of a document's candidates, and the features that the graph makes of it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from evgraph.arrays import Floats, Ints
from evgraph.joint.neural.token_scores import TokenScores, link_scores

_BLOCK = 4096  # pairs whose vectors are held at once


@dataclass(frozen=True)
class Encoding:
    """Arrays over candidates.

    Attributes:
        heads: The reading of each one's head word.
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
        """For pairs of candidates. A saved model finds a feature's weight by its name."""
        heads = self.heads
        trigger, context, word = (
            _cosines(own, earlier, later) for own in (heads.trigger, heads.context, self.words)
        )
        scores = link_scores(trigger, context, heads.roles[earlier, 0], heads.roles[later, 1])
        best = np.full(len(self.words), -np.inf)
        np.maximum.at(best, later, scores)
        # AdaGrad moves all weights at one pace, so these are scaled to matter about equally.
        features = {
            "score": scores / 2,
            "score, with given mentions": scores / 2 * given,
            "probability": 3 * expit(scores),
            "score less the best": (scores - best[later]) / 2,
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
