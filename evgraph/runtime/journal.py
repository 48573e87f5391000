"""The finished batches of a run, kept beside its output until that is whole.

SQLite makes each batch all or nothing, and keeps a second run out. Only outcomes are stored: a
resumed run reads its input again, and writes its output from the start.
"""

import hashlib
import json
import logging
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import is_dataclass
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from evgraph.errors import EvgraphError
from evgraph.files import is_stream, remove_scratch
from evgraph.runtime.batches import DocumentBatch, Job, Outcome
from evgraph.runtime.model_files import read_files
from evgraph.version import __version__

log = logging.getLogger(__name__)

_OUTCOMES = TypeAdapter(list[Outcome])
_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE IF NOT EXISTS batches (done INTEGER, digest TEXT, outcomes BLOB);
    COMMIT;
"""


class _Changed(EvgraphError):
    def __init__(self, path: Path, change: str) -> None:
        super().__init__(
            f"{path}: cannot resume, because {change}. Put that back, or delete this file to "
            "start again."
        )


class Journal:
    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        self._path, self._database = path, database
        (self.done,) = database.execute("SELECT coalesce(sum(done), 0) FROM batches").fetchone()

    def replay(
        self, batches: Iterator[DocumentBatch]
    ) -> Iterator[tuple[DocumentBatch, list[Outcome]]]:
        """Take the batches that are done already, and give each with its outcomes."""
        query = "SELECT digest, outcomes FROM batches ORDER BY rowid"
        for digest, outcomes in self._database.execute(query):
            if (batch := next(batches, None)) is None:
                raise _Changed(self._path, "the input is shorter than it was")
            if _digest(batch) != digest:
                where = f"at or soon after {batch.places[0]}"
                raise _Changed(self._path, f"the input, or how it is read, has changed {where}")
            yield batch, _OUTCOMES.validate_python(json.loads(zlib.decompress(outcomes)))

    def add(self, batch: DocumentBatch, outcomes: list[Outcome]) -> None:
        done = sum(not isinstance(outcome, str) for outcome in outcomes)
        row = done, _digest(batch), zlib.compress(_encoded(outcomes))
        with self._database:
            self._database.execute("INSERT INTO batches VALUES (?, ?, ?)", row)
        self.done += done

    def begin(self, settings: dict[str, str]) -> None:
        """Take these settings for a new run, or check that they are those of the old one."""
        if not self.done:
            with self._database:
                self._database.execute("DELETE FROM batches")
                self._database.executemany("REPLACE INTO settings VALUES (?, ?)", settings.items())
        before = dict(self._database.execute("SELECT name, value FROM settings"))
        for name, value in settings.items():
            if before.get(name) != value:
                raise _Changed(self._path, f"{name} has changed")


def can_resume(output: str) -> bool:
    """What has gone down a pipe cannot be written again."""
    return output not in ("-", "/dev/stdout") and not is_stream(Path(output))


@contextmanager
def open_journal(output: Path, job: Job, *, resume: bool) -> Iterator[Journal]:
    """The journal is deleted if the block ends well, or if it holds nothing worth keeping."""
    path, settings = Path(f"{output}.partial"), _settings(job)
    path.parent.mkdir(parents=True, exist_ok=True)
    journal, finished = None, False
    try:
        with _explaining(path), closing(sqlite3.connect(path, timeout=1)) as database:
            database.executescript(_SCHEMA)
            journal = Journal(path, database)
            if journal.done and not resume:
                raise EvgraphError(
                    f"{path} holds {journal.done:,} documents of an unfinished run. Add --resume "
                    "to finish it, or delete this file to start again."
                )
            journal.begin(settings)
            if resume:
                log.warning("%s: %s documents are done already.", output, f"{journal.done:,}")
            remove_scratch(output)
            try:
                yield journal
            except BaseException as error:
                if journal.done and not isinstance(error, _Changed | zlib.error):
                    log.warning("%s keeps what is done. Add --resume to go on from there.", path)
                raise
            finished = True
    finally:
        if journal and (finished or not journal.done):
            path.unlink(missing_ok=True)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise EvgraphError(
                f"{path}: another run is writing this output. Wait for it, or name another."
            ) from None
        raise EvgraphError(
            f"{path}: cannot be written ({error}). "
            "Check the path, its permissions and the free space."
        ) from None
    except (sqlite3.DatabaseError, zlib.error):
        raise EvgraphError(
            f"{path}: this is damaged, or is not the record of a run. Move it away to start again."
        ) from None


def _settings(job: Job) -> dict[str, str]:
    """By what a message calls them."""
    files = b"".join(read_files(job.model).values())
    return {
        "the version of evgraph": __version__,
        "the model": hashlib.sha256(files).hexdigest(),
        "--given-mentions": str(job.given_mentions),
        "a threshold": json.dumps(job.thresholds, sort_keys=True),
        "--across or the output's format": job.notes,
    }


def _digest(batch: DocumentBatch) -> str:
    return hashlib.sha256(_encoded(batch.documents)).hexdigest()


def _encoded(value: Any) -> bytes:
    return json.dumps(value, default=_plain).encode()


def _plain(value: Any) -> Any:
    """A dataclass, a date or one of NumPy's numbers, as JSON holds it."""
    if isinstance(value, date):
        return value.isoformat()
    return vars(value) if is_dataclass(value) else value.tolist()
