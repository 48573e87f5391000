"""How a user points at one document, and at a span in it, on the command line."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

import evgraph
from evgraph.document import Document, Span
from evgraph.errors import EvgraphError

if TYPE_CHECKING:
    from evgraph.model.analysis import Analysis

SPAN_HELP = "Its words (quake, or quake#2 for the second), its offsets (104-109) or its id (m7)."

DocumentId = Annotated[
    str | None, Option("--document", metavar="ID", help="Which document, if the input has several.")
]


AcrossDocuments = Annotated[
    bool, Option("--across", help="The graph that links --document to the input's other documents.")
]


def analysis_in_pile(
    documents: Iterator[Document], wanted: str | None, model: str, given: bool
) -> "Analysis":
    if wanted is None:
        raise BadParameter("--across needs --document, to say whose graph is meant.")
    return evgraph.analyse_across(documents, wanted, model=model, given_mentions=given)


def one_document(documents: Iterator[Document], wanted: str | None, path: str) -> Document:
    if wanted is not None:
        return _named(documents, wanted, path)
    found = list(islice(documents, 2))
    if not found:
        raise EvgraphError(f"{path} has no documents.")
    if len(found) > 1:
        raise EvgraphError(
            f"{path} has several documents. Choose one, such as --document {found[0].id}."
        )
    return found[0]


def _named(documents: Iterator[Document], wanted: str, path: str) -> Document:
    """`wire#2` is the second with the id `wire`, unless it is an id itself."""
    name, _, number = wanted.rpartition("#")
    alike = [document for document in documents if document.id in (wanted, name)]
    found = [document for document in alike if document.id == wanted]
    if not found and re.fullmatch(r"[1-9]\d{0,8}", number):
        found = alike[int(number) - 1 : int(number)]
    if not found:
        raise EvgraphError(f"{path} has no document {wanted!r}.")
    if len(found) > 1:
        raise EvgraphError(
            f"{path} has {len(found)} documents with the id {wanted!r}. "
            f"Say which, from '{wanted}#1' to '{wanted}#{len(found)}'."
        )
    return found[0]


def find_span(analysis: "Analysis", name: str) -> Span:
    """The span that a user means on the command line."""
    text = analysis.document.text
    if offsets := re.fullmatch(
        r"\[?(\d{1,9})\s*[-:,\u2010-\u2015\u2212]\s*(\d{1,9})\]?", name.strip()
    ):
        return int(offsets[1]), int(offsets[2])
    for candidate in analysis.candidates:
        if candidate.id == name:
            return candidate.span
    numbered = re.fullmatch(r"(.+)#(\d+)", name)
    words, number = (numbered[1], int(numbered[2])) if numbered else (name, None)
    pattern = r"\s+".join(map(re.escape, words.split()))
    whole = rf"(?<![A-Za-z0-9]){pattern}(?![A-Za-z0-9])" if words.isascii() else pattern
    found = [match.span() for match in re.finditer(whole, text, re.IGNORECASE) if match[0]]
    if not found:
        raise EvgraphError(f"The text does not have {words!r}. Check the spelling.")
    if number is None and len(found) == 1:
        return found[0]
    if number is None or not 1 <= number <= len(found):
        raise EvgraphError(
            f"The text has {words!r} {len(found)} times. Say which, from '{words}#1' to "
            f"'{words}#{len(found)}'."
        )
    return found[number - 1]
