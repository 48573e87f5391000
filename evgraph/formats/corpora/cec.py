"""CEC, the Chinese Emergency Corpus: inline XML, with chains in a file beside it."""

import logging
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element

from pydantic import RootModel, StrictInt

from evgraph.document import Document, Mention, Span
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile
from evgraph.formats.core.records import parse_record
from evgraph.formats.core.safe_xml import parse_xml, root_name

logger = logging.getLogger(__name__)

CHAIN_TABLE = "chains.json"
_TYPES = {"action", "emergency", "movement", "operation", "perception", "stateChange", "statement"}
_REMEDY = 'Map each file\'s name to the positions of its Denoters, such as {"fire": [[1, 4]]}.'


class _Chains(RootModel[dict[str, list[list[StrictInt]]]]):
    pass


def recognises(file: InputFile) -> bool:
    return root_name(file) == "Body"


def read(file: InputFile) -> Iterator[Document]:
    root = parse_xml(file)
    content = root.find("Content")
    if content is None:
        raise EvgraphError(f"{file}: it has no <Content>. Use CEC's files as they are published.")
    text, spans = _text_and_spans(content)
    denoters = list(root.iter("Denoter"))
    mentions = []
    for number, (denoter, chain) in enumerate(
        zip(denoters, _chain_labels(file, len(denoters)), strict=True), 1
    ):
        start, end = spans.get(denoter, (0, 0))
        kind = denoter.get("type")
        if start == end:
            logger.warning("%s: skipped Denoter %d, which has no words in <Content>", file, number)
            continue
        if kind not in _TYPES:
            logger.warning(
                "%s: Denoter %d is left untyped, as %r is not a type of CEC", file, number, kind
            )
            kind = None
        mentions.append(Mention(start, end, text[start:end], kind, chain))
    # The title names events that nobody annotated, so it stays out of the text.
    heading = {"title": root.findtext("Title"), "report_time": root.findtext("ReportTime")}
    extra = {key: value.strip() for key, value in heading.items() if value}
    yield Document(text, mentions, id=file.id, language="zh", extra=extra)


def _text_and_spans(content: Element) -> tuple[str, dict[Element, Span]]:
    """The text without the layout around tags, and the span of each element in it."""
    paragraphs = set(content.iterfind("Paragraph"))
    parts, length, starts, spans = [], 0, {}, {}
    pending = [(content, True)]
    while pending:
        element, opening = pending.pop()
        if opening:
            gap = "\n\n" if element in paragraphs and length else ""
            starts[element] = length + len(gap)
            part = gap + (element.text or "").strip()
            pending += [(element, False), *((child, True) for child in reversed(element))]
        else:
            spans[element] = (starts[element], length)
            part = "" if element is content else (element.tail or "").strip()
        parts.append(part)
        length += len(part)
    return "".join(parts), spans


def _chain_labels(file: InputFile, count: int) -> list[str | None]:
    """The chain of each Denoter, or None for all where no table lists this file."""
    table = file.nearest(CHAIN_TABLE)
    if table is None:
        return [None] * count
    chains = _chain_table(table, table.stat().st_mtime_ns).get(file.stem)
    if chains is None:
        logger.warning("%s: its chains are not known, as %s does not list it", file, table)
        return [None] * count
    firsts = {position: min(chain) for chain in chains for position in chain}
    if len(firsts) < sum(map(len, chains)) or not all(1 <= place <= count for place in firsts):
        raise EvgraphError(
            f"{table}: the chains of {file.stem!r} repeat a position or go outside 1 to {count}. "
            f"{_REMEDY}"
        )
    return [str(firsts.get(position, position)) for position in range(1, count + 1)]


@lru_cache(maxsize=4)
def _chain_table(table: Path, modified: int) -> dict[str, list[list[int]]]:
    """`modified` keeps the cache from going stale."""
    chains = parse_record(InputFile(table).text(), _Chains, str(table), _REMEDY).root
    return {name.removesuffix(".xml"): positions for name, positions in chains.items()}
