"""Rich ERE, and the event hoppers and nuggets of TAC KBP 2015: XML beside a source text."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element

from evgraph.document import Argument, Document, Mention
from evgraph.errors import EvgraphError
from evgraph.formats.core import markup, regions
from evgraph.formats.core.input_file import InputFile, uncompressed
from evgraph.formats.core.offsets import checked_source_words
from evgraph.formats.core.safe_xml import parse_xml, root_name, whole_number

logger = logging.getLogger(__name__)

SUFFIXES = (".rich_ere.xml", ".event_hoppers.xml", ".event_nuggets.xml")
"""The fullest first."""

# ERE writes a subtype as one word. These are the ones that TBF spells with more than a capital.
_SPELLINGS = {
    name.replace("-", "").lower(): name
    for name in (
        *("Arrest-Jail", "Be-Born", "Charge-Indict", "Declare-Bankruptcy", "End-Org"),
        *("End-Position", "Merge-Org", "Release-Parole", "Start-Org", "Start-Position"),
        *("Transfer-Money", "Transfer-Ownership", "Transport-Artifact", "Transport-Person"),
        "Trial-Hearing",
    )
}


def recognises(file: InputFile) -> bool:
    return (root_name(file) or "").startswith("deft_")


def companions(annotations: list[Path], found: list[Path]) -> set[Path]:
    """Source texts, and the files that hold a part of what another file holds."""
    kinds = {path: _stem_and_rank(path) for path in annotations}
    stems = {stem for stem, _ in kinds.values()} | set(map(_document_id, annotations))
    sources = {name for stem in stems for name in markup.source_names(stem)}
    # A release keeps a document's files in one folder or in sister folders.
    ranks = {
        path: ((path.absolute().parent.parent, stem), rank) for path, (stem, rank) in kinds.items()
    }
    best = dict(sorted(ranks.values(), reverse=True))
    lesser = {path for path, (document, rank) in ranks.items() if rank > best[document]}
    texts = {path for path in found if uncompressed(path).name in sources}
    return lesser | texts - set(annotations)


def _document_id(path: Path) -> str:
    with suppress(EvgraphError):  # a file that cannot be read is reported in its turn
        opening = "".join(line for _, line in islice(InputFile(path).unchecked_lines(), 30))
        if found := re.search(r"""\bdoc_id\s*=\s*["']([^"']+)""", opening):
            return unescape(found[1])
    return _stem_and_rank(path)[0]


def _stem_and_rank(path: Path) -> tuple[str, int]:
    name = uncompressed(path).name
    for rank, suffix in enumerate(SUFFIXES):
        # Some releases have `event_nugget` for `event_nuggets`.
        for spelling in (suffix, suffix.replace("s.", ".")):
            if name.lower().endswith(spelling):
                return name[: -len(spelling)], rank
    return uncompressed(path).stem, 0


def read(file: InputFile) -> Iterator[Document]:
    root = parse_xml(file)
    if "doc_id" not in root.attrib:
        raise EvgraphError(
            f"{file}: its root has no `doc_id`, so it is not ERE. Pass --from with its format."
        )
    stem = _stem_and_rank(file.path)[0]
    name = root.get("doc_id") or stem
    source = markup.find_source(markup.source_names(name) + markup.source_names(stem), file)
    if source is None:
        raise EvgraphError(
            f"{file}: its source text, such as {name}.txt or {name}.xml, is not found. "
            "Pass --sources with the folder that holds it."
        )
    chains = {
        element: str(number)
        for number, hopper in enumerate(root.iter("hopper"))
        for element in hopper.iter("event_mention")
    }
    place = f"{file} (source: {source})"
    text, mentions = source.annotated(
        lambda text: [
            _mention(element, chains.get(element), text, place)
            for element in root.iter("event_mention")
        ]
    )
    if len({mention.id for mention in mentions}) < len(mentions):
        for mention in mentions:
            mention.id = None
    document = markup.marked_up(text, mentions, name)
    if root.find("entities") is not None or root.find(".//em_arg") is not None:
        fillers = _fillers(root)
        for mention, element in zip(mentions, root.iter("event_mention"), strict=True):
            mention.arguments = list(_arguments(element, fillers, text, document.text, place))
    # The file's order gives the chains away, even between two tags of one span.
    mentions.sort(key=lambda mention: (mention.start, mention.end, mention.type or ""))
    document.regions = regions.parse_regions(root.get(regions.ATTRIBUTE), len(text), str(file))
    part = markup.THREAD_PART.fullmatch(name)
    if part and not source.path.name.startswith(name):
        start = min([int(part["first"]), *(mention.start for mention in mentions)])
        end = min(len(text), max([int(part["last"]) + 1, *(mention.end for mention in mentions)]))
        document.regions = ((start, end),) if start < end else ()
    yield document


def _fillers(root: Element) -> dict[str | None, tuple[Element, str | None]]:
    """What can fill a role, by id, with a time's calendar value or the name behind a pronoun."""
    fillers = {
        item.get("id"): (item, item.get("nom_time") or item.get("value"))
        for item in root.iter("filler")
    }
    for entity in root.iter("entity"):
        name = entity.findtext("entity_mention[@noun_type='NAM']/mention_text", "")
        name = " ".join(unescape(name).split())
        for item in entity.iter("entity_mention"):
            fillers[item.get("id")] = item, name if item.get("noun_type") == "PRO" else None
    return fillers


def _arguments(
    event: Element,
    fillers: dict[str | None, tuple[Element, str | None]],
    source: str,
    text: str,
    place: str,
) -> Iterator[Argument]:
    for link in event.iterfind("em_arg[@role]"):
        name = link.get("entity_mention_id") or link.get("filler_id")
        where = f"{place}, argument {name}"
        try:
            if name not in fillers:
                raise EvgraphError(f"{where}: no entity mention or filler has this id.")
            filler, value = fillers[name]
            start = whole_number(filler, "offset", where)
            end = start + whole_number(filler, "length", where)
            claimed = filler.findtext("mention_text") or (filler.text or "").strip()
            words = checked_source_words(source, [(start, end)], claimed, where)
        except EvgraphError as fault:
            logger.warning("%s The argument is skipped.", fault)
            continue
        if text[start:end].isspace():  # a post's author, who is named inside a tag
            value = words
        extra = {"realis": "false"} if link.get("realis") == "false" else {}
        yield Argument(link.attrib["role"], start, end, text[start:end], value or None, extra=extra)


def _mention(element: Element, chain: str | None, text: str, place: str) -> Mention:
    attributes = {key: value for key, value in element.attrib.items() if value}
    mention_id = attributes.pop("id", None)
    place = f"{place}, event mention {mention_id or 'with no id'}"
    triggers = element.findall("trigger")
    if len(triggers) != 1:
        raise EvgraphError(f"{place}: it has {len(triggers)} <trigger> elements. Give it one.")
    start = whole_number(triggers[0], "offset", place)
    end = start + whole_number(triggers[0], "length", place)
    words = checked_source_words(text, [(start, end)], triggers[0].text, place)
    labels = [attributes.pop(key) for key in ("type", "subtype") if key in attributes]
    if "realis" in attributes:
        attributes["realis"] = attributes["realis"].capitalize()
    kind = "_".join(_SPELLINGS.get(label.lower(), label.title()) for label in labels)
    return Mention(start, end, words, kind or None, chain, id=mention_id, attributes=attributes)
