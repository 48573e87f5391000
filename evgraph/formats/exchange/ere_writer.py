"""Writing Rich ERE: a source text and its hoppers for each document."""

import re
from xml.etree.ElementTree import Element, SubElement

from evgraph.document import Argument, Document, Mention
from evgraph.formats.core.folder_writer import FolderWriter
from evgraph.formats.core.regions import ATTRIBUTE, regions_value
from evgraph.formats.core.safe_xml import serialised
from evgraph.formats.core.writer import warn_of
from evgraph.formats.exchange.ere import SUFFIXES

_XML_NAME = re.compile(r"(?!xml)[A-Za-z_][A-Za-z0-9_.-]*")


class EreWriter(FolderWriter):
    """Every argument is a `filler`, since an entity would need a type that we do not know."""

    format, suffix = "ere", SUFFIXES[0]

    def files(self, document: Document, name: str, stem: str) -> dict[str, str]:
        root, mentions = Element("deft_ere", doc_id=name), document.mentions or []
        if document.regions is not None:
            root.set(ATTRIBUTE, regions_value(document.regions))
        if any(mention.arguments is not None for mention in mentions):
            SubElement(root, "entities")
        fillers, hoppers = SubElement(root, "fillers"), SubElement(root, "hoppers")
        for number, chain in enumerate(document.chains):
            hopper = SubElement(hoppers, "hopper", id=f"h-{number}")
            for place, mention in enumerate(chain):
                labels = {"id": f"em-{number}-{place}"} | _labels(mention)
                event = SubElement(hopper, "event_mention", labels)
                event.append(_words("trigger", mention, document, name))
                for argument in mention.arguments or ():
                    filler_id = f"f-{len(fillers)}"
                    fillers.append(filler := _words("filler", argument, document, name))
                    filler.set("id", filler_id)
                    if argument.value:
                        is_time = argument.role.lower().startswith("time")
                        filler.set("nom_time" if is_time else "value", argument.value)
                    realis = "false" if argument.extra.get("realis") == "false" else "true"
                    link = {"filler_id": filler_id, "role": argument.role, "realis": realis}
                    SubElement(event, "em_arg", link)
        in_pieces = [mention for mention in mentions if mention.pieces]
        warn_of(name, "written from first word to last, as ERE has no pieces", in_pieces)
        return {".txt": document.text, self.suffix: serialised(root)}


def _labels(mention: Mention) -> dict[str, str]:
    kind, _, subtype = (mention.type or "").lower().partition("_")
    labels = {
        "type": kind,
        "subtype": subtype.replace("-", ""),
        "realis": (mention.realis or "").lower(),
    }
    others = {
        key: value
        for key, value in mention.attributes.items()
        if key not in ("id", *labels) and _XML_NAME.fullmatch(key)
    }
    return {key: value for key, value in (labels | others).items() if value}


def _words(tag: str, span: Mention | Argument, document: Document, name: str) -> Element:
    element = Element(tag, source=name, offset=str(span.start), length=str(span.end - span.start))
    element.text = document.text[span.start : span.end]
    return element
