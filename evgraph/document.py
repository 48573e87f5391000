"""Documents and their event mentions: what every reader, model and scorer exchanges."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

Span = tuple[int, int]
"""Start and exclusive end, in code points of a document's text."""


@dataclass
class Mention:
    """The words that name one event. Two mentions may share a span.

    Attributes:
        start, end: Offsets into the document's text; for a mention in pieces, the outer ones.
        text: The words. Pieces are joined by one space.
        type: The event type, if known.
        chain: Mentions of one event share this label. None means not known.
        probability: A model's belief that these words name an event.
        id: A label that is unique in the document.
        pieces: The parts of a discontinuous mention, in text order.
        head: The span of the head word.
        attributes: Further labels, such as `realis`.
        antecedent: The `id` of the earlier mention that a model linked this one to.
        link_probability: A model's belief that this mention joins its antecedent's chain.
        extra: The user's own keys, which pass through unchanged.
    """

    start: int
    end: int
    text: str = ""
    type: str | None = None
    chain: str | None = None
    probability: float | None = None
    _: KW_ONLY
    id: str | None = None
    pieces: tuple[Span, ...] | None = None
    head: Span | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    antecedent: str | None = None
    link_probability: float | None = None
    extra: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        known = [f"{key}={value!r}" for key, value in vars(self).items() if value not in (None, {})]
        return f"Mention({', '.join(known)})"


@dataclass(frozen=True)
class Correction:
    """What a user knows about a span. A model's output obeys it.

    Attributes:
        event: Whether the span names an event. Each of the other three implies that it does.
        type: Its event type.
        same_as: The span of another mention of the same event.
        different_from: The span of a mention of another event.
    """

    span: Span
    _: KW_ONLY
    event: bool | None = None
    type: str | None = None
    same_as: Span | None = None
    different_from: Span | None = None


@dataclass(frozen=True)
class GoldParse:
    """A corpus's own tokens and syntax. A layer that the corpus lacks is None.

    Attributes:
        tokens: The span of each token.
        sentences: The number of each sentence's first token.
        lemmas, tags, pos: For each token. Tags are the treebank's, and `pos` is universal.
        parents, relations: Each token's head, counted through the document, and its relation to
            it. A root is its own parent.
        trees: For each sentence, a constituency tree in Penn brackets, with a leaf a token.
        entities: The named entities: start and end in the text, and kind.
    """

    tokens: tuple[Span, ...]
    sentences: tuple[int, ...]
    _: KW_ONLY
    lemmas: tuple[str, ...] | None = None
    tags: tuple[str, ...] | None = None
    pos: tuple[str, ...] | None = None
    parents: tuple[int, ...] | None = None
    relations: tuple[str, ...] | None = None
    trees: tuple[str, ...] | None = None
    entities: tuple[tuple[int, int, str], ...] | None = None


class _Analysable:
    """A model leaves here the way to its workings. No copy, comparison or pickle includes it."""

    __slots__ = ("_analyse",)
    _analyse: Callable[[], Any]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)


@dataclass
class Document(_Analysable):
    """A text and its event mentions.

    Attributes:
        text: The text exactly as the user gave it.
        mentions: None means not annotated; an empty list means no events.
        id: The document's name.
        language: A code such as `en`.
        regions: The only parts that are annotated, and so predicted and scored. None means all.
        quotes: The parts that repeat another text, as in forum posts.
        skeleton: The real text is not known, as with a TBF file read without its sources:
            `text` holds only the mentions' words, at their offsets.
        gold_parse: The corpus's own syntax, if it has any.
        corrections: What the user knows, and a model must obey.
        extra: The user's own keys, which pass through unchanged.
    """

    text: str
    mentions: list[Mention] | None = None
    _: KW_ONLY
    id: str | None = None
    language: str | None = None
    regions: tuple[Span, ...] | None = None
    quotes: tuple[Span, ...] = ()
    skeleton: bool = False
    gold_parse: GoldParse | None = field(default=None, repr=False)
    corrections: tuple[Correction, ...] = ()
    extra: dict[str, Any] = field(default_factory=dict)

    def _repr_html_(self) -> str:
        from evgraph.view.notebook import document_html

        return document_html(self)

    @property
    def chains(self) -> list[list[Mention]]:
        """The mentions of each event, in text order. A mention with no chain stands alone."""
        chains: dict[str | int, list[Mention]] = {}
        for place, mention in enumerate(by_position(self.mentions or [])):
            chains.setdefault(place if mention.chain is None else mention.chain, []).append(mention)
        return list(chains.values())


def by_position(mentions: Iterable[Mention]) -> list[Mention]:
    return sorted(mentions, key=lambda mention: (mention.start, mention.end))


def name_of(document: Document) -> str:
    """How a message refers to a document, at the start of a sentence."""
    return f"Document {document.id!r}" if document.id else "The text"


def free_id(wish: str, taken: set[str | None]) -> str:
    """An id that is not taken, and from now on is."""
    while wish in taken:
        wish += "'"
    taken.add(wish)
    return wish
