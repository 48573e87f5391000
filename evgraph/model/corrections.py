"""What a user's corrections imply, and chains that obey them. Both systems use this."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from evgraph.document import Argument, Correction, Document, Mention, Span, name_of
from evgraph.errors import EvgraphError
from evgraph.model.amending import amended, stated_by_mentions
from evgraph.model.recipes import suggest

if TYPE_CHECKING:
    from evgraph.text.parse import Parse

_Value = TypeVar("_Value")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Constraints:
    """A document's corrections, which do not contradict each other.

    Attributes:
        events: The spans that must be mentions, each with its type if one was stated.
        non_events: The spans that must not be.
        same, different: Pairs of events, the earlier first.
        attributes, arguments: For some events, their labels, and the span in each role or None.
        is_complete: There is no other event, link or argument.
    """

    events: dict[Span, str | None] = field(default_factory=dict)
    non_events: frozenset[Span] = frozenset()
    same: tuple[tuple[Span, Span], ...] = ()
    different: tuple[tuple[Span, Span], ...] = ()
    attributes: dict[Span, dict[str, str]] = field(default_factory=dict)
    arguments: dict[Span, dict[str, Span | None]] = field(default_factory=dict)
    is_complete: bool = False

    def __bool__(self) -> bool:
        return bool(self.events or self.non_events or self.is_complete)

    def chain_labels(self) -> dict[Span, str]:
        """One for each stated event, which those that are stated to be the same share."""
        numbers = {span: number for number, span in enumerate(self.events)}
        chains = Chains(self, numbers)
        return {span: str(chains.first(number)) for span, number in numbers.items()}

    def denies(self, span: Span, head: Span) -> bool:
        """Whether a span that the user did not name is ruled out.

        It is if it overlaps a stated event, or lies in a stated non-event, or has its head there:
        otherwise a rejected mention would come back with other boundaries.
        """
        if span in self.events:
            return False
        return any(_overlap(span, event) for event in self.events) or self._rejects(span, head)

    def applied_to(self, document: Document) -> Document:
        """The document with its own mentions dropped, retyped and added to, as stated."""
        by_span = defaultdict(list)
        mentions = []
        for mention in document.mentions or []:
            if (span := (mention.start, mention.end)) in self.events:
                mentions.append(replace(mention, probability=1.0))
                by_span[span].append(mentions[-1])
            elif not self._rejects(span, mention.head):
                mentions.append(mention)
        for span, kind in self.events.items():
            if not (tags := by_span[span]):
                mentions.append(Mention(*span, type=kind))
            elif kind and all(kind.casefold() != (tag.type or "").casefold() for tag in tags):
                tags[0].type = kind
        return replace(document, mentions=mentions)

    def finish(self, output: Document) -> None:
        """Give a model's mentions the stated labels and arguments, whether it knows them or not."""
        for mention in output.mentions or [] if self else []:
            mention.attributes = mention.attributes | self.attributes.get(span_of(mention), {})
            roles = self.arguments.get(span_of(mention), {})
            if self.is_complete and mention.arguments:
                roles = dict.fromkeys(one.role.casefold() for one in mention.arguments) | roles
            for role, span in roles.items():
                mention.arguments = _with_argument(mention.arguments or [], role, span, output.text)
        self._warn_of_misses(output)

    def _warn_of_misses(self, output: Document) -> None:
        """A non-event that is a minor part of a mention leaves it standing: say so."""
        for span in sorted(self.non_events):
            for found in ((mention.start, mention.end) for mention in output.mentions or []):
                if found not in self.events and _overlap(span, found):
                    log.warning(
                        "%s: %s is stated to be no event, yet %s stays. To remove it, name it.",
                        name_of(output),
                        quoted(output.text, span),
                        quoted(output.text, found),
                    )

    def _rejects(self, span: Span, head: Span | None) -> bool:
        return self.is_complete or any(
            (start <= span[0] and span[1] <= end) or (head and _overlap(head, (start, end)))
            for start, end in self.non_events
        )


class Chains:
    """Mentions, known by any numbers, that are joined into chains as far as corrections allow.

    Args:
        numbers: The number of each stated event.
        tags: For a span that is tagged several times, all its numbers. They are different events.
    """

    def __init__(
        self,
        constraints: Constraints,
        numbers: Mapping[Span, int],
        tags: Mapping[Span, Sequence[int]] | None = None,
    ) -> None:
        self._is_closed = constraints.is_complete
        self._parents: dict[int, int] = {}
        self._rivals: dict[int, set[int]] = defaultdict(set)  # both by their first mentions
        tags = tags or {}
        for pair in constraints.different:
            self._part(product(*(tags.get(span) or [numbers[span]] for span in pair)))
        for tagged in tags.values():
            self._part(combinations(tagged, 2))
        for one, other in constraints.same:
            self.join(numbers[one], numbers[other])

    def first(self, mention: int) -> int:
        """The lowest number in the mention's chain."""
        while (parent := self._parents.get(mention, mention)) != mention:
            self._parents[mention] = mention = self._parents.get(parent, parent)
        return mention

    def may_join(self, one: int, other: int) -> bool:
        if self._is_closed:
            return self.first(one) == self.first(other)
        return self.first(other) not in self._rivals.get(self.first(one), ())

    def join(self, one: int, other: int) -> None:
        first, second = sorted((self.first(one), self.first(other)))
        self._parents[second] = first
        self._part((first, rival) for rival in self._rivals.pop(second, ()))

    def _part(self, pairs: Iterable[tuple[int, ...]]) -> None:
        for one, other in pairs:
            self._rivals[self.first(one)].add(self.first(other))
            self._rivals[self.first(other)].add(self.first(one))


def read_constraints(document: Document, types: Sequence[str]) -> Constraints:
    """Raises EvgraphError, naming the corrections, if any is malformed or they contradict."""
    if document.mentions_checked and document.mentions is not None:
        corrections = amended(stated_by_mentions(document), document.corrections)
        reader = _Reader(replace(document, corrections=corrections), types)
        return replace(reader.constraints(), is_complete=True)
    return _Reader(document, types).constraints() if document.corrections else Constraints()


def stated_constraints(document: Document) -> Constraints:
    """Without regard to a model, so no type is unknown."""
    types = [one.type for one in document.corrections] + [at.type for at in document.mentions or []]
    return read_constraints(document, list(filter(None, types)))


def check_words(document: Document, constraints: Constraints, parse: "Parse") -> None:
    """Refuse a stated event that the model cannot see."""
    for start, end in constraints.events:
        first, last = parse.covering(np.array([start]), np.array([end]))
        if first > last:
            raise EvgraphError(
                f"{name_of(document)}: a correction names {quoted(document.text, (start, end))}, "
                "which is not a word or lies outside the regions. Remove or change it."
            )


def checked_span(document: Document, span: object, place: str) -> Span:
    """A user's span as a pair of ints, without the white space at its ends."""
    pair = tuple(span) if isinstance(span, tuple | list) else ()
    if len(pair) != 2 or not all(isinstance(offset, Integral) for offset in pair):
        raise EvgraphError(f"{place}: a span is a start and an end, such as (4, 8), not {span!r}.")
    start, end = map(int, pair)
    if not 0 <= start < end <= len(document.text) or document.text[start:end].isspace():
        raise EvgraphError(
            f"{place}: {start}-{end} holds no word of the text, which has {len(document.text):,} "
            "characters. Offsets count code points, and the end is exclusive."
        )
    words = document.text[start:end]
    return end - len(words.lstrip()), start + len(words.rstrip())


def quoted(text: str, span: Span) -> str:
    """How a message refers to a span."""
    return f"{' '.join(text[span[0] : span[1]].split())[:60]!r} ({span[0]}-{span[1]})"


def span_of(item: Mention | Argument) -> Span:
    return item.start, item.end


def _with_argument(
    arguments: Sequence[Argument], role: str, span: Span | None, text: str
) -> list[Argument]:
    kept = [one for one in arguments if one.role.casefold() != role]
    if span is None:
        return kept
    # The model had the stated words as evidence, so its value is theirs.
    found = [one for one in arguments if one not in kept and _overlap(span_of(one), span)]
    value = found[0].value if found else None
    role = found[0].role if found else role
    return [*kept, Argument(role, *span, text[span[0] : span[1]], value, 1.0)]


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


class _Reader:
    """Remembers which correction made each statement, so that a contradiction can name them."""

    def __init__(self, document: Document, types: Sequence[str]) -> None:
        self._document = document
        self._spellings = {name.casefold(): name for name in types}
        self._events: dict[Span, int] = {}
        self._non_events: dict[Span, int] = {}
        self._types: dict[Span, dict[str, int]] = defaultdict(dict)
        self._labels: dict[tuple[Span, str], dict[str, int]] = defaultdict(dict)
        self._roles: dict[tuple[Span, str], dict[Span | None, int]] = defaultdict(dict)
        self._same: dict[tuple[Span, Span], int] = {}
        self._different: dict[tuple[Span, Span], int] = {}

    def constraints(self) -> Constraints:
        for number, correction in enumerate(self._document.corrections):
            self._add(number, correction)
        for numbers, cause in self._contradictions():
            names = " and ".join(f"corrections[{number}]" for number in sorted(set(numbers)))
            raise EvgraphError(
                f"{name_of(self._document)}: by {names}, {cause}. Remove or change one."
            )
        return Constraints(
            {span: next(iter(self._types[span]), None) for span in sorted(self._events)},
            frozenset(self._non_events),
            tuple(pair for pair in self._same if pair[0] != pair[1]),
            tuple(self._different),
            _by_span(self._labels),
            _by_span(self._roles),
        )

    def _add(self, number: int, correction: Correction) -> None:
        place = f"{name_of(self._document)}, corrections[{number}]"
        if not isinstance(correction, Correction):
            raise EvgraphError(f"{place}: give an evgraph.Correction, not {correction!r}.")
        span = checked_span(self._document, correction.span, place)
        details = correction.type, correction.attributes, correction.arguments
        events = [span] if correction.event or any(details) else []
        for name, label in correction.attributes.items():
            self._labels[span, name].setdefault(label, number)
        for role, words in correction.arguments.items():
            filler = None if words is None else checked_span(self._document, words, place)
            self._roles[span, role.casefold()].setdefault(filler, number)
        for other, pairs in (
            (correction.same_as, self._same),
            (correction.different_from, self._different),
        ):
            if other is not None and correction.document:  # the graph across documents sees to it
                events.append(span)
            elif other is not None:
                earlier, later = sorted([span, checked_span(self._document, other, place)])
                pairs.setdefault((earlier, later), number)
                events += [earlier, later]
        if correction.event is None and not events:
            raise EvgraphError(
                f"{place} states nothing. Give event, type, same_as, different_from, attributes "
                "or arguments."
            )
        if correction.event is not None and not correction.event:
            self._non_events.setdefault(span, number)
        for event in events:
            self._events.setdefault(event, number)
        if correction.type:
            self._types[span].setdefault(self._spelling(correction.type, place), number)

    def _spelling(self, kind: str, place: str) -> str:
        if kind.casefold() not in self._spellings:
            remedy = suggest(kind, self._spellings.values())
            log.warning("%s: the model lacks the type %r, kept as given. %s", place, kind, remedy)
        return self._spellings.setdefault(kind.casefold(), kind)

    def _contradictions(self) -> Iterator[tuple[list[int], str]]:
        text = self._document.text
        for span, number in self._non_events.items():
            if span in self._events:
                yield [number, self._events[span]], f"{quoted(text, span)} is an event and is not"
        for span, kinds in self._types.items():
            if len(kinds) > 1:
                yield [*kinds.values()], f"{quoted(text, span)} is {' and '.join(map(repr, kinds))}"
        details: dict[tuple[Span, str], dict[Any, int]] = {**self._labels, **self._roles}
        for (span, name), values in details.items():
            if len(values) > 1:
                yield [*values.values()], f"{quoted(text, span)} has more than one {name}"
        partners: dict[Span, dict[Span, int]] = defaultdict(dict)
        for (one, other), number in self._same.items():
            partners[one][other] = partners[other][one] = number
        for (one, other), number in self._different.items():
            if (path := _path(partners, one, other)) is not None:
                both = f"{quoted(text, one)} and {quoted(text, other)}"
                yield [number, *path], f"{both} are the same event and are not"


def _by_span(stated: Mapping[tuple[Span, str], dict[_Value, int]]) -> dict[Span, dict[str, _Value]]:
    by_span: dict[Span, dict[str, _Value]] = {}
    for (span, name), values in stated.items():
        by_span.setdefault(span, {})[name] = next(iter(values))
    return by_span


def _path(partners: Mapping[Span, dict[Span, int]], start: Span, goal: Span) -> list[int] | None:
    """The fewest corrections that join two spans."""
    paths: dict[Span, list[int]] = {start: []}
    for span in (queue := [start]):
        for partner, number in partners[span].items():
            if partner not in paths:
                paths[partner] = [*paths[span], number]
                queue.append(partner)
    return paths.get(goal)
