"""XML: parsing that expands no entities and fetches nothing, and writing that stays well-formed."""

import re
from itertools import islice
from xml.etree.ElementTree import Element, ParseError, indent, tostring

from defusedxml import DefusedXmlException, ElementTree

from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def serialised(root: Element) -> str:
    """Words with a character that XML cannot hold are left to their offsets."""
    for element in root.iter():
        if element.text and _NOT_XML.search(element.text):
            element.text = None
    indent(root)
    content = _NOT_XML.sub("\ufffd", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{content}\n'


def root_name(file: InputFile) -> str | None:
    """The first element's name, found without parsing: a source text need not be well-formed."""
    opening = "".join(line for _, line in islice(file.unchecked_lines(), 30))
    found = re.search(r"<(\w+)", re.sub(r"(?s)<!--.*?(-->|$)", "", opening))
    return found[1] if found else None


def whole_number(element: Element, name: str, place: str) -> int:
    value = element.get(name, "").strip()
    if not re.fullmatch(r"\d{1,12}", value):
        raise EvgraphError(f"{place}: <{element.tag}> has {name}={value!r}. Give a whole number.")
    return int(value)


def parse_xml(file: InputFile) -> Element:
    try:
        return ElementTree.fromstring(file.text().lstrip())
    except ParseError as error:
        raise EvgraphError(
            f"{file}: broken XML ({error}). Repair the file, or pass --from if it is not XML."
        ) from None
    except DefusedXmlException:
        raise EvgraphError(
            f"{file}: it declares XML entities, which are unsafe to expand. "
            "Write their text in place and remove the declarations."
        ) from None
