"""A document's mentions as the resolvers see them: arrays of what is known of each."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from itertools import count, islice

import numpy as np

from evgraph.arrays import Ints
from evgraph.document import Document, Mention, Span
from evgraph.pairwise.mentions.finding import Kind, find_heads, phrase_start
from evgraph.pairwise.mentions.phrases import Spines, dependency_phrases, gold_phrases
from evgraph.pairwise.mentions.traits import BAGS, TRAITS
from evgraph.pairwise.mentions.words import Words, content_headed, with_gold
from evgraph.text.parse import Parse

_BAG = 8  # items kept of each


class Mentions:
    """They are numbered in the order of their heads. Traits and bags are computed on first use.

    Args:
        gold_trees: Use the document's syntax, as far as it has any.
        stated: Mentions that must be among those found.

    Attributes:
        heads, governors, lasts: Tokens: the head, its parent, and the last one under it.
    """

    def __init__(
        self, document: Document, parse: Parse, *, gold_trees: bool, stated: Iterable[Mention] = ()
    ) -> None:
        self._gold = document.gold_parse if gold_trees else None
        parse = content_headed(parse)
        if self._gold:
            parse = with_gold(parse, document.text, self._gold)
        self.words = Words(parse)
        also = (self.words.head(head_or_span(mention)) for mention in stated)
        kinds = find_heads(self.words, (head for head in also if head is not None))
        self._numbers = {head: number for number, head in enumerate(kinds)}
        self.heads, self.kinds = np.fromiter(kinds, int), np.fromiter(kinds.values(), int)
        self.sentences, self.governors = parse.sentences[self.heads], parse.parents[self.heads]
        self.lasts = self.words.extents[1][self.heads]
        self._traits: dict[str, Ints] = {}
        self._bags: dict[str, Ints] = {}
        self._items: dict[Hashable, int] = defaultdict(count(1).__next__)

    def __len__(self) -> int:
        return len(self.heads)

    def span(self, mention: int) -> Span:
        """A noun phrase runs from its first modifier to its head. Any other mention is one word."""
        head, parse = int(self.heads[mention]), self.words.parse
        first = phrase_start(self.words, head) if self.kinds[mention] == Kind.NP else head
        return int(parse.starts[first]), int(parse.ends[head])

    def head_span(self, mention: int) -> Span:
        head, parse = self.heads[mention], self.words.parse
        return int(parse.starts[head]), int(parse.ends[head])

    def locate(self, span: Span) -> int | None:
        """The mention that the head of a span heads."""
        head = self.words.head(span)
        return None if head is None else self._numbers.get(head)

    def trait(self, name: str) -> Ints:
        """`[mention]`, the place of its value among the trait's."""
        if name not in self._traits:
            values, of = TRAITS[name]
            places = {value: place for place, value in enumerate(values)}
            found = [places.get(of(self.words, head), len(values) - 1) for head in self._numbers]
            self._traits[name] = np.array(found, np.uint8)
        return self._traits[name]

    def bag(self, name: str) -> Ints:
        """`[mention, item]`, distinct numbers and then zeros. Equal items have equal numbers."""
        if name not in self._bags:
            distinct = (dict.fromkeys(BAGS[name](self.words, head)) for head in self._numbers)
            bags = [[self._items[item] for item in islice(items, _BAG)] for items in distinct]
            width = max([1, *map(len, bags)])
            padded = [bag + [0] * (width - len(bag)) for bag in bags]
            self._bags[name] = np.array(padded, np.int32).reshape(-1, width)
        return self._bags[name]

    @cached_property
    def spines(self) -> Spines:
        gold = self._gold if self._gold and self._gold.trees else None
        phrases = gold_phrases(gold, self.words) if gold else dependency_phrases(self.words)
        return Spines.of(phrases, self.words, self.heads.tolist())


def head_or_span(mention: Mention) -> Span:
    return mention.head or (mention.start, mention.end)
