"""Writing ACE 2005: a source text and its events for each document."""

import logging
from xml.etree.ElementTree import Element, SubElement

from evgraph.document import Argument, Document, Mention
from evgraph.formats.core.folder_writer import FolderWriter
from evgraph.formats.core.regions import ATTRIBUTE, regions_value
from evgraph.formats.core.safe_xml import serialised
from evgraph.formats.core.writer import warn_of
from evgraph.formats.exchange.ace import ANNOTATION, ATTRIBUTES, SOURCE

logger = logging.getLogger(__name__)

_NO_TAGS = str.maketrans("<>", "‹›")
_HAPPENED = dict(zip(ATTRIBUTES, ("Asserted", "Positive", "Specific", "Unspecified"), strict=True))
# How each status, or each realis, differs from an event that happened.
_CHANGES = {
    "happened": {},
    "actual": {},
    "planned": {"TENSE": "Future"},
    "uncertain": {"MODALITY": "Other"},
    "other": {"MODALITY": "Other"},
    "negated": {"POLARITY": "Negative"},
    "generic": {"GENERICITY": "Generic"},
}


class AceWriter(FolderWriter):
    """Every argument is a `value` or a `timex2`: an entity would need a type, which is unknown."""

    format, suffix = "ace", ANNOTATION

    def files(self, document: Document, name: str, stem: str) -> dict[str, str]:
        if (text := document.text.translate(_NO_TAGS)) != document.text:
            logger.warning("%s: wrote < and > as ‹ and ›, since ACE's offsets skip tags", name)
        root = Element("source_file", URI=stem + SOURCE, TYPE="text")
        body = SubElement(root, "document", DOCID=name)
        if document.regions is not None:
            body.set(ATTRIBUTE, regions_value(document.regions))
        events, unlike = [], []
        for number, chain in enumerate(document.chains, 1):
            labels = _labels(chain[0])
            unlike += [mention for mention in chain if _labels(mention) != labels]
            events.append(event := Element("event", {"ID": f"{stem}-EV{number}"} | labels))
            for place, mention in enumerate(chain, 1):
                element = SubElement(event, "event_mention", ID=f"{stem}-EV{number}-{place}")
                element.extend(_words(part, mention, text) for part in ("extent", "anchor"))
                for argument in mention.arguments or ():
                    body.append(filler := _filler(argument, f"{stem}-V{len(body) + 1}", text))
                    link = {"REFID": filler[0].attrib["ID"], "ROLE": argument.role}
                    extent = _words("extent", argument, text)
                    SubElement(element, "event_mention_argument", link).append(extent)
        body[:] = [*body.findall("value"), *body.findall("timex2"), *events]
        warn_of(
            name, "given the labels of their chain's first, as ACE has one set an event", unlike
        )
        in_pieces = [mention for mention in document.mentions or [] if mention.pieces]
        warn_of(name, "written from first word to last, as ACE has no pieces", in_pieces)
        return {SOURCE: f"<DOC><TEXT>{text}</TEXT></DOC>", ANNOTATION: serialised(root)}


def _labels(mention: Mention) -> dict[str, str]:
    kind, _, subtype = (mention.type or "").partition("_")
    changes = _CHANGES.get((mention.attributes.get("status") or mention.realis or "").lower())
    labels = {"TYPE": kind, "SUBTYPE": subtype} | ({} if changes is None else _HAPPENED | changes)
    for key in ATTRIBUTES:
        labels[key] = mention.attributes.get(key.lower(), "").capitalize() or labels.get(key, "")
    return {key: value for key, value in labels.items() if value}


def _filler(argument: Argument, name: str, text: str) -> Element:
    is_time = argument.role.lower().startswith("time")
    filler = Element("timex2" if is_time else "value", ID=name)
    if is_time and argument.value:
        filler.set("VAL", argument.value)
    mention = SubElement(filler, f"{filler.tag}_mention", ID=f"{name}-1")
    mention.append(_words("extent", argument, text))
    return filler


def _words(part: str, span: Mention | Argument, text: str) -> Element:
    element = Element(part)
    words = SubElement(element, "charseq", START=str(span.start), END=str(span.end - 1))
    words.text = text[span.start : span.end]
    return element
