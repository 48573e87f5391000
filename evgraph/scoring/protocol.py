"""Which mentions are scored, and what about them counts."""

import re
import string
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, Self

from evgraph.document import Document, Mention, Span
from evgraph.errors import EvgraphError

NOT_ANNOTATED = "notannotated"
_IGNORED_IN_LABELS = re.compile(rf"[\s{re.escape(string.punctuation)}]")


@lru_cache(maxsize=4096)
def reduced(label: str | None) -> str:
    """A label as it is compared: `Justice_Arrest-Jail` equals `justice.arrestjail`."""
    return NOT_ANNOTATED if label is None else _IGNORED_IN_LABELS.sub("", label.lower())


class Nugget(NamedTuple):
    """A mention as it is scored. Its labels are reduced, and its chain is never unknown.

    `place` is its index in the document's mentions.
    """

    span: Span
    pieces: tuple[Span, ...]
    type: str
    realis: str
    chain: str | int
    place: int


@dataclass(frozen=True)
class Protocol:
    """The options of `score`, with `types` reduced."""

    typed: bool
    singletons: bool
    match: Literal["span", "head"]
    types: frozenset[str] | None
    threshold: float

    @classmethod
    def of(
        cls,
        typed: bool = True,
        singletons: bool = True,
        match: Literal["span", "head"] = "span",
        types: Iterable[str] | None = None,
        threshold: float = 1.0,
    ) -> Self:
        """From the options as a user gives them."""
        if isinstance(types, str):
            types = [types]
        listed = None if types is None else frozenset(map(reduced, types)) - {""}
        return cls(typed, singletons, match, listed, threshold)

    def __post_init__(self) -> None:
        if self.match not in ("span", "head"):
            raise EvgraphError(f"Mentions cannot match by {self.match!r}. Choose span or head.")
        if not 0 < self.threshold <= 1:
            raise EvgraphError(f"The threshold is {self.threshold}. Give one above 0, at most 1.")
        if self.types is not None and not self.types:
            raise EvgraphError("The list of types to score is empty. Name at least one.")

    def __str__(self) -> str:
        parts = [
            "typed" if self.typed else "untyped",
            "exact spans" if self.match == "span" else "head words",
            "singletons scored" if self.singletons else "singletons dropped",
        ]
        if self.types is not None:
            parts.append(f"{len(self.types)} listed type{'s' * (len(self.types) > 1)} only")
        if self.threshold < 1:
            parts.append(f"overlap of {self.threshold:g} enough for coreference")
        return ", ".join(parts)

    def nuggets(self, document: Document, regions: tuple[Span, ...] | None) -> list[Nugget]:
        """The mentions to score, in the document's order, which breaks ties in pairing."""
        nuggets = [
            self.nugget(mention, index, document)
            for index, mention in enumerate(document.mentions or [])
            if self.admits(mention, regions)
        ]
        if self.match == "head":
            firsts: dict[tuple[Span, str], Nugget] = {}
            for nugget in nuggets:
                firsts.setdefault((nugget.span, nugget.type if self.typed else ""), nugget)
            nuggets = list(firsts.values())
        if not self.singletons:
            sizes = Counter(nugget.chain for nugget in nuggets)
            nuggets = [nugget for nugget in nuggets if sizes[nugget.chain] > 1]
        return nuggets

    def admits(self, mention: Mention, regions: tuple[Span, ...] | None) -> bool:
        listed = self.types is None or reduced(mention.type) in self.types
        return listed and is_annotated((mention.start, mention.end), regions)

    def nugget(self, mention: Mention, index: int, document: Document) -> Nugget:
        if self.match == "head":
            span, pieces = _head(mention, document), None
        else:
            span, pieces = (mention.start, mention.end), mention.pieces
        return Nugget(
            span,
            pieces or (span,),
            reduced(mention.type),
            reduced(mention.realis),
            index if mention.chain is None else str(mention.chain),
            index,
        )


def is_annotated(span: Span, regions: tuple[Span, ...] | None) -> bool:
    return regions is None or any(start < span[1] and span[0] < end for start, end in regions)


def _head(mention: Mention, document: Document) -> Span:
    if mention.head is not None:
        return mention.head
    words = mention.text or document.text[mention.start : mention.end]
    if len(words.split()) > 1:
        raise EvgraphError(
            f"Document {document.id!r}: the mention {words!r} at {mention.start},{mention.end} "
            "has several words and no `head`. Give it one, or score by spans."
        )
    return mention.start, mention.end
