"""A document's words and their dependencies, in the manner of Universal Dependencies.

Content words are the heads, as in the corpora that say which word heads a mention. spaCy puts
prepositions and `be` on top, so its trees are turned round there.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evgraph.document import GoldParse, Span
from evgraph.text.parse import Parse

_RELATIONS = {
    "ROOT": "root",
    "dobj": "obj",
    "dative": "iobj",
    "nsubjpass": "nsubj:pass",
    "csubjpass": "csubj:pass",
    "auxpass": "aux:pass",
    "poss": "nmod:poss",
    "relcl": "acl:relcl",
    "npadvmod": "obl",
    "neg": "advmod",
    "prt": "compound:prt",
    "predet": "det:predet",
    "attr": "nsubj",  # what is left of it follows `there is`
    "acomp": "xcomp",
    "oprd": "xcomp",
    "intj": "discourse",
}


@dataclass(frozen=True)
class Words:
    """Lists over the tokens. Forms and lemmas are in lower case, and tags are the Penn Treebank's.

    Attributes:
        parents: A root is its own.
        entities: The kind of name that a token is part of, or nothing.
    """

    starts: list[int]
    ends: list[int]
    forms: list[str]
    lemmas: list[str]
    tags: list[str]
    parents: list[int]
    relations: list[str]
    sentences: list[int]
    entities: list[str]

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parents]
        for token, parent in enumerate(self.parents):
            if parent != token:
                children[parent].append(token)
        return children

    @cached_property
    def extents(self) -> tuple[list[int], list[int]]:
        """The first and the last token under each token."""
        order = [token for token, parent in enumerate(self.parents) if parent == token]
        for token in order:
            order += self.children[token]
        firsts, lasts = list(range(len(self))), list(range(len(self)))
        for token in reversed(order):
            parent = self.parents[token]
            firsts[parent] = min(firsts[parent], firsts[token])
            lasts[parent] = max(lasts[parent], lasts[token])
        return firsts, lasts

    def child(self, token: int, *relations: str) -> int | None:
        return next((own for own in self.children[token] if self.relations[own] in relations), None)

    def covering(self, span: Span) -> range:
        """The tokens that a span of the text touches."""
        return range(bisect_right(self.ends, span[0]), bisect_left(self.starts, span[1]))

    def head(self, span: Span) -> int | None:
        """The span's first word whose parent lies outside it."""
        tokens = self.covering(span)
        tops = [
            own for own in tokens if self.parents[own] == own or self.parents[own] not in tokens
        ]
        return min(tops, key=lambda own: self.relations[own] in ("punct", "cc"), default=None)


def parsed_words(parse: Parse) -> Words:
    def strings(label: str) -> list[str]:
        ids, places = np.unique(parse.labels[label], return_inverse=True)
        names = [parse.vocab.strings[own] for own in ids.tolist()]
        return [names[place] for place in places.tolist()]

    words = Words(
        parse.starts.tolist(),
        parse.ends.tolist(),
        strings("word"),
        strings("lemma"),
        strings("tag"),
        parse.parents.tolist(),
        strings("dep"),
        parse.sentences.tolist(),
        strings("entity"),
    )
    _raise_content_words(words)
    return replace(words, relations=[_RELATIONS.get(own, own) for own in words.relations])


def gold_words(text: str, gold: GoldParse, parsed: Words) -> Words:
    """The corpus's own layers, with those of `parsed` for any that it lacks."""
    words = parsed
    if gold.parents and gold.relations and gold.tags and gold.lemmas:
        within = [parsed.covering(span) for span in gold.tokens]
        words = Words(
            [start for start, _ in gold.tokens],
            [end for _, end in gold.tokens],
            [text[start:end].lower() for start, end in gold.tokens],
            [lemma.lower() for lemma in gold.lemmas],
            list(gold.tags),
            list(gold.parents),
            list(gold.relations),
            (np.searchsorted(gold.sentences, range(len(gold.tokens)), "right") - 1).tolist(),
            [parsed.entities[own[0]] if own else "" for own in within],
        )
    if gold.entities is None:
        return words
    entities = [""] * len(words)
    for start, end, kind in gold.entities:
        for token in words.covering((start, end)):
            entities[token] = kind
    return replace(words, entities=entities)


def _raise_content_words(words: Words) -> None:
    """Put each preposition under its object, and each copula under its predicate, in place."""
    parents, relations, children = words.parents, words.relations, words.children

    def swap(old: int, new: int, relation: str, demoted: str) -> None:
        if parents[old] == old:
            parents[new] = new
        else:
            parents[new], siblings = parents[old], children[parents[old]]
            siblings[siblings.index(old)] = new
        moved = [old, *(own for own in children[old] if own != new)]
        for token in moved:
            parents[token] = new
        children[new], children[old] = children[new] + moved, []
        relations[new], relations[old] = relation, demoted

    for token in range(len(words)):
        if words.lemmas[token] == "be" and words.child(token, "expl") is None:
            if (predicate := words.child(token, "attr", "acomp")) is not None:
                swap(token, predicate, relations[token], "cop")
        elif (inner := words.child(token, "pobj", "pcomp")) is not None:
            of_noun, relation = words.tags[parents[token]].startswith("NN"), relations[token]
            if relations[inner] == "pcomp" and words.tags[inner].startswith("VB"):
                raised, demoted = "acl" if of_noun else "advcl", "mark"
            else:
                raised, demoted = "nmod" if of_noun else "obl", "case"
            swap(token, inner, relation if relation in ("ROOT", "conj") else raised, demoted)
