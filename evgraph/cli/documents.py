"""The commands that read documents and write them: resolve and convert."""

from collections import Counter, deque
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

import evgraph
from evgraph.cli import options
from evgraph.cli.digest import describe_events
from evgraph.cli.display import show, shown, with_progress
from evgraph.cli.outputs import check_outputs, refuse_overwriting
from evgraph.cli.skipping import Skipped
from evgraph.files import remove_scratch
from evgraph.model.shipped import DEFAULT_MODEL

_OUTPUT = "A file, in the format that its suffix or --to names, or - for stdout."


def resolve(
    *,
    inputs: options.Inputs,
    model: options.ModelName = DEFAULT_MODEL,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="OUT", help=f"{_OUTPUT} Default: print the events."),
    ] = None,
    html: Annotated[
        Path | None,
        Option(metavar="FILE", dir_okay=False, help="Also write a report for a browser."),
    ] = None,
    given_mentions: options.GivenMentions = False,
    types: options.KeptTypes = None,
    thresholds: options.ThresholdOptions,
    across: options.Across = False,
    cluster: options.ClusterOptions,
    resume: Annotated[
        bool, Option("--resume", help="Finish a run that was stopped, from OUT.partial.")
    ] = False,
    to_format: options.ToFormat = None,
    reading: options.InputOptions,
) -> None:
    """Find the events in texts, and their chains."""
    from evgraph.formats.writing import output_format, write_rows
    from evgraph.runtime.batches import BatchResolver, Job
    from evgraph.runtime.corpus import finished, reporting, resolve_corpus
    from evgraph.runtime.journal import can_resume, open_journal

    output = output or ("-" if to_format else None)
    sharing = cluster.given()
    if resume and not (output and can_resume(output)):
        raise BadParameter("--resume needs -o with the file of the run that was stopped.")
    format = output and output_format(output, to_format)
    across, surroundings = across or format == "csv-events", format in ("csv", "tsv")
    job = Job(
        model,
        given_mentions,
        thresholds.given(),
        "vectors" if across else "plain" if surroundings else "none",
    )
    check_outputs({"-o": output, "--html": html}, [*inputs, types, *job.model_paths()], reading)
    skipped, kept = Skipped(output, html), job.checked_types(types) if types is not None else None
    records, resolver = reading.records(inputs, skipped, skipped.empty), BatchResolver(job)

    with ExitStack() as stack:
        journal = None
        if output and can_resume(output):
            journal = stack.enter_context(open_journal(Path(output), job, resume=resume))
        results = resolve_corpus(
            records, resolver, on_error=skipped, cluster=sharing, journal=journal
        )
        results = skipped.counting(stack.enter_context(closing(results)))
        if output or across:
            results = with_progress(results, lambda: reading.count(inputs), printing=output == "-")
            stack.enter_context(closing(results))
        if across:
            from evgraph.across.store import open_store
            from evgraph.runtime.piles import PileReader

            store = stack.enter_context(open_store(None))
            results = PileReader(job, shown=shown).with_events(store, results)
        results = finished(results, kept, surroundings=surroundings)
        if html:
            from evgraph.view.report import open_report

            if resume:
                remove_scratch(html)
            report = stack.enter_context(open_report(html, title=resolver.model.name))
            # Workings would contradict results from which some types have been taken.
            results = reporting(results, report, resolver, workings=kept is None)
        documents = (result.document for result in results)
        if output is None:
            for document in documents:
                show(describe_events(document))
        elif format == "csv-events":
            from evgraph.runtime.tables import listed_events
            from evgraph.tables.events import COLUMNS

            deque(documents, maxlen=0)  # fills the store and the report
            write_rows(
                COLUMNS, listed_events(store, Counter(), kept, everything=True), output, format
            )
        else:
            evgraph.write(documents, output, format=to_format, on_error=skipped.unwritten)
    skipped.finish()


def convert(
    *,
    inputs: options.Inputs,
    output: Annotated[str, Option("--output", "-o", metavar="OUT", help=_OUTPUT)],
    types: options.KeptTypes = None,
    to_format: options.ToFormat = None,
    reading: options.InputOptions,
) -> None:
    """Rewrite documents and their annotations in another format."""
    from evgraph.formats.event_types import keep_types, named_types

    refuse_overwriting(output, [*inputs, types], reading)
    skipped = Skipped(output)
    records = skipped.counting(reading.records(inputs, skipped, skipped.empty))
    documents = (document for _, document in records)
    kept = documents if types is None else keep_types(documents, named_types(types))
    evgraph.write(kept, output, format=to_format, on_error=skipped.unwritten)
    skipped.finish()
