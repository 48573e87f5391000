"""Profiles that are needed again: the latest in memory, and the rest in a temporary file."""

import pickle
import sqlite3
import weakref
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import Any

from evgraph.across.profiles import Profile

_HELD = 512
_SOURCES = ("document", "notes", "mentions")
_DERIVED = [name for name, at in vars(Profile).items() if isinstance(at, cached_property)]


class ProfileCache:
    """Making a profile costs far more than reading one back.

    The file has no name and dies with the run, so no pickle is ever read from a user's store.
    """

    def __init__(self, load: Callable[[int], Profile]) -> None:
        self._file = sqlite3.connect("", check_same_thread=False)
        self._file.execute("CREATE TABLE profiles (article INTEGER PRIMARY KEY, state BLOB)")
        weakref.finalize(self, self._file.close)
        self.profile = lru_cache(_HELD)(partial(_fetched, self._file, load))

    def keep(self, number: int, profile: Profile) -> None:
        state = {name: getattr(profile, name) for name in (*vars(profile), *_DERIVED)}
        derived = {name: value for name, value in state.items() if name not in _SOURCES}
        self._file.execute("REPLACE INTO profiles VALUES (?, ?)", (number, pickle.dumps(derived)))

    def forget(self, number: int) -> None:
        self._file.execute("DELETE FROM profiles WHERE article = ?", (number,))


class _Recalled(Profile):
    """It reads its document again only if that is asked for."""

    __slots__ = ("_load",)  # not among what is kept

    def __init__(self, state: dict[str, Any], load: Callable[[], Profile]) -> None:
        vars(self).update(state)
        self._load = load

    def __getattr__(self, name: str) -> Any:
        if name not in _SOURCES:
            raise AttributeError(name)
        whole = self._load()
        vars(self).update({source: getattr(whole, source) for source in _SOURCES})
        return vars(self)[name]


def _fetched(file: sqlite3.Connection, load: Callable[[int], Profile], number: int) -> Profile:
    row = file.execute("SELECT state FROM profiles WHERE article = ?", (number,)).fetchone()
    return _Recalled(pickle.loads(row[0]), partial(load, number)) if row else load(number)
