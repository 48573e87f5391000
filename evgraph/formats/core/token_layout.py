"""Placing mentions on tokens, for the formats that have a row a word."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from evgraph.document import Document, GoldParse, Mention, Span
from evgraph.formats.core.offsets import pieces_of
from evgraph.formats.core.writer import require_text, warn_of

_HAN = "\u3400-\u9fff\U00020000-\U0003ffff"
_TOKEN = re.compile(rf"[^\W{_HAN}]+|\S")
_SENTENCE_END = re.compile(r"[.!?][\"'”’)]*(?=\s)|[。！？][”’」）]*|\n[^\S\n]*\n")


class Placed(NamedTuple):
    """A mention, the number of its chain, and the first and last token of each piece."""

    mention: Mention
    chain: int
    pieces: tuple[Span, ...]

    @property
    def extent(self) -> Span:
        return self.pieces[0][0], self.pieces[-1][1]


def spaced_text(sentences: Sequence[Sequence[str]]) -> tuple[str, list[list[Span]]]:
    """Words joined by a space, a sentence a line, and the spans of each sentence's words."""
    spans, start = [], 0
    for words in sentences:
        edges = list(accumulate((len(word) + 1 for word in words), initial=start))
        spans.append([(first, after - 1) for first, after in pairwise(edges)])
        start = edges[-1] + (not words)
    return "\n".join(map(" ".join, sentences)), spans


def bare_parse(sentences: list[list[Span]]) -> GoldParse:
    filled = [words for spans in sentences if (words := [(a, b) for a, b in spans if a < b])]
    firsts = tuple(accumulate(map(len, filled), initial=0))[:-1]
    return GoldParse(tuple(token for words in filled for token in words), firsts)


def sentence_ends(text: str) -> list[int]:
    """A rough cut at punctuation and blank lines, for a text that no parser has seen."""
    return [found.end() for found in _SENTENCE_END.finditer(text)]


def sentence_ranges(parse: GoldParse) -> list[range]:
    return [range(*ends) for ends in pairwise((*parse.sentences, len(parse.tokens)))]


def tokens_of(document: Document, name: str) -> GoldParse:
    """The corpus's own tokens, or else words and marks that are cut at each mention's edges."""
    require_text(document, name)
    if document.gold_parse is not None:
        return document.gold_parse
    mentions = document.mentions or []
    edges = sorted({edge for mention in mentions for piece in pieces_of(mention) for edge in piece})
    tokens: list[Span] = []
    for start, end in (found.span() for found in _TOKEN.finditer(document.text)):
        inner = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        tokens += pairwise((start, *inner, end))
    starts = [start for start, _ in tokens]
    firsts = {0} | {bisect_left(starts, end) for end in sentence_ends(document.text)}
    for mention in mentions:
        inside = range(bisect_left(starts, mention.start) + 1, bisect_left(starts, mention.end))
        firsts.difference_update(inside)
    return GoldParse(tuple(tokens), tuple(sorted(firsts - {len(tokens)})))


def place_mentions(document: Document, parse: GoldParse, name: str) -> list[Placed]:
    """In the order in which their brackets open: from the left, the longer first."""
    starts, ends = [start for start, _ in parse.tokens], [end for _, end in parse.tokens]
    placed, moved, wordless = [], [], []
    for number, chain in enumerate(document.chains, 1):
        for mention in chain:
            spans = pieces_of(mention)
            pieces = [(bisect_right(ends, a), bisect_left(starts, b) - 1) for a, b in spans]
            if any(first > last for first, last in pieces):
                wordless.append(mention)
                continue
            if tuple((starts[first], ends[last]) for first, last in pieces) != spans:
                moved.append(mention)
            placed.append(Placed(mention, number, tuple(_without_overlaps(pieces))))
    warn_of(name, "moved to the edges of tokens", moved)
    warn_of(name, "left out for holding no token", wordless)
    return sorted(placed, key=lambda marked: (marked.extent[0], -marked.extent[1]))


def _without_overlaps(pieces: list[Span]) -> Iterator[Span]:
    first, last = pieces[0]
    for start, end in pieces[1:]:
        if start > last:
            yield first, last
            first = start
        last = end
    yield first, last


def without_crossings(placed: list[Placed], name: str) -> list[Placed]:
    """Brackets with one label can nest but not cross, and two sets of pieces cannot interleave."""
    kept, crossing = [], []
    open_ends: dict[tuple[int, bool], list[int]] = {}
    for marked in placed:
        (first, last), in_pieces = marked.extent, len(marked.pieces) > 1
        ends = open_ends.setdefault((marked.chain, in_pieces), [])
        while ends and ends[-1] < first:
            ends.pop()
        if ends and (in_pieces or ends[-1] < last):
            crossing.append(marked.mention)
        else:
            ends.append(last)
            kept.append(marked)
    warn_of(name, "left out for crossing another mention of the same chain", crossing)
    return kept


def brackets(spans: list[tuple[Span, str, str]]) -> dict[int, list[str]]:
    """Each token's brackets, from tokens' spans with their opening and closing labels."""
    closing: dict[int, list[str]] = {}
    opening: dict[int, list[str]] = {}
    for (first, last), full, short in sorted(spans, key=lambda item: (item[0][0], -item[0][1])):
        opening.setdefault(first, []).append(f"({full}{')' * (first == last)}")
        if first < last:
            closing.setdefault(last, []).insert(0, f"{short})")
    marks = {}
    for token in opening.keys() | closing.keys():
        opened, closed = opening.get(token, []), closing.get(token, [])
        # With no separator, a closing label straight after an open one would run into it.
        stays_open = opened and not opened[0].endswith(")")
        marks[token] = closed + opened if stays_open else opened + closed
    return marks


def sentence_around(mention: Mention, document: Document, ends: list[int]) -> Span:
    """`ends` are the document's `sentence_ends`. A skeleton has no sentences."""
    before, after = bisect_right(ends, mention.start), bisect_left(ends, mention.end)
    end = ends[after] if after < len(ends) else len(document.text)
    return (0, 0) if document.skeleton else (ends[before - 1] if before else 0, end)
