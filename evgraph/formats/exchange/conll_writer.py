"""Writing CoNLL-2012, in a form that its scorer accepts."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator

from evgraph.document import Document, GoldParse, Span
from evgraph.formats.core.regions import regions_comment
from evgraph.formats.core.token_layout import (
    Placed,
    brackets,
    place_mentions,
    sentence_ranges,
    tokens_of,
    without_crossings,
)
from evgraph.formats.core.trees import parse_bits
from evgraph.formats.core.writer import Writer, warn_of
from evgraph.formats.exchange.conll import id_in, title_and_part, usual_heading


class ConllWriter(Writer):
    def lines(self, document: Document, name: str) -> Iterator[str]:
        parse = tokens_of(document, name)
        placed = without_crossings(_one_a_span(place_mentions(document, parse, name), name), name)
        labelled = [(marked.extent, marked.chain) for marked in placed]
        marks = brackets([(extent, str(chain), str(chain)) for extent, chain in labelled])
        entities = _entity_column(parse)
        title, part = title_and_part(name)
        if document.regions is not None:
            # The scorer takes every line inside a document for a word, and skips those outside.
            yield regions_comment(_token_ranges(document.regions, parse))
        yield _heading(parse.heading, name)
        for number, words in enumerate(sentence_ranges(parse)):
            bits = parse_bits(parse.trees[number]) if parse.trees else "*" * len(words)
            for index, word in enumerate(words):
                form = (
                    parse.forms[word] if parse.forms else document.text[slice(*parse.tokens[word])]
                )
                cells = (
                    *(title.lstrip("#"), str(int(part)), str(index), form),
                    *(parse.tags[word] if parse.tags else "-", bits[index], "-", "-", "-", "-"),
                    *(entities[word], "|".join(marks.get(word, "-"))),
                )
                yield "\t".join("_".join(cell.split()) or "-" for cell in cells)
            yield ""
        yield "#end document"


def _heading(original: str | None, name: str) -> str:
    """The scorer pairs documents by this whole line, so the key's is kept while it fits the id."""
    is_one_line = original is not None and len(original.splitlines()) == 1
    return (
        original
        if original and is_one_line and id_in(original) in (name, "")
        else usual_heading(name)
    )


def _token_ranges(spans: Iterable[Span], parse: GoldParse) -> list[Span]:
    starts, ends = [start for start, _ in parse.tokens], [end for _, end in parse.tokens]
    ranges = ((bisect_right(ends, start), bisect_left(starts, end)) for start, end in spans)
    return [(first, end) for first, end in ranges if first < end]


def _one_a_span(placed: list[Placed], name: str) -> list[Placed]:
    """The scorer stops at repeated spans, so each stays in the largest of its chains."""
    sizes = Counter(marked.chain for marked in placed)
    kept: dict[Span, Placed] = {}
    repeats = []
    for marked in sorted(placed, key=lambda marked: -sizes[marked.chain]):
        if marked.extent in kept:
            repeats.append(marked.mention)
        else:
            kept[marked.extent] = marked._replace(pieces=(marked.extent,))
    warn_of(name, "written once, in its largest chain, as CoNLL has one mention a span", repeats)
    in_pieces = [marked.mention for marked in placed if len(marked.pieces) > 1]
    warn_of(name, "written from first word to last, as CoNLL has no pieces", in_pieces)
    return [kept[extent] for extent in dict.fromkeys(marked.extent for marked in placed)]


def _entity_column(parse: GoldParse) -> list[str]:
    starts, ends = [start for start, _ in parse.tokens], [end for _, end in parse.tokens]
    cells = ["*"] * len(starts)
    for start, end, kind in sorted(parse.entities or (), key=lambda entity: entity[1] - entity[0]):
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        if first <= last:
            cells[first] = f"({re.sub(r'[()*]', '_', kind) or '_'}{cells[first]}"
            cells[last] += ")"
    return [re.sub(r"^(\([^(*]+)\*\)$", r"\1)", cell) for cell in cells]
