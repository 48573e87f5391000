"""A model over any number of documents: in order, past bad ones, and from where it stopped."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.model.notes import Notes
from evgraph.runtime.batches import BatchResolver, DocumentBatch, Outcome, batched
from evgraph.runtime.journal import Journal
from evgraph.runtime.processes import resolve_in_processes
from evgraph.runtime.surroundings import with_surroundings

if TYPE_CHECKING:
    from evgraph.view.report import Report


class Result(NamedTuple):
    source: Document
    document: Document
    notes: Notes | None


def resolve_corpus(
    records: Iterable[tuple[str, Document]],
    resolver: BatchResolver,
    *,
    on_error: Callable[[EvgraphError], None],
    cluster: int | str | None = None,
    journal: Journal | None = None,
) -> Generator[Result]:
    """Each document with its result. Close this to stop the workers early.

    Args:
        records: Documents, each after the place where it was read.
        on_error: Called for each document that the model fails on.
        cluster: A number of local workers, or a scheduler's address.
    """
    with closing(_outcomes(batched(records), resolver, cluster, journal)) as done:
        for batch, outcomes in done:
            for place, source, outcome in zip(*batch, outcomes, strict=True):
                if isinstance(outcome, str):
                    on_error(EvgraphError(f"{place}: {outcome}"))
                    continue
                yield Result(source, replace(source, mentions=outcome.mentions), outcome.notes)


def reporting(
    results: Iterable[Result],
    report: "Report",
    resolver: BatchResolver,
    *,
    workings: bool,
) -> Generator[Result]:
    """Pass the results on, and add them to an HTML report.

    Workings are neither sent nor stored, so they are made again for the few that a report holds.
    """
    for source, result, notes in results:
        if workings and report.wants_workings:
            report.add(resolver.analyse(source, given=resolver.job.given_mentions))
        else:
            report.add(result)
        yield Result(source, result, notes)


def finished(
    results: Iterable[Result], types: Sequence[str] | None, *, surroundings: bool
) -> Generator[Result]:
    """With only the mentions of some types, and with what a spreadsheet shows beside each."""
    from evgraph.formats.event_types import keep_types

    for source, result, notes in results:
        whole = with_surroundings(result, notes) if surroundings and notes else result
        yield Result(source, whole if types is None else next(keep_types([whole], types)), None)


def _outcomes(
    batches: Iterator[DocumentBatch],
    resolver: BatchResolver,
    cluster: int | str | None,
    journal: Journal | None,
) -> Generator[tuple[DocumentBatch, list[Outcome]]]:
    if journal:
        yield from journal.replay(batches)
    if cluster is None:
        fresh = ((batch, resolver(batch.documents)) for batch in batches)
    elif isinstance(cluster, int):
        fresh = resolve_in_processes(resolver.job, batches, cluster)
    else:
        from evgraph.runtime.cluster import resolve_on_cluster

        fresh = resolve_on_cluster(resolver.job, batches, cluster)
    with closing(fresh):
        for batch, outcomes in fresh:
            if journal:
                journal.add(batch, outcomes)
            yield batch, outcomes
