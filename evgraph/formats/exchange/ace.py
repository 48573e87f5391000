"""ACE 2005: `X.apf.xml` beside `X.sgm`. Offsets skip the source's tags, and ends are inclusive."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from evgraph.document import Argument, Document, Mention
from evgraph.errors import EvgraphError
from evgraph.formats.core import markup, regions
from evgraph.formats.core.input_file import InputFile, uncompressed
from evgraph.formats.core.offsets import checked_source_words
from evgraph.formats.core.safe_xml import parse_xml, whole_number

logger = logging.getLogger(__name__)

ANNOTATION, SOURCE = ".apf.xml", ".sgm"
_STAGES = ("fp1", "fp2", "adj", "timex2norm")
ATTRIBUTES = ("MODALITY", "POLARITY", "GENERICITY", "TENSE")
_CONVENTION = "ACE's offsets skip tags, and END is inclusive."


def companions(files: list[Path], found: list[Path]) -> set[Path]:
    """Sources, the annotation tool's files, and all but a document's last stage of annotation."""
    annotations = [path for path in files if not _is_source(path)]
    names = {_name(path) for path in annotations}
    staged = [path for path in annotations if path.parent.name in _STAGES]
    staged.sort(key=lambda path: _STAGES.index(path.parent.name))
    last = {(path.parent.parent, _name(path)): path for path in staged}
    others = {path for path in set(found) - set(annotations) if _name(path) in names}
    return others | set(staged) - set(last.values())


def _is_source(path: Path) -> bool:
    return uncompressed(path).suffix.lower() == SOURCE


def _name(path: Path) -> str:
    return re.sub(r"(?i)\.(apf\.xml(\.score)?|sgm|ag\.xml|tab)$", "", uncompressed(path).name)


def read(file: InputFile) -> Iterator[Document]:
    if _is_source(file.path):
        yield Document(_without_tags(file), id=file.id)
        return
    root = parse_xml(file)
    if (body := root.find("document")) is None:
        raise EvgraphError(f"{file}: it has no <document>, so it is not ACE. Check --from.")
    names = (_name(file.path) + SOURCE, _name(file.path) + SOURCE.upper(), root.get("URI", ""))
    source = markup.find_source(names, file)
    if source is None:
        raise EvgraphError(
            f"{file}: its source text {names[0]} is not found. "
            "Put it beside this file, or pass --sources with the folder that holds it."
        )
    text = _without_tags(source)
    mentions, faults, values = [], [], _values(body)
    for chain, event in enumerate(body.iter("event")):
        for element in event.iter("event_mention"):
            try:
                mentions.append(_mention(element, event, str(chain), text, values, file))
            except EvgraphError as fault:
                faults.append(fault)
    # The corpus has a few shifted offsets. Where most are wrong, so is the source.
    if len(faults) > len(mentions):
        raise faults[0]
    for skipped in faults:
        logger.warning("%s The mention is skipped.", skipped)
    mentions.sort(key=lambda mention: (mention.start, mention.end, mention.type or ""))
    if body.find("entity") is None and body.find(".//event_mention_argument") is None:
        for mention in mentions:
            mention.arguments = None  # this file does not annotate them
    spans = regions.parse_regions(body.get(regions.ATTRIBUTE), len(text), str(file))
    yield Document(text, mentions, id=body.get("DOCID") or file.id, regions=spans)


def _without_tags(source: InputFile) -> str:
    return re.sub(r"<[^<>]*>", "", source.text())


def _values(body: Element) -> dict[str | None, str | None]:
    """What a mention's id stands for: a time's calendar value, or the name behind a pronoun."""
    values = {
        mention.get("ID"): time.get("VAL") or None
        for time in body.iter("timex2")
        for mention in time.iter("timex2_mention")
    }
    for entity in body.iter("entity"):
        name = " ".join(entity.findtext("entity_mention[@TYPE='NAM']/head/charseq", "").split())
        for pronoun in entity.iterfind("entity_mention[@TYPE='PRO']"):
            values[pronoun.get("ID")] = name or None
    return values


def _mention(
    element: Element,
    event: Element,
    chain: str,
    text: str,
    values: dict[str | None, str | None],
    file: InputFile,
) -> Mention:
    place = f"{file}, event mention {element.get('ID', 'with no ID')}"
    kind = "_".join(event.attrib[key] for key in ("TYPE", "SUBTYPE") if event.get(key))
    mention = Mention(*_words(element, "anchor", text, place), kind or None, chain)
    mention.id, mention.attributes, mention.arguments = element.get("ID"), _attributes(event), []
    for filler in element.iterfind("event_mention_argument[@ROLE]"):
        name = filler.get("REFID")
        try:
            words = _words(filler, "extent", text, f"{place}, argument {name}")
            mention.arguments.append(Argument(filler.attrib["ROLE"], *words, values.get(name)))
        except EvgraphError as fault:
            logger.warning("%s The argument is skipped.", fault)
    return mention


def _words(element: Element, part: str, text: str, place: str) -> tuple[int, int, str]:
    if (span := element.find(f"{part}/charseq")) is None:
        raise EvgraphError(f"{place}: it has no <{part}> with a <charseq>. Give it one.")
    start, end = whole_number(span, "START", place), whole_number(span, "END", place) + 1
    return start, end, checked_source_words(text, [(start, end)], span.text, place, _CONVENTION)


def _attributes(event: Element) -> dict[str, str]:
    """ACE's four, and the realis that they amount to."""
    attributes = {key.lower(): event.attrib[key] for key in ATTRIBUTES if event.get(key)}
    if len(attributes) == len(ATTRIBUTES):
        modality, polarity, genericity, tense = attributes.values()
        is_actual = (modality, polarity) == ("Asserted", "Positive") and tense != "Future"
        realis = "Generic" if genericity == "Generic" else "Actual" if is_actual else "Other"
        attributes["realis"] = realis
    return attributes
