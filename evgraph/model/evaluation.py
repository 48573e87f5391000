"""Running a model on annotated documents without showing it the answers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evgraph.document import Document, name_of
from evgraph.errors import EvgraphError
from evgraph.model.interface import Model


def require_mentions(document: Document, purpose: str) -> None:
    if document.mentions is None:
        name = name_of(document)
        raise EvgraphError(
            f"{name} has no annotated mentions, and {purpose} needs them. Give JSON Lines with a "
            "'mentions' list, or an annotated corpus."
        )


def blinded(document: Document, *, typed: bool) -> Document:
    """The document without its chains and, if they are not scored, without its types."""
    mentions = [
        replace(mention, chain=None, type=mention.type if typed else None)
        for mention in document.mentions or []
    ]
    return replace(document, mentions=mentions)


def predictions(
    model: Model, gold: Sequence[Document], *, typed: bool, given_mentions: bool
) -> Iterator[Document]:
    for document in gold:
        require_mentions(document, "evaluation")
    blind = (blinded(document, typed=typed) for document in gold)
    return model.pipe(blind, given_mentions=given_mentions)
