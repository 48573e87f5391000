"""What has been linked so far, in SQLite: stories, events, and the way to alike articles."""

import json
import sqlite3
from collections.abc import Iterable, Sequence

import numpy as np

from evgraph.across.candidates import Earlier
from evgraph.across.choices import Neighbours
from evgraph.across.profile_cache import ProfileCache
from evgraph.across.profiles import Profile
from evgraph.across.terms import Bags, Frequencies, cosines

SCHEMA = """
    CREATE TABLE turns (
        turn INTEGER PRIMARY KEY AUTOINCREMENT, article INTEGER UNIQUE, terms BLOB, weights BLOB
    );
    CREATE TABLE linked (article INTEGER PRIMARY KEY, story INTEGER, original INTEGER);
    CREATE INDEX linked_by_story ON linked (story);
    CREATE TABLE chains (
        article INTEGER, chain INTEGER, event TEXT, PRIMARY KEY (article, chain)
    ) WITHOUT ROWID;
    CREATE INDEX chains_by_event ON chains (event);
    CREATE TABLE postings (term INTEGER, turn INTEGER, PRIMARY KEY (term, turn)) WITHOUT ROWID;
    CREATE TABLE apart (article INTEGER, chain INTEGER, other INTEGER, other_chain INTEGER);
    CREATE TABLE aliases (former TEXT PRIMARY KEY, event TEXT);
    CREATE INDEX aliases_by_event ON aliases (event);
"""

_POSTED, _ASKED = 50, 100  # terms of an article, and of a query
# Each term of a query votes for the few turns that have it and are nearest to the article's own.
# A removed article leaves its postings behind, but has no turn.
_VOTED = """
    SELECT article, terms, weights FROM (
        SELECT turn, sum(asked.value) AS votes FROM json_each(:terms) asked CROSS JOIN postings
        WHERE term = 0 + asked.key AND turn BETWEEN {} AND {}
        GROUP BY turn ORDER BY votes DESC, turn DESC LIMIT :most
    ) CROSS JOIN turns USING (turn) ORDER BY votes DESC, turn DESC
"""
_FARTHEST = "coalesce((SELECT turn FROM postings WHERE term = 0 + asked.key AND {}), {})"
_BEFORE = _VOTED.format(
    _FARTHEST.format("turn < :own ORDER BY turn DESC LIMIT 1 OFFSET 29", 0), ":own - 1"
)
_AFTER = _VOTED.format(
    ":own + 1", _FARTHEST.format("turn > :own ORDER BY turn LIMIT 1 OFFSET 14", "1 << 62")
)
_SHORTLIST, _NEAREST, _AHEAD = 24, 16, 5
_LEAST_LIKENESS, _LEAST_SHARE = 0.05, 0.25  # a cosine, and its share of the highest
_FAINT, _CLEAR = 4, 0.12  # how many may be faintly alike, and the cosine that is more than that


class Index:
    """Attributes:
    fresh: The events that have been made since this was opened, whose ids no one has seen.
    """

    def __init__(
        self, database: sqlite3.Connection, profiles: ProfileCache, known: Frequencies
    ) -> None:
        self._run, self.known = database.execute, known
        self._run_many = database.executemany
        self._profiles, self.profile = profiles, profiles.profile
        self.fresh: set[str] = set()
        self.has_new_stories = False

    def expect(self, numbers: Iterable[int]) -> None:
        """Give these articles their turns, and post their rare words."""
        for number in numbers:
            article = self.profile(number)
            _, _, terms, weights = article.article_bags["words"]
            row = number, terms.astype("<i4").tobytes(), weights.astype("<f4").tobytes()
            turn = self._run("INSERT INTO turns VALUES (NULL, ?, ?, ?)", row).lastrowid
            postings = [(term, turn) for term in self._key_terms(article, _POSTED)]
            self._run_many("INSERT INTO postings VALUES (?, ?)", postings)

    def around(self, number: int) -> Neighbours:
        """The likest articles, among the nearest in turn that share a rare word with it."""
        terms = json.dumps(self._key_terms(self.profile(number), _ASKED))
        asked = {"terms": terms, "own": self._turn_of(number), "most": _SHORTLIST}
        before = self._likest(number, self._run(_BEFORE, asked))[:_NEAREST]
        after = self._likest(number, self._run(_AFTER, asked))[:_AHEAD]
        return Neighbours([self.earlier(at) for at, _ in before], [words for _, words in after])

    def _likest(self, number: int, shortlist: sqlite3.Cursor) -> list[tuple[int, Bags]]:
        found = []
        for article, stored, weights in shortlist:
            terms = np.frombuffer(stored, "<i4")
            found.append((article, Bags(1, 0 * terms, terms, np.frombuffer(weights, "<f4"))))
        if not found:
            return []
        words = self.profile(number).article_bags["words"]
        likeness = cosines(words, Bags.joined([bags for _, bags in found]), self.known)[0]
        least = max(_LEAST_LIKENESS, _LEAST_SHARE * likeness.max())
        order = np.argsort(-likeness, kind="stable")
        is_kept = likeness[order] >= np.where(
            np.arange(len(order)) < _FAINT, least, max(least, _CLEAR)
        )
        return [found[at] for at in order[is_kept]]

    def _turn_of(self, number: int) -> int:
        return int(self._run("SELECT turn FROM turns WHERE article = ?", (number,)).fetchone()[0])

    def has(self, number: int) -> bool:
        return bool(self._run("SELECT 1 FROM linked WHERE article = ?", (number,)).fetchone())

    def is_taken(self, event: str) -> bool:
        places = "chains WHERE event", "aliases WHERE former"
        found = (self._run(f"SELECT 1 FROM {at} = ?", (event,)).fetchone() for at in places)
        return event in self.fresh or any(found)

    def earlier(self, number: int) -> Earlier:
        (story,) = self._run("SELECT story FROM linked WHERE article = ?", (number,)).fetchone()
        events = self._run("SELECT event FROM chains WHERE article = ? ORDER BY chain", (number,))
        return Earlier(number, self.profile(number), story, [event for (event,) in events])

    def add(
        self, number: int, story: int | None, events: Sequence[str], reprints: int | None
    ) -> None:
        """`reprints` is the article that this one repeats."""
        query = "SELECT original FROM linked WHERE article = ?"
        (original,) = self._run(query, (reprints,)).fetchone() or (number,)
        row = number, story or self._turn_of(number), original
        self._run("INSERT INTO linked VALUES (?, ?, ?)", row)
        self._run_many(
            "INSERT INTO chains VALUES (?, ?, ?)", [(number, *at) for at in enumerate(events)]
        )
        self._profiles.keep(number, self.profile(number))
        if story is None:
            self.has_new_stories = True
            self.known.add(self.profile(number).counted_terms)

    def keep_apart(self, one: tuple[int, int], other: tuple[int, int]) -> None:
        """No merge will join these two chains, each given as its article and its number."""
        self._run("INSERT INTO apart VALUES (?, ?, ?, ?)", (*one, *other))

    def merge_stories(self, kept: int, other: int) -> None:
        query = """
            SELECT 1 FROM apart CROSS JOIN linked one USING (article)
            CROSS JOIN linked two ON two.article = other
            WHERE one.story != two.story AND one.story IN (?1, ?2) AND two.story IN (?1, ?2)
        """
        if not self._run(query, (kept, other)).fetchone():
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

    def _key_terms(self, article: Profile, count: int) -> dict[int, int]:
        """Weights are whole, so that their sums depend on no order."""
        _, _, terms, weights = article.article_bags["words"]
        is_name = np.isin(terms, article.article_bags["names"].terms)
        weights = weights * self.known.rarity(terms) * (1 + is_name / 2)
        best = np.argsort(-weights, kind="stable")[:count]
        return dict(
            zip(terms[best].tolist(), (100 * weights[best]).astype(int).tolist(), strict=True)
        )
