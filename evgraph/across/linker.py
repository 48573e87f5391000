"""Linking one article to those before it: candidates, a graph, beliefs, and a decision."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, product
from typing import NamedTuple

import numpy as np

from evgraph.across.article_graph import STORY, ArticleGraph
from evgraph.across.candidates import Target
from evgraph.across.choices import Neighbours, find_choices
from evgraph.across.comparisons import are_apart
from evgraph.across.event_vectors import EventNetwork
from evgraph.across.index import Index
from evgraph.across.profiles import Profile
from evgraph.across.terms import containment
from evgraph.across.weights import LinkWeights
from evgraph.graph.factor_graph import FactorGraph
from evgraph.graph.inference.beliefs import Beliefs
from evgraph.graph.inference.marginals import marginals

_REPRINT = 0.6  # the share of the shorter text that is in the other
_MERGE_ODDS = 4  # against a new event, from which a second one is the same too


class Statement(NamedTuple):
    """A correction: a chain of this article is or is not the same event as a chain of another."""

    chain: int
    article: int
    other_chain: int
    is_same: bool


@dataclass(frozen=True)
class Placement:
    """Attributes:
    targets: What each chain joins. None is a new event.
    merges: Further events that a chain is, by chain.
    """

    stories: list[int]
    targets: list[Target | None]
    merges: dict[int, list[str]]


class Solved(NamedTuple):
    """The workings behind one article's links."""

    linking: "Linking"
    scorer: LinkWeights
    graph: FactorGraph
    beliefs: Beliefs
    decision: Placement


class Linking:
    """One article's graph, over what the index holds now. With a `story`, it is of that one."""

    def __init__(
        self,
        number: int,
        index: Index,
        network: EventNetwork,
        statements: Sequence[Statement] = (),
        around: Neighbours | None = None,
        story: int | None = None,
    ) -> None:
        self.number, self.article, self._index = number, index.profile(number), index
        self.around = around or index.around(number)
        self.earlier = self.around.earlier
        self._statements, self._story = statements, story
        self._stories: dict[int, bool] = {}  # whether it is of each, if its main event says so
        self.same: dict[int, list[str]] = defaultdict(list)
        self.different: dict[int, set[Target]] = defaultdict(set)
        for chain, other, other_chain, is_same in statements:
            if other == number:
                self.different[max(chain, other_chain)].add(min(chain, other_chain))
                continue
            earlier = index.earlier(other)
            if chain in self.article.main_chains and other_chain in earlier.profile.main_chains:
                self._stories[earlier.story] = is_same
            if not is_same:
                self.different[chain].add(earlier.events[other_chain])
                continue
            self.same[chain].append(earlier.events[other_chain])
            if all(one.number != other for one in self.earlier):
                self.earlier.append(earlier)
        stated = {
            chain: events for chain, events in self.same.items() if chain < self.article.compared
        }
        self.graph = ArticleGraph(
            self.article, find_choices(self.article, self.around, index.known, network, stated)
        )

    def link(self, scorer: LinkWeights) -> Solved:
        """Solve the graph, and put the result in the index."""
        graph, beliefs = self._solve(scorer)
        self.record(decision := self._decide(beliefs))
        return Solved(self, scorer, graph, beliefs, decision)

    def _solve(self, scorer: LinkWeights) -> tuple[FactorGraph, Beliefs]:
        graph, targets = self.graph.factor_graph(scorer), self.graph.choices.targets
        for chain, rows in self.graph.rows.items():
            same, different = self.same.get(chain, []), self.different.get(chain, set())
            allowed = [target in same for target in (None, *targets[rows])]
            if not any(allowed):
                allowed = [target not in different for target in (None, *targets[rows])]
            if not all(allowed):
                graph.add_factor(
                    [self.graph.variable(chain)], np.where(allowed, 0, -np.inf), group="correction"
                )
        return graph, marginals(graph)

    def _decide(self, beliefs: Beliefs) -> Placement:
        """Each chain joins the event that holds most of its belief, if that beats a new one."""
        choices, of_story = self.graph.choices, beliefs[STORY]
        # One at most: an article that is like two stories is no proof that they are one.
        stories = [choices.stories[best - 1]] if (best := int(of_story.argmax())) else []
        stated = [story for story, is_same in self._stories.items() if is_same]
        stories = stated or [story for story in stories if story not in self._stories]
        stories = [self._story] if self._story else stories
        roots: list[Target] = []  # each chain's event, or the first chain of its new one
        merges = {}
        root: Target
        for chain in range(len(self.article.chains)):
            shares: dict[Target, float] = defaultdict(float)
            new = 1.0
            if rows := self.graph.rows.get(chain):
                new, *rest = beliefs[self.graph.variable(chain)].tolist()
                for target, belief in zip(choices.targets[rows], rest, strict=True):
                    shares[roots[target] if isinstance(target, int) else target] += belief
            for barred in self.different.get(chain, ()):
                shares.pop(roots[barred] if isinstance(barred, int) else barred, None)
            ranked = sorted(shares, key=lambda target: -shares[target])
            if same := self.same.get(chain):
                root, merges[chain] = same[0], same[1:]
            elif ranked and shares[ranked[0]] > new:
                root = ranked[0]
                further = (at for at in ranked[1:] if shares[at] > new * _MERGE_ODDS)
                merges[chain] = [
                    at for at in further if isinstance(at, str) and self._agree(root, at)
                ]
            else:
                root = chain
            roots.append(root)
        targets = [None if root == chain else root for chain, root in enumerate(roots)]
        return Placement(stories, targets, merges)

    def _agree(self, first: Target, second: Target) -> bool:
        """Whether the articles of two events are not plainly about two."""
        sides = (
            [one.profile for one in self.earlier if event in one.events][:3]
            for event in (first, second)
        )
        verdicts = [are_apart(one, other) for one, other in product(*sides)]
        return 2 * sum(verdicts) <= len(verdicts)

    def record(self, decision: Placement) -> None:
        index = self._index
        events: list[str] = []
        for chain, target in enumerate(decision.targets):
            if target is None:
                index.fresh.add(target := self._new_id(chain))
            events.append(events[target] if isinstance(target, int) else target)
        story = next(iter(decision.stories), None)
        index.add(self.number, story, events, self._reprinted(decision.stories))
        for chain, article, other_chain, is_same in self._statements:
            if not is_same:
                index.keep_apart((self.number, chain), (article, other_chain))
        for other in decision.stories[1:]:
            index.merge_stories(decision.stories[0], other)
        renamed: dict[str, str] = {}

        def now(event: str) -> str:
            return now(renamed[event]) if event in renamed else event

        for chain, further in decision.merges.items():
            for event in further:
                if merged := index.merge_events(now(events[chain]), now(event)):
                    renamed[merged[1]] = merged[0]

    def _reprinted(self, stories: list[int]) -> int | None:
        alike = (one for one in self.earlier if one.story in stories)
        shingles = self.article.shingles
        return next(
            (
                one.number
                for one in alike
                if containment(shingles, one.profile.shingles) >= _REPRINT
            ),
            None,
        )

    def _new_id(self, chain: int) -> str:
        """It depends on no order of the input."""
        hashes = (
            hashlib.sha256(f"{self.article.digest} {chain} {again}".encode()) for again in count()
        )
        names = (f"e{digest.hexdigest()[:12]}" for digest in hashes)
        return next(name for name in names if not self._index.is_taken(name))


def turn_of(article: Profile) -> tuple[str, str]:
    """Articles are linked by date, the undated last, and then by a hash of the text."""
    digest = hashlib.sha256(ascii(article.document.text).encode()).hexdigest()
    return article.published.isoformat() if article.published else "none", digest
