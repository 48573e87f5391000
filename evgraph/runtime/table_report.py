"""A report that opens on a table of a store's events or incidents."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from evgraph.across.incidents.table import Incidents
from evgraph.across.store import Store
from evgraph.runtime.batches import BatchResolver
from evgraph.runtime.piles import PileReader
from evgraph.tables.rows import Columns, Row
from evgraph.view.report import open_report


@contextmanager
def reporting_rows(
    path: Path, columns: Columns, rows: Iterable[Row], store: Store, reader: PileReader
) -> Iterator[Iterator[Row]]:
    """Passes the rows on. Once they have gone by, the articles are added with their workings."""
    resolver = BatchResolver(reader.job, reader.model)
    with open_report(path, title=f"{next(iter(columns)).capitalize()}s") as report:
        yield report.add_table(columns, rows)
        report.without_row = Incidents(store).without_row() if "main_sources" in columns else []
        numbered = zip(store.numbers(), store.documents(), strict=True)
        for number, (document, _) in reader.shown(numbered, len(store), "writing the report"):
            if report.wants_workings:
                source, given = store.source(number)
                report.add(resolver.analyse(replace(source, id=document.id), given=given))
            else:
                report.add(document)
