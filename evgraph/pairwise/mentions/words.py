"""A document's words and their dependencies, in the manner of Universal Dependencies.

Content words are the heads, as in the corpora that say which word heads a mention. spaCy puts
prepositions and `be` on top, so its trees are turned round there.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from evgraph.document import GoldParse, Span
from evgraph.text.parse import Parse
from evgraph.text.tree import DependencyTree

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


class Words(DependencyTree):
    """The tree as lists too, for rules that look at one word at a time.

    Forms and lemmas are in lower case, and tags are the Penn Treebank's.

    Attributes:
        parents: As in `Parse`.
        entities: The kind of name that a token is part of, or nothing.
    """

    def __init__(self, parse: Parse) -> None:
        super().__init__(parse)
        self.forms, self.lemmas, self.tags = map(self.strings, ("word", "lemma", "tag"))
        self.relations, self.entities = self.strings("dep"), self.strings("entity")
        self.parents: list[int] = parse.parents.tolist()
        self.children: list[list[int]] = [[] for _ in self.parents]
        for token, parent in enumerate(self.parents):
            if parent != token:
                self.children[parent].append(token)

    def first_child(self, token: int, *relations: str) -> int | None:
        return next((one for one in self.children[token] if self.relations[one] in relations), None)

    def has_child(self, token: int, *relations: str) -> bool:
        return self.first_child(token, *relations) is not None

    def head(self, span: Span) -> int | None:
        """The span's first word whose parent lies outside it."""
        first, last = self.parse.covering(*np.array(span))
        tokens = range(int(first), int(last) + 1)
        tops = [token for token in tokens if int(self.parent[token]) not in tokens]
        return min(tops, key=lambda token: self.relations[token] in ("punct", "cc"), default=None)


def with_gold(parse: Parse, text: str, gold: GoldParse) -> Parse:
    """The parse with the corpus's layers in place of spaCy's, as far as it has any."""
    if gold.parents and gold.relations and gold.tags and gold.lemmas and len(parse):
        starts, ends = np.array(gold.tokens).T
        first, last = parse.covering(starts, ends)
        nearest = first.clip(max=len(parse) - 1)
        parse = replace(
            parse,
            starts=starts,
            ends=ends,
            parents=np.array(gold.parents),
            sentences=np.searchsorted(gold.sentences, range(len(starts)), "right") - 1,
            labels={"entity": parse.labels["entity"][nearest] * (first <= last)},
            vector_rows=parse.vector_rows[nearest],
            tensor=parse.tensor[nearest],
        )
        forms = (text[start:end].lower() for start, end in gold.tokens)
        lemmas = map(str.lower, gold.lemmas)
        parse = _relabelled(parse, word=forms, lemma=lemmas, tag=gold.tags, dep=gold.relations)
    if gold.entities is None:
        return parse
    entities = np.full(len(parse), "", object)
    for start, end, kind in gold.entities:
        first, last = parse.covering(*np.array([start, end]))
        entities[first : last + 1] = kind
    return _relabelled(parse, entity=entities)


def _relabelled(parse: Parse, **layers: Iterable[str]) -> Parse:
    add = parse.vocab.strings.add
    labels = {name: np.fromiter(map(add, values), np.uint64) for name, values in layers.items()}
    return replace(parse, labels=parse.labels | labels)


def content_headed(parse: Parse) -> Parse:
    """The parse with each preposition under its object, and each copula under its predicate."""
    words = Words(parse)
    parents, relations, children = words.parents, words.relations, words.children

    def swap(old: int, new: int, relation: str, demoted: str) -> None:
        if parents[old] == old:
            parents[new] = new
        else:
            parents[new], siblings = parents[old], children[parents[old]]
            siblings[siblings.index(old)] = new
        moved = [old, *(child for child in children[old] if child != new)]
        for token in moved:
            parents[token] = new
        children[new], children[old] = children[new] + moved, []
        relations[new], relations[old] = relation, demoted

    for token in range(len(parse)):
        if words.lemmas[token] == "be" and not words.has_child(token, "expl"):
            if (predicate := words.first_child(token, "attr", "acomp")) is not None:
                swap(token, predicate, relations[token], "cop")
        elif (inner := words.first_child(token, "pobj", "pcomp")) is not None:
            of_noun, relation = words.tags[parents[token]].startswith("NN"), relations[token]
            if relations[inner] == "pcomp" and words.tags[inner].startswith("VB"):
                raised, demoted = "acl" if of_noun else "advcl", "mark"
            else:
                raised, demoted = "nmod" if of_noun else "obl", "case"
            swap(token, inner, relation if relation in ("ROOT", "conj") else raised, demoted)
    renamed = (_RELATIONS.get(relation, relation) for relation in relations)
    return _relabelled(replace(parse, parents=np.array(parents, int)), dep=renamed)
