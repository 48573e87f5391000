"""The trained classifiers together: from a passage's mentions to the confidences of its pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from evgraph.arrays import Floats
from evgraph.pairwise.features.description import describe
from evgraph.pairwise.features.pairs import (
    Mask,
    Pairs,
    Task,
    candidate_pairs,
    event_tasks,
    object_tasks,
)
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.mentions.passage import Passage
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.resolvers.pruner import MentionPruner
from evgraph.pairwise.resolvers.resolver import Encoding, Resolver, StackedFeature

_CHAINED = StackedFeature("log-odds of being in an event chain", tuple(Kind), -2, 1.5)
_EVENTIVE = StackedFeature("log-odds of naming an event", (Kind.NP,), 0, 2)
_OBJECT = StackedFeature("confidence of a link to an object", (Kind.NP, Kind.PRONOUN), 0, 1 / 3)


def encoding_of(task: Task, recipe: PairwiseRecipe) -> Encoding:
    opinions = [_CHAINED, _EVENTIVE] if recipe.screen.enabled else []
    return Encoding(task, recipe, opinions + [_OBJECT] * (task.events and recipe.competing.enabled))


@dataclass
class Reading:
    """A passage on its way through the classifiers.

    Attributes:
        active: The mentions that may be in an event chain.
        opinions: What the screen and the object resolvers have said of each mention.
    """

    passage: Passage
    active: Mask
    opinions: dict[StackedFeature, Floats] = field(default_factory=dict)
    _values: dict[Task, tuple[Pairs, Floats]] = field(default_factory=dict)

    @classmethod
    def of(cls, passage: Passage) -> "Reading":
        return cls(passage, np.ones(len(passage), bool))

    @classmethod
    def screened(
        cls, passage: Passage, odds: tuple[Floats, Floats], least_probability: float
    ) -> "Reading":
        opinions = {_CHAINED: odds[0].clip(-7, 3), _EVENTIVE: odds[1].clip(-6, 4)}
        return cls(passage, odds[0] >= logit(least_probability), opinions)

    def table(self, encoding: Encoding, recipe: PairwiseRecipe) -> tuple[Pairs, Floats]:
        """A resolver's pairs and their rows. Features are computed once, for any number of runs."""
        if encoding.task not in self._values:
            pairs = candidate_pairs(self.passage, encoding.task, recipe.windows, self.active)
            self._values[encoding.task] = pairs, encoding.values(self.passage, pairs)
        pairs, values = self._values[encoding.task]
        return pairs, encoding.rows(values, pairs, self.opinions)


class Verdicts(NamedTuple):
    """One resolver's pairs in one passage."""

    resolver: Resolver
    pairs: Pairs
    rows: Floats
    log_odds: Floats


def judge(
    resolvers: Sequence[Resolver], reading: Reading, recipe: PairwiseRecipe
) -> list[Verdicts]:
    verdicts = []
    for resolver in resolvers:
        pairs, rows = reading.table(resolver.encoding, recipe)
        verdicts.append(
            Verdicts(resolver, pairs, rows, resolver.log_odds(reading.passage, pairs, rows))
        )
    return verdicts


def note_objects(reading: Reading, verdicts: Sequence[Verdicts]) -> None:
    """The competing classifiers' result: each mention's best link to an object."""
    best = np.zeros(len(reading.passage), np.float32)
    for own in verdicts:
        np.maximum.at(best, own.pairs.anaphors, expit(own.log_odds))
    reading.opinions[_OBJECT] = best


@dataclass(frozen=True)
class System:
    recipe: PairwiseRecipe
    screen: MentionPruner | None
    objects: list[Resolver]
    events: list[Resolver]

    def read(self, passage: Passage, known: Sequence[int] = (), *, only: bool = False) -> Reading:
        """`known` are mentions of events, which pass the screen. With `only`, no others do."""
        known = list(known)
        reading = Reading.of(passage)
        if self.screen and len(passage):
            chained, eventive = self.screen.log_odds(describe(passage))
            chained[known], eventive[known] = chained[known].clip(0), eventive[known].clip(0)
            reading = Reading.screened(
                passage, (chained, eventive), self.recipe.screen.least_probability
            )
        reading.active &= not only
        reading.active[known] = True
        return reading

    def verdicts(self, reading: Reading) -> list[Verdicts]:
        """Those of the event resolvers."""
        if not len(reading.passage):
            return []
        if self.objects:
            note_objects(reading, judge(self.objects, reading, self.recipe))
        return judge(self.events, reading, self.recipe)

    def shifted(self, log_odds: float) -> "System":
        """The same, with every link between events likelier by this much."""
        return replace(self, events=[replace(own, bias=own.bias + log_odds) for own in self.events])

    def to_arrays(self) -> dict[str, NDArray]:
        arrays = self.screen.to_arrays() if self.screen else {}
        for resolver in (*self.objects, *self.events):
            arrays |= resolver.to_arrays()
        return arrays

    @classmethod
    def from_arrays(cls, recipe: PairwiseRecipe, arrays: Mapping[str, NDArray]) -> "System":
        objects, events = (
            [Resolver.from_arrays(encoding_of(task, recipe), arrays) for task in tasks]
            for tasks in (object_tasks(recipe), event_tasks(recipe))
        )
        return cls(
            recipe,
            MentionPruner.from_arrays(arrays) if recipe.screen.enabled else None,
            objects,
            events,
        )
