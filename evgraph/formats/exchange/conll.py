"""Reading CoNLL-2012, the format of OntoNotes: whole, or reduced to words and coreference."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from evgraph.document import Document, GoldParse, Mention
from evgraph.errors import EvgraphError, IncompleteInput
from evgraph.formats.core import regions
from evgraph.formats.core.entities import chain_types
from evgraph.formats.core.input_file import InputFile, ReadOutcome, attempt
from evgraph.formats.core.token_layout import bare_parse, spaced_text
from evgraph.formats.core.trees import check_tree, leaf
from evgraph.formats.core.writer import warn_of
from evgraph.formats.exchange.conll_rows import NO_MENTION, ConllRow, rows_of

PART = "_part_"
"""Joins a document's name and its part, if that is not the first, into an id."""

_BEGIN = re.compile(r"#\s*begin document\s*(?:\((.*)\)|(.*?));?(?:\s*part\s+(\d+))?", re.I)
_END = re.compile(r"#\s*end document.*", re.I)
_BRACKET = re.compile(r"\((?P<opens>[^()|]+)(?P<alone>\))?|(?P<closes>[^()|]+)\)|[^|]+")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPES |= {"/.": ".", "/?": "?", "/-": "-"}  # how OntoNotes ends spoken sentences
_NO_TAG = ("-", "_", "XX")
_HEAD_TAGS = ("NN", "NR", "NT", "PN", "PRP", "CD")
_CHINESE_TAGS = {"NR", "VV", "VA", "VC", "VE", "DEC", "DEG", "PU", "AD", "P"}
_AFTER_HEAD = ("IN", "TO", "W", "V", ",", ":", "-LRB-")


@dataclass
class _ConllBlock:
    id: str
    line: int
    heading: str
    regions: str | None
    sentences: list[list[tuple[int, str]]] = field(default_factory=lambda: [[]])


def id_in(heading: str) -> str | None:
    """The id that a `#begin document` line gives, which may be empty. None for another line."""
    if not (begin := _BEGIN.fullmatch(heading.strip(" \t"))):
        return None
    name, part = begin[1] or begin[2], begin[3] or ""
    return f"{name}{PART}{part}" if part.strip("0") else name


def title_and_part(name: str) -> tuple[str, str]:
    parted = re.fullmatch(rf"(.+){PART}(\d{{3}})", name)
    return (parted[1], parted[2]) if parted and int(parted[2]) else (name, "000")


def usual_heading(name: str) -> str:
    title, part = title_and_part(name)
    return f"#begin document ({' '.join(title.split())}); part {part}"


def read(file: InputFile) -> Iterator[ReadOutcome]:
    block, stated_regions = None, None

    def unended(block: _ConllBlock) -> EvgraphError:
        return IncompleteInput(
            f"{file}, line {block.line}: the document {block.id!r} never ends. "
            "Check that the file is complete, and add the line `#end document`."
        )

    for number, raw in file.rows():
        whole = raw.removeprefix("\ufeff").rstrip("\r\n")
        line = whole.strip(" \t")
        if (name := id_in(line)) is not None:
            if block:
                yield unended(block)
            name = file.id + name if not name or name.startswith(PART) else name
            block, stated_regions = _ConllBlock(name, number, whole, stated_regions), None
        elif block and _END.fullmatch(line):
            yield attempt(block.line, _document, block, file)
            block = None
        elif block and not line:
            block.sentences.append([])
        elif block:
            block.sentences[-1].append((number, whole.strip(" ")))
        elif comment := regions.COMMENT.fullmatch(line):
            stated_regions = comment[1]
        elif line and not line.startswith("#"):
            raise EvgraphError(
                f"{file}, line {number}: this line is outside any document. "
                "Put `#begin document (NAME); part 000` before it."
            )
    if block:
        yield unended(block)


def _document(block: _ConllBlock, file: InputFile) -> Document:
    sentences = rows_of(block.sentences, file)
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
        heading=None if block.heading == usual_heading(block.id) else block.heading,
    )
    document = Document(text, _mentions(rows, text, parse, file), id=block.id, gold_parse=parse)
    if (
        ranges := regions.parse_regions(block.regions, len(tokens), f"{file}, line {block.line}")
    ) is not None:
        document.regions = tuple((tokens[first][0], tokens[end - 1][1]) for first, end in ranges)
    return document


def _tree(rows: list[ConllRow], file: InputFile) -> str:
    bits = (row.parse_bit.replace("*", leaf(row.tag, row.word)) for row in rows)
    tree = "".join(bits).replace("(", " (").strip()
    check_tree(tree, len(rows), f"{file}, line {rows[0].line}")
    return tree


def _entities(rows: list[ConllRow], file: InputFile) -> Iterator[tuple[int, int, str]]:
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


def _spans(rows: list[ConllRow], file: InputFile) -> Iterator[tuple[int, int, str]]:
    opened: dict[str, list[int]] = {}
    for place, row in enumerate(rows):
        if row.coreference in NO_MENTION:
            continue
        for bracket in _BRACKET.finditer(row.coreference):
            chain = bracket["opens"] or bracket["closes"]
            if chain is None and (opened.get(bracket[0]) or bracket[0] in NO_MENTION):
                continue  # some files repeat the number on each word inside a mention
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


def _fault(row: ConllRow, problem: str, file: InputFile) -> EvgraphError:
    return EvgraphError(f"{file}, line {row.line}: {problem}. Correct the brackets.")


def _mentions(rows: list[ConllRow], text: str, parse: GoldParse, file: InputFile) -> list[Mention]:
    mentions, verbs = [], []
    is_chinese = not _CHINESE_TAGS.isdisjoint(parse.tags or ())
    for first, last, chain in sorted(_spans(rows, file)):
        start, end = parse.tokens[first][0], parse.tokens[last][1]
        mention = Mention(start, end, text[start:end], chain=chain)
        head = first + _head(parse.tags[first : last + 1], is_chinese) if parse.tags else first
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


def _head(tags: Sequence[str], is_chinese: bool) -> int:
    """The last noun before what follows a noun phrase's head, such as a preposition or clause.

    In Chinese, all of those come before the head.
    """
    head = None
    for place, tag in enumerate(tags):
        if tag.startswith(_HEAD_TAGS) and tag != "PRP$":
            head = place
        elif tag == "POS" and place + 1 < len(tags):
            head = None  # the owner is not the head
        elif head is not None and not is_chinese and tag.startswith(_AFTER_HEAD):
            break
    return len(tags) - 1 if head is None else head
