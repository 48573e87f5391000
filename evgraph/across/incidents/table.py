"""Which parts of a store's articles are one incident, and the table of those."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from evgraph.across.incidents.accounts import Account
from evgraph.across.incidents.cells import COLUMNS, MOST_ACCOUNTS, Incident, incident_row
from evgraph.across.incidents.parts import divide
from evgraph.across.incidents.prose import Prose
from evgraph.across.incidents.questions import Weights
from evgraph.across.incidents.reviews import read_reviews
from evgraph.across.store import Store
from evgraph.tables.rows import Cell, Row

_MOST_ALIKE = 12  # rows that share a day and a town, beyond which that says nothing


class Member(NamedTuple):
    """A part of an article."""

    article: int
    part: int
    name: str
    published: str
    source: int
    story: int
    is_background: bool
    key: str
    revision: int


RowCache = dict[str, tuple[list[Member], Row]]
"""Each row as the model last made it, with the members that it was made from."""


class Incidents:
    """A story's main parts are one incident. Another part joins the story that shares its events.

    An incident's id is the key of the member that came first, and every member's key leads to it.
    A reviewer's word prevails over all this.
    """

    def __init__(self, store: Store, cache: RowCache | None = None) -> None:
        self._store, self._run, self._cache = store, store.database.execute, cache
        self.reviews = read_reviews(store.database)

    @cached_property
    def members(self) -> dict[str, list[Member]]:
        query = """
            SELECT number, part, name, published, original, story, is_background, key, revision
            FROM parts JOIN linked USING (article) JOIN articles ON number = article
            ORDER BY since, published, text_digest, name, part
        """
        groups = defaultdict(list)
        for member in map(Member._make, self._run(query).fetchall()):
            groups[self._group_of(member) if member.part else member.story].append(member)
        placed = {key: name for name, review in self.reviews.items() for key in review.members}
        named: dict[str, list[Member]] = {name: [] for name in self.reviews}
        for members in groups.values():
            votes = Counter(placed[member.key] for member in members if member.key in placed)
            name = max(votes, key=votes.__getitem__, default=members[0].key)
            while not votes and name in named:  # one text may come twice
                name += "+"
            for member in members:
                named.setdefault(placed.get(member.key, name), []).append(member)
        # What a reviewer has written outlasts the reports behind it.
        return {name: own for name, own in named.items() if own or self.reviews[name].cells}

    def apart(self) -> set[tuple[str, str]]:
        """The pairs of rows that a reviewer has told apart."""
        aliases = self.aliases() if self.reviews else {}
        return {
            (name, aliases.get(other, other))
            for name, review in self.reviews.items()
            for other in review.apart
        }

    def aliases(self) -> dict[str, str]:
        return {
            one.key: name
            for name, members in self.members.items()
            for one in members
            if one.key not in self.members
        }

    def without_row(self) -> list[str]:
        """The articles that report no event."""
        query = "SELECT name FROM articles WHERE number NOT IN (SELECT article FROM parts)"
        return sorted(name for (name,) in self._run(query))

    def of_event(self, event: str) -> str | None:
        """The incident that has most of its chains."""
        query = "SELECT article, part FROM chains NATURAL JOIN reports WHERE event = ?"
        votes = Counter(
            self._by_part[found] for found in self._run(query, (event,)) if found[1] is not None
        )
        return min(votes, key=lambda name: (-votes[name], name), default=None)

    def events(self, incident: str) -> list[str]:
        query = "SELECT event FROM chains NATURAL JOIN reports WHERE article = ? AND part = ?"
        found = {
            event
            for one in self.members[incident]
            for (event,) in self._run(query, one[:2]).fetchall()
        }
        return sorted(event for event in found if self.of_event(event) == incident)

    def recalled(self) -> set[str]:
        """The incidents that are told only as the background of others."""
        return {
            name
            for name, members in self.members.items()
            if name not in self.reviews and all(one.is_background for one in members)
        }

    def rows(self, weights: Weights, *, everything: bool) -> Iterator[Row]:
        hidden = set() if everything else self.recalled()
        return (self.row(name, weights) for name in self.members if name not in hidden)

    def row(self, name: str, weights: Weights) -> Row:
        row = self.own_row(name, weights)
        if not (review := self.reviews.get(name)):
            return row
        known = review.verified_members
        later = [member for member in self.members[name] if known and member.key not in known]
        return review.applied_to(row, self._cached(name, later, weights, "news") if later else None)

    def own_row(self, name: str, weights: Weights) -> Row:
        """As the model would fill it."""
        return self._cached(name, self.members[name], weights)

    def _cached(self, name: str, members: list[Member], weights: Weights, kind: str = "") -> Row:
        if self._cache is None:
            return self._row(name, members, weights)
        if (held := self._cache.get(kind + name)) is None or held[0] != members:
            held = self._cache[kind + name] = members, self._row(name, members, weights)
        return held[1]

    @cached_property
    def _by_part(self) -> dict[tuple[int, int], str]:
        return {
            (one.article, one.part): name
            for name, members in self.members.items()
            for one in members
        }

    def _group_of(self, member: Member) -> object:
        query = """
            SELECT other.event, iif(theirs.part = 0, story, NULL)
            FROM reports own NATURAL JOIN chains
            JOIN chains other USING (event) JOIN linked ON linked.article = other.article
            JOIN reports theirs ON (theirs.article, theirs.chain) = (other.article, other.chain)
            WHERE own.article = ?1 AND own.part = ?2 AND own.is_core AND other.article != ?1
                AND theirs.is_core
        """
        found = self._run(query, member[:2]).fetchall()
        # Two parts of one article are two incidents, whatever their events.
        votes = Counter(story or event for event, story in found if story != member.story)
        return min(votes, key=lambda group: (-votes[group], str(group)), default=member[:2])

    def _row(self, name: str, members: list[Member], weights: Weights) -> Row:
        if not members:
            cells: dict[str, Cell] = {
                column: [] if kind is list else None for column, kind in COLUMNS.items()
            }
            cells |= {"incident": name, "label": name, "documents": 0, "independent": 0}
            return Row(cells, {}, [])
        members = sorted(members, key=lambda member: (member.published, member.name))
        originals = list({member.source: member for member in reversed(members)}.values())[::-1]
        read = members if len(members) <= MOST_ACCOUNTS else originals
        read = (
            read
            if len(read) <= MOST_ACCOUNTS
            else read[: MOST_ACCOUNTS // 3] + read[-2 * MOST_ACCOUNTS // 3 :]
        )
        accounts = []
        for member in read:
            prose = Prose(self._store.profile(member.article))
            accounts.append(
                Account(prose, divide(prose)[member.part], member.source, is_main=not member.part)
            )
        row = incident_row(name, Incident(accounts), weights)
        days = [member.published for member in members if member.published != "none"]
        sources = list(dict.fromkeys(member.name for member in members))
        row.cells.update(
            documents=len(sources),
            independent=len(originals),
            first_reported=min(days, default=None),
            last_reported=max(days, default=None),
            sources=sources,
            main_sources=[member.name for member in members if not member.part],
        )
        return row


def ranked(rows: Sequence[Row], apart: Collection[tuple[str, str]] = ()) -> list[Row]:
    """The most reported first, each with the rows that may be the same incident."""
    alike = defaultdict(list)
    for row in rows:
        keys = {name.casefold() for name in row["victims"] if " " in name}
        if row["town"] and len(row["date"] or "") == 10:
            day = date.fromisoformat(row["date"]).toordinal()
            keys |= {f"{row['town'].casefold()} {row['type']} {near}" for near in (day, day + 1)}
        elif row["town"] and not row["date"]:
            keys.add(f"{row['town'].casefold()} {row['type']}")
        for key in keys:
            alike[key].append(row)
    others: dict[str, set[str]] = defaultdict(set)
    for group in alike.values():
        for one, other in combinations(group if len(group) <= _MOST_ALIKE else (), 2):
            is_settled = (one.id, other.id) in apart or (other.id, one.id) in apart
            if not is_settled and set(one["sources"]).isdisjoint(other["sources"]):
                others[one.id].add(other.id)
                others[other.id].add(one.id)
    rows = [
        replace(row, cells=row.cells | {"may_be_same_as": sorted(others[row.id])}) for row in rows
    ]
    return sorted(
        rows,
        key=lambda row: (-row["documents"], -row["independent"], not row["main_sources"], row.id),
    )
