"""A parsed document as the resolvers see it: mentions, and arrays of what is known of them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from itertools import count, islice

import numpy as np

from evgraph.arrays import Floats, Ints
from evgraph.document import Document, Mention, Span
from evgraph.pairwise.mentions.finding import find_mentions
from evgraph.pairwise.mentions.phrases import Spines, dependency_phrases, gold_phrases
from evgraph.pairwise.mentions.traits import BAGS, TRAITS
from evgraph.pairwise.mentions.words import gold_words, parsed_words
from evgraph.text.parse import Parse

_BAG = 8  # items kept of each


class Passage:
    """Traits and bags are computed on first use.

    Args:
        gold_trees: Use the document's own syntax, as far as it has any.
        stated: Mentions that must be among those found.

    Attributes:
        stated: For each of those, its number here, or None if it touches no word.
    """

    def __init__(
        self, document: Document, parse: Parse, *, gold_trees: bool, stated: Iterable[Mention] = ()
    ) -> None:
        self._parse = parse
        self._gold = document.gold_parse if gold_trees else None
        self.words = parsed_words(parse)
        if self._gold:
            self.words = gold_words(document.text, self._gold, self.words)
        heads = [self.words.head(own.head or (own.start, own.end)) for own in stated]
        self.mentions = find_mentions(self.words, (head for head in heads if head is not None))
        self.stated = [self.mentions.at(head) for head in heads]
        self._heads: list[int] = self.mentions.heads.tolist()
        self._traits: dict[str, Ints] = {}
        self._bags: dict[str, Ints] = {}
        self._numbers: dict[Hashable, int] = defaultdict(count(1).__next__)

    def __len__(self) -> int:
        return len(self.mentions)

    def locate(self, span: Span) -> int | None:
        """The mention that the head of a span heads."""
        return self.mentions.at(self.words.head(span))

    def trait(self, name: str) -> Ints:
        """`[mention]`, the place of its value among the trait's."""
        if name not in self._traits:
            values, of = TRAITS[name]
            places = {value: place for place, value in enumerate(values)}
            found = [places.get(of(self.words, head), len(values) - 1) for head in self._heads]
            self._traits[name] = np.array(found, np.uint8)
        return self._traits[name]

    def bag(self, name: str) -> Ints:
        """`[mention, item]`, distinct numbers and then zeros. Equal items have equal numbers."""
        if name not in self._bags:
            items = (dict.fromkeys(BAGS[name](self.words, head)) for head in self._heads)
            bags = [[self._numbers[item] for item in islice(own, _BAG)] for own in items]
            width = max([1, *map(len, bags)])
            padded = [bag + [0] * (width - len(bag)) for bag in bags]
            self._bags[name] = np.array(padded, np.int32).reshape(-1, width)
        return self._bags[name]

    @cached_property
    def spines(self) -> Spines:
        gold = self._gold if self._gold and self._gold.trees else None
        phrases = gold_phrases(gold, self.words) if gold else dependency_phrases(self.words)
        return Spines.of(phrases, self.words, self._heads)

    @cached_property
    def governors(self) -> Ints:
        """The token that each mention's head depends on."""
        return np.array(self.words.parents, int)[self.mentions.heads]

    @cached_property
    def lasts(self) -> Ints:
        """The last token under each mention's head."""
        return np.array(self.words.extents[1], int)[self.mentions.heads]

    def vectors(self, tokens: Ints) -> Floats:
        """spaCy's word vectors at unit length, or zeros."""
        rows = self._parse.vector_rows[self._parsed(tokens)]
        table = np.asarray(self._parse.vocab.vectors.data)
        if not table.size:
            return np.zeros((len(tokens), 0), np.float32)
        vectors = table[rows] * (rows >= 0)[:, None]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)

    def contexts(self, tokens: Ints) -> Floats:
        """The vectors in context from which spaCy parses."""
        return self._parse.tensor[self._parsed(tokens)].astype(np.float32)

    def _parsed(self, tokens: Ints) -> Ints:
        if not self._gold:
            return tokens
        starts = np.array(self.words.starts, int)[tokens]
        return np.searchsorted(self._parse.ends, starts, "right").clip(max=len(self._parse) - 1)
