"""XML parsing that expands no entities and fetches nothing."""

import re
from itertools import islice
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile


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
