"""Reading CoNLL-2012, the format of OntoNotes: whole, or reduced to words and coreference."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from evgraph.document import Document, GoldParse, Mention
from evgraph.errors import EvgraphError
from evgraph.formats.core.entities import chain_types
from evgraph.formats.core.input_file import InputFile, Outcome, attempt
from evgraph.formats.core.token_layout import bare_parse, spaced_text
from evgraph.formats.core.trees import check_tree, leaf
from evgraph.formats.core.writer import warn_of

PART = "_part_"
"""Joins a document's name and its part, if that is not the first, into an id."""

_BEGIN = re.compile(r"#\s*begin document\s*(?:\((.*)\)|(.*?));?(?:\s*part\s+(\d+))?", re.I)
_END = re.compile(r"#\s*end document.*", re.I)
_BRACKET = re.compile(r"\((?P<opens>[^()|]+)(?P<alone>\))?|(?P<closes>[^()|]+)\)|[^|]")
_FULL_WIDTH = 12
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPES |= {"/.": ".", "/?": "?", "/-": "-"}  # how OntoNotes ends spoken sentences
_NO_TAG = ("-", "_", "XX")
_HEAD_TAGS = ("NN", "NR", "NT", "PN", "PRP", "CD")
_AFTER_HEAD = ("IN", "TO", "W", "V", ",", ":", "-LRB-")


class _Row(NamedTuple):
    line: int
    word: str
    coreference: str
    tag: str = "-"
    parse_bit: str = "*"
    entity: str = "*"


@dataclass
class _ConllBlock:
    id: str
    line: int
    sentences: list[list[tuple[int, str]]] = field(default_factory=lambda: [[]])


def read(file: InputFile) -> Iterator[Outcome]:
    block = None

    def unended(block: _ConllBlock) -> EvgraphError:
        return EvgraphError(
            f"{file}, line {block.line}: the document {block.id!r} never ends. "
            "Check that the file is complete, and add the line `#end document`."
        )

    for number, raw in file.rows():
        line = raw.removeprefix("\ufeff").strip(" \t\r\n")
        if begin := _BEGIN.fullmatch(line):
            if block:
                yield unended(block)
            name, part = begin[1] or begin[2] or file.id, begin[3] or ""
            block = _ConllBlock(f"{name}{PART}{part}" if part.strip("0") else name, number)
        elif block and _END.fullmatch(line):
            yield attempt(block.line, _document, block, file)
            block = None
        elif block and not line:
            block.sentences.append([])
        elif not line or line.startswith("#"):
            continue
        elif block:
            block.sentences[-1].append((number, line))
        else:
            raise EvgraphError(
                f"{file}, line {number}: this line is outside any document. "
                "Put `#begin document (NAME); part 000` before it."
            )
    if block:
        yield unended(block)


def _row(number: int, line: str, width: int, file: InputFile) -> _Row:
    cells = _cells(file.checked(line, number))
    if len(cells) != width or width < 2:
        raise EvgraphError(
            f"{file}, line {number}: this row has {len(cells)} columns, where {max(width, 2)} "
            "are expected. Give each a word and, last, its coreference or a hyphen."
        )
    word = cells[3] if width > 4 else cells[-2]
    if word == "[WORD]":
        raise EvgraphError(
            f"{file}, line {number}: this is a skeleton, with [WORD] for each word. "
            "Fill in the words from OntoNotes with the shared task's skeleton2conll script."
        )
    if width < _FULL_WIDTH:
        return _Row(number, word, cells[-1])
    return _Row(number, word, cells[-1], cells[4], cells[5], cells[10])


def _cells(line: str) -> list[str]:
    return re.split(r"[ \t]+", line)


def _document(block: _ConllBlock, file: InputFile) -> Document:
    sentences = [
        [_row(number, line, len(_cells(lines[0][1])), file) for number, line in lines]
        for lines in block.sentences
        if lines
    ]
    rows = [row for sentence in sentences for row in sentence]
    words = [[_ESCAPES.get(row.word, row.word) for row in sentence] for sentence in sentences]
    text, spans = spaced_text(words)
    bare = bare_parse(spans)
    tokens = bare.tokens
    tags = tuple(row.tag for row in rows) if any(row.tag not in _NO_TAG for row in rows) else None
    has_trees = bool(rows) and all("(" in sentence[0].parse_bit for sentence in sentences)
    entities = tuple((tokens[a][0], tokens[b][1], kind) for a, b, kind in _entities(rows, file))
    parse = replace(
        bare,
        tags=tags,
        trees=tuple(_tree(sentence, file) for sentence in sentences) if has_trees else None,
        entities=entities if tags or entities else None,
    )
    return Document(text, _mentions(rows, text, parse, file), id=block.id, gold_parse=parse)


def _tree(rows: list[_Row], file: InputFile) -> str:
    bits = (row.parse_bit.replace("*", leaf(row.tag, row.word)) for row in rows)
    tree = "".join(bits).replace("(", " (").strip()
    check_tree(tree, len(rows), f"{file}, line {rows[0].line}")
    return tree


def _entities(rows: list[_Row], file: InputFile) -> Iterator[tuple[int, int, str]]:
    opened = []
    for place, row in enumerate(rows):
        opened += [(place, kind) for kind in re.findall(r"\(([^()*]+)", row.entity)]
        for _ in range(row.entity.count(")")):
            if not opened:
                raise _fault(row, "a named entity closes, but none is open", file)
            first, kind = opened.pop()
            yield first, place, kind
    if opened:
        raise _fault(rows[opened[0][0]], "a named entity opens here, and never closes", file)


def _spans(rows: list[_Row], file: InputFile) -> Iterator[tuple[int, int, str]]:
    opened: dict[str, list[int]] = {}
    for place, row in enumerate(rows):
        if row.coreference in ("-", "_"):
            continue
        for bracket in _BRACKET.finditer(row.coreference):
            chain = bracket["opens"] or bracket["closes"]
            if chain is None:
                raise _fault(row, f"{row.coreference!r} is not coreference, such as (3 or 3)", file)
            if bracket["opens"]:
                opened.setdefault(chain, []).append(place)
            if bracket["closes"] or bracket["alone"]:
                if not opened.get(chain):
                    raise _fault(row, f"the mention {chain} closes, but is not open", file)
                yield opened[chain].pop(), place, chain
    for chain, places in opened.items():
        if places:
            raise _fault(rows[places[0]], f"the mention {chain} opens here, and never ends", file)


def _fault(row: _Row, problem: str, file: InputFile) -> EvgraphError:
    return EvgraphError(f"{file}, line {row.line}: {problem}. Correct the brackets.")


def _mentions(rows: list[_Row], text: str, parse: GoldParse, file: InputFile) -> list[Mention]:
    mentions, verbs = [], []
    for first, last, chain in sorted(_spans(rows, file)):
        start, end = parse.tokens[first][0], parse.tokens[last][1]
        mention = Mention(start, end, text[start:end], chain=chain)
        head = first + _head(parse.tags[first : last + 1]) if parse.tags else first
        if parse.tags or first == last:
            mention.head = parse.tokens[head]
        mentions.append(mention)
        verbs.append(rows[head].tag.startswith("V"))
    if parse.tags:
        for mention, kind in zip(mentions, chain_types(mentions, verbs), strict=True):
            mention.type = kind
    counts = Counter((mention.start, mention.end) for mention in mentions)
    repeats = {(m.start, m.end): m for m in mentions if counts[m.start, m.end] > 1}
    problem = "kept spans that are marked more than once, which the CoNLL scorer refuses"
    warn_of(f"{file}, from line {rows[0].line}" if rows else "", problem, list(repeats.values()))
    return mentions


def _head(tags: Sequence[str]) -> int:
    """The last noun before what follows a noun phrase's head, such as a preposition or clause."""
    head = None
    for place, tag in enumerate(tags):
        if tag.startswith(_HEAD_TAGS) and tag != "PRP$":
            head = place
        elif tag == "POS" and place + 1 < len(tags):
            head = None  # the owner is not the head
        elif head is not None and tag.startswith(_AFTER_HEAD):
            break
    return len(tags) - 1 if head is None else head
