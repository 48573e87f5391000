"""The person whom `he` or `she` stands for, where one stands out from the others."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evgraph.arrays import Floats
from evgraph.text.tree import DependencyTree

_GENDERS = dict.fromkeys(("he", "him", "his", "himself"), 1) | dict.fromkeys(
    ("she", "her", "hers", "herself"), -1
)
_TITLES = {"mr": 1, "sir": 1, "mrs": -1, "ms": -1, "miss": -1}
_NOUNS = dict.fromkeys(("man", "boy", "gunman", "father", "son", "husband", "brother"), 1)
_NOUNS |= dict.fromkeys(("woman", "girl", "mother", "daughter", "wife", "sister"), -1)
_NOUNS |= dict.fromkeys(("suspect", "victim", "driver", "officer", "teenager", "teen", "child"), 0)
_WEIGHTS = {"nsubj": 3.0, "nsubjpass": 3.0, "poss": 2.0, "appos": 2.0, "dobj": 1.5}
_SPEECH = ("say", "tell", "add", "write", "explain", "state")
_SPEAKER, _FADING, _MARGIN, _LEAST = 0.4, 0.6, 2.0, 0.3
_LEANING = 0.025  # of a first name's vector towards `he` or `she`, beyond which it has that gender

WordVectors = Callable[[Sequence[str]], Floats]
"""`[word, width]`, of unit length."""


@dataclass(frozen=True)
class _Person:
    """With no name it is someone like `the driver`, who may yet take a pronoun from the others."""

    name: str | None
    gender: int


class Referents:
    """A mention of a person counts by its place in its clause, and fades with each sentence.

    spaCy's `vectors` will not do: its pruned table gives Peter and Mary the same row.
    """

    def __init__(self, tree: DependencyTree, text: str, vectors: WordVectors) -> None:
        self._tree, self._text, self._vectors = tree, text, vectors

    def name(self, token: int) -> str | None:
        """The fullest name that the text gives."""
        return self._names.get(token) if self._words[token] in _GENDERS else None

    @cached_property
    def _words(self) -> list[str]:
        return self._tree.strings("word")

    @cached_property
    def _names(self) -> dict[int, str]:
        tree, parse, people = self._tree, self._tree.parse, self._people()
        relations = tree.strings("dep")
        is_speaker = parse.has("lemma", *_SPEECH)[parse.parents] & parse.has("dep", "nsubj")
        pronouns = np.flatnonzero(parse.has("word", *_GENDERS)).tolist()
        names, sentence = {}, 0
        standing: dict[_Person, float] = defaultdict(float)
        for token in sorted({*people, *pronouns}):
            if passed := int(parse.sentences[token]) - sentence:
                faded = {person: at * _FADING**passed for person, at in standing.items()}
                standing = defaultdict(float, {one: at for one, at in faded.items() if at > 0.01})
                sentence += passed
            person = people.get(token)
            if person is None:
                gender = _GENDERS[self._words[token]]
                fitting = [one for one in standing if one.gender != -gender]
                fitting.sort(key=standing.__getitem__, reverse=True)
                if not fitting:
                    continue
                person, rival = fitting[0], standing[fitting[1]] if fitting[1:] else 0
                if person.name and standing[person] >= max(_LEAST, _MARGIN * rival):
                    names[token] = person.name
            weight = _WEIGHTS.get(relations[token], 1.0)
            standing[person] += weight * (_SPEAKER if is_speaker[token] else 1)
        return names

    def _people(self) -> dict[int, _Person]:
        """By the last token of each mention. Names that end alike are one person's."""
        tree, parse, words = self._tree, self._tree.parse, self._words
        is_name = parse.has("entity", "PERSON") & ~parse.has("tag", "POS")
        edges = np.diff(is_name.astype(int), prepend=0, append=0)
        by_word: dict[str, _Person] = {}
        people = {}
        for first, after in np.flatnonzero(edges).reshape(-1, 2).tolist():
            name = " ".join(self._text[parse.starts[first] : parse.ends[after - 1]].split())
            person = by_word.get(name.lower())
            if person is None:
                title = _TITLES.get(words[first - 1].rstrip("."), 0) if first else 0
                person = _Person(name, title or self._gender(first) * (after - first > 1))
            by_word |= dict.fromkeys((name.lower(), words[first], words[after - 1]), person)
            people[after - 1] = person
        # The recogniser often takes a surname alone for a firm or a place.
        stands_alone = parse.has("pos", "PROPN") & ~parse.has("dep", "compound")
        for token in np.flatnonzero(stands_alone & ~is_name).tolist():
            if words[token] in by_word:
                people[token] = by_word[words[token]]
        is_named = np.isin(tree.tokens, tree.parent[list(people)]) | parse.has(
            "dep", "appos", "attr", "compound"
        )
        for token in np.flatnonzero(parse.has("word", *_NOUNS) & ~is_named).tolist():
            people[token] = _Person(None, _NOUNS[words[token]])
        return people

    def _gender(self, token: int) -> int:
        name, he, she = self._vectors([self._words[token], "he", "she"])
        leaning = float(name @ (he - she))
        return (leaning > _LEANING) - (leaning < -_LEANING)
