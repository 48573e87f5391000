"""What the dependency tree says about each token: its subject, its object, its nearest entity.

spaCy's English and Chinese pipelines name their relations differently. Names with a colon are the
Chinese ones, and a role lists those of both.
"""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache

import numpy as np
from spacy.strings import StringStore

from evgraph.arrays import Flags, Hashes, Ints
from evgraph.graph.ragged import row_and_place
from evgraph.joint.features.columns import ABSENT, NONE, number_ids
from evgraph.joint.features.cues import CUES, Cues
from evgraph.text import wordnet
from evgraph.text.parse import Parse
from evgraph.text.synonyms import Synonyms
from evgraph.text.tree import NO_TOKEN, PADDING, DependencyTree, follow

_MOST_CHILDREN = 6
_TOPIC_WORDS = 6
_FURTHEST_ARCS = 12
_MOST_CHARACTERS = 4


_Entries = Mapping[str, str]
SPELLINGS: dict[str, Callable[[str, _Entries], str]] = {
    "first_character": lambda word, _: word[0],
    "last_character": lambda word, _: word[-1],
    "length": lambda word, _: str(min(len(word), _MOST_CHARACTERS)),
    "synonym": lambda word, entries: entries.get(word, ""),
    "synonym_class": lambda word, entries: entries.get(word, "")[:4],
}
"""Properties that follow from a word and the entry numbers of a thesaurus."""

CHARACTER_BAGS: dict[str, Callable[[str, _Entries], str]] = {
    "characters": lambda character, _: character,
    "character_synonyms": SPELLINGS["synonym"],
}
"""Properties with a value for each of a word's first characters."""


class Syntax(DependencyTree):
    """The joint model's properties and roles of tokens. Roles are arrays of tokens."""

    def __init__(
        self, parse: Parse, synonyms: Synonyms | None = None, cues: Cues | None = None
    ) -> None:
        super().__init__(parse)
        self._cue_index = cues
        self._entries = synonyms.entries if synonyms else {}
        self._labels: dict[str, Hashes] = {}

    def labels(self, name: str) -> Hashes:
        """A property of each token, then `ABSENT` for `PADDING` and `NONE` for `NO_TOKEN`."""
        if name not in self._labels:
            values = self._property(name)
            values = np.where(values == ABSENT, NONE, values)
            self._labels[name] = np.append(values, np.array([ABSENT, NONE]))
        return self._labels[name]

    def character_labels(self, name: str) -> Hashes:
        """`[token, character]` for one of `CHARACTER_BAGS`, with rows as in `labels`."""
        if name not in self._labels:
            spell, strings = CHARACTER_BAGS[name], self.parse.vocab.strings
            words, rows = self._distinct_words
            bags = np.full((len(words) + 2, _MOST_CHARACTERS), ABSENT)
            for bag, word in zip(bags, words, strict=False):
                values = [spell(character, self._entries) for character in word[:_MOST_CHARACTERS]]
                bag[: len(values)] = list(map(strings.add, values))
            self._labels[name] = bags[np.append(rows, [PADDING, NO_TOKEN])]
        return self._labels[name]

    @cached_property
    def words(self) -> list[str]:
        return self.strings("word")

    @cached_property
    def is_punctuation(self) -> Flags:
        return self.parse.has("pos", "PUNCT")

    @cached_property
    def is_joint(self) -> Flags:
        """A hyphen with no space on either side."""
        touches = np.append(self.parse.ends[:-1] == self.parse.starts[1:], [False])[
            : len(self.tokens)
        ]
        return self.parse.has("word", "-") & touches & np.roll(touches, 1)

    @cached_property
    def cues(self) -> Hashes:
        """`[token, cue]`, the types that the recipe's lists suggest for it."""
        if not self._cue_index:
            return np.zeros((len(self.tokens), len(CUES)), np.uint64)
        return self._cue_index.of(self, self.is_joint)

    @cached_property
    def is_content(self) -> Flags:
        return self.parse.has("pos", "NOUN", "PROPN", "VERB", "ADJ", "NUM")

    @cached_property
    def children(self) -> Ints:
        order = np.flatnonzero((self.parent != NO_TOKEN) & ~self.is_punctuation)
        order = order[np.argsort(self.parent[order], kind="stable")]
        parent, place = row_and_place(np.bincount(self.parent[order], minlength=len(self.tokens)))
        bags = np.full((len(self.tokens), _MOST_CHILDREN), PADDING)
        kept = place < _MOST_CHILDREN
        bags[parent[kept], place[kept]] = order[kept]
        return bags

    @cached_property
    def preposition(self) -> Ints:
        of_noun = follow(self.child("case"), self.child("nmod:prep"))
        return _either(self.child("prep", "agent", "dative"), of_noun)

    @cached_property
    def oblique(self) -> Ints:
        """The object of the token's preposition."""
        return _either(follow(self.child("pobj"), self.preposition), self.child("nmod:prep"))

    @cached_property
    def subject(self) -> Ints:
        """A verb's logical subject. For a noun, its agent: `Lee's exit`, `a raid by police`."""
        found = _either(self._object_of("by"), self.child("nsubj", "poss", "nsubj:xsubj"))
        found = _either(found, self._marked_by("由"))
        found = _either(found, self.child("nmod:assmod", "nmod:poss", "nmod:topic"))
        shares = self.parse.has("dep", "conj", "xcomp", "advcl", "pcomp")
        for _ in range(2):
            found = np.where(shares, _either(found, follow(found, self.parent)), found)
        return np.where(self.parse.has("dep", "acl", "relcl"), _either(found, self.parent), found)

    @cached_property
    def object(self) -> Ints:
        """A verb's logical object. For a noun, its patient: `the sale of shares`, `data theft`."""
        of_noun = _either(self._object_of("of", "on", "against"), self._marked_by("对"))
        of_noun = _either(of_noun, self.child("compound", "compound:nn"))
        # 把 and 将 put the object before the verb, where the parser leaves its relation open.
        moved = np.where(self.child("aux:ba") != NO_TOKEN, self.child("dep"), NO_TOKEN)
        of_verb = _either(self.child("dobj", "nsubjpass", "attr"), moved)
        return np.where(self.parse.has("pos", "NOUN", "PROPN"), of_noun, of_verb)

    @cached_property
    def near_entity(self) -> Ints:
        """The head of the named entity that is closest in the text, within the sentence."""
        entities = np.concatenate([[-len(self.tokens)], self._entity_heads, [2 * len(self.tokens)]])
        before = entities[np.searchsorted(entities, self.tokens) - 1]
        after = entities[np.searchsorted(entities, self.tokens, "right")]
        before = np.where(before >= self.sentence_start, before, NO_TOKEN)
        after = np.where(after < self.sentence_end, after, NO_TOKEN)
        closer = (before != NO_TOKEN) & (self.tokens - before <= after - self.tokens)
        return np.where(closer, before, _either(after, before))

    @cached_property
    def linked_entity(self) -> Ints:
        """The head of the named entity that is fewest arcs away."""
        count, parents = len(self.tokens), self.parse.parents
        unreached = count * (_FURTHEST_ARCS + 1)
        nearest = np.full(count, unreached)  # arcs * count + entity
        nearest[self._entity_heads] = self._entity_heads
        for _ in range(_FURTHEST_ARCS):
            step = nearest + count
            nearest = np.minimum(nearest, step[parents])
            np.minimum.at(nearest, parents, step)
        return np.where(nearest < unreached, nearest % max(count, 1), NO_TOKEN)

    @cached_property
    def topic(self) -> Ints:
        """One token for each of the document's commonest nouns."""
        nouns = np.flatnonzero(self.parse.has("pos", "NOUN"))
        lemmas = self.parse.labels["lemma"][nouns]
        _, first, counts = np.unique(lemmas, return_index=True, return_counts=True)
        common = nouns[first[np.lexsort((first, -counts))[:_TOPIC_WORDS]]]
        return np.append(common, np.full(_TOPIC_WORDS - len(common), PADDING))

    def content_around(self, tokens: Ints, reach: int) -> Ints:
        """The nearest `reach` content words on each side of each token, within its sentence."""
        content = np.flatnonzero(self.is_content)
        steps = np.arange(reach)
        before = np.searchsorted(content, tokens)[:, None] - 1 - steps
        after = np.searchsorted(content, tokens, "right")[:, None] + steps
        places = np.concatenate([before, after], axis=1)
        found = np.append(content, [PADDING])[np.clip(places, -1, len(content))]
        start, end = self.sentence_start[tokens, None], self.sentence_end[tokens, None]
        return np.where((found >= start) & (found < end), found, PADDING)

    def _property(self, name: str) -> Hashes:
        if name == "cluster":  # spaCy gives near-synonyms one vector
            return number_ids(self.parse.vector_rows)
        if name in CUES:
            return self.cues[:, CUES.index(name)]
        if name in SPELLINGS:
            words, rows = self._distinct_words
            values = (SPELLINGS[name](word, self._entries) for word in words)
            return np.array(list(map(self.parse.vocab.strings.add, values)), np.uint64)[rows]
        if name not in wordnet.Entry._fields:
            return self.parse.labels[name]
        ids = self._wordnet_labels[:, wordnet.Entry._fields.index(name)]
        return np.where(ids, ids, self.parse.labels["lemma"]) if name == "stem" else ids

    @cached_property
    def _distinct_words(self) -> tuple[list[str], Ints]:
        return self.distinct("word")

    @cached_property
    def _wordnet_labels(self) -> Hashes:
        strings = self.parse.vocab.strings
        lemmas, rows = np.unique(self.parse.labels["lemma"], return_inverse=True)
        ids = [_wordnet_ids(strings, lemma) for lemma in lemmas.tolist()]
        return np.array(ids, np.uint64).reshape(-1, len(wordnet.Entry._fields))[rows]

    @cached_property
    def _entity_heads(self) -> Ints:
        kinds = self.parse.labels["entity"]
        leads = (self.parent == NO_TOKEN) | (kinds[self.parent] != kinds)
        return np.flatnonzero((kinds != 0) & leads)

    def _object_of(self, *prepositions: str) -> Ints:
        return self.last_child(self.parse.has("word", *prepositions), self.child("pobj"))

    def _marked_by(self, preposition: str) -> Ints:
        """Each token's last child that has a Chinese preposition, which hangs below its noun."""
        marks = self.parse.has("word", preposition) & self.parse.has("dep", "case")
        return self.last_child(np.isin(self.tokens, self.parse.parents[marks]))


def forget_words() -> None:
    """Let go of the vocabulary of a pipeline that is no longer in use."""
    _wordnet_ids.cache_clear()


@lru_cache(maxsize=32768)
def _wordnet_ids(strings: StringStore, lemma: int) -> list[int]:
    return [strings.add(field) for field in wordnet.look_up(strings[lemma])]


def _either(first: Ints, second: Ints) -> Ints:
    return np.where(first != NO_TOKEN, first, second)
