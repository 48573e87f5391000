"""The way through the dependency tree from a trigger to a word that may be its argument."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evgraph.arrays import Hashes, Ints
from evgraph.graph.ragged import row_and_place
from evgraph.joint.features.columns import ABSENT, NONE, Column, bins, number_ids, phrases
from evgraph.joint.features.syntax import NO_TOKEN, Syntax, follow

REACH = 32
"""How many words may lie from a trigger to the head of its argument."""
PATH_BUCKETS, PATH_VIEWS = 2039, 4

_MOST_ARCS = 3  # up, and then down
_DISTANCES = (-REACH, -16, -8, -5, -3, -2, -1, 0, 1, 2, 3, 4, 6, 9, 17)


@dataclass(frozen=True)
class Paths:
    """Arrays over pairs of tokens of one sentence."""

    syntax: Syntax
    triggers: Ints
    words: Ints

    @classmethod
    def around(cls, syntax: Syntax, triggers: Ints) -> tuple["Paths", Ints]:
        """From each trigger to every word within reach, and which trigger each starts from."""
        first = np.maximum(syntax.sentence_start[triggers], triggers - REACH)
        after = np.minimum(syntax.sentence_end[triggers], triggers + REACH + 1)
        owners, places = row_and_place(after - first)
        words = first[owners] + places
        kept = ~syntax.is_punctuation[words]
        return cls(syntax, triggers[owners[kept]], words[kept]), owners[kept]

    @property
    def distance(self) -> Column:
        return bins(self.words - self.triggers, _DISTANCES)

    @property
    def arcs(self) -> Column:
        """The relations up from the trigger, `^` for the top, and those down to the word."""
        (above, below), (up, down) = self._ancestors, self._lengths
        syntax, steps = self.syntax, np.arange(_MOST_ARCS)
        # A preposition says more than its relation does.
        names = np.where(
            np.append(syntax.parse.has("dep", "prep", "agent"), [False, False]),
            syntax.labels("word"),
            syntax.labels("dep"),
        )
        rising = np.where(steps < up[:, None], names[above[:, :-1]], ABSENT)
        falling = np.where(steps < down[:, None], names[below[:, :-1]], ABSENT)[:, ::-1]
        top = np.where(up < 0, NONE, np.uint64(syntax.parse.vocab.strings.add("^")))
        return phrases(np.column_stack([rising, top, falling]))

    @property
    def marker(self) -> Hashes:
        """The preposition whose object the word is."""
        syntax = self.syntax
        is_object = syntax.parse.has("dep", "pobj")[self.words]
        return syntax.labels("word")[np.where(is_object, syntax.parent[self.words], NO_TOKEN)]

    @property
    def buckets(self) -> Ints:
        """`[pair, view]`, for the network."""
        up, down = self._lengths
        relations = self.syntax.labels("dep")
        shape = number_ids(up * (_MOST_ARCS + 1) + down)
        views = (
            self.distance.values,
            self.arcs.values,
            np.column_stack([shape, relations[self.words]]),
            np.column_stack([shape, relations[self.triggers]]),
        )
        keys = [
            phrases(np.column_stack([view, number_ids(np.full(len(up), place))])).values
            for place, view in enumerate(views)
        ]
        return (np.hstack(keys) % np.uint64(PATH_BUCKETS)).astype(np.int16)

    @cached_property
    def _ancestors(self) -> list[Ints]:
        """`[pair, arcs up]`, for the trigger and for the word."""
        lines = [[self.triggers], [self.words]]
        for line in lines:
            for _ in range(_MOST_ARCS):
                line.append(follow(self.syntax.parent, line[-1]))
        return list(map(np.column_stack, lines))

    @cached_property
    def _lengths(self) -> tuple[Ints, Ints]:
        """The arcs up to the lowest common ancestor, and down from it; -1 if those are too many."""
        above, below = self._ancestors
        meets = (above[:, :, None] == below[:, None, :]) & (above != NO_TOKEN)[:, :, None]
        meets = meets.reshape(len(above), (_MOST_ARCS + 1) ** 2)
        up, down = np.where(meets.any(axis=1), np.divmod(meets.argmax(axis=1), _MOST_ARCS + 1), -1)
        return up, down
