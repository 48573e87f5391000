"""Rich ERE, and the event hoppers and nuggets of TAC KBP 2015: XML beside a source text."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from evgraph.document import Document, Mention
from evgraph.errors import EvgraphError
from evgraph.formats.core import markup
from evgraph.formats.core.input_file import InputFile, uncompressed
from evgraph.formats.core.offsets import checked_source_words
from evgraph.formats.core.safe_xml import parse_xml, root_name, whole_number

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
    sources = {name for stem, _ in kinds.values() for name in markup.source_names(stem)}
    # A release keeps a document's files in one folder or in sister folders.
    ranks = {
        path: ((path.absolute().parent.parent, stem), rank) for path, (stem, rank) in kinds.items()
    }
    best = dict(sorted(ranks.values(), reverse=True))
    lesser = {path for path, (document, rank) in ranks.items() if rank > best[document]}
    texts = {path for path in found if uncompressed(path).name in sources}
    return lesser | texts - set(annotations)


def _stem_and_rank(path: Path) -> tuple[str, int]:
    name = uncompressed(path).name
    ranks = (rank for rank, suffix in enumerate(SUFFIXES) if name.lower().endswith(suffix))
    rank = next(ranks, None)
    return (uncompressed(path).stem, 0) if rank is None else (name[: -len(SUFFIXES[rank])], rank)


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
    # The file's order gives the chains away, even between two tags of one span.
    mentions.sort(key=lambda mention: (mention.start, mention.end, mention.type or ""))
    document = markup.marked_up(text, mentions, name)
    part = markup.THREAD_PART.fullmatch(name)
    if part and not source.path.name.startswith(name):
        start = min([int(part["first"]), *(mention.start for mention in mentions)])
        end = min(len(text), max([int(part["last"]) + 1, *(mention.end for mention in mentions)]))
        document.regions = ((start, end),) if start < end else ()
    yield document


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
