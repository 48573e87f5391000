"""Dividing an article among the incidents that it reports. The first is its main subject."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from evgraph.across.incidents.kinds import (
    CASUALTIES,
    CAUSES,
    CONSEQUENCES,
    CRIMES,
    core_type,
    took_place,
)
from evgraph.across.incidents.prose import Prose
from evgraph.across.profiles import days_of
from evgraph.digests import Digest
from evgraph.document import Mention
from evgraph.text.addresses import street_words
from evgraph.text.dates import weekday_in

_SEPARATE = re.compile(
    r"\ban? (?:separate|unrelated) (?:\w+ )?(?:incident|attack|\w+ing|crash|accident|fire)\b|"
    r"\bin another incident|"
    r"^\W*(?:separately|elsewhere)\b",
    re.IGNORECASE,
)
_EARLIER = re.compile(
    r"\b(?:last (?:year|month)|(?:years?|months?) (?:ago|earlier|before)|in (?:19|20)\d\d)\b", re.I
)
_KNOWN = {"the", "this", "that", "these", "those", "his", "her", "their", "its"}
_MARKS = ("det", "poss", "nummod")
_COMPARED = ("types", "towns", "streets", "weekdays")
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
    towns: set[str] = field(default_factory=set)
    streets: set[str] = field(default_factory=set)
    days: list[tuple[int, int]] = field(default_factory=list)
    weekdays: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)

    def add(self, other: "_Setting") -> None:
        for name in (*_COMPARED, "names"):
            getattr(self, name).update(getattr(other, name))
        self.days += other.days

    def days_from(self, other: "_Setting") -> int:
        """Positive if this is later. 0 if either is not known."""
        gaps = [max(a - d, 0) + min(b - c, 0) for a, b in self.days for c, d in other.days[:1]]
        return min(gaps, key=abs, default=0)

    def differences(self, other: "_Setting") -> int:
        """Another street counts twice."""
        types, towns, streets, weekdays = (
            bool(own and theirs and own.isdisjoint(theirs))
            for own, theirs in ((getattr(self, at), getattr(other, at)) for at in _COMPARED)
        )
        return types + towns + 2 * streets + bool(self.days_from(other) or weekdays)


def divide(prose: Prose) -> list[Part]:
    """Empty if the article reports no event."""
    mentions, by_sentence = prose.article.mentions, defaultdict(list)
    for place, mention in enumerate(mentions):
        by_sentence[prose.notes.sentence_at(mention.start)].append(place)
    parts, settings, current = [Part()], [_Setting()], 0
    for sentence in prose.body:
        inside = (mentions[at] for at in by_sentence[sentence])
        harms = [one for one in inside if one.type in CAUSES | CASUALTIES and took_place(one)]
        setting = _setting(prose, sentence, harms)
        if part := _opened(prose, sentence, harms, setting, settings):
            current = len(parts)
            parts.append(part)
            settings.append(_Setting())
        elif len(parts) > 1:
            current = _resumed(setting, settings, 0 if parts[current].is_background else current)
        parts[current].sentences.append(sentence)
        parts[current].mentions += by_sentence[sentence]
        settings[current].add(setting)
    return parts if core_type(mentions[at] for at in parts[0].mentions) else []


def _opened(
    prose: Prose, sentence: int, harms: list[Mention], setting: _Setting, known: list[_Setting]
) -> Part | None:
    """A new part, if the sentence tells of another incident than the known ones."""
    main = known[0]
    if not (harms and (main.types or main.towns or main.days)):
        return None
    if any(setting.names & other.names for other in known):
        return None
    words = prose.text[slice(*prose.notes.sentences[sentence])]
    is_earlier = setting.days_from(main) < -_RECENT
    is_recalled = is_earlier or bool(_EARLIER.search(words) and (main.days or main.weekdays))
    is_news = any(_introduces(prose, harm) for harm in harms)
    if is_recalled and is_news and (main.types or main.towns - setting.towns):
        return Part(is_background=True)
    is_unlike = is_news and all(setting.differences(other) > 1 for other in known)
    return Part() if is_unlike or _SEPARATE.search(words) else None


def keys_of(prose: Prose, parts: list[Part], former: Mapping[str, str]) -> list[tuple[str, str]]:
    """A lasting key for each part, and its opening. `former` has those of an earlier version."""
    spans = ([prose.notes.sentences[at] for at in part.sentences[:3]] for part in parts)
    openings = [ascii(" ".join(prose.text[slice(*at)] for at in part))[:400] for part in spans]
    seed = ascii((prose.text, prose.article.document.date))
    keys = [
        f"i{hashlib.sha256(f'{seed} {at}'.encode()).hexdigest()[:12]}" for at in range(len(parts))
    ]
    pairs = [
        (SequenceMatcher(None, opening.split(), old.split()).ratio(), place, key)
        for place, opening in enumerate(openings)
        for key, old in former.items()
    ]
    settled: dict[int, str] = {}
    for likeness, place, key in sorted(pairs, reverse=True):
        if (
            place not in settled
            and key not in settled.values()
            and (likeness > 0.3 or len(pairs) == 1)
        ):
            settled[place] = key
    return [(settled.get(at, keys[at]), opening) for at, opening in enumerate(openings)]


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
    proper = [(prose.words[at], prose.entities.get(at)) for at in tokens if prose.tags[at] == "NNP"]
    streets = (street_words(prose.text[slice(*span)]) for span in prose.addresses[sentence])
    times = [one for harm in harms for one in harm.arguments or () if one.role == "time"]
    days = [days_of(time.value) for time in times]
    return _Setting(
        # One deed is often several crimes.
        {"attack" if at.type in CRIMES else str(at.type) for at in harms if at.type in CAUSES},
        {word for word, kind in proper if kind == "GPE"},
        set().union(*streets) if harms else set(),
        [(first, last) for first, last in days if first and last],
        set(filter(None, (weekday_in(time.text) for time in times))),
        {word for word, kind in proper if kind == "PERSON"},
    )


def _introduces(prose: Prose, harm: Mention) -> bool:
    """Whether it is told as news: `a fire spread`, or `two men were hurt`, and not `the fire`."""
    head = prose.head_of(harm)
    if prose.tags[head].startswith("NN"):
        heads = [head] if prose.relations[head].startswith("nsubj") else []
    else:
        heads = [prose.head_of(one) for one in harm.arguments or () if one.role == "patient"]
    for token in heads:
        marks = {prose.words[at] for at in prose.children[token] if prose.relations[at] in _MARKS}
        if marks and marks.isdisjoint(_KNOWN):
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
