"""What the pruner sees of each mention: named features, and spaCy's vectors."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from evgraph.arrays import Floats
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.mentions.table import Mentions
from evgraph.pairwise.mentions.traits import TRAITS, entry, verb_of

_COMMON = ("role", "clause", "predicate", "opener")
_OF_NOUNS = ("NP type", "number", "name", "object class", "event senses", "modified", "subject")
_TRAITS = {
    Kind.VERB: (*_COMMON, "verb type", "verb form", "length", "subject"),
    Kind.NP: (*_COMMON, *_OF_NOUNS),
    Kind.PRONOUN: (*_COMMON, "pronoun", "pronoun type", "sibling clause", "place in its sentence"),
}
_NEUTER = ("it", "this", "that")
_NEAR = 20  # sentences, within which a repeat counts
_CONTEXT_SCALE, _VECTOR_SCALE = 0.15, 3.0


class Description(NamedTuple):
    """Each has a row for each mention of a document."""

    names: list[list[str]]
    vectors: Floats


def describe(mentions: Mentions) -> Description:
    words = mentions.words
    vectors = [
        _CONTEXT_SCALE * words.parse.tensor[mentions.heads].astype(np.float32),
        _VECTOR_SCALE * words.vectors(mentions.heads[:, None]),
        _VECTOR_SCALE / 2 * words.vectors(mentions.governors[:, None]),
    ]
    return Description(list(_names(mentions)), np.hstack(vectors))


def _names(mentions: Mentions) -> Iterator[list[str]]:
    words = mentions.words
    traits = {
        name: [f"{name} = {TRAITS[name].values[place]}" for place in mentions.trait(name).tolist()]
        for name in {name for names in _TRAITS.values() for name in names}
    }
    repeats, ahead, forms = _repeats(mentions), _pronouns_ahead(mentions), ["", *words.forms, ""]

    @cache
    def subject_of(token: int) -> str:
        subject = TRAITS["subject"].of(words, token)
        return subject if subject in _NEUTER else "other"

    for number, head in enumerate(mentions.heads.tolist()):
        kind, parent = Kind(mentions.kinds[number]), words.parents[head]
        lemma, relation = words.lemmas[head], words.relations[head]
        names = [
            "bias",
            *(traits[name][number] for name in _TRAITS[kind]),
            f"lemma = {lemma}",
            f"before = {forms[head]}",
            f"after = {forms[head + 2]}",
            f"governor = {words.lemmas[parent]}, {relation}",
            f"governor's tag = {words.tags[parent]}, {relation}",
            f"governor's role = {words.relations[parent]}",
            *{f"has {words.relations[child]}" for child in words.children[head]},
        ]
        if kind == Kind.PRONOUN:
            siblings = {words.relations[child] for child in words.children[parent][:20]}
            names += [f"{lemma} as {relation}", f"{lemma} with {traits['predicate'][number]}"]
            names += [f"{lemma} beside {sibling}" for sibling in siblings]
        else:
            names += [f"{traits['role'][number]}, governor's subject = {subject_of(parent)}"]
            names += [ahead[number], repeats[number]]
        if kind == Kind.NP:
            known, derived = entry(words, head), verb_of(words, head) not in ("", lemma)
            names += [
                f"{repeats[number]}, {traits['NP type'][number]}",
                f"second class = {known.sense2}",
                f"category = {known.category}",
                f"subcategory = {known.subcategory}",
                f"ending = {lemma[-3:]}, {'' if derived else 'not '}from a verb",
            ]
        yield sorted(name.replace("\n", " ") for name in names)


def _pronouns_ahead(mentions: Mentions) -> list[str]:
    """The next `it`, `this` or `that` after each mention's phrase, if it is near."""
    forms, lasts = mentions.words.forms, mentions.lasts
    pronouns = [
        head for head in mentions.heads[mentions.kinds == Kind.PRONOUN] if forms[head] in _NEUTER
    ]
    names = []
    for last, place in zip(lasts, np.searchsorted(pronouns, lasts, "right"), strict=True):
        if place == len(pronouns) or (gap := pronouns[place] - last) > 12:
            names.append("no pronoun after")
        else:
            names.append(f"{forms[pronouns[place]]} comes {'right' if gap <= 3 else 'soon'} after")
    return names


def _repeats(mentions: Mentions) -> list[str]:
    """Whether a mention of the same stem comes shortly before each, and shortly after."""
    stems, sentences = mentions.bag("stem")[:, 0], mentions.sentences
    order = np.argsort(stems, kind="stable")
    near = (np.diff(stems[order]) == 0) & (np.diff(sentences[order]) <= _NEAR)
    ways = np.zeros(len(order), int)
    ways[order[1:]] += near
    ways[order[:-1]] += 2 * near
    return [f"repeated = {('no', 'before', 'after', 'both')[way]}" for way in ways.tolist()]
