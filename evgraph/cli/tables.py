"""The commands that make a table from a pile of articles: events and incidents."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from evgraph.cli import options
from evgraph.cli.digest import describe_row
from evgraph.cli.display import show, shown, with_progress
from evgraph.cli.outputs import check_outputs
from evgraph.cli.skipping import Skipped
from evgraph.errors import EvgraphError
from evgraph.model.shipped import DEFAULT_MODEL
from evgraph.wording import counted, plain

if TYPE_CHECKING:
    from evgraph.across.store import Store
    from evgraph.runtime.piles import PileReader
    from evgraph.tables.rows import Columns, Row

_ROWS_ON_A_SCREEN, _PAIRS = 30, 10

Articles = Annotated[
    list[str] | None,
    Argument(
        metavar="[INPUT]...",
        help="Files, folders, .list files of names, or - for stdin. --store needs none.",
        show_default=False,
    ),
]


@dataclass(frozen=True)
class TableOptions:
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A .csv, .tsv, .xlsx, .parquet or .jsonl file, or - for stdout.",
        ),
    ] = None
    html: Annotated[
        Path | None,
        Option(metavar="FILE", dir_okay=False, help="Also write a report for a browser."),
    ] = None
    store: Annotated[
        Path | None,
        Option(
            metavar="FILE", dir_okay=False, help="Keep the articles here, and add to those kept."
        ),
    ] = None
    rebuild: Annotated[
        bool, Option("--rebuild", help="Read the stored articles again, as another model must.")
    ] = False
    everything: Annotated[
        bool, Option("--all", help="Also list what is generic, minor or only recalled.")
    ] = False
    types: options.KeptTypes = None
    model: options.ModelName = DEFAULT_MODEL
    given_mentions: options.GivenMentions = False


def events(
    *,
    inputs: Articles = None,
    table: TableOptions,
    cluster: options.ClusterOptions,
    reading: options.InputOptions,
) -> None:
    """Make a table with a row for each event, however many articles report it."""
    from evgraph.runtime.tables import listed_events
    from evgraph.tables.events import COLUMNS

    with opened_pile(inputs or [], table, cluster, reading) as (store, reader, types):
        left_out: Counter[str] = Counter()
        rows = listed_events(store, left_out, types, everything=table.everything)
        count = _put(COLUMNS, rows, table, store, reader)
        say(_summary(counted(count, "event"), store, left_out))


def incidents(
    *,
    inputs: Articles = None,
    table: TableOptions,
    cluster: options.ClusterOptions,
    reading: options.InputOptions,
) -> None:
    """Make a table with a row for each incident: an event, its casualties and its aftermath."""
    from evgraph.runtime.tables import listed_incidents

    with opened_pile(inputs or [], table, cluster, reading) as (store, reader, types):
        found = listed_incidents(store, reader, types, everything=table.everything)
        _put(found.columns, found, table, store, reader)
        say(_summary(counted(len(found), "incident"), store, found.left_out))
        if disputed := [row.id for row in found if row["disputes"]]:
            say(f"News disagrees with these verified rows: {', '.join(disputed)}")
        if found.without_row:
            say(f"No incident was found in: {', '.join(found.without_row)}")
        pairs = [
            f"{row.id} and {other}"
            for row in found
            for other in row["may_be_same_as"]
            if row.id < other
        ]
        if pairs:
            more = f"; and {len(pairs) - _PAIRS:,} more in may_be_same_as" * (len(pairs) > _PAIRS)
            say(f"These may be one incident: {'; '.join(pairs[:_PAIRS])}{more}")


def _summary(rows: str, store: "Store", left_out: Mapping[str, int]) -> str:
    omitted = ", ".join(counted(number, kind) for kind, number in sorted(left_out.items()))
    rest = f" Left out: {omitted}, which --all lists." if omitted else ""
    return f"{rows} in {counted(len(store), 'article')}.{rest}"


def say(message: str) -> None:
    sys.stdout.flush()
    print(plain(message), file=sys.stderr)


@contextmanager
def opened_pile(
    inputs: list[str],
    table: TableOptions,
    cluster: options.ClusterOptions,
    reading: options.InputOptions,
    *,
    goes_on: bool = False,
) -> Iterator[tuple["Store", "PileReader", tuple[str, ...] | None]]:
    """The store with the inputs in it, what read them, and the types to list.

    Args:
        goes_on: Whether the command has more to do, even if records were skipped.
    """
    from evgraph.across.store import open_store
    from evgraph.formats.exchange.store_file import is_store
    from evgraph.formats.writing import table_format
    from evgraph.runtime.batches import Job
    from evgraph.runtime.piles import PileReader

    if not (inputs or table.store):
        raise BadParameter("give an INPUT, or a --store.")
    if not table.store and len(inputs) == 1 and is_store(Path(inputs[0])):
        raise BadParameter(f"{inputs[0]} is a store. Give it after --store, to have its table.")
    if table.rebuild and not table.store:
        raise BadParameter("--rebuild needs a --store.")
    if table.store and not (inputs or table.store.exists()):
        raise EvgraphError(f"{table.store}: there is no such store. Check the path.")
    if table.output:
        table_format(table.output)
    job = Job(table.model, table.given_mentions)
    outputs = {"-o": table.output, "--html": table.html, "--store": table.store}
    check_outputs(outputs, [*inputs, table.types, *job.model_paths()], reading)
    types = None if table.types is None else job.checked_types(table.types)
    skipped = Skipped(*(() if table.store else (table.output, table.html)))
    reader = PileReader(job, None, cluster.given(), skipped.unwritten, shown)
    records = skipped.counting(reading.records(inputs, skipped, skipped.empty)) if inputs else ()
    with open_store(table.store) as store:
        reader.update(
            store, with_progress(records, lambda: reading.count(inputs)), rebuild=table.rebuild
        )
        if table.store:
            counts = (f"{store.counts[at]:,} {at}" for at in ("added", "replaced", "there already"))
            say(f"{table.store}: {', '.join(counts)}.")
        is_filled = bool(len(store))
        yield store, reader, types
    if not (goes_on and is_filled):
        skipped.finish()


def _put(
    columns: "Columns",
    rows: Iterable["Row"],
    table: TableOptions,
    store: "Store",
    reader: "PileReader",
) -> int:
    """Write or print the rows, and count them."""
    from evgraph.formats.writing import write_rows

    count = 0

    def counting(rows: Iterable["Row"]) -> Iterator["Row"]:
        nonlocal count
        for row in rows:
            count += 1
            yield row

    with ExitStack() as stack:
        rows = counting(rows)
        if table.html:
            from evgraph.runtime.table_report import reporting_rows

            rows = stack.enter_context(reporting_rows(table.html, columns, rows, store, reader))
        if table.output:
            write_rows(columns, rows, table.output)
        else:
            is_watched = sys.stdout.isatty()
            for row in rows:
                if not is_watched or count <= _ROWS_ON_A_SCREEN:
                    show(describe_row(row))
            if is_watched and count > _ROWS_ON_A_SCREEN:
                show(
                    f"And {count - _ROWS_ON_A_SCREEN:,} more. To have them all, add -o FILE.csv.\n"
                )
    return count
