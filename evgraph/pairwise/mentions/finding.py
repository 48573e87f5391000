"""Finding the verbs, noun phrases and pronouns that may mention an event: one to a head word."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from evgraph.arrays import Ints
from evgraph.document import Span
from evgraph.pairwise.mentions.words import Words

DEMONSTRATIVES = ("this", "that", "these", "those")
THIRD_PERSON = {
    "it": ("it", "its", "itself"),
    "they": ("they", "them", "their", "themselves"),
    "he": ("he", "him", "his", "himself"),
    "she": ("she", "her", "hers", "herself"),
}
_PRONOUNS = {form for forms in THIRD_PERSON.values() for form in forms}
_HELPERS = ("aux", "cop", "amod", "case", "mark", "fixed", "flat", "goeswith", "reparandum")
_BEFORE_A_NOUN = ("det", "amod", "compound", "nummod", "nmod:poss")


class Kind(IntEnum):
    VERB = 0
    NP = 1
    PRONOUN = 2


@dataclass(frozen=True)
class Mentions:
    """A document's mentions, in the order of their heads.

    Attributes:
        heads, firsts: Tokens. A noun phrase runs from its first modifier to its head, and any
            other mention is one word.
    """

    words: Words
    heads: Ints
    firsts: Ints
    kinds: Ints
    sentences: Ints

    def __len__(self) -> int:
        return len(self.heads)

    def span(self, mention: int) -> Span:
        return self.words.starts[self.firsts[mention]], self.words.ends[self.heads[mention]]

    def head_span(self, mention: int) -> Span:
        return self.words.starts[self.heads[mention]], self.words.ends[self.heads[mention]]

    def at(self, head: int | None) -> int | None:
        """The mention with this head."""
        if head is None:
            return None
        place = int(np.searchsorted(self.heads, head))
        return place if place < len(self) and self.heads[place] == head else None


def find_mentions(words: Words, also: Iterable[int] = ()) -> Mentions:
    """`also` are tokens that head a mention whatever the rules say."""
    found = {
        token: kind for token in range(len(words)) if (kind := _kind(words, token)) is not None
    }
    for token in also:
        found.setdefault(token, Kind.VERB if words.tags[token].startswith("VB") else Kind.NP)
    heads = sorted(found)
    firsts = [_first(words, head) if found[head] == Kind.NP else head for head in heads]
    kinds, sentences = [found[head] for head in heads], [words.sentences[head] for head in heads]
    return Mentions(words, *(np.array(own, int) for own in (heads, firsts, kinds, sentences)))


def _kind(words: Words, token: int) -> Kind | None:
    form, tag, relation = words.forms[token], words.tags[token], words.relations[token]
    if relation.startswith(_HELPERS):
        return None
    if form in _PRONOUNS or (form in DEMONSTRATIVES and tag == "DT" and relation != "det"):
        return Kind.PRONOUN
    if not any(map(str.isalpha, form)):
        return None
    if tag.startswith("NN"):
        in_a_name = relation == "compound" and tag.startswith("NNP")
        return None if in_a_name and words.tags[words.parents[token]].startswith("NNP") else Kind.NP
    if tag.startswith("VB") or (tag.startswith("JJ") and words.child(token, "cop") is not None):
        return Kind.VERB
    return None


def _first(words: Words, head: int) -> int:
    first = head
    while before := [
        child
        for child in words.children[first]
        if child < first and words.relations[child].startswith(_BEFORE_A_NOUN)
    ]:
        first = min(before)
    return first
