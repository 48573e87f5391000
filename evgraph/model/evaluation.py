"""Running a model on annotated documents without showing it the answers."""

from collections.abc import Iterator, Sequence

from evgraph.document import Document, Mention, name_of
from evgraph.errors import EvgraphError
from evgraph.model.interface import Model


def require_mentions(document: Document, purpose: str) -> None:
    if document.mentions is None:
        name = name_of(document)
        raise EvgraphError(
            f"{name} has no annotated mentions, and {purpose} needs them. Give JSON Lines with a "
            "'mentions' list, or an annotated corpus."
        )


def blinded(document: Document, *, typed: bool, given_mentions: bool = True) -> Document:
    """What a model under test may see. A key that is not listed here never reaches it.

    Args:
        typed: Whether types are scored. If not, given mentions come without them.
        given_mentions: If false, the model starts from raw text, and gets no mentions.
    """
    mentions = [
        Mention(
            mention.start,
            mention.end,
            mention.text,
            mention.type if typed else None,
            pieces=mention.pieces,
            head=mention.head,
        )
        for mention in document.mentions or []
    ]
    # Files often list mentions chain by chain, so not even a tie may keep the file's order.
    mentions.sort(key=lambda mention: (mention.start, mention.end, repr(mention)))
    return Document(
        document.text,
        mentions if given_mentions else None,
        id=document.id,
        date=document.date,
        language=document.language,
        regions=document.regions,
        quotes=document.quotes,
        skeleton=document.skeleton,
        gold_parse=document.gold_parse,
    )


def inputs_for(gold: Sequence[Document], *, typed: bool, given_mentions: bool) -> list[Document]:
    for document in gold:
        require_mentions(document, "evaluation")
    return [blinded(document, typed=typed, given_mentions=given_mentions) for document in gold]


def predictions(
    model: Model, gold: Sequence[Document], *, typed: bool, given_mentions: bool
) -> Iterator[Document]:
    inputs = inputs_for(gold, typed=typed, given_mentions=given_mentions)
    return model.pipe(inputs, given_mentions=given_mentions)
