"""ECB+ (Cybulska and Vossen 2014): one XML file a document, and a table of checked sentences."""

import csv
import logging
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from evgraph.document import Document, Mention, Span, by_position
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile
from evgraph.formats.core.safe_xml import parse_xml

logger = logging.getLogger(__name__)

SENTENCE_TABLE = "ECBplus_coreference_sentences.csv"
_REMEDY = (
    "An .xml file of no other known kind is read as ECB+: "
    "use the corpus's files as they are published, or pass --from."
)


class _Token(NamedTuple):
    start: int
    end: int
    sentence: str


def read(file: InputFile) -> Iterator[Document]:
    root = parse_xml(file)
    if root.find("token") is None or root.find("Markables") is None:
        raise EvgraphError(f"{file}: it lacks <token> or <Markables> elements. {_REMEDY}")
    name = root.get("doc_name", file.path.name).partition(".")[0]
    table = _find_table(file)
    checked = _checked_sentences(table, table.stat().st_mtime_ns).get(name)
    if not checked:
        logger.warning("%s: skipped, as it has no checked sentence", file)
        return
    text, tokens = _text_and_tokens(root, file)
    regions: dict[str, Span] = {}
    for start, end, sentence in tokens.values():
        if sentence in checked:
            regions[sentence] = (regions.get(sentence, (start, end))[0], end)
    mentions = _mentions(root, text, tokens, checked, file)
    for mention in mentions:
        # The corpus links every event that another document has, so the rest are this one's alone.
        mention.event = mention.event or f"{name}:{mention.chain}"
    yield Document(
        text,
        mentions,
        id=file.id,
        language="en",
        regions=tuple(regions.values()),
        extra={"topic": name.partition("_")[0]},
    )


def _find_table(file: InputFile) -> Path:
    if table := file.nearest(SENTENCE_TABLE):
        return table
    raise EvgraphError(
        f"{file}: {SENTENCE_TABLE}, which lists the checked sentences, is not in its folder or "
        "any above. Copy it there from the ECB+ release (github.com/cltl/ecbPlus)."
    )


@lru_cache(maxsize=4)
def _checked_sentences(table: Path, modified: int) -> dict[str, set[str]]:
    """Sentence numbers by document name. `modified` keeps the cache from going stale."""
    checked: dict[str, set[str]] = {}
    rows = csv.reader(InputFile(table).text().splitlines())
    try:
        for row in rows:
            if any(cells := [cell.strip() for cell in row]):
                topic, name, sentence = cells
                if topic.lower() != "topic":
                    checked.setdefault(f"{topic}_{name}", set()).add(str(int(sentence)))
    except (ValueError, csv.Error):
        raise EvgraphError(
            f"{table}, line {rows.line_num}: expected topic, file and sentence number, such as "
            "1,10ecbplus,3. Use the table as it is published."
        ) from None
    return checked


def _text_and_tokens(root: Element, file: InputFile) -> tuple[str, dict[str, _Token]]:
    text = ""
    tokens: dict[str, _Token] = {}
    previous = None
    for element in root.iterfind("token"):
        sentence = _attribute(element, "sentence", file)
        if previous is not None:
            text += " " if sentence == previous else "\n"
        start = len(text)
        text += element.text or ""
        tokens[_attribute(element, "t_id", file)] = _Token(start, len(text), sentence)
        previous = sentence
    return text, tokens


def _mentions(
    root: Element, text: str, tokens: dict[str, _Token], checked: set[str], file: InputFile
) -> list[Mention]:
    chains = _chains(root, file)
    events = _events(root, chains, file)
    mentions = []
    for markable in root.iterfind("Markables/*"):
        negation, is_event, kind = markable.tag.partition("ACTION_")
        if not is_event:
            continue
        markable_id = _attribute(markable, "m_id", file)
        anchors = [_attribute(anchor, "t_id", file) for anchor in markable.iterfind("token_anchor")]
        if unknown := [anchor for anchor in anchors if anchor not in tokens]:
            raise EvgraphError(
                f"{file}, markable {markable_id}: there is no token {unknown[0]}. {_REMEDY}"
            )
        words = sorted(tokens[anchor] for anchor in anchors)
        if not words or words[0].sentence not in checked:
            continue
        # The corpus is scored from first token to last, so a gap is part of the mention.
        start, end = words[0].start, words[-1].end
        chain = chains.get(markable_id, f"m{markable_id}")
        attributes = {"polarity": "negative"} if negation else {}
        mentions.append(
            Mention(
                start,
                end,
                text[start:end],
                kind.lower(),
                chain,
                event=events.get(chain),
                attributes=attributes,
            )
        )
    return by_position(mentions)


def _chains(root: Element, file: InputFile) -> dict[str, str]:
    """The chain of each markable that has one. Relations that share a markable are one chain."""
    chains: dict[str, str] = {}
    for number, relation in enumerate(root.iterfind("Relations/*")):
        if relation.tag in ("CROSS_DOC_COREF", "INTRA_DOC_COREF"):
            members = [_attribute(source, "m_id", file) for source in relation.iterfind("source")]
            joined = {chains[member] for member in members if member in chains}
            members += [member for member, chain in chains.items() if chain in joined]
            chains.update(dict.fromkeys(members, f"r{number}"))
    return chains


def _events(root: Element, chains: dict[str, str], file: InputFile) -> dict[str, str | None]:
    """The id that a chain has across documents."""
    instances = {item.get("m_id"): item.get("instance_id") for item in root.iterfind("Markables/*")}
    events: dict[str, str | None] = {}
    for relation in root.iterfind("Relations/CROSS_DOC_COREF"):
        targets = (instances.get(target.get("m_id")) for target in relation.iterfind("target"))
        name = relation.get("note") or next(targets, None)
        for source in relation.iterfind("source"):
            events.setdefault(chains[_attribute(source, "m_id", file)], name)
    return events


def _attribute(element: Element, name: str, file: InputFile) -> str:
    if name not in element.attrib:
        raise EvgraphError(f"{file}: a <{element.tag}> element has no `{name}`. {_REMEDY}")
    return element.attrib[name]
