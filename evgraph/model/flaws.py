"""What can be wrong with the mentions of one annotated document."""

import unicodedata
from collections.abc import Iterator
from enum import Enum

from evgraph.document import Document, Mention, Span, by_position
from evgraph.formats.core.offsets import pieces_of
from evgraph.scoring.protocol import reduced


class Flaw(Enum):
    """What is counted, what is wrong with it, and the remedy."""

    NO_TYPE = "mention", "with no type", "Give each one: it teaches only that there is an event."
    NO_CHAIN = (
        "mention",
        "with no chain",
        "Such a mention teaches nothing of links. Give a lone event a chain of its own.",
    )
    CUT_WORD = "mention", "cutting a word", "Extend each span to whole words."
    WHITE_SPACE = "mention", "with white space at an edge", "Trim each span."
    DUPLICATE = (
        "mention",
        "repeating another's span and type",
        "Keep one, unless the events differ.",
    )
    DOUBLE_TAG = (
        "mention",
        "giving a span a second type",
        "Keep one type, unless the words name two events.",
    )
    OVERLAP = "mention", "overlapping another", "The model may find only one. Part the spans."
    PIECES = "mention", "in pieces", "The model finds unbroken spans. Mark the main piece alone."
    LONG = (
        "mention",
        "too long to be found",
        "Mark only the words that name the event, or raise candidates.longest_span.",
    )
    MIXED_CHAIN = (
        "chain",
        "of mixed types",
        "Correct the types or the links; if it is meant, keep antecedents.shared_type false.",
    )

    def __init__(self, noun: str, description: str, remedy: str) -> None:
        self.noun, self.description, self.remedy = noun, description, remedy


def flaws_of(document: Document, longest_span: int) -> Iterator[tuple[Flaw, Mention]]:
    mentions = by_position(document.mentions or [])
    tokens = document.gold_parse.tokens if document.gold_parse else ()
    token_edges = {edge for token in tokens for edge in token}
    for mention in mentions:
        for flaw in _mention_flaws(mention, document.text, token_edges, longest_span):
            yield flaw, mention
    yield from _clashes(mentions)
    for chain in document.chains:
        typed = [mention for mention in chain if mention.type]
        if odd := [other for other in typed if reduced(other.type) != reduced(typed[0].type)]:
            yield Flaw.MIXED_CHAIN, odd[0]


def _mention_flaws(
    mention: Mention, text: str, token_edges: set[int], longest_span: int
) -> list[Flaw]:
    pieces, words = pieces_of(mention), text[mention.start : mention.end]
    edges = {edge for piece in pieces for edge in piece} - token_edges
    checks = {
        Flaw.NO_TYPE: not mention.type,
        Flaw.NO_CHAIN: mention.chain is None,
        Flaw.CUT_WORD: any(_inside_word(text, edge) for edge in edges),
        Flaw.WHITE_SPACE: words != words.strip(),
        Flaw.PIECES: len(pieces) > 1,
        Flaw.LONG: _least_tokens(words) > longest_span,
    }
    return [flaw for flaw, found in checks.items() if found]


def _clashes(in_order: list[Mention]) -> Iterator[tuple[Flaw, Mention]]:
    types: dict[tuple[Span, ...], set[str]] = {}
    reach = 0
    for mention in in_order:
        on_span = types.setdefault(pieces_of(mention), set())
        if reduced(mention.type) in on_span:
            yield Flaw.DUPLICATE, mention
        elif on_span:
            yield Flaw.DOUBLE_TAG, mention
        elif mention.start < reach:
            yield Flaw.OVERLAP, mention
        on_span.add(reduced(mention.type))
        reach = max(reach, mention.end)


def _inside_word(text: str, edge: int) -> bool:
    around = text[edge - 1 : edge + 1] if edge else ""
    return len(around) == 2 and around.isalpha() and not any(map(_is_unspaced, around))


def _least_tokens(words: str) -> int:
    """Few Chinese words have more than three characters."""
    return max(len(words.split()), sum(map(_is_unspaced, words)) // 3)


def _is_unspaced(character: str) -> bool:
    """Of a script such as Chinese, which does not show where its words end."""
    return unicodedata.east_asian_width(character) == "W"
