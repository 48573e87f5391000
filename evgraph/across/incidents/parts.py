"""Dividing an article among the incidents that it reports. The first is its main subject."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from evgraph.across.incidents.kinds import CASUALTIES, CAUSES, CONSEQUENCES, core_type, took_place
from evgraph.across.incidents.prose import Prose
from evgraph.across.profiles import days_of
from evgraph.digests import Digest
from evgraph.document import Mention
from evgraph.text.dates import weekday_in

_SEPARATE = re.compile(
    r"\b(?:separate(?:ly)?|unrelated|elsewhere)\b|\bin (?:an)?other (?:incident|case|news)|^\W*meanwhile\b",
    re.IGNORECASE,
)
_EARLIER = re.compile(
    r"\b(?:last (?:year|month)|(?:years?|months?) (?:ago|earlier|before)|in (?:19|20)\d\d)\b", re.I
)
_KNOWN = {"the", "this", "that", "these", "those", "his", "her", "their", "its"}
_RECENT = 14  # days before the main incident, beyond which another is its background


@dataclass
class Part:
    """Attributes:
    mentions: Their places in the document's.
    is_background: It is an earlier incident that the article recalls.
    """

    sentences: list[int] = field(default_factory=list)
    mentions: list[int] = field(default_factory=list)
    is_background: bool = False


@dataclass
class _Setting:
    """What some sentences say of the harm that they report."""

    types: set[str] = field(default_factory=set)
    chains: set[str | None] = field(default_factory=set)
    towns: set[str] = field(default_factory=set)
    streets: set[str] = field(default_factory=set)
    days: list[tuple[int, int]] = field(default_factory=list)
    weekdays: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)

    def add(self, other: "_Setting") -> None:
        for name in ("types", "chains", "towns", "streets", "weekdays", "names"):
            getattr(self, name).update(getattr(other, name))
        self.days += other.days

    def days_from(self, other: "_Setting") -> int:
        """Positive if this is later. 0 if either is not known."""
        gaps = [max(a - d, 0) + min(b - c, 0) for a, b in self.days for c, d in other.days[:1]]
        return min(gaps, key=abs, default=0)

    def differences(self, other: "_Setting") -> int:
        pairs = [
            (getattr(self, name), getattr(other, name)) for name in ("types", "towns", "streets")
        ]
        unlike = sum(bool(own and theirs and own.isdisjoint(theirs)) for own, theirs in pairs)
        is_other_weekday = (
            self.weekdays and other.weekdays and self.weekdays.isdisjoint(other.weekdays)
        )
        return unlike + bool(self.days_from(other) or is_other_weekday)


def divide(prose: Prose) -> list[Part]:
    """Empty if the article reports no event."""
    mentions, by_sentence = prose.article.mentions, defaultdict(list)
    for place, mention in enumerate(mentions):
        by_sentence[prose.notes.sentence_at(mention.start)].append(place)
    parts, settings, current = [Part()], [_Setting()], 0
    for sentence in prose.body:
        harms = [
            mentions[at]
            for at in by_sentence[sentence]
            if mentions[at].type in CAUSES | CASUALTIES and took_place(mentions[at])
        ]
        setting = _setting(prose, sentence, harms)
        words = prose.text[slice(*prose.notes.sentences[sentence])]
        is_recalled = bool(harms) and (
            bool(_EARLIER.search(words)) or setting.days_from(settings[0]) < -_RECENT
        )
        is_shared = any(setting.names & known.names for known in settings)
        needed = 0 if _SEPARATE.search(words) else 1 if setting.streets or is_recalled else 2
        is_new = (
            (settings[0].types or settings[0].towns or settings[0].days)
            and harms
            and not is_shared
            and (not needed or any(_introduces(prose, harm) for harm in harms))
            and (needed or setting.towns or setting.streets or setting.types or setting.days)
            and all(
                setting.differences(known) + is_recalled * (at > 0) >= needed
                for at, known in enumerate(settings)
            )
        )
        if is_new:
            current = len(parts)
            parts.append(Part(is_background=is_recalled))
            settings.append(_Setting())
        elif len(parts) > 1:
            current = _resumed(setting, settings, 0 if parts[current].is_background else current)
        parts[current].sentences.append(sentence)
        parts[current].mentions += by_sentence[sentence]
        settings[current].add(setting)
    return parts if core_type(mentions[at] for at in parts[0].mentions) else []


def parts_of_chains(prose: Prose, parts: list[Part]) -> Iterator[tuple[int | None, bool]]:
    """For each chain: the part that it belongs to, if any, and whether it is of that one's core."""
    mentions = prose.article.mentions
    of_mention = {at: number for number, part in enumerate(parts) for at in part.mentions}
    cores = [core_type(mentions[at] for at in part.mentions) for part in parts]
    for chain in prose.article.chains:
        votes = Counter(of_mention[at] for at in chain if at in of_mention)
        part, digest = (
            max(votes, key=votes.__getitem__, default=None),
            Digest.of([mentions[at] for at in chain]),
        )
        is_core = part is not None and digest.type == cores[part] and len(votes) == 1
        follows = (
            part is not None
            and cores[part] in CAUSES | CONSEQUENCES
            and digest.type in CAUSES | CONSEQUENCES
        )
        belongs = (is_core or follows or digest.is_main) and not digest.is_generic
        yield (part, is_core) if belongs else (None, False)


def _setting(prose: Prose, sentence: int, harms: list[Mention]) -> _Setting:
    tokens = range(*prose.tokens(*prose.notes.sentences[sentence]))
    names = {
        prose.words[at]
        for at in tokens
        if prose.entities.get(at) == "PERSON" and prose.tags[at] == "NNP"
    }
    streets = {prose.text[slice(*span)].lower().split()[-2] for span in prose.addresses[sentence]}
    towns = {
        prose.words[at]
        for at in tokens
        if prose.entities.get(at) == "GPE" and prose.tags[at] == "NNP"
    }
    times = [one for harm in harms for one in harm.arguments or () if one.role == "time"]
    days = [days_of(time.value) for time in times]
    return _Setting(
        {harm.type for harm in harms if harm.type in CAUSES},
        {harm.chain for harm in harms},
        towns,
        streets,
        [(first, last) for first, last in days if first and last],
        set(filter(None, (weekday_in(time.text) for time in times))),
        names,
    )


def _introduces(prose: Prose, harm: Mention) -> bool:
    """Whether it is told as news: `a fire`, or `two men were hurt`, and not `the fire`."""
    head = prose.head_of(harm)
    heads = [head] if prose.tags[head].startswith("NN") else []
    heads += [
        prose.head_of(one) for one in harm.arguments or () if one.role == "patient" and not heads
    ]
    for token in heads:
        marks = [
            prose.words[at]
            for at in prose.children[token]
            if prose.relations[at] in ("det", "poss", "nummod")
        ]
        if marks and _KNOWN.isdisjoint(marks):
            return True
    return False


def _resumed(setting: _Setting, settings: list[_Setting], current: int) -> int:
    """The part that a sentence points back to, or else the current one."""

    def likeness(number: int) -> tuple[int, bool]:
        known = settings[number]
        shared = (
            setting.names & known.names,
            setting.towns & known.towns,
            setting.streets & known.streets,
        )
        return 2 * sum(map(bool, shared)) - setting.differences(known), number == current

    return max(range(len(settings)), key=likeness)
