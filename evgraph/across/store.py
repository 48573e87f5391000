"""The store: articles, a model's results for them, and their events, in one SQLite file.

Articles are committed as they are read. Linking is one transaction, so a run that is stopped leaves
articles that the next run links.
"""

import hashlib
import json
import sqlite3
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from itertools import groupby
from pathlib import Path
from time import monotonic

import numpy as np
from pydantic import TypeAdapter

from evgraph.across import history, index
from evgraph.across.incidents import reviews
from evgraph.across.incidents.parts import divide, keys_of, parts_of_chains
from evgraph.across.incidents.prose import Prose
from evgraph.across.linker import turn_of
from evgraph.across.profile_cache import ProfileCache
from evgraph.across.profiles import Profile
from evgraph.across.terms import Frequencies
from evgraph.across.versions import (
    brings_corrections,
    pointing_into,
    predecessor,
    with_corrections_of,
)
from evgraph.document import Document, MadeUpId, Mention
from evgraph.files import refuse_protected
from evgraph.formats.exchange.jsonl import dumps
from evgraph.formats.exchange.store_file import connected, packed, stored_document, unpacked
from evgraph.model.notes import Notes
from evgraph.tables.events import ChainReport, detached, event_row
from evgraph.tables.rows import Row

_SCHEMA = f"""
    CREATE TABLE settings (name TEXT PRIMARY KEY, value);
    CREATE TABLE articles (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT, digest TEXT, published TEXT, text_digest TEXT, given INTEGER, model TEXT,
        since INTEGER, is_reviewed INTEGER, revision INTEGER DEFAULT 0
    );
    CREATE INDEX articles_by_name ON articles (name);
    CREATE INDEX articles_by_digest ON articles (digest);
    CREATE TABLE contents (article INTEGER PRIMARY KEY, source BLOB, result BLOB, notes BLOB);
    CREATE TABLE reports (
        article INTEGER, chain INTEGER, salience REAL, part INTEGER, is_core INTEGER,
        is_clutter INTEGER, mentions TEXT, PRIMARY KEY (article, chain)
    );
    CREATE TABLE parts (
        article INTEGER, part INTEGER, is_background INTEGER, key TEXT, opening TEXT,
        PRIMARY KEY (article, part)
    ) WITHOUT ROWID;
    CREATE TABLE statements (article INTEGER, other TEXT);
    CREATE INDEX statements_by_other ON statements (other);
    CREATE TABLE former (name TEXT, words TEXT, event TEXT);
    {index.SCHEMA} {history.SCHEMA} {reviews.SCHEMA}
"""
_NOTES, _MENTIONS = TypeAdapter(Notes), TypeAdapter(list[Mention])
_CONTENTS = "contents JOIN articles ON number = article WHERE number = ?"
_COMMIT_EVERY = 2  # seconds


class Store:
    """Attributes:
    counts: Of this run's articles: `added`, `replaced` and `there already`.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database, self._run = database, database.execute
        self.counts: Counter[str] = Counter()
        (self._last_old,) = self._run("SELECT coalesce(max(number), 0) FROM articles").fetchone()
        self._met: set[int] = set()  # the earlier runs' articles that this run has met again
        self._committed = monotonic()
        self._is_amending = False  # a change of several articles is committed whole
        self._added = ProfileCache(self.profile)

    def __len__(self) -> int:
        return int(self._run("SELECT count(*) FROM articles").fetchone()[0])

    def read_by_others(self, model: str) -> list[int]:
        return [at for (at,) in self._run("SELECT number FROM articles WHERE model != ?", (model,))]

    def unknown(
        self, records: Iterable[tuple[str, Document]], *, given: bool
    ) -> Iterator[tuple[str, Document]]:
        """Those that are new or changed. A made-up id does not tell two articles apart."""
        seen = set()
        for place, document in records:
            digest = _digest(document, given)
            query = "SELECT number, name FROM articles WHERE digest = ? AND number <= ?"
            names = document.id, f"{document.id}#{digest[:6]}"
            same = [
                number
                for number, name in self._run(query, (digest, self._last_old)).fetchall()
                if (name in names or isinstance(document.id, MadeUpId))
                and not self._brings_corrections(document, number)
            ]
            self._met.update(same)
            if same or (key := hash((document.id, digest))) in seen:
                self.counts["there already"] += 1
            else:
                seen.add(key)
                if old := self._predecessor(document):
                    stored, is_reviewed = self.source(old)[0], self._is_reviewed(old)
                    document = with_corrections_of(stored, document, is_reviewed=is_reviewed)
                yield place, document

    def add(
        self, source: Document, result: Document, notes: Notes, *, given: bool, model: str
    ) -> None:
        """It takes the place of an earlier run's article of that id."""
        name, digest = source.id or "", _digest(source, given)
        contents = packed(dumps(source)), packed(dumps(result))
        since, keys, is_reviewed = self._last_old, {}, False
        if replaced := self._predecessor(source):
            query = "SELECT name, since FROM articles WHERE number = ?"
            (name, since), keys = self._run(query, (replaced,)).fetchone(), self._keys(replaced)
            is_reviewed = self._is_reviewed(replaced)
            history.History(self.database).forget(replaced)
            self._repoint(name, self.source(replaced)[0], source)
            self._unlink(replaced)
            self._delete(replaced, "contents", "reports", "parts", "statements")
            self._run("DELETE FROM articles WHERE number = ?", (replaced,))
        elif self.named(name):
            name = f"{name}#{digest[:6]}"
        article = Profile(replace(result, id=name), notes, given=given)
        row = name, digest, *turn_of(article), given, model, since, is_reviewed
        number = (
            self._run(
                "INSERT INTO articles VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 0)", row
            ).lastrowid
            or 0
        )
        self._run(
            "INSERT INTO contents VALUES (?, ?, ?, ?)", (number, *contents, _packed_notes(notes))
        )
        self._add_statements(number, source)
        self.counts["replaced" if replaced else "added"] += 1
        self._add_reports(number, article, keys)
        self._added.keep(number, article)

    def reread(self, number: int, result: Document, notes: Notes, model: str) -> None:
        """Take a new result for a stored article, which is then to be linked again."""
        self._unlink(number)
        self._added.forget(number)
        keys = self._keys(number)
        self._delete(number, "reports", "parts")
        result = replace(self.source(number)[0], mentions=result.mentions)
        contents = packed(dumps(result)), _packed_notes(notes), number
        self._run("UPDATE contents SET result = ?, notes = ? WHERE article = ?", contents)
        query = "UPDATE articles SET model = ?, revision = revision + 1 WHERE number = ?"
        self._run(query, (model, number))
        self._add_reports(number, self.profile(number), keys)

    def amend(self, number: int, source: Document) -> None:
        """Take a reviewer's version of a stored article, which is then to be `reread`."""
        self._is_amending = True
        query = "UPDATE contents SET source = ? WHERE article = ?"
        self._run(query, (packed(dumps(source)), number))
        self._run("UPDATE articles SET is_reviewed = 1 WHERE number = ?", (number,))
        self._delete(number, "statements")
        self._add_statements(number, source)

    def revision(self, number: int) -> int | None:
        """It rises with each new result. None if there is no such article."""
        row = self._run("SELECT revision FROM articles WHERE number = ?", (number,)).fetchone()
        return row and row[0]

    def revisions(self) -> list[tuple[int, int]]:
        return self._run("SELECT number, revision FROM articles ORDER BY number").fetchall()

    def story(self, number: int) -> int:
        return int(self._run("SELECT story FROM linked WHERE article = ?", (number,)).fetchone()[0])

    def numbers(self) -> list[int]:
        return [number for (number,) in self._run("SELECT number FROM articles ORDER BY number")]

    def unlinked(self) -> list[int]:
        query = """
            SELECT number FROM articles WHERE number NOT IN (SELECT article FROM linked)
            ORDER BY published, text_digest, name
        """
        return [number for (number,) in self._run(query)]

    def named(self, name: str) -> list[int]:
        return [at for (at,) in self._run("SELECT number FROM articles WHERE name = ?", (name,))]

    def naming(self, name: str) -> list[int]:
        """The articles with a correction that points into this one."""
        return [
            at for (at,) in self._run("SELECT article FROM statements WHERE other = ?", (name,))
        ]

    def source(self, number: int) -> tuple[Document, bool]:
        """The article as it came, and whether its mentions were given."""
        query = f"SELECT source, given FROM {_CONTENTS}"
        source, given = self._run(query, (number,)).fetchone()
        return stored_document(source), bool(given)

    def result(self, number: int) -> Document:
        name, result = self._run(f"SELECT name, result FROM {_CONTENTS}", (number,)).fetchone()
        return replace(stored_document(result), id=name)

    def profile(self, number: int) -> Profile:
        given, notes = self._run(f"SELECT given, notes FROM {_CONTENTS}", (number,)).fetchone()
        notes = _NOTES.validate_python(json.loads(unpacked(notes)))
        return Profile(self.result(number), notes, given=bool(given))

    def hand_over_profiles(self) -> ProfileCache:
        """For one run of linking. It starts with those of the articles added since the last."""
        profiles, self._added = self._added, ProfileCache(self.profile)
        return profiles

    def documents(self) -> Iterator[tuple[Document, Notes]]:
        """In the order of adding, each mention with its `event`."""
        for number in self.numbers():
            article = self.profile(number)
            events = self._run(
                "SELECT event FROM chains WHERE article = ? ORDER BY chain", (number,)
            )
            yield article.with_events([event for (event,) in events]), article.notes

    def events(self) -> Iterator[tuple[Row, bool]]:
        """In the order of `rank`, each with whether it is met only in the clutter of pages."""
        query = """
            SELECT event, is_clutter FROM chains NATURAL JOIN reports NATURAL JOIN linked
            NATURAL JOIN (
                SELECT event, min(is_clutter) AS is_clutter FROM chains NATURAL JOIN reports
                GROUP BY event
            )
            JOIN articles ON number = article GROUP BY event
            ORDER BY count(DISTINCT name) DESC, count(DISTINCT original) DESC,
                max(salience) DESC, event
        """
        return ((self.event(event), bool(is_clutter)) for event, is_clutter in self._run(query))

    def event(self, event: str) -> Row:
        """Clutter lends no support to what an article reports."""
        query = """
            SELECT name, published, original, mentions, is_clutter
            FROM chains NATURAL JOIN reports NATURAL JOIN linked JOIN articles ON number = article
            WHERE event = ? ORDER BY is_clutter, text_digest, chain
        """
        rows = self._run(query, (event,)).fetchall()
        reports = [
            ChainReport(
                name, None if day == "none" else date.fromisoformat(day), source, _mentions(text)
            )
            for name, day, source, text, is_clutter in rows
            if is_clutter == rows[0][-1]
        ]
        return event_row(event, reports)

    def aliases(self) -> dict[str, str]:
        return dict(self._run("SELECT former, event FROM aliases"))

    def frequencies(self, prior: Frequencies) -> Frequencies:
        saved = dict(self._run("SELECT name, value FROM settings"))
        if not self._run("SELECT 1 FROM linked").fetchone():
            self._run("DELETE FROM postings")
            return Frequencies(prior.counts, prior.stories)
        return Frequencies(np.frombuffer(zlib.decompress(saved["counts"]), "<i4"), saved["stories"])

    def finish_linking(self, linked: index.Index) -> None:
        if linked.has_new_stories:
            counts = zlib.compress(linked.known.counts.astype("<i4").tobytes(), 1)
            settings = {"counts": counts, "stories": linked.known.stories}
            self.database.executemany("REPLACE INTO settings VALUES (?, ?)", settings.items())
        self._restore_ids(linked)
        self.database.commit()

    def _restore_ids(self, linked: index.Index) -> None:
        """An id goes to the event that has most of its former mentions, or else leads there."""
        shared: Counter[tuple[str, str]] = Counter()
        rows = self._run("SELECT name, words, event FROM former ORDER BY name")
        for name, placed in groupby(rows, lambda row: row[0]):
            now = {
                words: event for number in self.named(name) for words, event in self._placed(number)
            }
            shared.update((event, now[words]) for _, words, event in placed if words in now)
        self._run("DELETE FROM former")
        # An id may have come back by itself, on what is now the smaller part of its event.
        formers, moved = {former for former, _ in shared}, {}
        for event in formers & linked.fresh:
            moved[event] = f"e{hashlib.sha256(event.encode()).hexdigest()[:12]}"
            linked.rename(event, moved[event], is_seen=False)
            linked.fresh ^= {event, moved[event]}
        for (former, event), _ in sorted(shared.items(), key=lambda item: (-item[1], item[0])):
            if (
                former not in formers
                or self._run("SELECT 1 FROM chains WHERE event = ?", (former,)).fetchone()
            ):
                continue
            formers.remove(former)
            if (current := moved.get(event, event)) in linked.fresh:
                linked.rename(current, former, is_seen=False)
                moved[event] = former
            else:
                linked.rename(former, current, is_seen=True)

    def _placed(self, number: int) -> Iterator[tuple[str, str]]:
        """Each mention's event, under a name that outlasts an edit elsewhere in the text."""
        query = "SELECT mentions, event FROM chains NATURAL JOIN reports WHERE article = ?"
        starts = defaultdict(list)
        for mentions, event in self._run(query, (number,)).fetchall():
            for mention in _mentions(mentions):
                starts[mention.text.casefold()].append((mention.start, event))
        for words, found in starts.items():
            yield from (
                (ascii((words, nth)), event) for nth, (_, event) in enumerate(sorted(found))
            )

    def _unlink(self, number: int) -> None:
        (name,) = self._run("SELECT name FROM articles WHERE number = ?", (number,)).fetchone()
        former = [(name, *placed) for placed in self._placed(number)]
        self.database.executemany("INSERT INTO former VALUES (?, ?, ?)", former)
        self._delete(number, "turns", "linked", "chains")
        self._run("DELETE FROM apart WHERE ? IN (article, other)", (number,))

    def _add_statements(self, number: int, source: Document) -> None:
        others = {(number, one.document) for one in source.corrections if one.document}
        self.database.executemany("INSERT INTO statements VALUES (?, ?)", others)

    def _repoint(self, name: str, old: Document, new: Document) -> None:
        for number in self.naming(name) if old.text != new.text else ():
            source = pointing_into(new, old, self.source(number)[0], name)
            result = replace(self.result(number), corrections=source.corrections)
            contents = packed(dumps(source)), packed(dumps(result)), number
            self._run("UPDATE contents SET source = ?, result = ? WHERE article = ?", contents)
            history.History(self.database).forget(number)
            self._added.forget(number)

    def _is_reviewed(self, number: int) -> bool:
        query = "SELECT is_reviewed FROM articles WHERE number = ?"
        return bool(self._run(query, (number,)).fetchone()[0])

    def _brings_corrections(self, document: Document, number: int) -> bool:
        return bool(document.corrections or document.mentions_checked) and brings_corrections(
            self.source(number)[0], document, is_reviewed=self._is_reviewed(number)
        )

    def _delete(self, number: int, *tables: str) -> None:
        for table in tables:
            self._run(f"DELETE FROM {table} WHERE article = ?", (number,))

    def _predecessor(self, source: Document) -> int | None:
        """The article of an earlier run that this is a new version of."""
        name = source.id or ""
        last = f"{name}#g"  # past any suffix of ours
        query = "SELECT number FROM articles WHERE name = ?1 OR name BETWEEN ?1 || '#' AND ?2"
        numbers = [number for (number,) in self._run(query, (name, last))]
        old = (number for number in numbers if number <= self._last_old and number not in self._met)
        sources = {number: self.source(number)[0] for number in old}
        return predecessor(source, {at: one for at, one in sources.items() if one.id == name})

    def _keys(self, number: int) -> dict[str, str]:
        """The key of each of its parts, with the words that the part opens with."""
        return dict(
            self._run("SELECT key, opening FROM parts WHERE article = ? ORDER BY part", (number,))
        )

    def _add_reports(self, number: int, article: Profile, keys: dict[str, str]) -> None:
        document, notes = article.document, article.notes
        parts = divide(prose := Prose(article))
        body = set(prose.body)
        for place, (key, opening) in enumerate(keys_of(prose, parts, keys)):
            self._run(
                "INSERT INTO parts VALUES (?, ?, ?, ?, ?)",
                (number, place, parts[place].is_background, key, opening),
            )
        for chain, (places, placed) in enumerate(
            zip(article.chains, parts_of_chains(prose, parts), strict=True)
        ):
            mentions = [
                detached(one, document, document.id or "", notes.sentence_around(one.start))
                for one in (article.mentions[place] for place in places)
            ]
            is_clutter = body.isdisjoint(notes.sentence_at(one.start) for one in mentions)
            salience = max((one.salience or 0 for one in mentions), default=0)
            text = json.dumps(_MENTIONS.dump_python(mentions, exclude_defaults=True))
            row = number, chain, salience, *placed, is_clutter, text
            self._run("INSERT INTO reports VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        if monotonic() - self._committed > _COMMIT_EVERY and not self._is_amending:
            self.database.commit()
            self._committed = monotonic()


@contextmanager
def open_store(path: Path | None) -> Iterator[Store]:
    """Locked until the block ends. With no path it is a temporary file, which has no name."""
    if path:
        refuse_protected(path)
        path.parent.mkdir(parents=True, exist_ok=True)
    with connected(path, _SCHEMA) as database:
        yield Store(database)


def _digest(document: Document, given: bool) -> str:
    mentions = (
        [(one.start, one.end, one.type) for one in document.mentions or []] if given else None
    )
    stated = document.text, str(document.date), document.regions, document.language, mentions
    return hashlib.sha256(json.dumps(stated).encode()).hexdigest()


def _mentions(text: str) -> list[Mention]:
    return _MENTIONS.validate_python(json.loads(text))


def _packed_notes(notes: Notes) -> bytes:
    return packed(json.dumps(vars(notes)))
