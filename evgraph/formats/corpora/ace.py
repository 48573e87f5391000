"""ACE 2005: `X.apf.xml` beside `X.sgm`. Offsets skip the source's tags, and ends are inclusive."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from evgraph.document import Document, Mention
from evgraph.errors import EvgraphError
from evgraph.formats.core import markup
from evgraph.formats.core.input_file import InputFile, uncompressed
from evgraph.formats.core.offsets import checked_source_words
from evgraph.formats.core.safe_xml import parse_xml, whole_number

logger = logging.getLogger(__name__)

ANNOTATION, SOURCE = ".apf.xml", ".sgm"
_STAGES = ("fp1", "fp2", "adj", "timex2norm")
_ATTRIBUTES = ("MODALITY", "POLARITY", "GENERICITY", "TENSE")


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
    mentions, faults = [], []
    for chain, event in enumerate(body.iter("event")):
        for element in event.iter("event_mention"):
            try:
                mentions.append(_mention(element, event, str(chain), text, file))
            except EvgraphError as fault:
                faults.append(fault)
    # The corpus has a few shifted offsets. Where most are wrong, so is the source.
    if len(faults) > len(mentions):
        raise faults[0]
    for skipped in faults:
        logger.warning("%s The mention is skipped.", skipped)
    mentions.sort(key=lambda mention: (mention.start, mention.end, mention.type or ""))
    yield Document(text, mentions, id=body.get("DOCID") or file.id)


def _without_tags(source: InputFile) -> str:
    return re.sub(r"<[^<>]*>", "", source.text())


def _mention(element: Element, event: Element, chain: str, text: str, file: InputFile) -> Mention:
    place = f"{file}, event mention {element.get('ID', 'with no ID')}"
    if (anchor := element.find("anchor/charseq")) is None:
        raise EvgraphError(f"{place}: it has no <anchor> with a <charseq>. Give it one.")
    start, end = whole_number(anchor, "START", place), whole_number(anchor, "END", place) + 1
    words = checked_source_words(
        text, [(start, end)], anchor.text, place, "ACE's offsets skip tags, and END is inclusive."
    )
    kind = "_".join(event.attrib[key] for key in ("TYPE", "SUBTYPE") if event.get(key))
    attributes = {key.lower(): event.attrib[key] for key in _ATTRIBUTES if event.get(key)}
    return Mention(
        start, end, words, kind or None, chain, id=element.get("ID"), attributes=attributes
    )
