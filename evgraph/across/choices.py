"""What an article may join: a few earlier stories, and for each chain a few earlier events."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evgraph.across.candidates import Candidates, Earlier, Target
from evgraph.across.comparisons import (
    Features,
    are_apart,
    compare_ahead,
    compare_among,
    compare_articles,
    compare_chains,
    compare_key_names,
)
from evgraph.across.event_vectors import EventNetwork
from evgraph.across.groups import Groups
from evgraph.across.profiles import Profile
from evgraph.across.terms import Bags, Frequencies
from evgraph.arrays import Flags, Ints

MOST_STORIES = 6


class Neighbours(NamedTuple):
    """The linked articles that are like one, and the words of those that are still to come."""

    earlier: list[Earlier]
    ahead: list[Bags]


@dataclass(frozen=True)
class Choices:
    """The rows of `of_links` are those of `chains` and `targets`, in the order of the chains.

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
    network: EventNetwork,
    stated: Mapping[int, Sequence[str]],
) -> Choices:
    """`stated` has, by chain, the events that a correction makes candidates."""
    wanted = {event for events in stated.values() for event in events}
    earlier = around.earlier
    votes: Counter[int] = Counter()
    for one in earlier:
        votes[one.story] += 1 if are_apart(article, one.profile) else -1
    earlier = [one for one in earlier if votes[one.story] <= 0 or wanted.intersection(one.events)]

    profiles = [*(one.profile for one in earlier), article]
    their_stories = np.array([one.story for one in earlier], int)
    of_articles = (
        compare_articles(article, profiles, known)
        | compare_ahead(around.ahead, profiles, known)
        | compare_among(profiles, their_stories, known)
        | compare_key_names(profiles, their_stories, around.ahead, known)
        | {"chains in this article": np.full(len(profiles), np.log1p(article.compared) / 5)}
    )
    stories, of_stories = _stories(earlier, {name: at[:-1] for name, at in of_articles.items()})
    if not article.compared:
        return Choices(
            stories, of_stories, np.zeros(0, int), [], {}, [], np.zeros((0, len(stories)), bool)
        )
    of_chains = compare_chains(article, profiles, known, network)
    links = Candidates(article, earlier, of_articles, of_chains, stated)
    return Choices(
        stories,
        of_stories,
        links.chains,
        links.targets,
        links.features(),
        links.labels(),
        links.reported_by(stories),
    )


def _stories(earlier: Sequence[Earlier], of_articles: Features) -> tuple[list[int], Features]:
    if not earlier:
        return [], {}
    stories = Groups([one.story for one in earlier])
    features = stories.pooled(of_articles)
    likeness = np.nan_to_num(features["shared words, at best"])
    features["gap to the likest story"] = 2 * (likeness.max() - likeness)
    features["articles in it"] = np.log(stories.sizes) / 2.5
    kept = np.argsort(-likeness, kind="stable")[:MOST_STORIES]
    return [stories.names[at] for at in kept], {name: at[kept] for name, at in features.items()}
