"""Changing one's mind: later corrections take the place of earlier ones that they contradict."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from evgraph.document import Correction, Document, Span


def amended(earlier: Iterable[Correction], later: Iterable[Correction]) -> tuple[Correction, ...]:
    """All that still holds, as corrections that each state one thing."""
    held = [statement for correction in earlier for statement in _statements(correction)]
    for new in (statement for correction in later for statement in _statements(correction)):
        if new not in held:
            held = [*_without_contradictions(held, new), new]
    return tuple(dict.fromkeys(held))


def stated_by_mentions(document: Document) -> Iterator[Correction]:
    """All that the document's mentions say. Of a span with several, only the first is linked."""
    tags = Counter((mention.start, mention.end) for mention in document.mentions or [])
    linked: set[Span] = set()
    for chain in document.chains:
        spans = [(mention.start, mention.end) for mention in chain]
        for span, mention in zip(spans, chain, strict=True):
            roles = {one.role: (one.start, one.end) for one in mention.arguments or ()}
            yield (event := Correction(span, event=True))
            if tags[span] == 1:
                yield replace(
                    event, type=mention.type, attributes=mention.attributes, arguments=roles
                )
        yield from _linking([span for span in dict.fromkeys(spans) if span not in linked])
        linked.update(spans)


def _statements(correction: Correction) -> Iterator[Correction]:
    span, document = correction.span, correction.document
    if correction.event is not None:
        yield Correction(span, event=correction.event)
    if correction.type:
        yield Correction(span, type=correction.type)
    if correction.same_as:
        yield Correction(span, same_as=correction.same_as, document=document)
    if correction.different_from:
        yield Correction(span, different_from=correction.different_from, document=document)
    yield from (Correction(span, attributes=dict([one])) for one in correction.attributes.items())
    yield from (Correction(span, arguments=dict([one])) for one in correction.arguments.items())


def _without_contradictions(held: list[Correction], new: Correction) -> list[Correction]:
    if new.event is False:
        return [old for old in _unlinked(held, new.span) if new.span not in _events(old)]
    kept = [
        old
        for old in held
        if not (old.event is False and old.span in _events(new)) and _topic(old) != _topic(new)
    ]
    if new.document:
        return kept
    if new.different_from and new.different_from in _chain(kept, new.span):
        return _unlinked(kept, new.span)
    if new.same_as:
        joined = _chain(kept, new.span) | _chain(kept, new.same_as)
        return [
            old
            for old in kept
            if old.document or not old.different_from or not _events(old) <= joined
        ]
    return kept


def _topic(statement: Correction) -> object:
    """Two statements on one topic cannot both stand."""
    roles = tuple(map(str.casefold, statement.arguments))
    other = statement.document and (statement.same_as or statement.different_from)
    if statement.type or statement.attributes or roles or other:
        return statement.span, tuple(statement.attributes), roles, statement.document, other
    return statement


def _events(statement: Correction) -> set[Span]:
    """The spans of its own document that it takes for events."""
    if statement.event is False:
        return set()
    other = None if statement.document else statement.same_as or statement.different_from
    return {statement.span, other or statement.span}


def _is_link(statement: Correction) -> bool:
    return bool(statement.same_as and not statement.document)


def _chain(held: list[Correction], span: Span) -> set[Span]:
    chain, links = {span}, [_events(old) for old in held if _is_link(old)]
    while further := set().union(*(ends for ends in links if ends & chain)) - chain:
        chain |= further
    return chain


def _unlinked(held: list[Correction], span: Span) -> list[Correction]:
    """The span leaves its stated chain, whose other mentions stay together, and stay events."""
    links = [old for old in held if _is_link(old) and span in _events(old)]
    partners = sorted({end for link in links for end in _events(link)} - {span})
    alone = [Correction(partners[0], event=True)] if len(partners) == 1 else []
    return [*(old for old in held if old not in links), *_linking(partners), *alone]


def _linking(spans: list[Span]) -> Iterator[Correction]:
    return (Correction(later, same_as=earlier) for earlier, later in pairwise(spans))
