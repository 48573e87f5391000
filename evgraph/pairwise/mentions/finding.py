"""Finding the verbs, noun phrases and pronouns that may mention an event: one to a head word."""

from collections.abc import Iterable
from enum import IntEnum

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


def find_heads(words: Words, also: Iterable[int] = ()) -> dict[int, Kind]:
    """The tokens that head mentions, in order. Those in `also` do, whatever the rules say."""
    kinds = [_kind(words, token) for token in range(len(words.forms))]
    for token in also:
        if kinds[token] is None:
            kinds[token] = Kind.VERB if words.tags[token].startswith("VB") else Kind.NP
    return {token: kind for token, kind in enumerate(kinds) if kind is not None}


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
    if tag.startswith("VB") or (tag.startswith("JJ") and words.has_child(token, "cop")):
        return Kind.VERB
    return None


def phrase_start(words: Words, head: int) -> int:
    """A noun's first modifier."""
    first = head
    while before := [
        child
        for child in words.children[first]
        if child < first and words.relations[child].startswith(_BEFORE_A_NOUN)
    ]:
        first = min(before)
    return first
