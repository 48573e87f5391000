"""The proposer of a model with an encoder: each score is a blend of the sparse and the neural."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Floats, Ints
from evgraph.joint.candidates.proposer import Proposer, spans_around
from evgraph.joint.features.spans import Passage, Spans
from evgraph.joint.neural.encoding import Encoding
from evgraph.joint.neural.span_encoder import SpanEncoder
from evgraph.joint.settings import JointSettings


@dataclass(frozen=True)
class NeuralProposer(Proposer):
    encoder: SpanEncoder

    @classmethod
    def over(cls, sparse: Proposer, encoder: SpanEncoder) -> "NeuralProposer":
        return cls(sparse.words, sparse.vectors, sparse.extents, sparse.traits, encoder)

    def type_scores(self, passage: Passage, tokens: Ints, recipe: JointSettings) -> Floats:
        neural = self.encoder.read(passage).types[tokens]
        return blend(super().type_scores(passage, tokens, recipe), neural, recipe.encoder.share)

    def extent_scores(self, spans: Spans, recipe: JointSettings) -> Floats:
        share = recipe.encoder.boundary_share
        return blend(super().extent_scores(spans, recipe), self._extents(spans), share)

    def trait_scores(self, spans: Spans, recipe: JointSettings) -> Floats:
        neural = self.encoder.read(spans.passage).traits[spans.head]
        return blend(super().trait_scores(spans, recipe), neural, recipe.encoder.share)

    def encoding(self, spans: Spans, recipe: JointSettings) -> Encoding:
        encoder, tokens = self.encoder, self.encoder.read(spans.passage)
        distinct, rows = np.unique(spans.head, return_inverse=True)
        rivals, owner = spans_around(spans.passage, distinct, recipe.candidates.longest_span)
        totals = np.bincount(owner, np.exp(self._extents(rivals)), len(distinct))
        chosen = self._extents(spans)
        # A span that the user brought may be none of its head's rivals.
        extents = chosen - np.log(np.maximum(totals[rows], np.exp(chosen)))
        words = encoder.word_vectors([spans.syntax.words[head] for head in distinct])
        options = recipe.encoder
        evidence = (
            options.share * tokens.types[spans.head] + options.boundary_share * extents[:, None]
        )
        columns = encoder.network.label_columns
        return Encoding(
            tokens, spans.head, words[rows], evidence, encoder.top, columns, encoder.word_vectors
        )

    def to_arrays(self) -> dict[str, NDArray]:
        return super().to_arrays() | self.encoder.to_arrays()

    def _extents(self, spans: Spans) -> Floats:
        scores = self.encoder.read(spans.passage)
        furthest = scores.left.shape[1] - 1
        left = scores.left[spans.head, np.minimum(spans.head - spans.first, furthest)]
        right = scores.right[spans.head, np.minimum(spans.last - spans.head, furthest)]
        return (left + right).astype(float)


def blend(sparse: Any, neural: Any, share: float) -> Any:
    return sparse + share * (neural - sparse)
