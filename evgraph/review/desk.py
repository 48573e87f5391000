"""All that the page can ask of a store. It is opened for each request, so other runs may use it."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field, validate_call

from evgraph.across.history import Conflict, History
from evgraph.across.incidents.cells import COLUMNS
from evgraph.across.incidents.reviews import FACTS, RowReview, write_reviews
from evgraph.across.incidents.table import Incidents, RowCache, ranked
from evgraph.across.store import Store, open_store
from evgraph.document import Correction, Document
from evgraph.errors import EvgraphError
from evgraph.formats.exchange.json_layers import CorrectionRecord
from evgraph.formats.exchange.jsonl import dumps, loads
from evgraph.model.amending import amended
from evgraph.model.interface import Solver
from evgraph.review import doubts, rows
from evgraph.runtime.batches import BatchResolver
from evgraph.runtime.corpus import Result
from evgraph.runtime.piles import PileReader
from evgraph.tables.rows import Row
from evgraph.view.page_parts import contents_entry, evidence_of, page_index
from evgraph.view.sheet import Sheet

Json = dict[str, Any]
Number = Annotated[int, Field(ge=0, lt=2**63)]
Words = Annotated[str, Field(max_length=2_000)]

REQUESTS: dict[str, Callable[..., Any]] = {}
"""By name, the methods that the page may call."""

_OPEN_ARTICLES, _UNDOABLE, _DOUBTS, _TEXTS = 8, 200, 50, 500


def _request(method: Callable[..., Any]) -> Any:
    REQUESTS[method.__name__] = checked = validate_call(method)
    return checked


class _Open(NamedTuple):
    """An article that has been read, and can be solved again quickly."""

    revision: int
    solve: Solver
    sheet: Sheet


class _Summary(NamedTuple):
    entry: Json
    doubts: list[doubts.Doubt]
    types: set[str]


class Desk:
    """Not for several threads at once."""

    def __init__(self, path: Path, reader: PileReader, resolver: BatchResolver) -> None:
        self._path, self._reader, self._resolver = path, reader, resolver
        self._open: dict[int, _Open] = {}
        self._summaries: dict[tuple[int, int], _Summary] = {}
        self._rows: RowCache = {}

    def prepare(self) -> None:
        """Do now, with progress, what the first requests would wait for."""
        with self._store() as store:
            incidents = Incidents(store, self._rows)
            found = incidents.rows(self._reader.scorer.cells, everything=False)
            list(self._reader.shown(found, len(incidents.members), "filling cells"))
            self._summarised(store)
            for number in store.numbers()[:1]:
                self._opened(store, number)

    @_request
    def index(self) -> Json:
        model = self._resolver.model
        with self._store() as store:
            summaries = self._summarised(store)
            changes = History(store.database).latest(_UNDOABLE)
        labels = dict(model.metadata.labels)
        roles, _ = labels.pop("arguments", []), labels.pop("salience", [])
        types = set(model.types).union(*(summary.types for summary in summaries))
        choices = {"types": sorted(types), "roles": roles, "labels": labels, "cells": FACTS}
        index = page_index([summary.entry for summary in summaries], has_table=True)
        return index | {"review": choices | {"changes": changes}}

    @_request
    def sheet(self, article: Number) -> Json:
        with self._store() as store:
            return self._sheet(store, article)

    @_request
    def workings(self, article: Number, revision: Number, mark: Number) -> Json | None:
        with self._store() as store:
            self._require(store, article, revision)
            return self._opened(store, article).sheet.workings(mark)

    @_request
    def texts(self, articles: Annotated[list[Number], Field(max_length=_TEXTS)]) -> list[Json]:
        with self._store() as store:
            for number in articles:
                self._require(store, number)
            return [Sheet(store.result(number)).data for number in articles]

    @_request
    def correct(
        self,
        article: Number,
        revision: Number,
        description: Words,
        corrections: tuple[CorrectionRecord, ...] = (),
        checked: bool | None = None,
    ) -> Json:
        with self._store() as store:
            self._require(store, article, revision)
            old, given = store.source(article)
            stated = [one.checked(len(old.text), "The correction") for one in corrections]
            new = replace(old, corrections=amended(old.corrections, stated))
            if checked is not None:
                shown = self._opened(store, article).sheet.document.mentions
                mentions = shown if checked or given else None
                new = replace(new, mentions=mentions, mentions_checked=checked)
            at = {"at": "-".join(map(str, stated[-1].span))} if stated else {}
            history = History(store.database)
            versions = {**_overruled(store, article, stated), article: new}
            former = {number: dumps(store.source(number)[0]) for number in versions}
            history.record(description, {"article": article} | at, former)
            self._amend(store, versions)
            return {"sheet": self._sheet(store, article), "change": history.latest(1)[0]}

    @_request
    def table(self) -> Json:
        with self._store() as store:
            incidents = Incidents(store, self._rows)
            found = incidents.rows(self._reader.scorer.cells, everything=False)
            listed = ranked(list(found), incidents.apart())
            open_questions = [
                doubt for summary in self._summarised(store) for doubt in summary.doubts
            ]
            for row in listed:
                settled = incidents.reviews.get(row.id, RowReview([])).cells
                open_questions += doubts.of_row(row, settled)
            return {
                "columns": list(COLUMNS),
                "rows": [[row[column] for column in COLUMNS] for row in listed],
                "revisions": [_revision(incidents, row) for row in listed],
                "withoutRow": incidents.without_row(),
                "doubts": [one._asdict() for one in doubts.most_pressing(open_questions, _DOUBTS)],
            }

    @_request
    def row(self, name: str) -> Json:
        with self._store() as store:
            incidents = Incidents(store, self._rows)
            evidence = evidence_of(self._row(incidents, name))
            members = {member.key: member.name for member in incidents.members[name]}
            return {"evidence": evidence, "members": list(members.items())}

    @_request
    def change_rows(
        self,
        revisions: Annotated[dict[str, str], Field(min_length=1, max_length=2)],
        description: Words,
        edit: tuple[str, Words] | None = None,
        verified: bool | None = None,
        same: bool | None = None,
        split: list[str] | None = None,
    ) -> Json:
        """`revisions` has the row or, for `same`, the two rows, as the user saw them."""
        with self._store() as store:
            incidents, name, other = Incidents(store, self._rows), *_ends(list(revisions))
            if any(
                _revision(incidents, self._row(incidents, at)) != revisions[at] for at in revisions
            ):
                raise Conflict("This row has changed since you saw it, so nothing was saved.")
            if edit:
                changes = rows.edited(incidents, name, *edit)
            elif verified:
                own = incidents.own_row(name, self._reader.scorer.cells)
                changes = rows.verified(incidents, self._row(incidents, name), own)
            elif verified is False:
                changes = rows.unverified(incidents, name)
            elif same is not None:
                changes = (rows.merged if same else rows.kept_apart)(incidents, name, other)
            else:
                changes = rows.split(incidents, name, split or [])
            former = {at: (old := incidents.reviews.get(at)) and asdict(old) for at in changes}
            history = History(store.database)
            history.record(description, {"row": next(iter(changes))}, former)
            write_reviews(store.database, changes)
            store.database.commit()
            return {"change": history.latest(1)[0]}

    @_request
    def undo(self, change: Number) -> Json:
        with self._store() as store:
            history = History(store.database)
            former = history.former(change)
            history.remove(change)
            self._amend(
                store, {at: loads(old) for at, old in former.items() if isinstance(at, int)}
            )
            reviews = {
                at: old and RowReview(**old) for at, old in former.items() if isinstance(at, str)
            }
            write_reviews(store.database, reviews)
            store.database.commit()
        return {}

    @contextmanager
    def _store(self) -> Iterator[Store]:
        if not self._path.exists():
            raise EvgraphError(f"{self._path} is gone. Put it back, or start the review again.")
        with open_store(self._path) as store:
            self._reader.require_own(store)
            self._reader.link(store)  # another run may have been stopped half way
            yield store

    def _require(self, store: Store, article: int, revision: int | None = None) -> None:
        if (current := store.revision(article)) is None:
            raise Conflict("This article has been replaced by a newer version. Reload the page.")
        if revision not in (None, current):
            raise Conflict("This article has changed since you saw it, so nothing was saved.")

    def _opened(self, store: Store, article: int) -> _Open:
        self._require(store, article)
        held, revision = self._open.pop(article, None), store.revision(article) or 0
        if not held or held.revision != revision:
            source, given = store.source(article)
            solve = held.solve if held else self._resolver.solver(source, given=given)
            analysis, _ = solve(source)
            held = _Open(revision, solve, Sheet(analysis.document, analysis))
        self._open = dict([*self._open.items(), (article, held)][-_OPEN_ARTICLES:])
        return held

    def _sheet(self, store: Store, article: int) -> Json:
        held = self._opened(store, article)
        return held.sheet.data | {"revision": held.revision}

    def _amend(self, store: Store, versions: dict[int, Document]) -> None:
        amendments, solved = [], {}
        for article, source in versions.items():
            solve = self._opened(store, article).solve
            analysis, notes = solve(source)
            amendments.append((article, Result(source, analysis.document, notes())))
            solved[article] = solve, Sheet(analysis.document, analysis)
        self._reader.amend(store, dict(amendments))
        for article, held in solved.items():
            self._open[article] = _Open(store.revision(article) or 0, *held)

    def _summarised(self, store: Store) -> list[_Summary]:
        known = self._summaries
        self._summaries = {
            key: known.get(key) or _summary(store.result(key[0]), key[0])
            for key in store.revisions()
        }
        return list(self._summaries.values())

    def _row(self, incidents: Incidents, name: str) -> Row:
        if name not in incidents.members:
            raise Conflict("This row has been merged into another since you saw it.")
        return incidents.row(name, self._reader.scorer.cells)


def _overruled(store: Store, article: int, stated: list[Correction]) -> dict[int, Document]:
    """Other articles, without what they have said of the same pairs of mentions."""
    name, versions = store.result(article).id, {}
    for new in (one for one in stated if one.document):
        pair = new.same_as or new.different_from, name, new.span
        for number in store.named(new.document or ""):
            source = store.source(number)[0]
            held = amended(source.corrections, ())
            kept = tuple(
                old
                for old in held
                if (old.span, old.document, old.same_as or old.different_from) != pair
            )
            if kept != held:
                versions[number] = replace(source, corrections=kept)
    return versions


def _summary(document: Document, number: int) -> _Summary:
    entry = contents_entry(document) | {"article": number}
    types = {mention.type for mention in document.mentions or [] if mention.type}
    return _Summary(entry, list(doubts.of_article(document, number)), types)


def _ends(names: list[str]) -> tuple[str, str]:
    return names[0], names[-1]


def _revision(incidents: Incidents, row: Row) -> str:
    """Stands for all that the user sees of it."""
    seen = [row[at] for at in (*FACTS, "review", "disputes")]
    keys = [member.key for member in incidents.members[row.id]]
    return hashlib.sha256(json.dumps([seen, keys]).encode()).hexdigest()[:16]
