"""The proposer's and the encoder's terms, computed again from their weights.

Pruning has both terms already, and inference takes those as they are. These can be differentiated.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from evgraph.arrays import Floats, Ints
from evgraph.encoder.windows import WindowRows
from evgraph.graph.ragged import padded
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.candidates.neural_proposer import blend
from evgraph.joint.candidates.proposer import (
    against_none,
    among,
    single_words,
    spans_around,
    word_vectors,
)
from evgraph.joint.document_graph import DocumentGraph
from evgraph.joint.features.dense import Dense
from evgraph.joint.neural.encoding import argument_features, label_features, link_features
from evgraph.joint.neural.network import Network
from evgraph.joint.neural.token_scores import TokenScores
from evgraph.joint.scorers.sparse import SparseFeatures, capacity
from evgraph.joint.tasks.subtype import log_priors, possible_states

# What is usual, so that few documents need a compilation beyond their graph's size class.
_STATES_A_CANDIDATE, _FEATURES_A_WORD, _FEATURES_OF_RIVALS, _ROWS = 8, 128, 512, 4


class ProposerInputs(NamedTuple):
    """Arrays over candidates.

    Attributes:
        words, vectors: Of its head word.
        rivals, extents: `[candidate, left, right]`, the spans with that head, and their features.
        chosen: The flat place of its own span among those.
        stated, allowed: Whether it is known to be an event, and `[candidate, type]`, of which.
        choices: `[state]`, a flat place in `[candidate, 1 + type]`, or past its end.
    """

    words: SparseFeatures
    vectors: Floats
    rivals: Any
    extents: SparseFeatures
    chosen: Ints
    stated: Any
    allowed: Any
    choices: Ints

    @classmethod
    def of(cls, graph: DocumentGraph, finder: CandidateFinder, states: int) -> "ProposerInputs":
        candidates, recipe, proposer = graph.candidates, finder.recipe, finder.proposer
        assert proposer
        spans, longest = candidates.spans, recipe.candidates.longest_span
        size, rows = capacity(len(spans), states // _STATES_A_CANDIDATE), np.arange(len(spans))
        words = single_words(spans.passage, spans.head)
        of_words = SparseFeatures.known(
            rows[:, None], recipe.templates["word"].keys(words), proposer.words
        )
        vectors = np.zeros((size, len(proposer.vectors)), np.float32)
        if len(spans):
            vectors[rows] = word_vectors(words, recipe)

        rivals, owners = spans_around(spans.passage, spans.head, longest)
        places = (
            (owners * longest + rivals.head - rivals.first) * longest + rivals.last - rivals.head
        )
        of_rivals = SparseFeatures.known(
            places[:, None], recipe.templates["extent"].keys(rivals), proposer.extents
        )
        stated = candidates.given | np.isin(rows, list(graph.evidence.events))
        chosen = np.where(stated, 0, (spans.head - spans.first) * longest + spans.last - spans.head)
        choices = np.flatnonzero(possible_states(candidates.domains))
        return cls(
            of_words.padded(size * _FEATURES_A_WORD),
            vectors,
            np.isin(np.arange(size * longest**2), places).reshape(size, longest, longest),
            of_rivals.padded(size * _FEATURES_OF_RIVALS),
            padded(chosen, size, 0),
            _filled(stated, size, False),
            _filled((candidates.priors > 0) | ~stated[:, None], size, True),
            padded(choices, states, size * (1 + len(finder.types))),
        )

    def scores(
        self,
        weights: Mapping[str, Array],
        heads: TokenScores | None,
        share: float,
        edge_share: float,
    ) -> Array:
        """`[state]`. The shares are those of the encoder, which scored the `heads`."""
        size = len(self.vectors)
        types = self.words.scores(weights["words"], size) + self.vectors @ weights["vectors"]
        extents = self.extents.scores(weights["extents"], self.rivals.size)
        extents = extents.reshape(self.rivals.shape)
        if heads is not None:
            types = blend(types, heads.types, share)
            edges = heads.left[:, :, None] + heads.right[:, None, :]
            extents = blend(extents, edges, edge_share)
        of_spans = jax.nn.softmax(jnp.where(self.rivals, extents, -1e4).reshape(size, -1))
        of_types = against_none(types)
        found = of_types * of_spans[jnp.arange(size), self.chosen][:, None]
        priors = jnp.where(self.stated[:, None], among(of_types, self.allowed), found)
        return jnp.take(log_priors(priors), self.choices, fill_value=0)


class EncoderInputs(NamedTuple):
    """Attributes:
    frozen: The base's weights that do not learn. All examples share one copy.
    rows, labels: The text, as the network takes it.
    slots: `[word]`, its flat place in the rows.
    heads, words: `[candidate]`, its head word, and that word's fixed vector.
    reads: By kind of feature, `[state, ...]`, as in `Dense`. Other states have -1.
    """

    frozen: dict[str, Array]
    rows: WindowRows
    labels: Ints
    slots: Ints
    heads: Ints
    words: Floats
    reads: Mapping[str, Ints]
    given: Any

    @classmethod
    def of(
        cls,
        graph: DocumentGraph,
        finder: CandidateFinder,
        dense: Sequence[Dense],
        states: int,
        size: int,
    ) -> "EncoderInputs":
        candidates, encoder = graph.candidates, finder.encoder
        assert encoder and candidates.encoding
        rows, labels = jax.tree.map(
            lambda *parts: np.concatenate(parts), *encoder.batches(candidates.spans.passage, 1)
        )
        count = capacity(len(labels), _ROWS)
        reads = {part.kind: np.full((states, part.reads.shape[1]), -1, np.int32) for part in dense}
        for part in dense:
            reads[part.kind][part.cells] = part.reads
        return cls(
            encoder.frozen,
            WindowRows(*(_filled(part, count, 0) for part in rows)),
            _filled(labels, count, 0),
            padded(np.flatnonzero(rows.sentences), count * encoder.options.window, 0),
            padded(candidates.spans.head, size, 0),
            _filled(candidates.encoding.words, size, 0),
            reads,
            np.asarray(candidates.given),
        )

    def read(self, network: Network, weights: Mapping[str, Array]) -> tuple[TokenScores, Array]:
        """What the network says of each candidate's head word, and `[state, feature]`."""
        scores = network.read({**self.frozen, **weights}, self.rows, self.labels)
        tokens = TokenScores(*(jax.lax.collapse(part, 0, 2)[self.slots] for part in scores))
        heads = TokenScores(*(part[self.heads] for part in tokens))
        makers = {
            "link": partial(self._link_features, heads),
            "label": partial(label_features, tokens),
            "argument": partial(argument_features, weights, tokens),
        }
        features = {
            f"{kind}: {name}": jnp.where(reads[:, 0] >= 0, values, 0)
            for kind, reads in self.reads.items()
            for name, values in makers[kind](reads).items()
        }
        return heads, jnp.column_stack([features[name] for name in sorted(features)])

    def _link_features(self, heads: TokenScores, reads: Ints) -> dict[str, Array]:
        size = len(self.heads)
        earlier, later = jnp.where(reads < 0, size, reads).T
        return link_features(
            heads,
            jnp.asarray(self.words),
            earlier,
            later,
            self.given,
            cosines=lambda vectors, earlier, later: (vectors[earlier] * vectors[later]).sum(axis=1),
            best=lambda scores: jax.ops.segment_max(scores, later, size + 1)[later],
        )


def _filled(rows: Any, length: int, value: float) -> Any:
    spare = [(0, length - len(rows))] + [(0, 0)] * (rows.ndim - 1)
    return np.pad(rows, spare, constant_values=value)
