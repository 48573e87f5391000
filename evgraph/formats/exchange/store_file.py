"""A store's SQLite file: opening it, and reading its documents. `across/store.py` has the rest."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile, ReadOutcome
from evgraph.formats.exchange.jsonl import loads

FORMAT_VERSION = 1

_APPLICATION = int.from_bytes(b"evgr")
_WAIT = 5  # seconds


def is_store(path: Path) -> bool:
    """By its header, as a store may have any name."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            header = file.read(72)
    except OSError:
        return False
    return header.startswith(b"SQLite format 3\0") and header[68:] == _APPLICATION.to_bytes(4)


def read(file: InputFile) -> Iterator[ReadOutcome]:
    """The articles with their results, corrections and events."""
    articles = "SELECT number, name, result FROM articles JOIN contents ON article = number"
    chains = "SELECT mentions, event FROM reports NATURAL JOIN chains WHERE article = ?"
    with connected(file.path) as database:
        for number, name, result in database.execute(f"{articles} ORDER BY number"):
            document = replace(stored_document(result), id=name)
            events = {
                (one["start"], one["end"], one.get("type")): event
                for mentions, event in database.execute(chains, (number,))
                for one in json.loads(mentions)
            }
            for mention in document.mentions or []:
                mention.event = events.get((mention.start, mention.end, mention.type))
            yield f"article {name!r}", document


def stored_document(content: bytes) -> Document:
    return loads(unpacked(content))


@contextmanager
def connected(path: Path | None, schema: str | None = None) -> Iterator[sqlite3.Connection]:
    """With a `schema`, the file is made if it is new, and locked until the block ends."""
    with (
        _explaining(path or "The temporary store", "written" if schema else "read"),
        closing(sqlite3.connect(path or "", _WAIT)) as database,
    ):
        locking = "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;"
        database.executescript(locking if schema else "BEGIN;")
        (application,), (version,), (tables,) = (
            database.execute(query).fetchone()
            for query in (
                "PRAGMA application_id",
                "PRAGMA user_version",
                "SELECT count(*) FROM sqlite_master",
            )
        )
        if schema and not (application or tables):
            marks = (
                f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {FORMAT_VERSION}"
            )
            database.executescript(f"BEGIN; {marks}; {schema} COMMIT;")
        elif application != _APPLICATION:
            raise sqlite3.DatabaseError
        elif version > FORMAT_VERSION:
            raise EvgraphError(
                f"{path}: the store has format {version}, and this evgraph reads up to "
                f"{FORMAT_VERSION}. Upgrade evgraph."
            )
        yield database


@contextmanager
def _explaining(name: Path | str, done: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise EvgraphError(
                f"{name}: another run is using this store. Wait for it to end."
            ) from None
        raise EvgraphError(
            f"{name}: cannot be {done} ({error}). What earlier runs added is safe. "
            "Check the path, its permissions and the free space, and run again."
        ) from None
    except (sqlite3.DatabaseError, zlib.error):
        raise EvgraphError(
            f"{name}: this is not an evgraph store, or it is damaged. Name another."
        ) from None


def packed(text: str) -> bytes:
    return zlib.compress(text.encode("utf-8", "surrogatepass"), 1)


def unpacked(content: bytes) -> str:
    return zlib.decompress(content).decode("utf-8", "surrogatepass")
