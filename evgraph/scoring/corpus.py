"""`score`: a system's documents against gold ones."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from evgraph.document import Document, Span
from evgraph.scoring.coreference import coreference_tallies
from evgraph.scoring.details import detail_tallies
from evgraph.scoring.detection import anaphoricity_tally, nugget_tallies, trigger_tally
from evgraph.scoring.documents import Warn, pair_documents
from evgraph.scoring.pairing import pair_mentions
from evgraph.scoring.protocol import NOT_ANNOTATED, Nugget, Protocol, is_annotated
from evgraph.scoring.scores import Scores, scores_from
from evgraph.scoring.tally import Tally, add_up

logger = logging.getLogger(__name__)

Anaphors = Mapping[str, Iterable[Span]]
"""The spans that a system calls anaphoric, by document id."""


def score(
    gold: Iterable[Document],
    system: Iterable[Document],
    *,
    typed: bool = True,
    singletons: bool = True,
    match: Literal["span", "head"] = "span",
    types: Iterable[str] | None = None,
    threshold: float = 1.0,
) -> Scores:
    """Score documents that are paired by id. The defaults are those of the official KBP scorer.

    Args:
        gold: Annotated documents. Where one has `regions`, only those are scored.
        system: A system's documents. A missing one counts as having no events.
        typed: Whether a mention needs the right type in the trigger and coreference figures.
        singletons: If false, chains of one mention are dropped from both sides.
        match: Compare mentions by their whole spans or by their head words.
        types: If given, mentions of other types are dropped from both sides.
        threshold: The Dice overlap from which two mentions are the same for coreference.

    Raises:
        EvgraphError: An id comes twice, gold is not annotated, or a needed head is missing.
    """
    protocol = Protocol.of(typed, singletons, match, types, threshold)
    pairs = pair_documents(gold, system, logger.warning)
    totals = add_up(_tallies_of_pairs(pairs, protocol, None, logger.warning))
    return scores_from(totals, str(protocol), detail_tallies(pairs, protocol))


def tallies_by_document(
    gold: Iterable[Document],
    system: Iterable[Document],
    protocol: Protocol,
    anaphors: Anaphors | None = None,
    warn: Warn = logger.warning,
) -> list[dict[str, Tally]]:
    """Each metric's tally for each gold document, in the order of their ids."""
    return _tallies_of_pairs(pair_documents(gold, system, warn), protocol, anaphors, warn)


def _tallies_of_pairs(
    pairs: Sequence[tuple[Document, Document]],
    protocol: Protocol,
    anaphors: Anaphors | None,
    warn: Warn,
) -> list[dict[str, Tally]]:
    nuggets = [
        (protocol.nuggets(wanted, wanted.regions), protocol.nuggets(found, wanted.regions))
        for wanted, found in pairs
    ]
    _warn_of_types(nuggets, protocol, warn)
    return [
        _tallies(wanted, found, protocol, _anaphors_in(document, anaphors))
        for (document, _), (wanted, found) in zip(pairs, nuggets, strict=True)
    ]


def _anaphors_in(gold: Document, anaphors: Anaphors | None) -> list[Span] | None:
    if anaphors is None:
        return None
    spans = [(start, end) for start, end in anaphors.get(gold.id or "", ())]
    return [span for span in spans if is_annotated(span, gold.regions)]


def _tallies(
    gold: list[Nugget], system: list[Nugget], protocol: Protocol, anaphors: list[Span] | None
) -> dict[str, Tally]:
    pairings = pair_mentions(gold, system)
    pairs = pairings["type" if protocol.typed else "plain"]
    twins = [pair for pair in pairs if pair.dice >= protocol.threshold]
    return {
        "trigger": trigger_tally(gold, system, typed=protocol.typed),
        "anaphoricity": anaphoricity_tally(gold, system, anaphors),
        **nugget_tallies(gold, system, pairings),
        **coreference_tallies(gold, system, twins),
    }


def _warn_of_types(
    documents: list[tuple[list[Nugget], list[Nugget]]], protocol: Protocol, warn: Warn
) -> None:
    gold_types = {nugget.type for gold, _ in documents for nugget in gold}
    system_types = {nugget.type for _, system in documents for nugget in system}
    if protocol.types is not None and not gold_types:
        warn("No gold mention is left to score. Check the list of types.")
    elif absent := sorted((protocol.types or set()) - gold_types - system_types):
        warn(f"No scored mention has these listed types: {', '.join(absent)}")
    elif (
        protocol.typed
        and gold_types
        and system_types
        and gold_types.isdisjoint(system_types | {NOT_ANNOTATED})
    ):
        warn("Gold and system share no event type. Pass --untyped to ignore types.")
