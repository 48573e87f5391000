"""A document's gold mentions, placed on its tokens."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Ints
from evgraph.document import Document, Span, name_of
from evgraph.formats.core.offsets import checked_words, pieces_of
from evgraph.joint.features.spans import Passage, Spans

UNKNOWN = -1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Annotation:
    """Mentions in text order. Those that touch no token are left out.

    Attributes:
        offsets: Where each lies in the text. That may be a part of its tokens.
        sources: Each mention's place in the list that it came from.
        types: `[mention, type]`, what each may be: every type, if its own is not known.
        chains: A number for each chain, or `UNKNOWN`.
        attributes: Each mention's further labels, such as realis.
    """

    spans: Spans
    offsets: list[Span]
    sources: Ints
    types: NDArray[np.bool_]
    chains: Ints
    attributes: list[dict[str, str]]

    def __len__(self) -> int:
        return len(self.sources)

    @property
    def anaphoric(self) -> NDArray[np.bool_]:
        later = self.chains != UNKNOWN
        later[np.unique(self.chains, return_index=True)[1]] = False
        return later

    def trait(self, definition: str) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which mentions have a trait, and for which that is known.

        A trait is `linked`, for a mention that shares its chain, or `ATTRIBUTE=VALUE`.
        """
        if definition == "linked":
            known = self.chains != UNKNOWN
            return known & (np.bincount(self.chains + 1)[self.chains + 1] > 1), known
        name, _, value = definition.partition("=")
        found = np.array([own.get(name, "").casefold() for own in self.attributes], str)
        return found == value.casefold(), found != ""

    def find(self, spans: Spans) -> Ints:
        """The mention that has exactly each span, or `UNKNOWN`. A repeated span gets the next."""
        own = zip(self.spans.first.tolist(), self.spans.last.tolist(), strict=True)
        places: dict[tuple[int, int], list[int]] = {}
        for place, span in enumerate(own):
            places.setdefault(span, []).append(place)
        wanted = zip(spans.first.tolist(), spans.last.tolist(), strict=True)
        return np.array([(places.get(span) or [UNKNOWN]).pop(0) for span in wanted], int)


def annotate(passage: Passage, document: Document, types: Sequence[str]) -> Annotation:
    mentions = document.mentions or []
    name = name_of(document)
    for number, mention in enumerate(mentions):
        checked_words(
            document.text,
            pieces_of(mention),
            mention.text,
            f"{name}, mentions[{number}]",
        )
    starts = np.array([mention.start for mention in mentions], int)
    ends = np.array([mention.end for mention in mentions], int)
    first, last = passage.syntax.parse.covering(starts, ends)
    order = np.lexsort((last, first))
    order = order[first[order] <= last[order]]
    if lost := len(mentions) - len(order):
        log.warning("%s: ignored %d mentions outside its regions or without a word", name, lost)

    type_numbers = {name.casefold(): number for number, name in enumerate(types)}
    allowed = np.ones((len(order), len(types)), bool)
    chain_numbers: dict[str, int] = {}
    chains = np.full(len(order), UNKNOWN)
    for row, mention in enumerate(mentions[source] for source in order):
        if (own := type_numbers.get((mention.type or "").casefold())) is not None:
            allowed[row] = np.arange(len(types)) == own
        if mention.chain is not None:
            chains[row] = chain_numbers.setdefault(mention.chain, len(chain_numbers))
    spans = Spans.between(passage, first[order], last[order])
    offsets = [(mentions[row].start, mentions[row].end) for row in order]
    attributes = [mentions[row].attributes for row in order]
    return Annotation(spans, offsets, order, allowed, chains, attributes)
