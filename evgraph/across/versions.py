"""An article that comes again with changes: which stored one it is, and what carries over."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher

from evgraph.across.terms import TextTerms, containment
from evgraph.document import Correction, Document, MadeUpId, Span
from evgraph.model.amending import amended, stated_by_mentions
from evgraph.text.chinese import HAN

log = logging.getLogger(__name__)

Mover = Callable[[Span], Span]
"""From one version of a text to another. It raises LookupError if the words are gone."""

_RESEMBLES = 0.5
_TOKEN = re.compile(rf"[^\W{HAN}]+|\S")


def predecessor(article: Document, namesakes: Mapping[int, Document]) -> int | None:
    """The one that it replaces. Row 3 of today's file is seldom row 3 of yesterday's."""
    if len(namesakes) == 1 and not isinstance(article.id, MadeUpId):
        return next(iter(namesakes))
    words, likeness = TextTerms.of(article.text), {}
    for number, old in namesakes.items():
        own = TextTerms.of(old.text)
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


def pointing_into(new: Document, old: Document, other: Document, name: str) -> Document:
    """Another article, with its corrections that point into `old` moved to the new version."""
    moved, kept = _mover(old.text, new.text), []
    for correction in other.corrections:
        with suppress(LookupError):
            kept.append(_relinked(correction, moved) if correction.document == name else correction)
    if lost := len(other.corrections) - len(kept):
        log.warning("Document %r: the words that %d corrections name are gone.", new.id, lost)
    return replace(other, corrections=tuple(kept))


def _moved(old: Document, text: str) -> Iterator[Correction]:
    moved = _mover(old.text, text)
    for correction in old.corrections:
        with suppress(LookupError):
            roles = {role: span and moved(span) for role, span in correction.arguments.items()}
            own = replace(correction, span=moved(correction.span), arguments=roles)
            yield own if correction.document else _relinked(own, moved)


def _relinked(correction: Correction, moved: Mover) -> Correction:
    same, different = correction.same_as, correction.different_from
    return replace(
        correction, same_as=same and moved(same), different_from=different and moved(different)
    )


def _mover(old: str, new: str) -> Mover:
    if old == new:
        return lambda span: span
    before, after = (list(_TOKEN.finditer(text)) for text in (old, new))
    matcher = SequenceMatcher(None, [at[0] for at in before], [at[0] for at in after], False)
    starts, ends = {}, {}
    for block, (one, other, size) in enumerate(matcher.get_matching_blocks()):
        for was, now in zip(before[one : one + size], after[other:], strict=False):
            for place in range(len(was[0])):
                starts[was.start() + place] = block, now.start() + place
                ends[was.start() + place + 1] = block, now.start() + place + 1

    def moved(span: Span) -> Span:
        (block, start), (last_block, end) = starts[span[0]], ends[span[1]]
        if block != last_block:
            raise LookupError
        return start, end

    return moved
