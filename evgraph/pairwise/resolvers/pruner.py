"""Judging each mention alone, so that unlikely ones join no pair. The paper has no such step.

Four logistic regressions give the odds that a verb, a noun phrase or a pronoun is in an event
chain, and that a noun phrase names an event at all. Recipes and saved arrays call this `screen`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit

from evgraph.arrays import Flags, Floats
from evgraph.pairwise.features.description import Description
from evgraph.pairwise.features.pairs import Pairs, PairType
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.mentions.instance import Instance
from evgraph.pairwise.mentions.table import Mentions


class StackedFeature(NamedTuple):
    """Another classifier's result for single mentions of some kinds, and its usual range."""

    name: str
    kinds: tuple[Kind, ...]
    centre: float
    spread: float


CHAINED = StackedFeature("log-odds of being in an event chain", tuple(Kind), -2, 1.5)
EVENTIVE = StackedFeature("log-odds of naming an event", (Kind.NP,), 0, 2)
OBJECT = StackedFeature("confidence of a link to an object", (Kind.NP, Kind.PRONOUN), 0, 1 / 3)


@dataclass
class PrunedMentions:
    """A document's mentions on their way through the classifiers.

    Attributes:
        active: Those that may be in an event chain.
        stacked: What the pruner and the object resolvers have said of each.
        features: Each resolver's pairs and flat features, which any number of runs may share.
    """

    mentions: Mentions
    active: Flags
    stacked: dict[StackedFeature, Floats] = field(default_factory=dict)
    features: dict[PairType, tuple[Pairs, Floats]] = field(default_factory=dict)


@dataclass(frozen=True)
class MentionPruner:
    """The weights of the four regressions.

    Attributes:
        rows: The row of `named` for each feature.
        named, dense: `[feature, regression]` and `[dimension, regression]`.
    """

    rows: dict[str, int]
    named: Floats
    dense: Floats

    def prune(
        self, instance: Instance, description: Description, least_probability: float
    ) -> PrunedMentions:
        """A mention that is known to be an event passes, with at least even odds."""
        mentions, known = instance.mentions, instance.known
        scores = name_counts(description.names, self.rows) @ self.named
        scores += description.vectors @ self.dense
        scores[known] = scores[known].clip(0)
        chained = scores[np.arange(len(mentions)), mentions.kinds]
        stacked = {CHAINED: chained.clip(-7, 3), EVENTIVE: scores[:, -1].clip(-6, 4)}
        likely = chained >= logit(least_probability)
        return PrunedMentions(mentions, known | (likely & instance.allowed), stacked)

    def to_arrays(self) -> dict[str, NDArray]:
        names = np.frombuffer("\n".join(self.rows).encode(errors="replace"), np.uint8)
        return {"screen.names": names, "screen.named": self.named, "screen.dense": self.dense}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> "MentionPruner":
        names = arrays["screen.names"].tobytes().decode().split("\n")
        rows = {name: row for row, name in enumerate(names)}
        return cls(rows, arrays["screen.named"], arrays["screen.dense"])


def name_counts(names: Sequence[list[str]], rows: Mapping[str, int]) -> sparse.csr_array:
    """`[mention, feature]`."""
    found = [[rows[name] for name in of_mention if name in rows] for of_mention in names]
    columns = np.fromiter(chain.from_iterable(found), np.int32)
    starts = np.cumsum([0, *map(len, found)], dtype=np.int32)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, starts), (len(names), len(rows)))
