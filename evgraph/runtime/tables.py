"""`events` and `incidents`: a table from a pile of articles."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from evgraph.across.explanations import analysis_across
from evgraph.across.incidents import cells
from evgraph.across.incidents.table import Incidents, ranked
from evgraph.across.store import Store, open_store
from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.formats import read
from evgraph.formats.articles.frames import as_frame
from evgraph.model.analysis import Analysis
from evgraph.model.interface import Model, checked_sources
from evgraph.model.shipped import DEFAULT_MODEL
from evgraph.runtime.batches import Job
from evgraph.runtime.piles import PileReader, placed
from evgraph.scoring.protocol import reduced
from evgraph.tables import events as event_rows
from evgraph.tables.rows import Row, Table


def events(
    source: Any = (),
    *,
    text: str | Sequence[str] | None = None,
    date: str | None = None,
    id: str | None = None,
    model: str | Path | Model = DEFAULT_MODEL,
    store: str | Path | None = None,
    rebuild: bool = False,
    all: bool = False,
    types: Sequence[str] | None = None,
    given_mentions: bool = False,
    workers: int | None = None,
    on_error: Callable[[EvgraphError], None] | None = None,
) -> Table:
    """A row for each event, however many articles report it. The most reported come first.

    Args:
        source: A path or several, a data frame, or Documents or strings.
        text, date, id: The columns or keys that hold them. `text` may name several.
        store: A file that keeps the articles, so that a later call can add to them. The table
            is of all that it holds.
        rebuild: Read the stored articles again, as another model must.
        all: List generic events, minor statements and asides too.
        types: List only these.
        on_error: Takes the error of each bad record, and then reading goes on.
    """
    documents = _documents(source, text, date, id, on_error)
    reader = _reader(model, given_mentions, workers, on_error, kept=bool(store))
    with filled_store(reader, documents, store, rebuild) as held:
        left_out: Counter[str] = Counter()
        rows = list(listed_events(held, left_out, types, everything=all))
        return Table(event_rows.COLUMNS, rows, dict(left_out), held.aliases())


def incidents(
    source: Any = (),
    *,
    text: str | Sequence[str] | None = None,
    date: str | None = None,
    id: str | None = None,
    model: str | Path | Model = DEFAULT_MODEL,
    store: str | Path | None = None,
    rebuild: bool = False,
    all: bool = False,
    types: Sequence[str] | None = None,
    given_mentions: bool = False,
    workers: int | None = None,
    on_error: Callable[[EvgraphError], None] | None = None,
) -> Table:
    """A row for each incident: an event with its parts, casualties and aftermath.

    The arguments are those of `events`. `all` adds the earlier incidents that articles only recall.
    """
    documents = _documents(source, text, date, id, on_error)
    reader = _reader(model, given_mentions, workers, on_error, kept=bool(store))
    with filled_store(reader, documents, store, rebuild) as held:
        table, found = listed_incidents(held, reader, types, everything=all), Incidents(held)
        for row in table:
            parts = (_with_incident(held.event(event), found) for event in found.events(row.id))
            row.events.extend(sorted(parts, key=event_rows.rank))
        return table


def analyse_across(
    source: Any,
    document: str,
    *,
    model: str | Path | Model = DEFAULT_MODEL,
    given_mentions: bool = False,
) -> Analysis:
    """The graph by which one article of a pile was linked to those before it, and its reasons."""
    reader = _reader(model, given_mentions, None, None, kept=False)
    with open_store(None) as store:
        reader.add(store, reader.resolved(_documents(source, None, None, None, None)))
        found = reader.link(store, watched=document)
    if len(found) != 1:
        raise EvgraphError(
            f"{len(found) or 'No'} documents have the id {document!r}. Name one that is unique."
        )
    return analysis_across(found[0])


def listed_events(
    store: Store, left_out: Counter[str], types: Sequence[str] | None, *, everything: bool
) -> Iterator[Row]:
    found = Incidents(store)

    def rows() -> Iterator[Row]:
        for row, is_clutter in store.events():
            if everything or not is_clutter:
                yield _with_incident(row, found)
            else:
                left_out["aside"] += 1

    wanted = of_types(rows(), types)
    return wanted if everything else event_rows.worth_listing(wanted, left_out)


def listed_incidents(
    store: Store, reader: PileReader, types: Sequence[str] | None, *, everything: bool
) -> Table:
    found = Incidents(store)
    recalled = 0 if everything else len(found.recalled())
    rows = found.rows(reader.scorer.cells, everything=everything)
    rows = reader.shown(rows, len(found.members) - recalled, "filling cells")
    left_out = {"earlier incident": recalled} if recalled else {}
    return Table(
        cells.COLUMNS,
        ranked(list(of_types(rows, types)), found.apart()),
        left_out,
        found.aliases(),
        found.without_row(),
    )


def _with_incident(row: Row, incidents: Incidents) -> Row:
    return replace(row, cells=row.cells | {"incident": incidents.of_event(row.id)})


def of_types(rows: Iterable[Row], types: Sequence[str] | None) -> Iterator[Row]:
    wanted = set(map(reduced, [types] if isinstance(types, str) else types or ()))
    return (row for row in rows if types is None or reduced(row["type"] or "") in wanted)


@contextmanager
def filled_store(
    reader: PileReader, documents: Iterable[Document], path: str | Path | None, rebuild: bool
) -> Iterator[Store]:
    with open_store(Path(path) if path else None) as store:
        reader.update(store, placed(documents), rebuild=rebuild)
        yield store


def _reader(
    model: str | Path | Model,
    given: bool,
    workers: int | None,
    on_error: Callable[[EvgraphError], None] | None,
    *,
    kept: bool,
) -> PileReader:
    handler: dict[str, Any] = {"on_error": on_error} if on_error else {}
    if not isinstance(model, Model):
        return PileReader(Job(os.fspath(model), given), None, workers, **handler)
    if kept or workers:
        raise EvgraphError(
            "A store and workers need a model's name or folder. Save the model first."
        )
    return PileReader(Job(model.name, given), model, **handler)


def _documents(
    source: Any,
    text: str | Sequence[str] | None,
    date: str | None,
    id: str | None,
    on_error: Callable[[EvgraphError], None] | None,
) -> Iterable[Document]:
    is_paths = isinstance(source, str | os.PathLike) or (
        isinstance(source, list | tuple) and source and all(map(_is_path, source))
    )
    if is_paths or as_frame(source) is not None:
        field = text if isinstance(text, str | None) else ",".join(text)
        return read(source, text_field=field, date_field=date, id_field=id, on_error=on_error)
    if text or date or id:
        raise EvgraphError("`text`, `date` and `id` name the columns of a file or a data frame.")
    sources = checked_sources([source] if isinstance(source, Document) else source)
    return (one if isinstance(one, Document) else Document(one.text) for one in sources)


def _is_path(item: object) -> bool:
    return isinstance(item, os.PathLike) or (isinstance(item, str) and os.path.exists(item))  # noqa: PTH110 (Path.exists can raise)
