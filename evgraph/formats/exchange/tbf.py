"""Reading TBF, the format of the TAC KBP event nugget and coreference tasks."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from evgraph.document import Document, Mention, Span
from evgraph.errors import EvgraphError, IncompleteInput
from evgraph.formats.core import markup, regions
from evgraph.formats.core.input_file import InputFile, ReadOutcome, attempt, uncompressed
from evgraph.formats.core.offsets import check_spans, checked_words, in_text_order, pieces_of

logger = logging.getLogger(__name__)

BEGIN, END, CHAIN = "#BeginOfDocument", "#EndOfDocument", "@Coreference"
NO_LABEL = "NOT_ANNOTATED"
_CHARACTER_SPAN = re.compile(r"\d{1,18},\d{1,18}(;\d{1,18},\d{1,18})*")
TOKEN_SPAN = re.compile(r"t\d{1,18}(,t\d{1,18})*")
# A skeleton is as long as its last offset, so a wild one would fill the memory.
_MAX_OFFSET = 10_000_000


@dataclass
class _TbfBlock:
    """One document's lines, each with its place for messages."""

    id: str
    line: int
    place: str
    mentions: list[tuple[str, str]] = field(default_factory=list)
    relations: list[tuple[str, str]] = field(default_factory=list)
    regions: str | None = None


def companions(files: list[Path], found: list[Path]) -> set[Path]:
    """The texts that are read with their annotations."""
    texts = set()
    for path in files:
        with suppress(EvgraphError):  # a file that cannot be read is reported in its turn
            for block in _blocks(InputFile(path)):
                if isinstance(block, _TbfBlock):
                    texts.add((path.parent, f"{block.id}.txt"))
    return {path for path in found if (path.parent, uncompressed(path).name) in texts}


def read(file: InputFile) -> Iterator[ReadOutcome]:
    seen = set()
    for block in _blocks(file):
        if isinstance(block, EvgraphError):
            yield block
        elif block.id in seen:
            yield EvgraphError(
                f"{block.place}: the document {block.id!r} comes twice. Remove or rename one."
            )
        else:
            seen.add(block.id)
            yield attempt(block.line, _document, block, file)


def _blocks(file: InputFile) -> Iterator[_TbfBlock | EvgraphError]:
    block = None
    for number, raw in file.lines():
        line, place = raw.removeprefix("\ufeff").strip(), f"{file}, line {number}"
        if line.startswith(BEGIN):
            if block:
                yield _unended(block)
            block = _TbfBlock(line.removeprefix(BEGIN).strip(), number, place)
            if not block.id or "\r" in block.id:
                raise EvgraphError(f"{place}: expected `{BEGIN} ID`, ending in a line feed.")
        elif block and (comment := regions.COMMENT.fullmatch(line)):
            block.regions = comment[1]
        elif not line or (line.startswith("#") and not line.startswith(END)):
            continue
        elif block is None:
            raise EvgraphError(
                f"{place}: this line is outside any document. Put `{BEGIN} ID` before it."
            )
        elif line.startswith(END):
            yield block
            block = None
        else:
            (block.relations if line.startswith("@") else block.mentions).append((line, place))
    if block:
        yield _unended(block)


def _unended(block: _TbfBlock) -> EvgraphError:
    return IncompleteInput(
        f"{block.place}: the document {block.id!r} never ends. "
        f"Check that the file is complete, and add the line `{END}`."
    )


def _document(block: _TbfBlock, file: InputFile) -> Document:
    source = file.beside(f"{block.id}.txt")
    if source is None and file.options.sources:
        source = markup.find_source(markup.source_names(block.id), file)
        if source is None:
            raise EvgraphError(
                f"{block.place}: its source text {block.id}.txt is not in {file.options.sources}. "
                "Put it there, or leave out --sources to read the annotations alone."
            )
    text = source.text() if source else None
    mentions = [_mention(line, place, text) for line, place in block.mentions]
    _assign_chains(mentions, block)
    spans = regions.parse_regions(
        block.regions, _MAX_OFFSET if text is None else len(text), block.place
    )
    if source is None or text is None:
        document = Document(_skeleton(mentions, spans or ()), mentions, id=block.id, skeleton=True)
    elif source.path.name.endswith(markup.SUFFIXES) or markup.recognises(source):
        document = markup.marked_up(text, mentions, block.id)
    else:
        document = Document(text, mentions, id=block.id)
    document.regions = spans
    return document


def _mention(line: str, place: str, text: str | None) -> Mention:
    fields = line.split("\t")
    if len(fields) < 7:
        raise EvgraphError(
            f"{place}: a mention needs 7 fields, and this line has {len(fields)}. "
            "Give run, document, mention id, span, text, type and realis, with tabs between."
        )
    mention_id, span, words, event_type, realis = fields[2:7]
    span = span.replace(" ", "")
    pieces = _pieces(span, place)
    attributes = {"realis": realis} if realis not in ("", NO_LABEL) else {}
    if TOKEN_SPAN.fullmatch(span):
        attributes["tokens"] = span
        if text is not None:
            raise EvgraphError(
                f"{place}: the span {span} counts tokens, which cannot be placed in the source "
                "text. Use character offsets, or read the file away from its sources."
            )
    if text is not None:
        words = checked_words(text, pieces, words, place)
    return Mention(
        pieces[0][0],
        pieces[-1][1],
        words,
        event_type if event_type not in ("", NO_LABEL) else None,
        id=mention_id.strip(),
        pieces=pieces if len(pieces) > 1 else None,
        attributes=attributes,
    )


def _pieces(span: str, place: str) -> tuple[Span, ...]:
    numbers = [int(digits) for digits in re.findall(r"\d{1,18}", span)]
    if _CHARACTER_SPAN.fullmatch(span):
        pieces = list(zip(numbers[::2], numbers[1::2], strict=True))
    elif TOKEN_SPAN.fullmatch(span):
        pieces = [(token, token + 1) for token in set(numbers)]
    else:
        raise EvgraphError(f"{place}: {span!r} is not a span. Write 4,8 or, for pieces, 4,8;12,15.")
    if max(numbers) >= _MAX_OFFSET:
        raise EvgraphError(
            f"{place}: the offset {max(numbers)} is beyond the limit of {_MAX_OFFSET:,}. "
            "Count from the start of each document."
        )
    check_spans(pieces, _MAX_OFFSET, place)
    return in_text_order(pieces, place)


def _assign_chains(mentions: list[Mention], block: _TbfBlock) -> None:
    """Number the chains in the order of their first lines, singletons included."""
    chain_of: dict[str | None, str | None] = {}
    for mention, (_, place) in zip(mentions, block.mentions, strict=True):
        if mention.id in chain_of:
            raise EvgraphError(
                f"{place}: the mention id {mention.id!r} comes twice. Give each mention its own."
            )
        chain_of[mention.id] = None
    unknown = []
    for line, place in block.relations:
        for member in _chain_members(line, place):
            if member not in chain_of:
                unknown.append(member)
            elif chain_of[member] not in (None, place):
                raise EvgraphError(
                    f"{place}: the mention {member!r} is already in another chain. "
                    "Write each chain whole, on one line."
                )
            else:
                chain_of[member] = place
    if unknown:
        logger.warning("%s: skipped unknown ids in chains: %s", block.place, ", ".join(unknown))
    numbers: dict[str | int, int] = {}
    for index, mention in enumerate(mentions):
        mention.chain = str(numbers.setdefault(chain_of[mention.id] or index, len(numbers)))


def _chain_members(line: str, place: str) -> list[str]:
    if line.split()[0].lower() != CHAIN.lower():
        return []
    fields = line.split("\t")
    if len(fields) < 3 or fields[0] != CHAIN:
        raise EvgraphError(
            f"{place}: this is not a valid chain. "
            f"Give {CHAIN}, an id, and mention ids such as E1,E2, with tabs between the three."
        )
    return [member.strip() for member in fields[2].split(",") if member.strip()]


def _skeleton(mentions: list[Mention], annotated: Iterable[Span]) -> str:
    """Blanks, with each mention's words at its offsets where they fit."""
    ends = [mention.end for mention in mentions] + [end for _, end in annotated]
    characters = [" "] * max(ends, default=0)
    for mention in mentions:
        pieces = pieces_of(mention)
        if len(mention.text) == sum(end - start + 1 for start, end in pieces) - 1:
            rest = mention.text
            for start, end in pieces:
                characters[start:end], rest = rest[: end - start], rest[end - start + 1 :]
    return "".join(characters)
