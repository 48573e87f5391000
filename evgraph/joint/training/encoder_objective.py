"""What fine-tuning asks of the network: the types, extents, traits and chains of gold mentions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from evgraph.joint.candidates.annotation import UNKNOWN, Annotation
from evgraph.joint.candidates.proposer import spans_around
from evgraph.joint.neural.token_scores import TokenScores, link_scores
from evgraph.joint.settings import FineTuning


class Targets(NamedTuple):
    """Arrays over words, or over `[row, slot]`. Where all are zero, nothing is asked.

    Attributes:
        types: `[1 + type]`, what the word may head: nothing, or a mention of each type.
        importance: How many words it stands for, where sentences are sampled.
        extents, gold_extents: `[left, right]`, the spans that it heads, and the right ones.
        traits, known_traits: `[trait]`, for its mention.
        documents, chains: For a mention whose chain is known, numbers from 1.
    """

    types: Any
    importance: Any
    extents: Any
    gold_extents: Any
    traits: Any
    known_traits: Any
    documents: Any
    chains: Any


def targets_of(gold: Annotation, number: int, traits: Sequence[str], longest: int) -> Targets:
    passage, heads = gold.spans.passage, gold.spans.head
    count = len(passage.syntax.parse)
    types = gold.head_labels
    types[np.setdiff1d(np.flatnonzero(passage.syntax.is_punctuation), heads)] = False

    spans, _ = spans_around(passage, np.unique(heads), longest)
    extents = np.zeros((2, count, longest, longest), bool)
    cells = spans.head, spans.head - spans.first, spans.last - spans.head
    extents[0][cells], extents[1][cells] = True, gold.find(spans) != UNKNOWN

    has_traits = np.zeros((2, count, len(traits)), bool)
    for column, definition in enumerate(traits):
        has_traits[0, heads, column], has_traits[1, heads, column] = gold.trait(definition)
    chains = np.zeros(count, np.int32)
    chains[heads] = gold.chains - UNKNOWN
    documents = np.where(chains, 1 + number, 0).astype(np.int32)
    return Targets(
        types,
        np.ones(count, np.float32),
        extents[0],
        extents[1],
        has_traits[0],
        has_traits[1],
        documents,
        chains,
    )


def total_loss(words: TokenScores, targets: Targets, options: FineTuning) -> Array:
    """The negative log-likelihood of a batch, summed over its words."""
    words, targets = jax.tree.map(lambda part: jax.lax.collapse(part, 0, 2), (words, targets))
    types = _choice_loss(jnp.pad(words.types, ((0, 0), (1, 0))), True, targets.types)
    extents = _choice_loss(
        jax.lax.collapse(words.left[:, :, None] + words.right[:, None, :], 1),
        jax.lax.collapse(targets.extents, 1),
        jax.lax.collapse(targets.gold_extents, 1),
    )
    traits = optax.sigmoid_binary_cross_entropy(words.traits, targets.traits)
    return (
        types @ targets.importance
        + extents.sum()
        + options.trait_weight * (traits * targets.known_traits).sum()
        + options.pair_weight * _link_loss(words, targets)
    )


def _choice_loss(scores: Array, possible: Array | bool, right: Array) -> Array:
    """Of choosing a right one among the possible, for each row; 0 where none is right."""
    whole, part = (jax.nn.logsumexp(jnp.where(mask, scores, -1e4), 1) for mask in (possible, right))
    return jnp.where(right.any(axis=1), whole - part, 0)


def _link_loss(words: TokenScores, targets: Targets) -> Array:
    """Over the pairs of a document's mentions that are in one batch, as `[later, earlier]`."""
    trigger, context = (vectors @ vectors.T for vectors in (words.trigger, words.context))
    scores = link_scores(trigger, context, words.roles[None, :, 0], words.roles[:, None, 1])
    documents, chains = targets.documents, targets.chains
    pairs = jnp.tril((documents[:, None] == documents) & (documents > 0), -1)
    losses = optax.sigmoid_binary_cross_entropy(scores, chains[:, None] == chains)
    # The number of pairs grows with the square of a document's length, and their weight must not.
    return ((losses * pairs).sum(axis=1) / jnp.sqrt(1 + pairs.sum(axis=1))).sum()
