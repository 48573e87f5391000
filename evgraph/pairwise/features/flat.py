"""The flat features of the paper's Table 1, by group, computed for many pairs at once.

Saved models depend on their order and values.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Floats, Ints
from evgraph.pairwise.features.pairs import Pairs, PairType
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.mentions.table import Mentions
from evgraph.pairwise.mentions.traits import TRAITS

SIDES = ("antecedent", "anaphor")
_YES_NO = ("no", "yes")


class PairBatch(NamedTuple):
    """Pairs of one document."""

    mentions: Mentions
    pairs: Pairs

    def trait(self, name: str) -> tuple[Ints, Ints]:
        return self.pairs.both(self.mentions.trait(name))

    def gap(self, values: Ints) -> Ints:
        return np.abs(np.subtract(*self.pairs.both(values)))

    def count_between(self, kind: Kind) -> Ints:
        return self.gap(np.cumsum(self.mentions.kinds == kind))

    def size(self, bag: str) -> tuple[Ints, Ints]:
        return self.pairs.both(np.count_nonzero(self.mentions.bag(bag), axis=1))

    def shared(self, bag: str, anaphors_bag: str | None = None) -> Ints:
        """How many items of the antecedent's bag are in the anaphor's."""
        bags = self.mentions.bag(bag)[self.pairs.antecedents]
        found = np.zeros(bags.shape, bool)
        for items in self.mentions.bag(anaphors_bag or bag)[self.pairs.anaphors].T:
            found |= bags == items[:, None]
        return np.count_nonzero(found & (bags != 0), axis=1)


class Feature(NamedTuple):
    """With `values`, `of` gives the place of each pair's value.

    Without, it gives a number, which is divided by `spread` to weigh like a class in the kernel.
    """

    name: str
    values: Sequence[str]
    of: Callable[[PairBatch], NDArray]
    spread: float = 1.0


def features_of(pair_type: PairType, groups: Sequence[str]) -> list[Feature]:
    used = [group for group in _GROUPS if uses(pair_type, group, groups)]
    return [feature for group in used for feature in _GROUPS[group][1](pair_type)]


def uses(pair_type: PairType, group: str, groups: Sequence[str]) -> bool:
    return group in groups and pair_type.code in _GROUPS[group][0].split()


def _binned(name: str, starts: Sequence[int], of: Callable[[PairBatch], Ints]) -> Feature:
    values = [str(a) if b == a + 1 else f"{a}-{b - 1}" for a, b in pairwise(starts)]
    return Feature(
        name,
        [*values, f"{starts[-1]}+"],
        lambda batch: np.searchsorted(starts[1:], of(batch), "right"),
    )


def _traits(pair_type: PairType, kind: Kind | None, *names: str) -> Iterator[Feature]:
    """The traits of whichever of the two mentions is of this kind."""

    def feature(name: str, side: int) -> Feature:
        return Feature(
            f"{SIDES[side]}'s {name}", TRAITS[name].values, lambda b: b.trait(name)[side]
        )

    for side, kind_of_side in enumerate((pair_type.antecedent, pair_type.anaphor)):
        if kind in (kind_of_side, None):
            yield from (feature(name, side) for name in names)


def _same(name: str) -> Feature:
    return Feature(f"same {name}", _YES_NO, lambda b: np.equal(*b.trait(name)))


def _sharing(name: str, bag: str, anaphors_bag: str | None = None) -> Feature:
    return Feature(name, _YES_NO, lambda batch: batch.shared(bag, anaphors_bag) > 0)


def _distance(pair_type: PairType) -> Iterator[Feature]:
    yield _binned("sentences apart", [0, 1, 2, 3, 6, 12], lambda b: b.gap(b.mentions.sentences))
    yield _binned("words apart", [1, 4, 7, 12, 20, 35, 70], lambda b: b.gap(b.mentions.heads))
    yield _binned(
        "phrases apart", [0, 1, 2, 3, 5, 9], lambda b: b.count_between(pair_type.antecedent)
    )
    yield Feature("anaphor comes first", _YES_NO, lambda b: b.pairs.anaphors < b.pairs.antecedents)


def _string(pair_type: PairType) -> Iterator[Feature]:
    def match(batch: PairBatch) -> Ints:
        shared, (antecedent, anaphor) = batch.shared("phrase"), batch.size("phrase")
        return np.select(
            [shared == 0, shared < np.minimum(antecedent, anaphor)], [0, 1], 2
        ) + np.where(shared == anaphor, 1 + (shared == antecedent), 0)

    kinds = ["none", "partial", "antecedent in anaphor", "anaphor in antecedent", "full"]
    yield Feature("string match", kinds, match)
    yield _sharing("same head lemma", "lemma")
    yield _sharing("same head word", "form")
    yield Feature(
        "string similarity", (), lambda b: 2 * b.shared("phrase") / np.add(*b.size("phrase"))
    )


def _arguments(pair_type: PairType) -> Iterator[Feature]:
    yield _binned("shared arguments", [0, 1, 2], lambda b: b.shared("fillers"))
    yield _binned(
        "anaphor's new arguments", [0, 1, 2], lambda b: b.size("fillers")[1] - b.shared("fillers")
    )
    yield Feature("arguments clash", _YES_NO, lambda b: b.shared("roles") > b.shared("arguments"))


def _contexts(pair_type: PairType) -> Iterator[Feature]:
    yield _binned("shared context words", [0, 1, 2, 3], lambda b: b.shared("context"))


def _np_type(pair_type: PairType) -> Iterator[Feature]:
    yield from _traits(pair_type, Kind.NP, "NP type", "number")
    if pair_type.antecedent == Kind.NP:
        yield _same("number")


def _event_classes(pair_type: PairType) -> Iterator[Feature]:
    yield from _traits(pair_type, Kind.NP, "event class", "event senses")
    if pair_type.anaphor == Kind.NP:
        yield _sharing("same WordNet category", "category")
        yield _sharing("anaphor is a hypernym", "hypernyms", "synsets")


def _object_classes(pair_type: PairType) -> Iterator[Feature]:
    yield from _traits(pair_type, Kind.NP, "object class")
    if pair_type.anaphor == Kind.NP:
        yield _same("object class")


def _roles(pair_type: PairType) -> Iterator[Feature]:
    def tie(batch: PairBatch) -> Ints:
        heads = batch.pairs.both(batch.mentions.heads)
        governors = batch.pairs.both(batch.mentions.governors)
        ties = [governors[1] == heads[0], governors[0] == heads[1], governors[0] == governors[1]]
        return np.select(ties, [1, 2, 3])

    yield from _traits(pair_type, None, "role", "clause")
    yield Feature("governor", ["apart", "the antecedent", "the anaphor", "shared"], tie)


def _synonyms(pair_type: PairType) -> Iterator[Feature]:
    yield _sharing("synonyms", "synsets" if pair_type.antecedent == Kind.NP else "verb synsets")


def _usage(pair_type: PairType) -> Iterator[Feature]:
    def likeness(batch: PairBatch) -> Floats:
        heads = batch.pairs.both(batch.mentions.heads[:, None])
        return np.einsum("pd,pd->p", *map(batch.mentions.words.vectors, heads))

    def beyond(batch: PairBatch) -> Ints:
        mentions, pairs = batch
        return mentions.heads[pairs.anaphors] - mentions.lasts[pairs.antecedents]

    yield from _traits(
        pair_type, Kind.PRONOUN, "predicate", "sibling clause", "place in its sentence"
    )
    yield from _traits(pair_type, Kind.VERB, "opener", "length", "subject")
    yield from _traits(pair_type, Kind.NP, "modified")
    yield _binned("words beyond the antecedent's phrase", [0, 1, 3, 6, 12, 25], beyond)
    yield _sharing("same governing lemma", "governor")
    if pair_type.anaphor == Kind.PRONOUN:
        yield _binned("pronouns apart", [0, 1, 2, 3], lambda b: b.count_between(Kind.PRONOUN))
    else:
        yield Feature("likeness of the heads' vectors", (), likeness, 0.5)


_ALL = "VP VN VV eNP eNN oNP oNN PP"
_GROUPS: dict[str, tuple[str, Callable[[PairType], Iterable[Feature]]]] = {
    "distance": (_ALL, _distance),
    "string": ("eNN oNN VV", _string),
    "arguments": ("VN VV eNN", _arguments),
    "contexts": ("eNN VN", _contexts),
    "np-type": ("oNN eNN VN eNP oNP", _np_type),
    "verb-type": ("VN VP VV", lambda t: _traits(t, Kind.VERB, "verb type", "verb form")),
    "pronoun-type": (
        "oNP VP eNP PP",
        lambda t: _traits(t, Kind.PRONOUN, "pronoun type", "pronoun"),
    ),
    "named-entities": ("oNN", lambda t: [*_traits(t, Kind.NP, "name"), _same("name")]),
    "event-classes": ("eNN eNP", _event_classes),
    "object-classes": ("oNN oNP", _object_classes),
    "roles": (_ALL, _roles),
    "synonyms": ("eNN VV VN", _synonyms),
    "morphology": ("VN", lambda _: [_sharing("noun derives from the verb", "stem")]),
    "structure": ("VP VN VV eNP oNP PP", lambda _: []),  # the tree kernel
    "usage": (_ALL, _usage),
}
"""Each group's resolvers, and its features. The paper has neither `usage` nor `PP`."""
