"""Texts that come twice in a corpus."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from evgraph.document import Document

Pairs = list[tuple[Document, Document]]

_SENTENCE_END = re.compile(r"[.!?。！？]")
_NOT_WORDS = re.compile(r"\W+")
_MOST = 0.5
# A sentence that more documents share is a formula, and following it would take quadratic time.
_HOLDERS_FOLLOWED = 20


def repeats(parts: Mapping[str, Sequence[Document]]) -> tuple[Pairs, Pairs]:
    """The pairs with the same words in one part, and with mostly the same in different parts."""
    within: Pairs = []
    across: Pairs = []
    earlier: list[Document] = []
    holders: dict[str, list[int]] = {}
    for documents in parts.values():
        texts = [(document, _sentences(document)) for document in documents]
        firsts: dict[str, Document] = {}
        for document, sentences in texts:
            if (
                sentences
                and (first := firsts.setdefault("".join(sentences), document)) is not document
            ):
                within.append((first, document))
            if (source := _source(sentences, holders)) is not None:
                across.append((earlier[source], document))
        for document, sentences in texts:
            for sentence in set(sentences):
                holders.setdefault(sentence, []).append(len(earlier))
            earlier.append(document)
    return within, across


def _sentences(document: Document) -> list[str]:
    """The annotated sentences, without case, punctuation or spacing."""
    if document.skeleton:
        return []
    regions = [(0, len(document.text))] if document.regions is None else document.regions
    pieces = (
        piece for start, end in regions for piece in _SENTENCE_END.split(document.text[start:end])
    )
    return [bare for piece in pieces if (bare := _NOT_WORDS.sub("", piece.casefold()))]


def _source(sentences: list[str], holders: Mapping[str, list[int]]) -> int | None:
    """The earlier document that holds most of these sentences' characters, if one does."""
    shared: Counter[int] = Counter()
    for sentence in sentences:
        for holder in holders.get(sentence, [])[:_HOLDERS_FOLLOWED]:
            shared[holder] += len(sentence)
    enough = _MOST * sum(map(len, sentences))
    return next((holder for holder, count in shared.most_common(1) if count > enough), None)
