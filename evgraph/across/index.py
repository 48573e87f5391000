"""What has been linked so far, in SQLite: stories, events, and the way to alike articles."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from evgraph.across.choices import Earlier
from evgraph.across.profiles import Profile
from evgraph.across.terms import Bags, Frequencies, cosines

SCHEMA = """
    CREATE TABLE linked (article INTEGER PRIMARY KEY, turn INTEGER, story INTEGER, original INTEGER);
    CREATE INDEX linked_by_story ON linked (story);
    CREATE INDEX linked_by_turn ON linked (turn);
    CREATE TABLE chains (
        article INTEGER, chain INTEGER, event TEXT, PRIMARY KEY (article, chain)
    ) WITHOUT ROWID;
    CREATE INDEX chains_by_event ON chains (event);
    CREATE TABLE postings (term INTEGER, turn INTEGER, PRIMARY KEY (term, turn)) WITHOUT ROWID;
    CREATE TABLE apart (article INTEGER, chain INTEGER, other INTEGER, other_chain INTEGER);
    CREATE TABLE aliases (former TEXT PRIMARY KEY, event TEXT);
    CREATE INDEX aliases_by_event ON aliases (event);
"""

_POSTED, _ASKED, _READ = 50, 100, 30  # terms of an article, terms of a query, postings of a term
_SHORTLIST, _NEAREST = 24, 16
_PROFILES_HELD = 512


class Index:
    """Attributes:
    fresh: The events that have been made since this was opened, whose ids no one has seen.
    """

    def __init__(
        self, database: sqlite3.Connection, load: Callable[[int], Profile], known: Frequencies
    ) -> None:
        self._run, self.known = database.execute, known
        self._run_many = database.executemany
        self.profile = lru_cache(_PROFILES_HELD)(load)
        self.fresh: set[str] = set()
        # A removed article leaves its postings behind, so its turn is never used again.
        (self._turn,) = self._run("SELECT coalesce(max(turn), 0) FROM postings").fetchone()
        self._turn = max(
            self._turn, *self._run("SELECT coalesce(max(turn), 0) FROM linked").fetchone()
        )

    def nearest(self, article: Profile) -> list[Earlier]:
        """The likest linked articles, among the latest that share a rare word with it."""
        votes: Counter[int] = Counter()
        query = "SELECT turn FROM postings WHERE term = ? ORDER BY turn DESC LIMIT ?"
        for term, weight in self._key_terms(article, _ASKED):
            for (turn,) in self._run(query, (term, _READ)):
                votes[turn] += weight
        turns = json.dumps([turn for turn, _ in votes.most_common(_SHORTLIST)])
        query = "SELECT article FROM linked WHERE turn IN (SELECT value FROM json_each(?)) ORDER BY turn"
        if not (numbers := [number for (number,) in self._run(query, (turns,))]):
            return []
        bags = Bags.joined([self.profile(number).article_bags["words"] for number in numbers])
        likeness = cosines(article.article_bags["words"], bags, self.known)[0]
        return [self.earlier(numbers[at]) for at in np.argsort(-likeness, kind="stable")[:_NEAREST]]

    def has(self, number: int) -> bool:
        return bool(self._run("SELECT 1 FROM linked WHERE article = ?", (number,)).fetchone())

    def is_taken(self, event: str) -> bool:
        query = "SELECT 1 FROM chains WHERE event = ?1 UNION ALL SELECT 1 FROM aliases WHERE former = ?1"
        return event in self.fresh or bool(self._run(query, (event,)).fetchone())

    def earlier(self, number: int) -> Earlier:
        (story,) = self._run("SELECT story FROM linked WHERE article = ?", (number,)).fetchone()
        events = self._run("SELECT event FROM chains WHERE article = ? ORDER BY chain", (number,))
        return Earlier(number, self.profile(number), story, [event for (event,) in events])

    def add(
        self, number: int, story: int | None, events: Sequence[str], reprints: int | None
    ) -> None:
        """`reprints` is the article that this one repeats."""
        article, self._turn = self.profile(number), self._turn + 1
        self._run(
            "INSERT INTO linked VALUES (?, ?, ?, coalesce((SELECT original FROM linked WHERE article = ?), ?))",
            (number, self._turn, story or self._turn, reprints, number),
        )
        self._run_many(
            "INSERT INTO chains VALUES (?, ?, ?)", [(number, *at) for at in enumerate(events)]
        )
        postings = [(term, self._turn) for term, _ in self._key_terms(article, _POSTED)]
        self._run_many("INSERT INTO postings VALUES (?, ?)", postings)
        if story is None:
            self.known.add(article.counted_terms)

    def keep_apart(self, one: tuple[int, int], other: tuple[int, int]) -> None:
        """No merge will join these two chains, each given as its article and its number."""
        self._run("INSERT INTO apart VALUES (?, ?, ?, ?)", (*one, *other))

    def merge_stories(self, kept: int, other: int) -> None:
        self._run("UPDATE linked SET story = ? WHERE story = ?", (kept, other))

    def merge_events(self, first: str, second: str) -> tuple[str, str] | None:
        """The id that is kept and the one that goes, unless a correction keeps them apart."""
        query = """
            SELECT 1 FROM apart CROSS JOIN chains one USING (article, chain)
            CROSS JOIN chains two ON two.article = other AND two.chain = other_chain
            WHERE one.event IN (?1, ?2) AND two.event IN (?1, ?2)
        """
        if first == second or self._run(query, (first, second)).fetchone():
            return None
        size = "SELECT count(*) FROM chains WHERE event = ?"
        gone, kept = sorted(
            (second, first),
            key=lambda at: (at not in self.fresh, self._run(size, (at,)).fetchone()),
        )
        self.rename(gone, kept, is_seen=gone not in self.fresh)
        return kept, gone

    def rename(self, former: str, event: str, *, is_seen: bool) -> None:
        """An id that a user may have seen leads to the new one from now on."""
        self._run("UPDATE chains SET event = ? WHERE event = ?", (event, former))
        if is_seen:
            self._run("UPDATE aliases SET event = ? WHERE event = ?", (event, former))
            self._run("REPLACE INTO aliases VALUES (?, ?)", (former, event))

    def _key_terms(self, article: Profile, count: int) -> list[tuple[int, int]]:
        """Weights are whole, so that their sums depend on no order."""
        _, _, terms, weights = article.article_bags["words"]
        is_name = np.isin(terms, article.article_bags["names"].terms)
        weights = weights * self.known.rarity(terms) * (1 + is_name / 2)
        best = np.argsort(-weights, kind="stable")[:count]
        return list(
            zip(terms[best].tolist(), (100 * weights[best]).astype(int).tolist(), strict=True)
        )
