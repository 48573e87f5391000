"""An article that comes again with changes: which stored one it is, and what carries over."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import SequenceMatcher

from evgraph.across.terms import Words, containment
from evgraph.document import Correction, Document, MadeUpId, Span
from evgraph.model.amending import amended, stated_by_mentions

log = logging.getLogger(__name__)

_RESEMBLES = 0.5


def predecessor(article: Document, namesakes: Mapping[int, Document]) -> int | None:
    """The one that it replaces. Row 3 of today's file is seldom row 3 of yesterday's."""
    if len(namesakes) == 1 and not isinstance(article.id, MadeUpId):
        return next(iter(namesakes))
    words, likeness = Words.of(article.text), {}
    for number, old in namesakes.items():
        own = Words.of(old.text)
        keeps_names = set(own.terms[own.is_name].tolist()) <= set(words.terms.tolist())
        if not isinstance(article.id, MadeUpId) or (keeps_names and old.date == article.date):
            likeness[number] = containment(own.shingles(), words.shingles())
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best is not None and likeness[best] >= _RESEMBLES else None


def brings_corrections(old: Document, article: Document, *, is_reviewed: bool) -> bool:
    """Whether the same text, coming again, says anything that would be taken."""
    if is_reviewed:
        return set(amended(article.corrections, old.corrections)) != set(
            amended(old.corrections, ())
        )
    return article.corrections not in ((), old.corrections) or (
        article.mentions_checked and article.mentions != old.mentions
    )


def with_corrections_of(old: Document, article: Document, *, is_reviewed: bool) -> Document:
    """It keeps the old ones, as far as their words are still there.

    Its own take their place, unless the old ones come from a review: then those prevail.
    """
    if (article.corrections or article.mentions_checked) and not is_reviewed:
        return article
    if old.mentions_checked and old.text == article.text:
        article = replace(article, mentions=old.mentions, mentions_checked=True)
    elif old.mentions_checked:  # no one has checked what is new in it
        old = replace(old, corrections=amended(stated_by_mentions(old), old.corrections))
    kept = tuple(_moved(old, article.text)) if old.corrections else ()
    if lost := len(old.corrections) - len(kept):
        log.warning("Document %r: the words of %d of its corrections are gone.", article.id, lost)
    return replace(article, corrections=amended(article.corrections, kept) if is_reviewed else kept)


def _moved(old: Document, text: str) -> Iterator[Correction]:
    before, after = old.text.split(" "), text.split(" ")
    blocks = [
        (
            len(" ".join([*before[:one], ""])),
            len(" ".join([*after[:other], ""])),
            len(" ".join(before[one : one + size])),
        )
        for one, other, size in SequenceMatcher(
            None, before, after, autojunk=False
        ).get_matching_blocks()
    ]

    def moved(span: Span) -> Span:
        for start, now, length in blocks:
            if start <= span[0] and span[1] <= start + length:
                return span[0] + now - start, span[1] + now - start
        raise LookupError

    for correction in old.corrections:
        own = {} if correction.document else vars(correction)
        try:
            links = {key: moved(own[key]) for key in ("same_as", "different_from") if own.get(key)}
            roles = {role: span and moved(span) for role, span in correction.arguments.items()}
            yield replace(correction, span=moved(correction.span), arguments=roles, **links)  # type: ignore[arg-type]
        except LookupError:
            continue
