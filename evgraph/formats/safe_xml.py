"""XML parsing that expands no entities and fetches nothing."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from evgraph.errors import EvgraphError
from evgraph.formats.input_file import InputFile


def parse_xml(file: InputFile) -> Element:
    try:
        return ElementTree.fromstring(file.text())
    except ParseError as error:
        raise EvgraphError(
            f"{file}: broken XML ({error}). Repair the file, or pass --from if it is not XML."
        ) from None
    except DefusedXmlException:
        raise EvgraphError(
            f"{file}: it declares XML entities, which are unsafe to expand. "
            "Write their text in place and remove the declarations."
        ) from None
