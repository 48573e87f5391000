"""Scoring events across documents: all the documents as one, with `event` for the chain."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from evgraph.document import Document, Mention
from evgraph.errors import EvgraphError
from evgraph.scoring.corpus import score
from evgraph.scoring.documents import pair_documents
from evgraph.scoring.protocol import is_annotated
from evgraph.scoring.scores import Scores


def has_events(document: Document) -> bool:
    return any(mention.event for mention in document.mentions or [])


def score_across(
    gold: Iterable[Document], system: Iterable[Document], *, typed: bool = False, **options: Any
) -> Scores:
    """As `score`, over all documents at once. A chain with no `event` stays in its document.

    Gold documents in which no mention has an `event` are left out.
    """
    gold = list(gold)
    skipped = {document.id for document in gold if not has_events(document)}
    if len(skipped) == len(gold):
        raise EvgraphError(
            "No gold mention has an `event`, so there is nothing to score across documents."
        )
    gold_part, system_part = (
        [one for one in side if one.id not in skipped] for side in (gold, system)
    )
    wanted: list[Mention] = []
    found: list[Mention] = []
    shift = 0
    for pair in pair_documents(gold_part, system_part):
        for document, mentions in zip(pair, (wanted, found), strict=True):
            for number, chain in enumerate(document.chains):
                inside = (
                    one for one in chain if is_annotated((one.start, one.end), pair[0].regions)
                )
                mentions += (_shifted(one, shift, f"{shift} {number}") for one in inside)
        shift += 1 + max(len(pair[0].text), len(pair[1].text))
    key, response = (
        [Document("", mentions, id="all", skeleton=True)] for mentions in (wanted, found)
    )
    scores = score(key, response, typed=typed, **options)
    return replace(
        scores, protocol=f"{scores.protocol}, across {len(gold) - len(skipped):,} documents"
    )


def _shifted(mention: Mention, shift: int, chain: str) -> Mention:
    return Mention(
        mention.start + shift,
        mention.end + shift,
        mention.text,
        mention.type,
        f"event {mention.event}" if mention.event else chain,
        pieces=mention.pieces
        and tuple((start + shift, end + shift) for start, end in mention.pieces),
        head=mention.head and (mention.head[0] + shift, mention.head[1] + shift),
    )
