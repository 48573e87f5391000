"""A document's gold mentions, placed on its tokens."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Ints
from evgraph.document import Document, Mention, Span, name_of
from evgraph.formats.core.offsets import checked_words, pieces_of
from evgraph.joint.features.spans import Passage, Spans

UNKNOWN = -1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Annotation:
    """Mentions in text order. Those that touch no token are left out.

    Attributes:
        sources: Each mention's place in the list that it came from.
        types: `[mention, type]`, what each may be: every type, if its own is not known.
        chains: A number for each chain, or `UNKNOWN`.
        unlabelled_types: `[type]`, those whose mentions the corpus does not mark.
        unlabelled_tasks: Those of which it says nothing.
        guesses: `[token]`, 0 or 1 + an unlabelled type: what to take it to head, if no mention.
        corrected: The document, if its corrections are all that is known of it.
        rejected: The tokens that those say head no mention.
    """

    spans: Spans
    sources: Ints
    types: NDArray[np.bool_]
    chains: Ints
    mentions: list[Mention]
    unlabelled_types: NDArray[np.bool_]
    unlabelled_tasks: frozenset[str] = frozenset()
    guesses: Ints | None = None
    corrected: Document | None = None
    rejected: Sequence[int] = ()

    def __len__(self) -> int:
        return len(self.sources)

    @property
    def offsets(self) -> list[Span]:
        """Where each lies in the text. That may be a part of its tokens."""
        return [(mention.start, mention.end) for mention in self.mentions]

    @property
    def head_labels(self) -> NDArray[np.bool_]:
        """`[token, 1 + type]`, what each token may head: nothing, or a mention of each type."""
        tokens, heads = len(self.spans.syntax.parse), self.spans.head
        allowed = np.tile(np.append([True], self.unlabelled_types), (tokens, 1))
        if self.guesses is not None:
            allowed = self.guesses[:, None] == np.arange(allowed.shape[1])
        allowed[list(self.rejected)] = np.arange(allowed.shape[1]) == 0
        allowed[heads] = False
        np.logical_or.at(allowed[:, 1:], heads, self.types)
        return allowed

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
        found = np.array([one.attributes.get(name, "").casefold() for one in self.mentions], str)
        return found == value.casefold(), found != ""

    def arguments(self, roles: Sequence[str]) -> tuple[Ints, Ints, Spans]:
        """Those that have one of the roles and a token: each one's mention, role and span."""
        numbers = {role.casefold(): number for number, role in enumerate(roles)}
        listed = [
            (row, numbers[one.role.casefold()], one.start, one.end)
            for row, mention in enumerate(self.mentions)
            for one in mention.arguments or []
            if one.role.casefold() in numbers
        ]
        rows, of_roles, starts, ends = np.array(listed, int).reshape(-1, 4).T
        first, last = self.spans.syntax.parse.covering(starts, ends)
        kept = first <= last
        return (
            rows[kept],
            of_roles[kept],
            Spans.between(self.spans.passage, first[kept], last[kept]),
        )

    def find(self, spans: Spans) -> Ints:
        """The mention that has exactly each span, or `UNKNOWN`. A repeated span gets the next."""
        held = zip(self.spans.first.tolist(), self.spans.last.tolist(), strict=True)
        places: dict[tuple[int, int], list[int]] = {}
        for place, span in enumerate(held):
            places.setdefault(span, []).append(place)
        wanted = zip(spans.first.tolist(), spans.last.tolist(), strict=True)
        return np.array([(places.get(span) or [UNKNOWN]).pop(0) for span in wanted], int)


def annotate(passage: Passage, document: Document, types: Sequence[str]) -> Annotation:
    mentions = document.mentions or []
    name = name_of(document)
    for place, mention in enumerate(mentions):
        checked_words(
            document.text,
            pieces_of(mention),
            mention.text,
            f"{name}, mentions[{place}]",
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
        if (number := type_numbers.get((mention.type or "").casefold())) is not None:
            allowed[row] = np.arange(len(types)) == number
        if mention.chain is not None:
            chains[row] = chain_numbers.setdefault(mention.chain, len(chain_numbers))
    spans = Spans.between(passage, first[order], last[order])
    placed = [mentions[row] for row in order]
    return Annotation(spans, order, allowed, chains, placed, np.zeros(len(types), bool))
