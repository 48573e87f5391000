"""Documents and their event mentions: what every reader, model and scorer exchanges."""

import datetime
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from evgraph.errors import EvgraphError

Span = tuple[int, int]
"""Start and exclusive end, in code points of a document's text."""

MAIN_SALIENCE = 0.5
"""The least salience of a main event."""

_REALIS = {"happened": "Actual", "generic": "Generic"} | dict.fromkeys(
    ("planned", "uncertain", "negated"), "Other"
)


class MadeUpId(str):
    """An id from a file's name or a row's number, which another day's input may use again."""

    __slots__ = ()


@dataclass
class Argument:
    """Who took part in an event, or where or when it was.

    Attributes:
        role: Such as `agent`, `patient`, `place` or `time`.
        start, end: Offsets into the document's text.
        text: The words.
        value: What the words stand for: a time's calendar date, or the name behind a pronoun.
        probability: A model's belief that these words fill the role.
        extra: The user's own keys, which pass through unchanged.
    """

    role: str
    start: int
    end: int
    text: str = ""
    value: str | None = None
    probability: float | None = None
    _: KW_ONLY
    extra: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return _brief_repr(self)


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
        event: Mentions of one event share this label, in whichever document they are.
        salience: From 0 to 1: how far its event is what the document is about.
        attributes: Further labels by their names, such as `status` or `realis`.
        arguments: None means not annotated; an empty list means that it has none.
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
    event: str | None = None
    salience: float | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    arguments: list[Argument] | None = None
    antecedent: str | None = None
    link_probability: float | None = None
    extra: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return _brief_repr(self)

    @property
    def realis(self) -> str | None:
        """As TAC KBP has it: the attribute of that name, or else what `status` amounts to."""
        return self.attributes.get("realis") or _REALIS.get(self.attributes.get("status", ""))


@dataclass(frozen=True)
class Correction:
    """What a user knows about a span. A model's output obeys it.

    Attributes:
        event: Whether the span names an event. Each of the others implies that it does.
        type: Its event type.
        same_as: The span of another mention of the same event.
        different_from: The span of a mention of another event.
        document: The id of the document that those two point into, if it is another.
        attributes: Its labels, such as `{"status": "planned"}`.
        arguments: By role, the span of its argument, or None if it has none.
    """

    span: Span
    _: KW_ONLY
    event: bool | None = None
    type: str | None = None
    same_as: Span | None = None
    different_from: Span | None = None
    document: str | None = None
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)
    arguments: Mapping[str, Span | None] = field(default_factory=dict, hash=False)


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
        forms: Each token as the corpus writes it, if some differ from the text, as `de` and `les`
            do from `des`.
        sentence_ids, heading: The names by which the field's scorers pair a system's file with
            the key: CoNLL-U's `sent_id`s, and the line that begins a CoNLL document.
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
    forms: tuple[str, ...] | None = None
    sentence_ids: tuple[str, ...] | None = None
    heading: str | None = None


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
        date: The day on which it was published. An ISO string is turned into one.
        language: A code such as `en`.
        regions: The only parts that are annotated, and so predicted and scored. None means all.
        quotes: The parts that repeat another text, as in forum posts.
        skeleton: The real text is not known, as with a TBF file read without its sources:
            `text` holds only the mentions' words, at their offsets.
        gold_parse: The corpus's own syntax, if it has any.
        corrections: What the user knows, and a model must obey.
        mentions_checked: The user has found `mentions` right and complete. A model keeps them.
        extra: The user's own keys, which pass through unchanged.
    """

    text: str
    mentions: list[Mention] | None = None
    _: KW_ONLY
    id: str | None = None
    date: datetime.date | None = None
    language: str | None = None
    regions: tuple[Span, ...] | None = None
    quotes: tuple[Span, ...] = ()
    skeleton: bool = False
    gold_parse: GoldParse | None = field(default=None, repr=False)
    corrections: tuple[Correction, ...] = ()
    mentions_checked: bool = False
    extra: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.id is not None and not isinstance(self.id, str):
            self.id = _id_from(self.id)
        if self.date is not None and type(self.date) is not datetime.date:
            self.date = _date_from(self.date)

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


def _brief_repr(item: Argument | Mention) -> str:
    known = [f"{key}={value!r}" for key, value in vars(item).items() if value not in (None, {})]
    return f"{type(item).__name__}({', '.join(known)})"


# What a data frame's row gives for an empty cell.
_MISSING = ("", "nan", "NaT", "<NA>")


def int_if_whole(value: Any) -> Any:
    """Data frames and spreadsheets turn 4 into 4.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _id_from(value: object) -> str | None:
    name = str(int_if_whole(value))
    return None if name in _MISSING else name


def _date_from(value: object) -> datetime.date | None:
    try:
        return None if str(value) in _MISSING else datetime.date.fromisoformat(str(value)[:10])
    except ValueError:
        raise EvgraphError(
            f"{value!r} is not a document's date. Give a datetime.date, or YYYY-MM-DD."
        ) from None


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
