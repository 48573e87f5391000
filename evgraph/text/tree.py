"""A parse's dependency tree as arrays: what lies above, below and beside each token."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Flags, Ints
from evgraph.graph.ragged import row_and_place
from evgraph.text.parse import Parse

NO_TOKEN = -1
"""Stands where there is no such token, as for the parent of a root."""
PADDING = -2
"""Fills up a bag of tokens."""


class DependencyTree:
    """Arrays over a parse's tokens, each computed on first use."""

    def __init__(self, parse: Parse) -> None:
        self.parse = parse
        self.tokens = np.arange(len(parse))
        self.parent = np.where(parse.parents == self.tokens, NO_TOKEN, parse.parents)
        self._children: dict[tuple[str, ...], Ints] = {}

    def distinct(self, label: str) -> tuple[list[str], Ints]:
        """Each value of a property once, and each token's place among them."""
        ids, places = np.unique(self.parse.labels[label], return_inverse=True)
        return [self.parse.vocab.strings[value] for value in ids.tolist()], places

    def strings(self, label: str) -> list[str]:
        """Each token's value of a property."""
        values, places = self.distinct(label)
        return np.array(values, object)[places].tolist()

    def vectors(self, tokens: Ints, kind: str = "vector") -> NDArray[np.float32]:
        """For each bag in `tokens[bag, item]`, the direction of its `vector`s or its `tensor`s."""
        parse = self.parse
        table = parse.tensor if kind == "tensor" else parse.vocab.vectors.data
        rows = np.append(self.tokens if kind == "tensor" else parse.vector_rows, [-1, -1])
        rows, places = np.unique(rows[tokens], return_inverse=True)
        units = np.zeros((len(rows), table.shape[1]), np.float32)
        units[rows >= 0] = _unit(table[rows[rows >= 0]].astype(np.float32))
        first, *rest = places.reshape(tokens.shape).T
        total = units[first]
        for item in rest:
            total += units[item]
        return _unit(total) if rest else total

    @cached_property
    def _leaps(self) -> list[Ints]:
        """Each token's ancestor 1, 2, 4... arcs up, until all of those are roots."""
        leaps = [self.parse.parents]
        while len(leaps) <= len(self.tokens).bit_length():
            if (self.parent[leaps[-1]] == NO_TOKEN).all():
                break
            leaps.append(leaps[-1][leaps[-1]])
        return leaps

    @property
    def root(self) -> Ints:
        return self._leaps[-1]

    @cached_property
    def depth(self) -> Ints:
        depth = (self.parent != NO_TOKEN).astype(int)
        for above in self._leaps:
            depth = depth + depth[above]
        return depth

    @cached_property
    def extents(self) -> tuple[Ints, Ints]:
        """The first and the last token under each token."""
        firsts, lasts = self.tokens.copy(), self.tokens.copy()
        for above in self._leaps:
            np.minimum.at(firsts, above, firsts.copy())
            np.maximum.at(lasts, above, lasts.copy())
        return firsts, lasts

    @cached_property
    def sentence_start(self) -> Ints:
        return np.searchsorted(self.parse.sentences, self.parse.sentences)

    @cached_property
    def sentence_end(self) -> Ints:
        return np.searchsorted(self.parse.sentences, self.parse.sentences, "right")

    def heads(self, first: Ints, last: Ints) -> Ints:
        """The token of each span that is highest in the tree; the last, among equals."""
        span, place = row_and_place(last - first + 1)
        token = first[span] + place
        best = np.full(len(first), np.iinfo(int).min)
        np.maximum.at(best, span, token - len(self.tokens) * self.depth[token])
        return best % max(len(self.tokens), 1)

    def beside(self, tokens: Ints, step: int | Ints) -> Ints:
        """The token `step` places on, if it is in the same sentence."""
        moved = tokens + step
        inside = (moved >= self.sentence_start[tokens]) & (moved < self.sentence_end[tokens])
        return np.where(inside, moved, NO_TOKEN)

    def child(self, *relations: str) -> Ints:
        """Each token's last child in one of the relations. The array is shared: do not alter it."""
        if relations not in self._children:
            self._children[relations] = self.last_child(self.parse.has("dep", *relations))
        return self._children[relations]

    def last_child(self, chosen: Flags, role: Ints | None = None) -> Ints:
        """Each token's last child of those chosen or, with `role`, the last in a role of theirs."""
        children = np.flatnonzero(chosen & (self.parent != NO_TOKEN))
        found = np.full(len(self.tokens), NO_TOKEN)
        np.maximum.at(found, self.parent[children], children if role is None else role[children])
        return found


def follow(role: Ints, tokens: Ints) -> Ints:
    """The role of each token, or `NO_TOKEN` where there is no token."""
    return np.where(tokens == NO_TOKEN, NO_TOKEN, role[tokens])


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)[:, None]
