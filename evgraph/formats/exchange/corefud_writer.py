"""Writing CorefUD's CoNLL-U."""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import quote

from conllu.serializer import serialize_field

from evgraph.document import Document, GoldParse, Span
from evgraph.formats.core.entities import ENTITY_TYPE, EVENT, OBJECT
from evgraph.formats.core.regions import regions_comment
from evgraph.formats.core.token_layout import (
    Placed,
    brackets,
    place_mentions,
    sentence_ranges,
    tokens_of,
    without_crossings,
)
from evgraph.formats.core.writer import Writer
from evgraph.formats.exchange.corefud import SPACE_ESCAPES, usual_sentence_id
from evgraph.formats.exchange.corefud_entities import DEFAULT_HEADER, TYPE_KEY, top_word


class CorefudWriter(Writer):
    def lines(self, document: Document, name: str) -> Iterator[str]:
        parse = tokens_of(document, name)
        placed = without_crossings(place_mentions(document, parse, name), name)
        marks = brackets([piece for marked in placed for piece in _labelled(marked, parse, name)])
        yield f"# newdoc id = {_one_line(name)}"
        if document.regions is not None:
            yield regions_comment(document.regions)
        if document.mentions is not None:
            yield f"# global.Entity = {DEFAULT_HEADER}"
        for number, words in enumerate(sentence_ranges(parse)):
            start, end = parse.tokens[words[0]][0], parse.tokens[words[-1]][1]
            stated = parse.sentence_ids[number] if parse.sentence_ids else ""
            yield f"# sent_id = {_one_line(stated or usual_sentence_id(name, number))}"
            yield f"# text = {_one_line(document.text[start:end])}"
            if parse.trees:
                yield f"# constituency = {_one_line(parse.trees[number])}"
            yield from _rows(document.text, parse, words, marks)
            yield ""


def _labelled(placed: Placed, parse: GoldParse, name: str) -> Iterator[tuple[Span, str, str]]:
    mention = placed.mention
    words = [word for first, last in placed.pieces for word in range(first, last + 1)]
    # CorefUD's own tools refuse a mention with no head.
    heads = (word for word in words if mention.head and parse.tokens[word][1] > mention.head[0])
    head = words.index(next(heads, top_word(words, parse))) + 1
    others = {TYPE_KEY: mention.type or ""} | mention.attributes
    entity_type = others.pop(ENTITY_TYPE, "" if mention.type == OBJECT else EVENT)
    other = ",".join(f"{_escaped(key)}:{_escaped(value)}" for key, value in others.items())
    fields = f"{_escaped(entity_type)}-{head}-{other}"
    # CorefUD's ids run through the file, so each begins with its document's.
    chain = f"{_escaped(name)}.e{placed.chain}"
    for number, piece in enumerate(placed.pieces, 1):
        label = f"{chain}[{number}/{len(placed.pieces)}]" if len(placed.pieces) > 1 else chain
        yield piece, f"{label}-{fields}", label


def _rows(text: str, parse: GoldParse, words: range, marks: dict[int, list[str]]) -> Iterator[str]:
    for (start, end), group in groupby(words, parse.tokens.__getitem__):
        parts, form = list(group), _one_line(text[start:end])
        spacing = _spacing(text, parse, parts[0], parts[-1])
        if len(parts) > 1:
            ids = (parts[0] - words[0] + 1, "-", parts[-1] - words[0] + 1)
            yield "\t".join(map(serialize_field, (ids, form, *[None] * 7, spacing)))
        for word in parts:
            lemma, pos, tag, relation = (
                layer and _one_line(layer[word])
                for layer in (parse.lemmas, parse.pos, parse.tags, parse.relations)
            )
            parent = None
            if parse.parents:
                parent = 0 if parse.parents[word] == word else parse.parents[word] - words[0] + 1
            misc = {"Entity": "".join(marks[word])} if word in marks else {}
            if len(parts) == 1:
                misc |= spacing
            word_form = (
                form if len(parts) == 1 else _one_line(parse.forms[word]) if parse.forms else lemma
            )
            cells = (word - words[0] + 1, word_form, lemma, pos, tag, None, parent, relation, None)
            yield "\t".join(map(serialize_field, (*cells, misc)))


def _spacing(text: str, parse: GoldParse, first: int, last: int) -> dict[str, str]:
    is_final = last + 1 == len(parse.tokens)
    after = text[parse.tokens[last][1] : None if is_final else parse.tokens[last + 1][0]]
    spacing = {}
    if after != ("" if is_final else " "):
        spacing = {"SpacesAfter": _escaped_spaces(after)} if after else {"SpaceAfter": "No"}
    if first == 0 and (before := text[: parse.tokens[0][0]]):
        spacing["SpacesBefore"] = _escaped_spaces(before)
    return spacing


def _escaped_spaces(spaces: str) -> str:
    return re.sub(
        r"[\s|\\]", lambda found: SPACE_ESCAPES.get(found[0], f"\\u{ord(found[0]):04X}"), spaces
    )


def _escaped(value: str) -> str:
    return re.sub(r"[^\w.]", lambda found: quote(found[0], ""), value).replace("-", "%2D")


def _one_line(words: str) -> str:
    return " ".join(words.split()) or "_"
