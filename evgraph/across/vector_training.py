"""Training the network of `event_vectors`: within a story, are these two chains one event?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import optax
from jax import Array

from evgraph.across.annotated_pile import FOLDS, Pile
from evgraph.across.event_vectors import EventNetwork, forward, inputs_of
from evgraph.arrays import Floats
from evgraph.learn.checkpoints import Checkpoints
from evgraph.learn.trainer import Trainer

_EPOCHS, _RATE, _DECAY, _DROPOUT = 14, 0.002, 0.05, 0.3
_FEW, _MANY = 32, 128  # chains in a step


class _Story(NamedTuple):
    """For each annotated chain of its articles, the network's inputs and the event."""

    inputs: Floats
    events: np.ndarray
    fold: int


class _Pairs(NamedTuple):
    inputs: Any
    are_same: Any
    weights: Any


def train_networks(piles: Sequence[Pile], seed: int) -> list[EventNetwork]:
    """One from all the stories, and one from all but each fold.

    The graph must learn how far to trust a network on stories that are new to it.
    """
    stories = [story for pile in piles for story in _stories(pile)]
    inputs = max(inputs_of(article).shape[1] for pile in piles for article in pile.articles)
    return [
        _trained([story for story in stories if story.fold != left_out], inputs, seed)
        for left_out in (None, *range(FOLDS))
    ]


def _stories(pile: Pile) -> Iterator[_Story]:
    chains: dict[tuple[int, int], list[tuple[Floats, str]]] = defaultdict(list)
    for article, events, story, fold in zip(
        pile.articles, pile.events, pile.stories, pile.folds, strict=True
    ):
        compared = zip(inputs_of(article), events, strict=False)
        chains[story, fold] += [(inputs, event) for inputs, event in compared if event]
    for (_, fold), annotated in chains.items():
        if len(annotated) > 1:
            rows, names = map(np.array, zip(*annotated, strict=True))
            yield _Story(rows, names, fold)


def _trained(stories: Sequence[_Story], inputs: int, seed: int) -> EventNetwork:
    rng = np.random.default_rng(seed)
    params = {"network": EventNetwork.untrained(inputs, seed).params, "line": np.ones(2, "f4")}
    schedule = optax.linear_schedule(_RATE, 0, _EPOCHS * len(stories))
    optimiser = optax.adamw(schedule, weight_decay=_DECAY)
    trainer = Trainer(_loss, params, optimiser, Checkpoints(), "vectors")
    for _ in range(_EPOCHS):
        for at in rng.permutation(len(stories)):
            trainer.step([_pairs(stories[at], rng)])
    return EventNetwork(trainer.params["network"])


def _pairs(story: _Story, rng: np.random.Generator) -> _Pairs:
    """Weighted so that neither a large story nor a large event drowns the rest."""
    rows = rng.permutation(len(story.events))[:_MANY]
    are_same = story.events[rows, None] == story.events[rows]
    weights = np.where(are_same, are_same.sum(axis=1) ** -0.5, 0.5) / (len(rows) + 10)
    np.fill_diagonal(weights, 0)
    inputs = story.inputs[rows]
    inputs *= (rng.random(inputs.shape, np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
    spare = (0, (_FEW if len(rows) <= _FEW else _MANY) - len(rows))
    return _Pairs(
        np.pad(inputs, (spare, (0, 0))),
        np.pad(are_same, spare),
        np.pad(weights.astype(np.float32), spare),
    )


def _loss(params: dict[str, Any], pairs: _Pairs) -> Array:
    vectors, (slope, offset) = forward(params["network"], pairs.inputs), params["line"]
    scores = 7.5 * slope * (vectors @ vectors.T) - 4.5 * offset
    return (optax.sigmoid_binary_cross_entropy(scores, pairs.are_same) * pairs.weights).sum()
