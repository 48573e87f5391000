"""What fine-tuning asks of the network: the types, extents, chains, labels and arguments."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from evgraph.joint.candidates.annotation import UNKNOWN, Annotation
from evgraph.joint.candidates.proposer import spans_around
from evgraph.joint.features.paths import PATH_VIEWS, REACH, Paths
from evgraph.joint.neural.network import FILLER_REACH, Network
from evgraph.joint.neural.token_scores import TokenScores, link_scores, role_scores
from evgraph.joint.settings import ARGUMENTS, FineTuning, Labels
from evgraph.joint.tasks.catalogue import tasks_named

_SLOTS_A_TRIGGER = 6  # in a batch that is denser with mentions, the last ones teach no roles


class Targets(NamedTuple):
    """Arrays over words, or over `[row, slot]`. Where all are zero, nothing is asked.

    Attributes:
        types: `[1 + type]`, what the word may head: nothing, or a mention of each type.
        importance: How many words it stands for, where sentences are sampled.
        extents, gold_extents: `[left, right]`, the spans that it heads, and the right ones.
        traits, known_traits: `[trait]`, for its mention.
        documents, chains: For a mention whose chain is known, numbers from 1.
        labels: `[label]`, the right ones for its mention.
        fillers: `[role]`, 1 for none, or 2 + `REACH` + the steps to the head of its argument.
        paths: `[REACH + steps, view]`, the buckets of the way to each word that may be one, + 1.
        filler_reaches: `[side]`, 1 + how far the argument that it heads reaches.
    """

    types: Any
    importance: Any
    extents: Any
    gold_extents: Any
    traits: Any
    known_traits: Any
    documents: Any
    chains: Any
    labels: Any
    fillers: Any
    paths: Any
    filler_reaches: Any


def targets_of(
    gold: Annotation, number: int, traits: Sequence[str], network: Network, labels: Labels
) -> Targets:
    passage, heads, longest = gold.spans.passage, gold.spans.head, network.longest_span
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
        _right_labels(gold, network, labels),
        *_right_arguments(gold, labels.get(ARGUMENTS, ())),
    )


def _right_labels(gold: Annotation, network: Network, labels: Labels) -> Any:
    columns = network.label_columns
    right = np.zeros((len(gold.spans.syntax.parse), sum(n for _, n in network.labels)), bool)
    for task in tasks_named(columns):
        if task.name in columns and task.name not in gold.unlabelled_tasks:
            names = np.array([name.casefold() for name in labels[task.name]])
            for head, mention in zip(gold.spans.head, gold.mentions, strict=True):
                stated = [label.casefold() for label in task.labels_of(mention)]
                right[head, columns[task.name]] = np.isin(names, stated)
    return right


def _right_arguments(gold: Annotation, roles: Sequence[str]) -> tuple[Any, Any, Any]:
    syntax, heads = gold.spans.syntax, gold.spans.head
    count = len(syntax.parse)
    fillers, reaches = np.zeros((count, len(roles)), np.int8), np.zeros((count, 2), np.int8)
    paths = np.zeros((count, (2 * REACH + 1) * bool(roles), PATH_VIEWS), np.int16)
    if not roles or ARGUMENTS in gold.unlabelled_tasks:
        return fillers, paths, reaches
    ways, _ = Paths.around(syntax, heads)
    paths[ways.triggers, REACH + ways.words - ways.triggers] = 1 + ways.buckets
    fillers[heads[[mention.arguments is not None for mention in gold.mentions]]] = 1
    rows, numbers, spans = gold.arguments(roles)
    steps = spans.head - heads[rows]
    # Of several in one role, the nearest is written last.
    for at in np.argsort(-np.abs(steps), kind="stable"):
        if abs(steps[at]) <= REACH and spans.sentences[at] == gold.spans.sentences[rows[at]]:
            fillers[heads[rows[at]], numbers[at]] = 2 + REACH + steps[at]
    sides = np.column_stack([spans.head - spans.first, spans.last - spans.head])
    reaches[spans.head] = 1 + np.minimum(sides, FILLER_REACH - 1)
    return fillers, paths, reaches


def total_loss(
    network: Network,
    weights: Mapping[str, Array],
    words: TokenScores,
    targets: Targets,
    options: FineTuning,
) -> Array:
    """The negative log-likelihood of a batch, summed over its words."""
    words, targets = jax.tree.map(lambda part: jax.lax.collapse(part, 0, 2), (words, targets))
    types = _choice_loss(jnp.pad(words.types, ((0, 0), (1, 0))), True, targets.types)
    extents = _choice_loss(
        jax.lax.collapse(words.left[:, :, None] + words.right[:, None, :], 1),
        jax.lax.collapse(targets.extents, 1),
        jax.lax.collapse(targets.gold_extents, 1),
    )
    traits = optax.sigmoid_binary_cross_entropy(words.traits, targets.traits)
    labels = sum(
        _choice_loss(words.labels[:, columns], True, targets.labels[:, columns]).sum()
        for columns in network.label_columns.values()
    )
    arguments = _argument_loss(weights, words, targets) if network.roles else 0
    return (
        types @ targets.importance
        + extents.sum()
        + options.trait_weight * (traits * targets.known_traits).sum()
        + options.pair_weight * _link_loss(words, targets)
        + options.label_weight * labels
        + options.argument_weight * arguments
    )


def _choice_loss(scores: Array, possible: Array | bool, right: Array) -> Array:
    """Of choosing a right one among the possible, for each row; 0 where none is right."""
    whole, part = (jax.nn.logsumexp(jnp.where(mask, scores, -1e4), 1) for mask in (possible, right))
    return jnp.where(right.any(axis=1), whole - part, 0)


def _argument_loss(weights: Mapping[str, Array], words: TokenScores, targets: Targets) -> Array:
    """Of each role's head word, or none, and of each argument's edges."""
    slots, is_known = len(targets.fillers), targets.fillers.any(axis=1)
    (triggers,) = jnp.nonzero(is_known, size=slots // _SLOTS_A_TRIGGER)
    nearby = triggers[:, None] + jnp.arange(-REACH, REACH + 1)
    paths = targets.paths[triggers].astype(int) - 1
    fillers = jnp.take(words.filler, nearby, axis=0, mode="clip")
    scores = role_scores(weights, words.governor[triggers, None], fillers, paths)
    scores = jnp.pad(scores, ((0, 0), (1, 0), (0, 0)))
    possible = jnp.pad(paths[..., :1] >= 0, ((0, 0), (1, 0), (0, 0)), constant_values=True)
    right = targets.fillers[triggers, None] == 1 + jnp.arange(scores.shape[1])[:, None]
    of_roles = _choice_loss(scores, possible, right & possible).sum(axis=1)
    of_edges = (
        _choice_loss(edges, True, reaches[:, None] == 1 + jnp.arange(FILLER_REACH)).sum()
        for edges, reaches in zip(
            (words.filler_left, words.filler_right), targets.filler_reaches.T, strict=True
        )
    )
    return of_roles @ (jnp.arange(len(triggers)) < is_known.sum()) + sum(of_edges) / 2


def _link_loss(words: TokenScores, targets: Targets) -> Array:
    """Over the pairs of a document's mentions that are in one batch, as `[later, earlier]`."""
    trigger, context = (vectors @ vectors.T for vectors in (words.trigger, words.context))
    scores = link_scores(trigger, context, words.link_ends[None, :, 0], words.link_ends[:, None, 1])
    documents, chains = targets.documents, targets.chains
    pairs = jnp.tril((documents[:, None] == documents) & (documents > 0), -1)
    losses = optax.sigmoid_binary_cross_entropy(scores, chains[:, None] == chains)
    # The number of pairs grows with the square of a document's length, and their weight must not.
    return ((losses * pairs).sum(axis=1) / jnp.sqrt(1 + pairs.sum(axis=1))).sum()
