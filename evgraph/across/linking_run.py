"""Linking the articles that a store has not linked yet, as their corrections allow."""

import logging
from collections.abc import Iterator, Mapping

from evgraph.across.index import Index
from evgraph.across.linker import Linking, Solved, Statement
from evgraph.across.store import Store
from evgraph.across.weights import LinkWeights
from evgraph.document import Correction

log = logging.getLogger(__name__)


def link_store(
    store: Store, scorer: LinkWeights, stories: Mapping[int, int] | None = None
) -> Iterator[Solved]:
    """Each article's graph, as it is solved. Nothing is kept unless this runs to its end.

    Args:
        stories: For some articles, the one that each is to be of.
    """
    store.database.commit()
    if not (numbers := store.unlinked()):
        return
    index = Index(store.database, store.hand_over_profiles(), store.frequencies(scorer.prior))
    index.expect(numbers)
    for number in numbers:
        statements = list(_statements(number, store, index))
        story = (stories or {}).get(number)
        yield Linking(number, index, scorer.network, statements, story=story).link(scorer)
    store.finish_linking(index)


def _statements(number: int, store: Store, index: Index) -> Iterator[Statement]:
    """Its own corrections, and those of linked articles that point into it."""
    name = index.profile(number).name
    for correction in index.profile(number).corrections:
        others = store.named(correction.document) if correction.document else [number]
        if not others:
            log.warning(
                "Document %r: a correction names %r, which is not there.", name, correction.document
            )
        for other in others:
            if other == number or index.has(other):
                for chain, theirs, is_same in _chains(correction, number, other, index):
                    if not (is_same and other == number):
                        yield Statement(chain, other, theirs, is_same)
    for other in filter(index.has, store.naming(name)):
        for correction in index.profile(other).corrections:
            if correction.document == name:
                for theirs, chain, is_same in _chains(correction, other, number, index):
                    yield Statement(chain, other, theirs, is_same)


def _chains(
    correction: Correction, number: int, other: int, index: Index
) -> Iterator[tuple[int, int, bool]]:
    article, named = index.profile(number), index.profile(other)
    for span, is_same in ((correction.same_as, True), (correction.different_from, False)):
        if span is None or (chain := article.chain_at(*correction.span)) is None:
            continue
        if (theirs := named.chain_at(*span)) is None:
            log.warning(
                "Document %r: a correction names %d-%d in %r, where no event was found. "
                "Give that document a correction that makes it one.",
                article.name,
                *span,
                named.name,
            )
        else:
            yield chain, theirs, is_same
