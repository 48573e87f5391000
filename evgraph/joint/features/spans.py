"""The attributes of spans of tokens.

Most are `ROLE.PROPERTY`: a role finds a token, or a bag of tokens, from the span, and a
property is read off it. `subject.lemma` is the lemma of the subject of the span's head.
"""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evgraph.arrays import Ints
from evgraph.joint.features.columns import NONE, Column, bins, labels, numbers, phrases
from evgraph.joint.features.cues import CUES
from evgraph.joint.features.syntax import (
    CHARACTER_BAGS,
    NO_TOKEN,
    PADDING,
    SPELLINGS,
    Syntax,
    follow,
)
from evgraph.text import wordnet
from evgraph.text.dates import publication_date

UserAttribute = Callable[[str, int, int], object]
"""Given a text and a span's start and end in it, a label for the span, or None."""

COUNTS = (0, 1, 2, 3, 4, 6, 9, 15, 30)
_LONGEST_PHRASE = 12
_SENTENCE_REACH = 15


@dataclass(frozen=True)
class Passage:
    """A document as the features see it."""

    text: str
    syntax: Syntax
    user_attributes: Mapping[str, UserAttribute]
    date: datetime.date | None = None

    @cached_property
    def published(self) -> datetime.date | None:
        """The document's date, or else the one that its text states."""
        return self.date or publication_date(self.text)


@dataclass(frozen=True)
class Spans:
    """Spans of one passage, from token `first` to token `last` inclusive."""

    passage: Passage
    first: Ints
    last: Ints
    head: Ints
    _columns: dict[str, Column] = field(default_factory=dict, init=False)
    _roles: dict[str, Ints] = field(default_factory=dict, init=False)

    @classmethod
    def between(cls, passage: Passage, first: Ints, last: Ints) -> "Spans":
        return cls(passage, first, last, passage.syntax.heads(first, last))

    @property
    def syntax(self) -> Syntax:
        return self.passage.syntax

    @property
    def sentences(self) -> Ints:
        return self.syntax.parse.sentences[self.head]

    @property
    def offsets(self) -> list[tuple[int, int]]:
        parse = self.syntax.parse
        return list(
            zip(parse.starts[self.first].tolist(), parse.ends[self.last].tolist(), strict=True)
        )

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, attribute: str) -> Column:
        if attribute not in self._columns:
            self._columns[attribute] = self._compute(attribute)
        return self._columns[attribute]

    def select(self, rows: np.ndarray) -> "Spans":
        return Spans(self.passage, self.first[rows], self.last[rows], self.head[rows])

    def tokens(self, role: str) -> Ints:
        """`[span, item]`, the tokens in a role."""
        if role not in self._roles:
            found = ROLES[role](self)
            self._roles[role] = found[:, None] if found.ndim == 1 else found
        return self._roles[role]

    def vectors(self, name: str) -> np.ndarray:
        """`[span, dimension]`, for one of `SPAN_VECTORS`."""
        role, _, kind = name.partition(".")
        return self.syntax.vectors(self.tokens(role), kind)

    def _compute(self, attribute: str) -> Column:
        if attribute in _WHOLE:
            return _WHOLE[attribute](self)
        role, _, name = attribute.partition(".")
        if role == "user":
            return self._ask(self.passage.user_attributes[name])
        if name in CHARACTER_BAGS:
            bags = self.syntax.character_labels(name)[
                self.tokens("inside" if role == "span" else role)
            ]
            return labels(bags.reshape(len(self), bags.shape[1] * bags.shape[2]))
        if role == "span":
            return phrases(self.syntax.labels(name)[self.tokens("inside")])
        return labels(self.syntax.labels(name)[self.tokens(role)])

    def _ask(self, function: UserAttribute) -> Column:
        strings = self.syntax.parse.vocab.strings
        answers = (function(self.passage.text, start, end) for start, end in self.offsets)
        ids = [NONE if answer is None else strings.add(repr(answer)) for answer in answers]
        return labels(np.array(ids, np.uint64))


def _inside(spans: Spans) -> Ints:
    longest = min((spans.last - spans.first).max(initial=1) + 1, _LONGEST_PHRASE)
    tokens = spans.first[:, None] + np.arange(longest)
    return np.where(tokens <= spans.last[:, None], tokens, PADDING)


def _is_outside(spans: Spans, tokens: Ints) -> np.ndarray:
    return (tokens < spans.first[:, None]) | (tokens > spans.last[:, None])


def _cut(spans: Spans) -> Ints:
    """The head's children that the span leaves out."""
    children = spans.tokens("children")
    return np.where(_is_outside(spans, children), children, PADDING)


def _loose(spans: Spans) -> Ints:
    """The span's tokens, its head aside, whose parents lie outside it."""
    inside = spans.tokens("inside")
    loose = _is_outside(spans, spans.syntax.parent[np.maximum(inside, 0)])
    return np.where(loose & (inside != spans.head[:, None]), inside, PADDING)


def _child(*relations: str) -> Callable[[Spans], Ints]:
    return lambda spans: spans.syntax.child(*relations)[spans.head]


def _modal(spans: Spans) -> Ints:
    """The modal verb or infinitive `to` of the head, or else of its parent."""
    syntax = spans.syntax
    modals = np.flatnonzero(
        syntax.parse.has("tag", "MD", "TO") | syntax.parse.has("dep", "aux:modal")
    )
    modal = np.full(len(syntax.tokens), -1)
    np.maximum.at(modal, syntax.parse.parents[modals], modals)
    return np.where(modal >= 0, modal, follow(modal, syntax.parent))[spans.head]


def _sentence(spans: Spans) -> Ints:
    """The words around the head, function words too, within its sentence."""
    steps = [step for step in range(-_SENTENCE_REACH, _SENTENCE_REACH + 1) if step]
    tokens = spans.syntax.beside(spans.head[:, None], np.array(steps))
    return np.where(tokens == NO_TOKEN, PADDING, tokens)


def _idiom(spans: Spans) -> Column:
    """Whether WordNet lists a span of several words, as a verb or as a noun."""
    syntax = spans.syntax
    strings, lemmas = syntax.parse.vocab.strings, syntax.parse.labels["lemma"].tolist()
    word, noun, verb, unlisted = map(strings.add, ("word", "noun", "verb", "unlisted"))
    kinds = []
    for first, head, last in np.column_stack([spans.first, spans.head, spans.last]).tolist():
        words = [part for part in syntax.words[first : last + 1] if part != "-"]
        if len(words) < 2:
            kinds.append(word)
            continue
        if head == first:  # for irregular verbs: "took place"
            words[0] = strings[lemmas[head]]
        entry = wordnet.look_up_phrase(words)
        kinds.append(noun if entry.sense else verb if entry.stem else unlisted)
    return labels(np.array(kinds, np.uint64))


def _occurrence(spans: Spans, *, earlier_only: bool) -> Column:
    """How often the head's lemma occurs in the document, or before the head."""
    lemmas = spans.syntax.parse.labels["lemma"]
    order = np.argsort(lemmas, kind="stable")
    first = np.searchsorted(lemmas[order], lemmas[spans.head])
    if earlier_only:
        return bins(np.argsort(order)[spans.head] - first, COUNTS)
    return bins(np.searchsorted(lemmas[order], lemmas[spans.head], "right") - first, COUNTS)


ROLES: dict[str, Callable[[Spans], Ints]] = {
    "head": lambda spans: spans.head,
    "first": lambda spans: spans.first,
    "last": lambda spans: spans.last,
    "before": lambda spans: spans.syntax.beside(spans.first, -1),
    "before2": lambda spans: spans.syntax.beside(spans.first, -2),
    "before3": lambda spans: spans.syntax.beside(spans.first, -3),
    "after": lambda spans: spans.syntax.beside(spans.last, 1),
    "after2": lambda spans: spans.syntax.beside(spans.last, 2),
    "after3": lambda spans: spans.syntax.beside(spans.last, 3),
    "parent": lambda spans: spans.syntax.parent[spans.head],
    "grandparent": lambda spans: follow(spans.syntax.parent, spans.syntax.parent[spans.head]),
    "root": lambda spans: spans.syntax.root[spans.head],
    "subject": lambda spans: spans.syntax.subject[spans.head],
    "object": lambda spans: spans.syntax.object[spans.head],
    "preposition": lambda spans: spans.syntax.preposition[spans.head],
    "oblique": lambda spans: spans.syntax.oblique[spans.head],
    "determiner": _child("det", "poss"),
    "modifier": _child("amod", "compound", "compound:nn", "advmod"),
    "auxiliary": _child("aux", "auxpass", "aux:asp", "aux:ba"),
    "particle": _child("prt", "advmod:rcomp", "compound:vc"),
    "modal": _modal,
    "near_entity": lambda spans: spans.syntax.near_entity[spans.head],
    "linked_entity": lambda spans: spans.syntax.linked_entity[spans.head],
    # Bags.
    "inside": _inside,
    "children": lambda spans: spans.syntax.children[spans.head],
    "cut": _cut,
    "loose": _loose,
    "nearby": lambda spans: spans.syntax.content_around(spans.head, 3),
    "context": lambda spans: spans.syntax.content_around(spans.head, 8),
    "sentence": _sentence,
    "topic": lambda spans: np.tile(spans.syntax.topic, (len(spans), 1)),
}

PROPERTIES = ["word", "lemma", "tag", "pos", "dep", "shape", "suffix", "entity", "cluster"]
PROPERTIES += [*wordnet.Entry._fields, *SPELLINGS, *CHARACTER_BAGS, *CUES]

_WHOLE: dict[str, Callable[[Spans], Column]] = {
    "bias": lambda spans: numbers(np.ones(len(spans))),
    "idiom": _idiom,
    "left_length": lambda spans: numbers(spans.head - spans.first),
    "right_length": lambda spans: numbers(spans.last - spans.head),
    "sentence_number": lambda spans: bins(spans.sentences, COUNTS),
    "lemma_count": lambda spans: _occurrence(spans, earlier_only=False),
    "lemma_count_before": lambda spans: _occurrence(spans, earlier_only=True),
}

SPAN_ATTRIBUTES = frozenset(
    [*_WHOLE, *(f"{role}.{name}" for role in ("span", *ROLES) for name in PROPERTIES)]
)

SPAN_VECTORS = frozenset(f"{role}.{kind}" for role in ROLES for kind in ("vector", "tensor"))
