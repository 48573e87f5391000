"""A pile of articles into a store: read what is new, then link it."""

import json
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from evgraph.across.linker import Solved
from evgraph.across.linking_run import link_store
from evgraph.across.store import Store
from evgraph.across.weights import LinkWeights
from evgraph.document import Document, MadeUpId
from evgraph.errors import EvgraphError
from evgraph.model import storage
from evgraph.model.interface import Model
from evgraph.model.shipped import DEFAULT_MODEL
from evgraph.runtime.batches import BatchResolver, Job
from evgraph.runtime.corpus import Result, resolve_corpus

Records = Iterable[tuple[str, Document]]
Shown = Callable[[Iterable[Any], int | None, str], Iterator[Any]]
"""Passes on items, given their count if that is known and what is being done to them."""


def _raise(error: EvgraphError) -> None:
    raise error


@dataclass(frozen=True)
class PileReader:
    """Attributes:
    model: A name or folder, or a model that is loaded.
    cluster: A number of local workers, or a scheduler's address.
    """

    job: Job
    model: Model | None = None
    cluster: int | str | None = None
    on_error: Callable[[EvgraphError], None] = _raise
    shown: Shown = lambda items, count, doing: iter(items)

    @cached_property
    def scorer(self) -> LinkWeights:
        """A model that has no graph across documents borrows the default model's."""
        own = self.model.across if self.model else storage.read_across(self.job.model)
        return LinkWeights.from_arrays(own or storage.read_across(DEFAULT_MODEL))

    def update(self, store: Store, records: Records, *, rebuild: bool = False) -> None:
        if rebuild:
            self._reread(store, store.read_by_others(self._identity) or store.numbers())
        else:
            self.require_own(store)
        fresh = store.unknown(records, given=self.job.given_mentions)
        with closing(self._resolved(fresh, self.job)) as results:
            self.add(store, results)
        self.link(store)

    def require_own(self, store: Store) -> None:
        if stale := store.read_by_others(self._identity):
            raise EvgraphError(
                f"The store holds {len(stale):,} articles that another model read. Name that "
                "model, or add --rebuild to read them again. Ids and corrections are kept."
            )

    def amend(self, store: Store, versions: Mapping[int, Result]) -> None:
        """Keep a reviewer's. Each stays in its story, so that undoing restores the table."""
        stories = {number: store.story(number) for number in versions}
        for number, (source, result, notes) in versions.items():
            assert notes
            store.amend(number, source)
            store.reread(number, result, notes, self._identity)
        for _ in link_store(store, self.scorer, stories):
            pass

    def add(self, store: Store, results: Iterable[Result]) -> None:
        for source, result, notes in results:
            assert notes
            store.add(source, result, notes, given=self.job.given_mentions, model=self._identity)

    def link(self, store: Store, watched: str | None = None) -> list[Solved]:
        """The workings of the articles with the id `watched`."""
        count, steps = len(store.unlinked()), link_store(store, self.scorer)
        steps = self.shown(steps, count, "linking") if count else steps
        found = [solved for solved in steps if solved.linking.article.name == watched]
        for linking in (solved.linking for solved in found):  # to outlive the store
            linking.article = store.profile(linking.number)
            linking.earlier[:] = (
                one._replace(profile=store.profile(one.number)) for one in linking.earlier
            )
        return found

    def with_events(self, store: Store, results: Iterable[Result]) -> Generator[Result]:
        """Each with an `event` on its mentions, once all are in the store, which was empty."""
        self.add(store, results)
        self.link(store)
        for number, (document, notes) in zip(store.numbers(), store.documents(), strict=True):
            source = store.source(number)[0]
            yield Result(source, replace(document, id=source.id), notes)

    def resolved(self, documents: Iterable[Document]) -> Iterator[Result]:
        return self._resolved(placed(documents), self.job)

    def _reread(self, store: Store, numbers: list[int]) -> None:
        for given in (False, True):
            sources = ((number, *store.source(number)) for number in numbers)
            records = (
                (f"The store, article {source.id!r}", replace(source, extra={"number": number}))
                for number, source, was_given in sources
                if was_given == given
            )
            job = replace(self.job, given_mentions=given)
            with closing(self._resolved(records, job)) as results:
                for source, result, notes in self.shown(results, len(numbers), "reading again"):
                    assert notes
                    store.reread(source.extra["number"], result, notes, self._identity)

    def _resolved(self, records: Records, job: Job) -> Generator[Result]:
        resolver = BatchResolver(replace(job, notes="vectors"), self.model)
        return resolve_corpus(records, resolver, on_error=self.on_error, cluster=self.cluster)

    @cached_property
    def _identity(self) -> str:
        """Whatever decides an article's result. A loaded model's results are never kept."""
        if self.model:
            return ""
        metadata = storage.read_metadata(storage.find_model(self.job.model))
        thresholds = metadata.thresholds, self.job.thresholds
        return json.dumps([metadata.weights_sha256, *thresholds], sort_keys=True)


def placed(documents: Iterable[Document]) -> Records:
    """One with no id gets its place, from 0."""
    for number, document in enumerate(documents):
        yield f"Item {number}", replace(document, id=document.id or MadeUpId(number))
