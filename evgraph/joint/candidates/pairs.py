"""The attributes of candidate mentions, and of pairs of an earlier and a later one.

A pair has `earlier.X` and `later.X` for each attribute X of a candidate, `same.X` for whether
the two agree in it, and `shared.X` for how many values two bags have in common.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Floats, Hashes, Ints
from evgraph.document import Span
from evgraph.joint.candidates.lexicon import Lexicon
from evgraph.joint.features.columns import (
    ABSENT,
    NONE,
    Column,
    bins,
    labels,
    number_ids,
    numbers,
)
from evgraph.joint.features.spans import COUNTS, SPAN_ATTRIBUTES, SPAN_VECTORS, Spans
from evgraph.joint.neural.encoding import Encoding

LOG_ODDS = tuple(range(-6, 6))
PERCENTAGES = (0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 99)
_BLOCK = 4096  # pairs whose vectors are held at once


@dataclass(frozen=True)
class Candidates:
    """Spans that may be event mentions, in text order.

    Attributes:
        offsets: Where each lies in the text. That may be a part of its tokens.
        domains: `[candidate, type]`, the types that each may have.
        priors: `[candidate, type]`, the probability of each before the graph is consulted.
        traits: By name, the probability that each has the trait, if it is a mention.
        sources: If the user brought the mentions, the place of each in the user's list.
        type_ids: spaCy's string id of each type's name.
        encoding: What the encoder says of them, if the model has one.
    """

    spans: Spans
    offsets: list[Span]
    domains: NDArray[np.bool_]
    priors: Floats
    traits: dict[str, Floats]
    sources: Ints | None
    lexicon: Lexicon
    type_ids: Hashes
    encoding: Encoding | None = None

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def given(self) -> bool:
        """Whether the user brought these mentions, so that each is an event."""
        return self.sources is not None

    @cached_property
    def heads(self) -> list[Span]:
        """Where each one's head word lies in the text, within the candidate's own offsets."""
        parse, (starts, ends) = self.spans.syntax.parse, np.reshape(self.offsets, (-1, 2)).T
        heads = np.array([parse.starts[self.spans.head], parse.ends[self.spans.head]])
        heads = heads.clip(starts, ends)
        return list(
            zip(*np.where(heads[0] < heads[1], heads, [starts, ends]).tolist(), strict=True)
        )

    @cached_property
    def best_types(self) -> Ints:
        return self.priors.argmax(axis=1)

    @cached_property
    def expected_before(self) -> Floats:
        """`[candidate + 1, type]`, the expected number of mentions among earlier candidates."""
        return np.concatenate([np.zeros((1, self.priors.shape[1])), self.priors.cumsum(axis=0)])

    def cosines(self, earlier: Ints, later: Ints, name: str) -> Floats:
        """For each pair of candidates, the cosine of one of their vectors."""
        reach = np.arange(earlier.min(initial=len(self)), later.max(initial=-1) + 1)
        vectors = self.spans.select(reach).vectors(name)
        cosines = np.zeros(len(earlier), np.float32)
        for start in range(0, len(earlier), _BLOCK):
            block = slice(start, start + _BLOCK)
            left, left_rows = np.unique(earlier[block], return_inverse=True)
            right, right_rows = np.unique(later[block], return_inverse=True)
            products = np.einsum("id,jd->ij", vectors[left - reach[0]], vectors[right - reach[0]])
            cosines[block] = products[left_rows, right_rows]
        return cosines


@dataclass(frozen=True)
class AntecedentPairs:
    """The candidate antecedents of each candidate: sorted by `later`, then by `earlier`."""

    candidates: Candidates
    earlier: Ints
    later: Ints
    _columns: dict[str, Column] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.later)

    def __getitem__(self, attribute: str) -> Column:
        if attribute not in self._columns:
            self._columns[attribute] = self._compute(attribute)
        return self._columns[attribute]

    @cached_property
    def mentions(self) -> "CandidateAttributes":
        return CandidateAttributes(self)

    @cached_property
    def counts(self) -> Ints:
        """How many candidate antecedents each candidate has."""
        return np.bincount(self.later, minlength=len(self.candidates))

    @cached_property
    def places(self) -> Ints:
        """Each pair's place among those of its later candidate."""
        return np.arange(len(self)) - (np.cumsum(self.counts) - self.counts)[self.later]

    def _compute(self, attribute: str) -> Column:
        if attribute in _OF_PAIRS:
            return _OF_PAIRS[attribute](self)
        relation, _, name = attribute.partition(".")
        if relation == "cosine":
            return bins(100 * self.candidates.cosines(self.earlier, self.later, name), PERCENTAGES)
        if relation in ("both", "neither"):
            chance = self.candidates.traits[name]
            chance = chance if relation == "both" else 1 - chance
            return bins(100 * chance[self.earlier] * chance[self.later], PERCENTAGES)
        column = self.mentions[name]
        if relation in ("earlier", "later"):
            return column[self.earlier if relation == "earlier" else self.later]
        left, right = column.values[self.earlier], column.values[self.later]
        if relation == "same":
            missing = (left[:, 0] == NONE) | (right[:, 0] == NONE)
            return labels(np.where(missing, NONE, number_ids((left == right).all(axis=1))))
        found = np.zeros(left.shape, bool)
        for values in right.T:
            found |= left == values[:, None]
        return bins((found & (left != ABSENT) & (left != NONE)).sum(axis=1), COUNTS)


@dataclass(frozen=True)
class CandidateAttributes:
    """The attributes of candidates: those of their spans, and those that need the others."""

    pairs: AntecedentPairs
    _columns: dict[str, Column] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.pairs.candidates)

    def __getitem__(self, attribute: str) -> Column:
        if attribute not in self._columns:
            self._columns[attribute] = self._compute(attribute)
        return self._columns[attribute]

    def _compute(self, attribute: str) -> Column:
        candidates = self.pairs.candidates
        if attribute in _OF_CANDIDATES:
            return _OF_CANDIDATES[attribute](candidates, self.pairs)
        relation, _, name = attribute.partition(".")
        if relation == "trait":
            return bins(100 * candidates.traits[name], PERCENTAGES)
        if relation == "usually":
            by_type = (
                candidates.traits[name] @ candidates.priors / (candidates.priors.sum(0) + 1e-9)
            )
            return bins(100 * by_type[candidates.best_types], PERCENTAGES)
        return candidates.spans[attribute]


def log_odds(probabilities: Floats) -> Floats:
    clipped = np.clip(probabilities, 1e-4, 1 - 1e-4)
    return np.log(clipped / (1 - clipped))


def _same_lemma(pairs: AntecedentPairs) -> NDArray[np.bool_]:
    lemmas = pairs.candidates.spans["head.lemma"].values[:, 0]
    return lemmas[pairs.earlier] == lemmas[pairs.later]


def _antecedent_words(candidates: Candidates, pairs: AntecedentPairs) -> Column:
    bags = np.full((len(candidates), pairs.counts.max(initial=2)), ABSENT)
    bags[pairs.later, pairs.places] = candidates.spans["head.word"].values[pairs.earlier, 0]
    bags.sort(axis=1)
    bags[:, 1:][bags[:, 1:] == bags[:, :-1]] = ABSENT
    return labels(bags)


def _of_best_type(candidates: Candidates, totals: Floats) -> Floats:
    return totals[np.arange(len(candidates)), candidates.best_types]


def _first_of_overlapping(candidates: Candidates) -> Ints:
    """For each candidate, the first one that reaches it or anything after it."""
    return np.searchsorted(np.maximum.accumulate(candidates.spans.last), candidates.spans.first)


def _type_count_before(candidates: Candidates, _: AntecedentPairs) -> Column:
    before = candidates.expected_before[_first_of_overlapping(candidates)]
    return bins(_of_best_type(candidates, before) + 0.5, COUNTS)


def _between(pairs: AntecedentPairs, *, same_type: bool) -> Column:
    """The expected number of mentions between the two."""
    candidates = pairs.candidates
    spans, before = candidates.spans, candidates.expected_before
    start = np.searchsorted(spans.first, spans.last, "right")[pairs.earlier]
    between = before[_first_of_overlapping(candidates)[pairs.later]] - before[start]
    own_type = between[np.arange(len(pairs)), candidates.best_types[pairs.later]]
    return bins((own_type if same_type else between.sum(axis=1)) + 0.5, COUNTS)


def _difference(pairs: AntecedentPairs, values: Ints) -> Ints:
    return values[pairs.later] - values[pairs.earlier]


def _arc(pairs: AntecedentPairs) -> Column:
    """The relation by which one head depends on the other, directly or through one word."""
    spans = pairs.candidates.spans
    relation = np.full(len(pairs), NONE)
    for role in ("grandparent", "parent"):
        above, relations = spans.tokens(role)[:, 0], spans["head.dep"].values[:, 0]
        for one, other in ((pairs.earlier, pairs.later), (pairs.later, pairs.earlier)):
            relation = np.where(above[one] == spans.head[other], relations[one], relation)
    return labels(relation)


_OF_CANDIDATES: dict[str, Callable[[Candidates, AntecedentPairs], Column]] = {
    "given": lambda candidates, _: numbers(np.full(len(candidates), candidates.given)),
    "prior": lambda candidates, _: bins(log_odds(candidates.priors.sum(axis=1)), LOG_ODDS),
    "best_type": lambda candidates, _: labels(candidates.type_ids[candidates.best_types]),
    "type_count_before": _type_count_before,
    "type_count": lambda candidates, _: bins(
        candidates.expected_before[-1][candidates.best_types] + 0.5, COUNTS
    ),
    "mention_number": lambda candidates, _: bins(np.arange(len(candidates)), COUNTS),
    "anaphoric_rate": lambda candidates, _: bins(
        100 * candidates.lexicon.anaphoric_rates(candidates.spans), PERCENTAGES
    ),
    "antecedent_words": _antecedent_words,
    "lemma_in_antecedents": lambda candidates, pairs: numbers(
        np.bincount(pairs.later, _same_lemma(pairs), len(candidates)) > 0
    ),
}

_OF_PAIRS: dict[str, Callable[[AntecedentPairs], Column]] = {
    "bias": lambda pairs: numbers(np.ones(len(pairs))),
    "given": lambda pairs: pairs["later.given"],
    "sentence_distance": lambda pairs: bins(
        _difference(pairs, pairs.candidates.spans.sentences), COUNTS
    ),
    "word_distance": lambda pairs: bins(
        _difference(pairs, pairs.candidates.spans.head), (0, 3, 6, 10, 20, 40, 80, 160, 320)
    ),
    "mention_distance": lambda pairs: bins(pairs.later - pairs.earlier, COUNTS),
    "mentions_between": lambda pairs: _between(pairs, same_type=False),
    "type_between": lambda pairs: _between(pairs, same_type=True),
    "arc": _arc,
    "times_linked": lambda pairs: bins(
        pairs.candidates.lexicon.times_linked(pairs.candidates.spans, pairs.earlier, pairs.later),
        COUNTS,
    ),
}


def candidate_attributes(traits: list[str]) -> set[str]:
    of_traits = (f"{relation}.{name}" for relation in ("trait", "usually") for name in traits)
    return {*SPAN_ATTRIBUTES, *_OF_CANDIDATES, *of_traits}


def pair_attributes(of_candidates: set[str], traits: list[str]) -> set[str]:
    relations = ("earlier", "later", "same", "shared")
    return {
        *_OF_PAIRS,
        *(f"{relation}.{name}" for relation in ("both", "neither") for name in traits),
        *(f"cosine.{name}" for name in SPAN_VECTORS),
        *(f"{relation}.{name}" for relation in relations for name in of_candidates),
    }
