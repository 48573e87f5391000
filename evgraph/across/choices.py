"""What an article may join: a few earlier stories, and for each chain a few earlier events."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evgraph.across.comparisons import (
    Features,
    are_apart,
    compare_ahead,
    compare_among,
    compare_articles,
    compare_chains,
    describe_chains,
)
from evgraph.across.profiles import Profile
from evgraph.across.terms import Bags, Frequencies
from evgraph.arrays import Flags, Floats, Ints

MOST_STORIES, MOST_EVENTS = 6, 10

Target = str | int
"""An earlier event's id, or the number of an earlier chain of the same article."""

_OF_ARTICLES = (
    "shared words",
    "shared names",
    "later articles' leaning",
    "days between publication",
)
_AT_BEST = ("shared", "likeness", "rare", "main", "its main", "later", "the event's sal")


class Earlier(NamedTuple):
    """A linked article, and the event of each of its chains."""

    number: int
    profile: Profile
    story: int
    events: list[str]


class Neighbours(NamedTuple):
    """The linked articles that are like one, and the words of those that are still to come."""

    earlier: list[Earlier]
    ahead: list[Bags]


@dataclass(frozen=True)
class Choices:
    """The rows of `links` are those of `chains` and `targets`, in the order of the chains.

    Attributes:
        labels: For each row, the stems and types on which weights are looked up.
        in_story: `[row, story]`, whether the story has reported the event.
    """

    stories: list[int]
    of_stories: Features
    chains: Ints
    targets: list[Target]
    of_links: Features
    labels: list[tuple[str, ...]]
    in_story: Flags


def find_choices(
    article: Profile,
    around: Neighbours,
    known: Frequencies,
    stated: Mapping[int, Sequence[str]],
) -> Choices:
    """`stated` has, by chain, the events that a correction makes candidates."""
    wanted = {event for events in stated.values() for event in events}
    earlier = around.earlier
    votes: Counter[int] = Counter()
    for one in earlier:
        votes[one.story] += 1 if are_apart(article, one.profile) else -1
    earlier = [one for one in earlier if votes[one.story] <= 0 or wanted.intersection(one.events)]

    # The article itself comes last: its chains are candidates too, if their mentions were given.
    profiles = [*(one.profile for one in earlier), article]
    of_articles = compare_articles(article, profiles, known) | compare_ahead(
        around.ahead, profiles, known
    )
    of_articles |= compare_among(profiles, np.array([one.story for one in earlier], int), known)
    of_articles["chains in this article"] = np.full(len(profiles), np.log1p(article.compared) / 5)
    stories, of_stories = _stories(earlier, {name: at[:-1] for name, at in of_articles.items()})
    if not article.compared:
        return Choices(
            stories, of_stories, np.zeros(0, int), [], {}, [], np.zeros((0, len(stories)), bool)
        )
    owners = np.repeat(np.arange(len(profiles)), [profile.compared for profile in profiles])
    members: list[Target] = [
        event for one in earlier for event in one.events[: one.profile.compared]
    ]
    targets, groups = _grouped([*members, *range(article.compared)])
    pairs = compare_chains(article, profiles, known)
    shape = pairs["shared stem"].shape
    pairs |= {
        f"the articles' {name}" if "days" not in name else name: np.broadcast_to(
            np.where(owners < len(earlier), of_articles[name][owners], np.nan), shape
        )
        for name in _OF_ARTICLES
    }
    pooled = _pooled(pairs, groups)

    own = np.array([target if isinstance(target, int) else -1 for target in targets])
    promise = _promise(pooled)
    promise[own >= np.arange(article.compared)[:, None] * article.given] = -np.inf
    for chain, events in stated.items():
        promise[chain, [targets.index(event) for event in events if event in targets]] += 100
    best = np.argsort(-promise, axis=1, kind="stable")[:, :MOST_EVENTS]
    chains, places = np.nonzero(np.isfinite(np.take_along_axis(promise, best, axis=1)))
    columns = best[chains, places]

    reports = np.zeros((len(targets), len(profiles)), bool)
    reports[groups, owners] = True
    of_story = np.array([*(one.story for one in earlier), -1])
    alike = (reports @ (of_story[:, None] == of_story)).sum(axis=1)
    facts, rivals = article.facts, np.where(np.isfinite(promise), promise, 0)
    is_own, others = own[columns] >= 0, own[columns].clip(0)
    is_one_chain = facts["chain"][:, None] == facts["chain"]
    best_rival = np.where(is_one_chain[chains], 0, rivals[:, columns].T).max(axis=1, initial=0)
    distance = np.abs(facts["sentence"][chains] - facts["sentence"][others])
    of_links = {name: values[chains, columns] for name, values in pooled.items()}
    of_links |= {name: values[chains] for name, values in describe_chains(article).items()}
    of_links |= {
        "articles that report it": np.log1p(reports.sum(axis=1))[columns] / 3,
        "share of its story that reports it": (reports.sum(axis=1) / alike)[columns],
        "gap to the likest event": (rivals.max(axis=1)[chains] - rivals[chains, columns]) / 2,
        "gap to the likest other chain": (best_rival - rivals[chains, columns]) / 4 + 0.5,
        "one chain in the article": np.where(is_own, is_one_chain[chains, others], np.nan),
        "sentences apart": np.where(is_own, np.log1p(distance) / 3, np.nan),
    }
    names = _names([label for profile in profiles for label in profile.labels], groups, columns)
    return Choices(
        stories,
        of_stories,
        chains,
        [targets[column] for column in columns],
        of_links,
        [(*article.labels[chain], *names[at]) for chain, at in zip(chains, columns, strict=True)],
        (reports @ (of_story[:, None] == np.array(stories, int)))[columns],
    )


def _stories(earlier: Sequence[Earlier], of_articles: Features) -> tuple[list[int], Features]:
    if not earlier:
        return [], {}
    stories, groups = _grouped([one.story for one in earlier])
    pooled = {
        name: at[0]
        for name, at in _pooled({k: v[None] for k, v in of_articles.items()}, groups).items()
    }
    likeness = np.nan_to_num(pooled["shared words, at best"])
    pooled["gap to the likest story"] = 2 * (likeness.max() - likeness)
    pooled["articles in it"] = np.log(np.bincount(groups)) / 2.5
    kept = np.argsort(-likeness, kind="stable")[:MOST_STORIES]
    return [stories[at] for at in kept], {name: values[kept] for name, values in pooled.items()}


def _grouped(members: Sequence[Hashable]) -> tuple[list, Ints]:
    """The distinct ones, and each member's place among them."""
    places = {member: place for place, member in enumerate(dict.fromkeys(members))}
    return list(places), np.array([places[member] for member in members])


def _pooled(pairs: Features, groups: Ints) -> Features:
    """Over each group of columns: the mean of what is known, and for likenesses the highest."""
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    values = np.stack(list(pairs.values()), dtype=np.float32)[:, :, order]
    counts = np.add.reduceat(~np.isnan(values), starts, axis=2, dtype=np.float32)
    means = np.add.reduceat(np.nan_to_num(values), starts, axis=2) / np.where(
        counts, counts, np.nan
    )
    pooled = dict(zip(pairs, means, strict=True))
    for name, of_pairs in zip(pairs, values, strict=True):
        if name.startswith(_AT_BEST):
            pooled[f"{name}, at best"] = np.fmax.reduceat(of_pairs, starts, axis=1)
    return pooled


def _promise(pooled: Features) -> Floats:
    """A rough score, by which candidates are pruned."""
    weights = {
        "shared stem, at best": 0.4,
        "shared type": 0.5,
        "likeness of word vectors": 0.6,
        "likeness of trigger vectors": 1.0,
        "shared sentences, at best": 0.8,
        "shared neighbours, at best": 0.3,
        "shared arguments, at best": 0.3,
    }
    articles = np.nan_to_num(pooled["the articles' shared words"], nan=0.55)
    return 3 * articles + sum(
        np.nan_to_num(pooled[name]) * weight for name, weight in weights.items()
    )


def _names(
    labels: list[tuple[str, str, str]], groups: Ints, wanted: Ints
) -> dict[int, tuple[str, ...]]:
    """For some of the events: the commonest stem, type and word, and the next stem and word."""
    members: dict[int, list[tuple[str, str, str]]] = {group: [] for group in wanted.tolist()}
    for label, group in zip(labels, groups.tolist(), strict=True):
        if group in members:
            members[group].append(label)
    names = {}
    for group, found in members.items():
        stems, kinds, words = (Counter(at).most_common(2) for at in zip(*found, strict=True))
        names[group] = tuple(at[0] for at in (stems[0], kinds[0], words[0], stems[-1], words[-1]))
    return names
