"""The proposer of a model with an encoder: each score is a blend of the sparse and the neural."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Floats, Ints
from evgraph.joint.candidates.proposer import Proposer, spans_around
from evgraph.joint.features.spans import Passage, Spans
from evgraph.joint.neural.encoding import Encoding
from evgraph.joint.neural.token_scores import TokenScores
from evgraph.joint.recipe import JointRecipe

if TYPE_CHECKING:
    from evgraph.joint.neural.span_encoder import SpanEncoder


@dataclass(frozen=True)
class NeuralProposer(Proposer):
    reader: "SpanEncoder"

    @classmethod
    def over(cls, sparse: Proposer, reader: "SpanEncoder") -> "NeuralProposer":
        return cls(sparse.words, sparse.vectors, sparse.extents, sparse.traits, reader)

    def type_scores(self, passage: Passage, tokens: Ints, recipe: JointRecipe) -> Floats:
        neural = self.reader.read(passage).types[tokens]
        return _blend(super().type_scores(passage, tokens, recipe), neural, recipe.encoder.share)

    def extent_scores(self, spans: Spans, recipe: JointRecipe) -> Floats:
        share = recipe.encoder.boundary_share
        return _blend(super().extent_scores(spans, recipe), self._extents(spans), share)

    def trait_scores(self, spans: Spans, recipe: JointRecipe) -> Floats:
        neural = self.reader.read(spans.passage).traits[spans.head]
        return _blend(super().trait_scores(spans, recipe), neural, recipe.encoder.share)

    def encoding(self, spans: Spans, recipe: JointRecipe) -> Encoding:
        heads = TokenScores(*(own[spans.head] for own in self.reader.read(spans.passage)))
        distinct, rows = np.unique(spans.head, return_inverse=True)
        rivals, owner = spans_around(spans.passage, distinct, recipe.candidates.longest_span)
        totals = np.bincount(owner, np.exp(self._extents(rivals)), len(distinct))
        own = self._extents(spans)
        # A span that the user brought may be none of its head's rivals.
        extents = own - np.log(np.maximum(totals[rows], np.exp(own)))
        words = self.reader.word_vectors([spans.syntax.words[head] for head in distinct])
        options = recipe.encoder
        evidence = options.share * heads.types + options.boundary_share * extents[:, None]
        return Encoding(heads, words[rows], evidence)

    def to_arrays(self) -> dict[str, NDArray]:
        return super().to_arrays() | self.reader.to_arrays()

    def _extents(self, spans: Spans) -> Floats:
        reading = self.reader.read(spans.passage)
        furthest = reading.left.shape[1] - 1
        left = reading.left[spans.head, np.minimum(spans.head - spans.first, furthest)]
        right = reading.right[spans.head, np.minimum(spans.last - spans.head, furthest)]
        return (left + right).astype(float)


def _blend(sparse: Floats, neural: Floats, share: float) -> Floats:
    return sparse + share * (neural - sparse)
