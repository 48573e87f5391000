"""For each chain of an article, the few events that it may be, and the features of each link."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evgraph.across.comparisons import Features, compare_facts, compare_rivals, describe_chains
from evgraph.across.groups import Groups, pooled
from evgraph.across.profiles import Profile
from evgraph.arrays import Flags, Floats

MOST_EVENTS = 10

Target = str | int
"""An earlier event's id, or the number of an earlier chain of the same article."""

_OF_ARTICLES = {
    "shared words": "the articles' shared words",
    "shared names": "the articles' shared names",
    "later articles' leaning": "the later articles' leaning",
    "days between publication": "days between publication",
    "key names of this in the other": "key names of this article in the other",
    "key names of the other in this": "key names of the other article in this",
    "a key name that each lacks": "a key name that each article lacks",
}
_PROMISE = {
    "shared stem, at best": 0.4,
    "shared type": 0.5,
    "likeness of word vectors": 0.3,
    "likeness of trigger vectors": 0.6,
    "likeness of event vectors": 0.8,
    "shared sentences, at best": 0.8,
    "shared neighbours, at best": 0.3,
    "shared arguments, at best": 0.3,
}


class Earlier(NamedTuple):
    """A linked article, and the event of each of its chains."""

    number: int
    profile: Profile
    story: int
    events: list[str]


class Candidates:
    """A row is a chain and an event, in the order of the chains.

    The article's own chains are events too, and are candidates if their mentions were given.

    Args:
        of_articles, of_chains: The article beside the earlier ones and then itself, and its chains
            beside all theirs.
        stated: By chain, the events that a correction makes candidates.
    """

    def __init__(
        self,
        article: Profile,
        earlier: Sequence[Earlier],
        of_articles: Features,
        of_chains: Features,
        stated: Mapping[int, Sequence[str]],
    ) -> None:
        self._article, self._profiles = article, [*(one.profile for one in earlier), article]
        self._stories = np.array([*(one.story for one in earlier), -1])
        self._owners = np.repeat(
            np.arange(len(self._profiles)), [one.compared for one in self._profiles]
        )
        theirs = [event for one in earlier for event in one.events[: one.profile.compared]]
        self._events = events = Groups([*theirs, *range(article.compared)])
        self._own = np.array([at if isinstance(at, int) else -1 for at in events.names])
        self._reports = np.zeros((len(events.names), len(self._profiles)), bool)
        self._reports[events.of_members, self._owners] = True
        self._pairs = of_chains | {
            renamed: np.broadcast_to(
                np.append(of_articles[name][:-1], np.nan)[self._owners],
                (article.compared, len(self._owners)),
            )
            for name, renamed in _OF_ARTICLES.items()
        }
        self._promise = promise = self._rough_scores(stated)
        best = np.argsort(-promise, axis=1, kind="stable")[:, :MOST_EVENTS]
        self.chains, places = np.nonzero(np.isfinite(np.take_along_axis(promise, best, axis=1)))
        self._columns = best[self.chains, places]
        self.targets: list[Target] = [events.names[column] for column in self._columns]

    def features(self) -> Features:
        own = {name: values[self.chains] for name, values in describe_chains(self._article).items()}
        return self._of_members() | own | self._of_reports() | self._of_rivals()

    def labels(self) -> list[tuple[str, ...]]:
        """The chain's stem, type and word; the event's commonest; and its next stem and word."""
        every = [label for profile in self._profiles for label in profile.labels]
        members: dict[int, list[tuple[str, ...]]] = {at: [] for at in self._columns.tolist()}
        for label, event in zip(every, self._events.of_members.tolist(), strict=True):
            if event in members:
                members[event].append(label)
        names = {event: _commonest(labels) for event, labels in members.items()}
        rows = zip(self.chains.tolist(), self._columns.tolist(), strict=True)
        return [(*self._article.labels[chain], *names[event]) for chain, event in rows]

    def reported_by(self, stories: Sequence[int]) -> Flags:
        """`[row, story]`."""
        return self._reports[self._columns] @ (self._stories[:, None] == np.array(stories, int))

    def _rough_scores(self, stated: Mapping[int, Sequence[str]]) -> Floats:
        """`[chain, event]`, by which candidates are pruned."""
        article, names, likeness = self._article, self._events.names, _OF_ARTICLES["shared words"]
        used = likeness, *(name.removesuffix(", at best") for name in _PROMISE)
        features = self._events.pooled({name: self._pairs[name] for name in used})
        scores = 3 * np.nan_to_num(features[likeness], nan=0.55)
        scores += sum(np.nan_to_num(features[name]) * weight for name, weight in _PROMISE.items())
        scores[self._own >= np.arange(article.compared)[:, None] * article.given] = -np.inf
        for chain, events in stated.items():
            scores[chain, [names.index(event) for event in events if event in names]] += 100
        return scores

    def _of_members(self) -> Features:
        own = self._article.facts
        every = {name: np.concatenate([one.facts[name] for one in self._profiles]) for name in own}
        pairs = self._pairs | compare_rivals(own, every, self._owners, self._events.of_members)
        rows, members = self._events.members(self._columns)
        chains = self.chains[rows]
        features = {name: values[chains, members] for name, values in pairs.items()}
        features |= compare_facts(
            {name: values[chains] for name, values in own.items()},
            {name: values[members] for name, values in every.items()},
        )
        return pooled(features, self._events.sizes[self._columns])

    def _of_reports(self) -> Features:
        reports, earlier = self._reports[self._columns], self._profiles[:-1]
        of_its_stories = (reports @ (self._stories[:, None] == self._stories)).sum(axis=1)
        stems = Counter(stem for one in earlier for stem in {label[0] for label in one.labels})
        with_stem = np.array([stems[label[0]] for label in self._article.labels])[self.chains]
        return {
            "articles that report it": np.log1p(reports.sum(axis=1)) / 3,
            "share of its story that reports it": reports.sum(axis=1) / of_its_stories,
            "earlier articles": np.full(len(reports), np.log1p(len(earlier)) / 3),
            "share of them with its stem": with_stem / (len(earlier) or np.nan),
        }

    def _of_rivals(self) -> Features:
        facts, chains, columns = self._article.facts, self.chains, self._columns
        scores = np.where(np.isfinite(self._promise), self._promise, 0)
        is_own, others = self._own[columns] >= 0, self._own[columns].clip(0)
        is_one_chain = facts["chain"][:, None] == facts["chain"]
        best_rival = np.where(is_one_chain[chains], 0, scores[:, columns].T).max(axis=1, initial=0)
        distance = np.abs(facts["sentence"][chains] - facts["sentence"][others])
        return {
            "gap to the likest event": (scores.max(axis=1)[chains] - scores[chains, columns]) / 2,
            "gap to the likest other chain": (best_rival - scores[chains, columns]) / 4 + 0.5,
            "one chain in the article": np.where(is_own, is_one_chain[chains, others], np.nan),
            "sentences apart": np.where(is_own, np.log1p(distance) / 3, np.nan),
        }


def _commonest(labels: list[tuple[str, ...]]) -> tuple[str, ...]:
    stems, kinds, words = (Counter(at).most_common(2) for at in zip(*labels, strict=True))
    return tuple(at[0] for at in (stems[0], kinds[0], words[0], stems[-1], words[-1]))
