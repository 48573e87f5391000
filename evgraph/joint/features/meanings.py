"""What arguments stand for (a day, a name, a number), and how far two of them agree."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evgraph.arrays import Flags, Ints
from evgraph.joint.features.columns import Column, bins, labels
from evgraph.joint.features.spans import Spans
from evgraph.text.dates import calendar_value, is_clock_time, may_be_time, weekday_in
from evgraph.text.numbers import number_in
from evgraph.text.referents import Referents, WordVectors

COMPARISONS = ("words", "numbers", "days", "cosine")

_COSINES = (0, 20, 40, 60, 80)
_AHEAD = {"planned": True, "happened": False}


class _Gist(NamedTuple):
    """`kind` is `name`, `noun` or `pronoun`. A pronoun whose referent is known is a name."""

    kind: str
    head: str
    words: frozenset[str]
    number: float | None
    day: str | None


@dataclass(frozen=True)
class Meanings:
    """Of some spans, each the argument of the trigger whose head is in `triggers`."""

    spans: Spans
    triggers: Ints
    is_time: Flags
    word_vectors: WordVectors

    def value(self, row: int, status: str | None = None) -> str | None:
        """A time's calendar date, or the name behind a pronoun."""
        spans = self.spans
        if not self.is_time[row]:
            is_word = spans.first[row] == spans.last[row]
            return self._referents.name(int(spans.head[row])) if is_word else None
        words, published = self._texts[row], spans.passage.published
        ahead = _AHEAD.get(status or "", self._is_ahead(int(self.triggers[row])))
        ahead = False if self._dates_another_past_verb(row) else ahead
        value = calendar_value(words, published, ahead=ahead)
        if value is None and is_clock_time(words):
            return calendar_value(self._day_around(row), published, ahead=ahead)
        return value

    def is_sound(self, row: int) -> bool:
        """Ages and bare numbers are not times."""
        return not self.is_time[row] or may_be_time(self._texts[row])

    def compared(self, earlier: Ints, later: Ints) -> dict[str, Column]:
        strings, gists = self.spans.syntax.parse.vocab.strings, self._gists
        verdicts = [
            _compare(gists[one], gists[other])
            for one, other in zip(earlier.tolist(), later.tolist(), strict=True)
        ]
        ids = np.array([list(map(strings.add, three)) for three in verdicts], np.uint64)
        vectors = self.spans.vectors("inside.vector")
        cosines = np.einsum("pd,pd->p", vectors[earlier], vectors[later])
        columns = [*map(labels, ids.reshape(-1, 3).T), bins(100 * cosines, _COSINES)]
        return dict(zip(COMPARISONS, columns, strict=True))

    def in_words(self, earlier: int, later: int, role: str) -> str:
        """What `compared` finds."""
        words, numbers, days = _compare(self._gists[earlier], self._gists[later])
        if days != "unknown":
            verdict = "different day" if days == "different" else "same day"
        elif numbers == "different":
            verdict = "different numbers"
        else:
            kinds = {"same": "same", "shar": "similar", "diff": "different"}
            verdict = f"{kinds.get(words[:4], 'perhaps the same')} {role}"
        both = (repr(" ".join(self._texts[row].split())) for row in (earlier, later))
        return f"{verdict}: {' and '.join(both)}"

    @cached_property
    def _texts(self) -> list[str]:
        return [self.spans.passage.text[start:end] for start, end in self.spans.offsets]

    @cached_property
    def _referents(self) -> Referents:
        return Referents(self.spans.syntax, self.spans.passage.text, self.word_vectors)

    @cached_property
    def _gists(self) -> list[_Gist]:
        spans, syntax = self.spans, self.spans.syntax
        lemmas, pos = syntax.strings("lemma"), syntax.strings("pos")
        gists = []
        for row, (first, last, head) in enumerate(
            zip(spans.first, spans.last, spans.head, strict=True)
        ):
            words = [lemmas[at] for at in range(first, last + 1) if syntax.is_content[at]]
            kind = {"PROPN": "name", "PRON": "pronoun"}.get(pos[head], "noun")
            value, text = self.value(row), self._texts[row]
            if self.is_time[row]:
                gist = _Gist(kind, lemmas[head], frozenset(words), None, value or weekday_in(text))
            elif value:
                names = value.lower().split()
                gist = _Gist("name", names[-1], frozenset(names), None, None)
            else:
                gist = _Gist(kind, lemmas[head], frozenset(words), number_in(text), None)
            gists.append(gist)
        return gists

    def _dates_another_past_verb(self, row: int) -> bool:
        """As in `agreed on Monday to buy`, whatever the status of the purchase."""
        syntax = self.spans.syntax
        above = syntax.parent[self.spans.head[row]]
        above = syntax.parent[above] if above >= 0 and syntax.words[above] == "on" else above
        return bool(above not in (-1, self.triggers[row]) and self._tags[above] == "VBD")

    def _is_ahead(self, trigger: int) -> bool | None:
        """By the tense of the nearest verb from the trigger up. None for the present."""
        tags, syntax = self._tags, self.spans.syntax
        while trigger >= 0:
            helper = syntax.child("aux", "auxpass")[trigger]
            if self._is_future[trigger]:
                return True
            if tags[trigger] == "VBD" or (helper >= 0 and tags[helper] == "VBD"):
                return False
            trigger = syntax.parent[trigger]
        return None

    @cached_property
    def _tags(self) -> list[str]:
        return self.spans.syntax.strings("tag")

    @cached_property
    def _is_future(self) -> Flags:
        syntax = self.spans.syntax
        return syntax.last_child(syntax.parse.has("word", "will", "'ll", "shall")) >= 0

    def _day_around(self, row: int) -> str:
        """For a time of day, the word for a day in its sentence, or else the last before it."""
        syntax, head = self.spans.syntax, self.spans.head[row]
        days = self._days[self._days < syntax.sentence_end[head]]
        inside = days[days >= syntax.sentence_start[head]]
        nearest = inside[np.argsort(np.abs(inside - head))[:1]] if len(inside) else days[-1:]
        return " ".join(syntax.words[at] for at in nearest)

    @cached_property
    def _days(self) -> Ints:
        words, places = self.spans.syntax.distinct("word")
        relative = ("today", "yesterday", "tomorrow", "tonight")
        is_day = np.array([word in relative or bool(weekday_in(word)) for word in words], bool)
        return np.flatnonzero(is_day[places])


def _compare(one: _Gist, other: _Gist) -> tuple[str, str, str]:
    kinds = " and ".join(sorted({one.kind, other.kind}))
    if "pronoun" in kinds:
        words = "same pronoun" if one.head == other.head else kinds
    elif one.head == other.head:
        words = f"same {kinds}" if one.words == other.words else f"same head, {kinds}"
    else:
        words = f"shared word, {kinds}" if one.words & other.words else f"different, {kinds}"

    if one.number is None or other.number is None:
        numbers = "none" if one.number == other.number else "one"
    else:
        ratio = max(one.number, other.number) / max(min(one.number, other.number), 1e-9)
        numbers = "same" if one.number == other.number else "near" if ratio < 1.5 else "different"

    if not (one.day and other.day) or one.day[0].isdigit() != other.day[0].isdigit():
        days = "unknown"
    else:
        is_within = one.day.startswith(other.day) or other.day.startswith(one.day)
        days = "same" if one.day == other.day else "within" if is_within else "different"
    return words, numbers, days
