"""What the mentions of one event say of it together."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from evgraph.document import MAIN_SALIENCE, Argument, Document, Mention

_MOST_PARTS = 30  # that can lend their support, so that time is linear
_PRONOUNS = {"i", "me", "we", "us", "you", "he", "him", "she", "her", "it", "they", "them"}
_PRONOUNS |= {"my", "our", "your", "his", "its", "their", "who", "which", "that", "there", "here"}
_PRONOUNS |= {"this", "these", "those"}


@dataclass(frozen=True)
class Digest:
    """Attributes:
    status: Its mentions' `status`, or else their `realis`.
    arguments: The most telling one in each role, by the role in lower case.
    """

    mentions: list[Mention]
    type: str | None
    status: str | None
    arguments: dict[str, Argument]
    salience: float | None

    @classmethod
    def of(cls, chain: list[Mention]) -> "Digest":
        statuses = (one.attributes.get("status") or one.realis for one in chain)
        saliences = (one.salience for one in chain if one.salience is not None)
        by_role = defaultdict(list)
        for argument in (argument for one in chain for argument in one.arguments or ()):
            by_role[argument.role.lower()].append(argument)
        return cls(
            chain,
            _vote(chain, (one.type for one in chain)),
            _vote(chain, statuses),
            {role: ranked(arguments)[0] for role, arguments in by_role.items()},
            max(saliences, default=None),
        )

    @property
    def is_main(self) -> bool:
        return (self.salience or 0) >= MAIN_SALIENCE

    @property
    def is_generic(self) -> bool:
        return (self.status or "").lower() == "generic"


def digests(document: Document) -> list[Digest]:
    """The main events first; within those and the rest, the most mentioned."""
    events = map(Digest.of, document.chains)
    return sorted(events, key=lambda event: (not event.is_main, -len(event.mentions)))


def _vote(chain: list[Mention], labels: Iterable[str | None]) -> str | None:
    votes: dict[str, float] = defaultdict(float)
    for mention, label in zip(chain, labels, strict=True):
        if label:
            votes[label] += 1 if mention.probability is None else mention.probability
    return max(votes, key=votes.__getitem__, default=None)


def is_pronoun(words: str) -> bool:
    return words.lower() in _PRONOUNS


def ranked(arguments: list[Argument]) -> list[Argument]:
    """First the one that others repeat or are part of. A name or a date beats `he` or `the man`."""

    def words(argument: Argument) -> frozenset[str]:
        return frozenset((argument.value or argument.text).lower().replace("-", " ").split())

    support: dict[frozenset[str], float] = defaultdict(float)
    for argument in arguments:
        support[words(argument)] += 1 if argument.probability is None else argument.probability

    common = Counter(support).most_common(_MOST_PARTS)

    def worth(argument: Argument) -> float:
        own, text = words(argument), argument.value or argument.text
        total = support[own] + sum(votes for other, votes in common if other < own)
        if is_pronoun(text):
            return total / 100
        opens_headline = argument.start == 0 and " " not in text
        return total * (1 if text.islower() or opens_headline else 2)

    return sorted(arguments, key=worth, reverse=True)
