"""The proposer's and the encoder's terms, computed again from their weights.

Pruning has both terms already, and inference takes those as they are. These can be differentiated.
"""

from collections.abc import Mapping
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
from evgraph.joint.neural.encoding import link_features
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
    rows, labels: The rows of the text that hold a candidate.
    slots, words: `[candidate]`, the flat slot of its head word, and that word's fixed vector.
    earlier, later: `[state]`, the two candidates of a link; past the end for other states.
    """

    frozen: dict[str, Array]
    rows: WindowRows
    labels: Ints
    slots: Ints
    words: Floats
    earlier: Ints
    later: Ints
    given: Any

    @classmethod
    def of(
        cls, graph: DocumentGraph, finder: CandidateFinder, states: int, size: int
    ) -> "EncoderInputs":
        candidates, encoder, dense = (
            graph.candidates,
            finder.encoder,
            graph.groups["antecedent"].dense,
        )
        assert encoder and candidates.encoding and dense
        rows, labels = jax.tree.map(
            lambda *parts: np.concatenate(parts), *encoder.batches(candidates.spans.passage, 1)
        )
        row, slot = np.argwhere(rows.sentences > 0)[candidates.spans.head].T
        used, row = np.unique(row, return_inverse=True)
        used = padded(used, capacity(len(used), _ROWS), 0)
        links = np.full((2, states), size, np.int32)
        links[:, graph.states["antecedent"].start + dense.cells] = (
            graph.pairs.earlier,
            graph.pairs.later,
        )
        return cls(
            encoder.frozen,
            WindowRows(*(part[used] for part in rows)),
            labels[used],
            padded(row * encoder.options.window + slot, size, 0),
            _filled(candidates.encoding.words, size, 0),
            links[0],
            links[1],
            np.asarray(candidates.given),
        )

    def heads(self, network: Network, weights: Mapping[str, Array]) -> TokenScores:
        """What the network says of each candidate's head word."""
        scores = network.read({**self.frozen, **weights}, self.rows, self.labels)
        return TokenScores(*(jax.lax.collapse(part, 0, 2)[self.slots] for part in scores))

    def link_features(self, heads: TokenScores) -> Array:
        """`[state, feature]`."""
        size = len(self.slots)
        features = link_features(
            heads,
            jnp.asarray(self.words),
            self.earlier,
            self.later,
            self.given,
            cosines=lambda vectors, earlier, later: (vectors[earlier] * vectors[later]).sum(axis=1),
            best=lambda scores: jax.ops.segment_max(scores, self.later, size + 1)[self.later],
        )
        return jnp.where(self.later[:, None] < size, jnp.column_stack([*features.values()]), 0)


def _filled(rows: Any, length: int, value: float) -> Any:
    spare = [(0, length - len(rows))] + [(0, 0)] * (rows.ndim - 1)
    return np.pad(rows, spare, constant_values=value)
