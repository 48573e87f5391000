"""The features of an article beside earlier ones, and of its chains beside theirs.

Each lies from 0 to 1, or is NaN where it is not known. A saved linker finds them by name.
"""

from collections.abc import Sequence

import numpy as np

from evgraph.across.event_vectors import EventNetwork
from evgraph.across.profiles import VECTORS, Profile
from evgraph.across.terms import Bags, Frequencies, cosines
from evgraph.arrays import Floats, Ints

Features = dict[str, Floats]

_UNWEIGHTED = ("stem", "form", "meaning", "type", "status", "weekdays", "main types")
_DEEDS = {"attack", "accident"}
_SAME_WEEK = 6  # days by which two reports of one event may be at odds


def compare_articles(article: Profile, others: Sequence[Profile], known: Frequencies) -> Features:
    """`[other]`."""
    features = {
        f"shared {name}": _likeness(name, bags, [one.article_bags[name] for one in others], known)[
            0
        ]
        for name, bags in article.article_bags.items()
    }
    names, published = article.article_bags["full names"].terms, _published(article)
    rare = set(names[known.counts[names] <= 2 + known.stories / 1000].tolist())
    day = next(iter(article.main_days.values()), np.nan)
    rows = [
        {
            "rare names in common": _scaled(
                len(rare.intersection(one.article_bags["full names"].terms.tolist())), 12
            ),
            "days between publication": _scaled(abs(published - _published(one)), 1000),
            "days between main events": _scaled(_days_apart(article, one), 1000),
            "days from its main event to that article": _scaled(abs(day - _published(one)), 1000),
            "main places in the other text": _named_in(article.main_places, one),
            "its main places in this text": _named_in(one.main_places, article),
            "main people in the other text": _named_in(article.main_people, one),
            "its main people in this text": _named_in(one.main_people, article),
            "main names in each other's texts": _in_each_other(article, one),
            "length of the shorter": _scaled(
                min(len(article.words.terms), len(one.words.terms)) / 30, 30
            ),
        }
        for one in others
    ]
    return features | {name: np.array([row[name] for row in rows], np.float32) for name in rows[0]}


def compare_ahead(ahead: list[Bags], profiles: Sequence[Profile], known: Frequencies) -> Features:
    """`[profile]`, of which the last is the article's own.

    The first report of a story may be much like another story. Its later ones show the difference.
    """
    likeness = np.full(len(profiles), np.nan, np.float32)
    if ahead:
        words = [profile.article_bags["words"] for profile in profiles]
        likeness = _likeness("words", Bags.joined(ahead), words, known).mean(axis=0)
    return {
        "later articles' likeness to it": likeness,
        "later articles' likeness to this": np.full_like(likeness, likeness[-1]),
        "later articles' leaning": 0.7 + 2 * (likeness - likeness[-1]),
    }


def compare_among(profiles: Sequence[Profile], stories: Ints, known: Frequencies) -> Features:
    """`[profile]`, of which the last is the article's own, and has no story.

    The reports of one story are more like each other than like those of its double.
    """
    features = {}
    fellows = (stories[:, None] == stories) & ~np.eye(len(stories), dtype=bool)
    counts = np.where(fellows.any(axis=1), fellows.sum(axis=1), np.nan)
    for name in ("words", "names"):
        bags = [profile.article_bags[name] for profile in profiles]
        likeness = _likeness(name, Bags.joined(bags), bags, known)
        usual = (np.nan_to_num(likeness[:-1, :-1]) * fellows).sum(axis=1) / counts
        features[f"{name} that its own articles share"] = np.append(usual, np.nan)
        features[f"shortfall in shared {name}"] = np.append(
            0.3 + 2 * (usual - likeness[-1, :-1]), np.nan
        )
    return features


def compare_key_names(
    profiles: Sequence[Profile], stories: Ints, ahead: list[Bags], known: Frequencies
) -> Features:
    """`[profile]`, of which the last is the article's own, and stands with those `ahead`.

    A story's key names are those that its reports have in common. Its double has other ones.
    """
    names = Bags.joined([profile.article_bags["names"] for profile in profiles])
    terms = np.unique(names.terms)
    texts = Bags.joined([*(profile.article_bags["words"] for profile in profiles), *ahead])
    has = texts.table(terms) > 0
    sides = np.append(stories, np.full(1 + len(ahead), -1))
    fellows = (sides[: len(profiles), None] == sides).astype(np.float32)
    counts, sizes = np.einsum("pt,tn->pn", fellows, has), fellows.sum(axis=1, keepdims=True)
    shares, is_named = counts / sizes, names.table(terms)
    weights = (is_named * known.rarity(terms) * shares**2) ** 2
    weights /= np.where(totals := weights.sum(axis=1), totals, np.nan)[:, None]
    surely = (counts - 1) / sizes  # one article alone shows nothing
    only_ours = ((is_named[-1] > 0) * (surely[-1] - shares)).max(axis=1, initial=0)
    only_theirs = ((is_named > 0) * (surely - shares[-1])).max(axis=1, initial=0)
    return {
        "key names of this in the other": (has[: len(profiles)] * weights[-1]).sum(axis=1),
        "key names of the other in this": (weights * shares[-1]).sum(axis=1),
        "a key name that the other lacks": only_ours,
        "a key name that this lacks": only_theirs,
        "a key name that each lacks": np.minimum(only_ours, only_theirs),
    }


def are_apart(article: Profile, other: Profile) -> bool:
    """Whether their main events are plainly two, however alike the words: no weight can tell."""
    if _named_in(article.main_people, other) > 0 or _named_in(other.main_people, article) > 0:
        return False
    places = _named_in(article.main_places, other), _named_in(other.main_places, article)
    if places == (0, 0) or _days_apart(article, other) > _SAME_WEEK:
        return True
    return _seems_another(article, other) and _seems_another(other, article)


def _seems_another(article: Profile, other: Profile) -> bool:
    """Its street, region or kind of harm is not in the other, and they name no person in common."""
    if not article.surnames.isdisjoint(other.vocabulary):
        return False
    regions = (article.regions[town] for town in article.regions.keys() & other.regions.keys())
    # What one report calls an attack, another may call an accident.
    causes = article.main_causes if (article.main_causes | other.main_causes) - _DEEDS else set()
    streets = article.opening_streets
    return (
        any(region.isdisjoint(other.vocabulary) for region in regions)
        or bool(causes and other.main_causes and causes.isdisjoint(other.types))
        or bool(streets and other.opening_streets and streets.isdisjoint(other.vocabulary))
    )


def compare_chains(
    article: Profile, others: Sequence[Profile], known: Frequencies, network: EventNetwork
) -> Features:
    """`[chain, other chain]`, the others' chains one article after another."""
    features = {
        f"shared {name}": _likeness(name, bags, [one.chain_bags[name] for one in others], known)
        for name, bags in article.chain_bags.items()
    }
    own, *theirs = (
        one.vectors | {"event": network.vectors(one)} for one in (article, *others) if one.compared
    )
    for name in (*VECTORS, "event"):
        features[f"likeness of {name} vectors"] = (
            np.einsum("id,jd->ij", own[name], np.concatenate([one[name] for one in theirs]))
            if all(name in one for one in (own, *theirs))
            else np.full_like(features["shared stem"], np.nan)
        )
    return features


def compare_facts(own: Features, their: Features) -> Features:
    """`[pair]`, from the facts of each pair's two chains."""
    gap = np.maximum(own["first day"] - their["last day"], their["first day"] - own["last day"])
    are_days = (own["first day"] == own["last day"]) & (their["first day"] == their["last day"])
    weekdays = np.abs(own["weekday"] - their["weekday"])
    return {
        "days apart": _scaled(np.where(are_days, gap, np.nan), 100),
        "months or years apart": _scaled(np.where(are_days, np.nan, gap.clip(0)), 1000),
        "weekdays apart": np.minimum(weekdays, 7 - weekdays) / 3,
        "ratio of counts": np.minimum(own["count"], their["count"])
        / np.maximum(own["count"], their["count"]),
        **{f"the event's {name}": values for name, values in _traits(their).items()},
    }


def compare_rivals(own: Features, their: Features, articles: Ints, events: Ints) -> Features:
    """`[chain, other chain]`, given each other chain's article and event.

    A writer who uses two words side by side often means two events.
    """
    has_stem = own["stem"][:, None] == their["stem"]
    rows, columns = np.nonzero(has_stem)

    def count_within(*keys: Ints) -> Ints:
        """Of the chains with its stem, those that have the other chain's keys."""
        groups = np.unique_inverse(np.ravel_multi_index(keys, [at.max() + 1 for at in keys]))[1]
        counts = np.zeros(has_stem.shape, int)
        np.add.at(counts, (rows, groups[columns]), 1)
        return counts[:, groups]

    sentences = articles, their["sentence"].astype(int)
    others = 1 - np.eye(len(has_stem), dtype=np.float32)
    beside = others * (own["sentence"][:, None] == own["sentence"])
    return {
        "its stem is another event there": count_within(articles) > count_within(articles, events),
        "its stem is another event in that sentence": (
            count_within(*sentences) > count_within(*sentences, events)
        ),
        "that stem is another chain here": others @ has_stem > 0,
        "that stem is another chain in this sentence": beside @ has_stem > 0,
    }


def describe_chains(article: Profile) -> Features:
    """`[chain]`."""
    return {f"the chain's {name}": values for name, values in _traits(article.facts).items()} | {
        "mentions are given": np.full(article.compared, float(article.given)),
        "the chain's probability": article.facts["probability"],
    }


def _traits(facts: Features) -> Features:
    return {
        "size": _scaled(facts["size"] - 1, 8),
        "salience": facts["salience"],
        "depth in its article": _scaled(facts["sentence"], 30),
        "length in words": _scaled(facts["words"], 5),
        "share of generic mentions": facts["generic"],
        "share of mentions that happened": facts["happened"],
        "share of pronouns": facts["pronoun"],
        "share of verbs": facts["verb"],
        "share of main verbs": facts["root"],
        "share of modifiers": facts["modifier"],
    }


def _likeness(name: str, bags: Bags, others: list[Bags], known: Frequencies) -> Floats:
    """The root spreads out the low cosines, among which most choices lie."""
    return np.sqrt(cosines(bags, Bags.joined(others), None if name in _UNWEIGHTED else known))


def _scaled(values: Floats | float, most: float) -> Floats:
    return np.log1p(values) / np.log1p(most)


def _published(article: Profile) -> float:
    return article.published.toordinal() if article.published else np.nan


def _days_apart(article: Profile, other: Profile) -> float:
    """The least gap between main events of one type."""
    kinds = article.main_days.keys() & other.main_days.keys()
    gaps = (abs(article.main_days[kind] - other.main_days[kind]) for kind in kinds)
    return min(gaps, default=np.nan)


def _in_each_other(article: Profile, other: Profile) -> float:
    pairs = (article, other), (other, article)
    found = [_named_in([{name} for name in one.leading_names], two) for one, two in pairs]
    return sum(share > 0 for share in found) / 2 + 0 * sum(found)  # NaN if either has none


def _named_in(names: list[set[int]], article: Profile) -> float:
    """The share of the names whose words the article has."""
    return sum(name <= article.vocabulary for name in names) / len(names) if names else np.nan
