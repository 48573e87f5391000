"""The flat features of the paper's Table 1, by group, computed for many pairs at once.

Saved models depend on their order and values.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Floats, Ints
from evgraph.pairwise.features.pairs import Pairs, Task
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.mentions.passage import Passage
from evgraph.pairwise.mentions.traits import TRAITS

USED_IN = {
    "distance": "VP VN VV eNP eNN oNP oNN PP",
    "string": "eNN oNN VV",
    "arguments": "VN VV eNN",
    "contexts": "eNN VN",
    "np-type": "oNN eNN VN eNP oNP",
    "verb-type": "VN VP VV",
    "pronoun-type": "oNP VP eNP PP",
    "named-entities": "oNN",
    "event-classes": "eNN eNP",
    "object-classes": "oNN oNP",
    "roles": "VP VN VV eNP eNN oNP oNN PP",
    "synonyms": "eNN VV VN",
    "morphology": "VN",
    "structure": "VP VN VV eNP oNP PP",
    "usage": "VP VN VV eNP eNN oNP oNN PP",
}
"""The resolvers of each group. The paper has neither `usage` nor `PP`."""

SIDES = ("antecedent", "anaphor")
_YES_NO = ("no", "yes")


@dataclass(frozen=True)
class Batch:
    """Pairs of one passage."""

    passage: Passage
    pairs: Pairs

    def both(self, values: NDArray) -> tuple[NDArray, NDArray]:
        return values[self.pairs.antecedents], values[self.pairs.anaphors]

    def gap(self, values: Ints) -> Ints:
        return np.abs(np.subtract(*self.both(values)))

    def size(self, bag: str) -> tuple[Ints, Ints]:
        return self.both(np.count_nonzero(self.passage.bag(bag), axis=1))

    def shared(self, bag: str, anaphors_bag: str | None = None) -> Ints:
        """How many items of the antecedent's bag are in the anaphor's."""
        own = self.passage.bag(bag)[self.pairs.antecedents]
        found = np.zeros(own.shape, bool)
        for items in self.passage.bag(anaphors_bag or bag)[self.pairs.anaphors].T:
            found |= own == items[:, None]
        return np.count_nonzero(found & (own != 0), axis=1)


class Feature(NamedTuple):
    """With `values`, `of` gives the place of each pair's value.

    Without, it gives a number, which is divided by `spread` to weigh like a class in the kernel.
    """

    name: str
    values: Sequence[str]
    of: Callable[[Batch], NDArray]
    spread: float = 1.0


def features_of(task: Task, groups: Sequence[str]) -> list[Feature]:
    used = [group for group in _GROUPS if uses(task, group, groups)]
    return [feature for group in used for feature in _GROUPS[group](task)]


def uses(task: Task, group: str, groups: Sequence[str]) -> bool:
    return group in groups and task.code in USED_IN[group].split()


def _binned(name: str, starts: Sequence[int], of: Callable[[Batch], Ints]) -> Feature:
    values = [str(a) if b == a + 1 else f"{a}-{b - 1}" for a, b in pairwise(starts)]
    return Feature(
        name,
        [*values, f"{starts[-1]}+"],
        lambda batch: np.searchsorted(starts[1:], of(batch), "right"),
    )


def _traits(task: Task, kind: Kind | None, *names: str) -> Iterator[Feature]:
    """The traits of whichever of the two mentions is of this kind."""

    def feature(name: str, side: int) -> Feature:
        values = TRAITS[name].values
        return Feature(
            f"{SIDES[side]}'s {name}", values, lambda b: b.both(b.passage.trait(name))[side]
        )

    for side, own in enumerate((task.antecedent, task.anaphor)):
        if kind in (own, None):
            yield from (feature(name, side) for name in names)


def _same(name: str) -> Feature:
    return Feature(f"same {name}", _YES_NO, lambda b: np.equal(*b.both(b.passage.trait(name))))


def _sharing(name: str, bag: str, anaphors_bag: str | None = None) -> Feature:
    return Feature(name, _YES_NO, lambda batch: batch.shared(bag, anaphors_bag) > 0)


def _distance(task: Task) -> Iterator[Feature]:
    def rivals(batch: Batch) -> Ints:
        return batch.gap(np.cumsum(batch.passage.mentions.kinds == task.antecedent))

    yield _binned(
        "sentences apart", [0, 1, 2, 3, 6, 12], lambda b: b.gap(b.passage.mentions.sentences)
    )
    yield _binned(
        "words apart", [1, 4, 7, 12, 20, 35, 70], lambda b: b.gap(b.passage.mentions.heads)
    )
    yield _binned("phrases apart", [0, 1, 2, 3, 5, 9], rivals)
    yield Feature("anaphor comes first", _YES_NO, lambda b: b.pairs.anaphors < b.pairs.antecedents)


def _string(task: Task) -> Iterator[Feature]:
    def match(batch: Batch) -> Ints:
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


def _arguments(task: Task) -> Iterator[Feature]:
    yield _binned("shared arguments", [0, 1, 2], lambda b: b.shared("fillers"))
    yield _binned(
        "anaphor's new arguments", [0, 1, 2], lambda b: b.size("fillers")[1] - b.shared("fillers")
    )
    yield Feature("arguments clash", _YES_NO, lambda b: b.shared("roles") > b.shared("arguments"))


def _contexts(task: Task) -> Iterator[Feature]:
    yield _binned("shared context words", [0, 1, 2, 3], lambda b: b.shared("context"))


def _np_type(task: Task) -> Iterator[Feature]:
    yield from _traits(task, Kind.NP, "NP type", "number")
    if task.antecedent == Kind.NP:
        yield _same("number")


def _event_classes(task: Task) -> Iterator[Feature]:
    yield from _traits(task, Kind.NP, "event class", "event senses")
    if task.anaphor == Kind.NP:
        yield _sharing("same WordNet category", "category")
        yield _sharing("anaphor is a hypernym", "hypernyms", "synsets")


def _object_classes(task: Task) -> Iterator[Feature]:
    yield from _traits(task, Kind.NP, "object class")
    if task.anaphor == Kind.NP:
        yield _same("object class")


def _roles(task: Task) -> Iterator[Feature]:
    def tie(batch: Batch) -> Ints:
        heads, governors = (
            batch.both(batch.passage.mentions.heads),
            batch.both(batch.passage.governors),
        )
        ties = [governors[1] == heads[0], governors[0] == heads[1], governors[0] == governors[1]]
        return np.select(ties, [1, 2, 3])

    yield from _traits(task, None, "role", "clause")
    yield Feature("governor", ["apart", "the antecedent", "the anaphor", "shared"], tie)


def _synonyms(task: Task) -> Iterator[Feature]:
    yield _sharing("synonyms", "synsets" if task.antecedent == Kind.NP else "verb synsets")


def _usage(task: Task) -> Iterator[Feature]:
    def likeness(batch: Batch) -> Floats:
        mentions, places = np.unique(batch.both(batch.passage.mentions.heads), return_inverse=True)
        one, other = batch.passage.vectors(mentions)[places.reshape(2, -1)]
        return np.einsum("pd,pd->p", one, other)

    def beyond(batch: Batch) -> Ints:
        return batch.both(batch.passage.mentions.heads)[1] - batch.both(batch.passage.lasts)[0]

    yield from _traits(task, Kind.PRONOUN, "predicate", "sibling clause", "place in its sentence")
    yield from _traits(task, Kind.VERB, "opener", "length", "subject")
    yield from _traits(task, Kind.NP, "modified")
    yield _binned("words beyond the antecedent's phrase", [0, 1, 3, 6, 12, 25], beyond)
    yield _sharing("same governing lemma", "governor")
    if task.anaphor == Kind.PRONOUN:
        yield _binned(
            "pronouns apart",
            [0, 1, 2, 3],
            lambda b: b.gap(np.cumsum(b.passage.mentions.kinds == Kind.PRONOUN)),
        )
    else:
        yield Feature("likeness of the heads' vectors", (), likeness, 0.5)


_GROUPS: dict[str, Callable[[Task], Iterable[Feature]]] = {
    "distance": _distance,
    "string": _string,
    "arguments": _arguments,
    "contexts": _contexts,
    "np-type": _np_type,
    "verb-type": lambda task: _traits(task, Kind.VERB, "verb type", "verb form"),
    "pronoun-type": lambda task: _traits(task, Kind.PRONOUN, "pronoun type", "pronoun"),
    "named-entities": lambda task: [*_traits(task, Kind.NP, "name"), _same("name")],
    "event-classes": _event_classes,
    "object-classes": _object_classes,
    "roles": _roles,
    "synonyms": _synonyms,
    "morphology": lambda task: [_sharing("noun derives from the verb", "stem")],
    "usage": _usage,
}
