"""An article and its chains, in the form in which they are compared with others."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import pairwise

import numpy as np
from dateutil.relativedelta import relativedelta

from evgraph.across.terms import BUCKETS, Bags, TextTerms, combined, term, terms_of
from evgraph.arrays import Floats, Ints
from evgraph.document import MAIN_SALIENCE, Argument, Document, Mention, Span
from evgraph.model.notes import Notes, head_tokens
from evgraph.text import wordnet
from evgraph.text.addresses import ADDRESS, street_words
from evgraph.text.dates import publication_date, weekday_in
from evgraph.text.numbers import number_in

MOST_CHAINS = 150
"""Of an article, that are compared with others. The rest are events of their own."""

VECTORS = ("word", "trigger", "context")

_UNLIKE_CAUSES = {"accident", "attack", "disaster", "fire"}
_PLACED_IN = re.compile(r"\s+(?:in|near|outside)\s+")
_OPENING = 500  # characters
_LEAD, _WINDOW = 60, 4  # words
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Profile:
    """Attributes:
    chains: Each one's mentions, by their places in the document's. Given mentions may follow a
        finer scheme than the model's, so their chains are split by wording, and linked again.
    compared: How many of the chains, from the first, take part.
    event_vectors: What each `EventNetwork` has made of them.
    """

    def __init__(self, document: Document, notes: Notes, *, given: bool) -> None:
        self.document, self.notes, self.given = document, notes, given
        self.mentions = document.mentions or []
        self.name, self.corrections = document.id or "", document.corrections
        self.digest = hashlib.sha256(ascii((document.text, document.date)).encode()).hexdigest()
        self.published = document.date or publication_date(document.text)
        self.words = TextTerms.of(document.text)
        self.event_vectors: dict[int, Floats] = {}
        stated = {
            mention.chain
            for correction in document.corrections
            for mention in self.mentions
            if correction.same_as == (mention.start, mention.end) and not correction.document
        }
        chains: dict[object, list[int]] = {}
        for place in sorted(range(len(self.mentions)), key=lambda at: self.mentions[at].start):
            mention = self.mentions[place]
            is_split = given and mention.chain not in stated and len(self.mentions) <= MOST_CHAINS
            words = (
                (mention.text.lower(), *_argument_terms([mention], "patient")) if is_split else ()
            )
            key = place if mention.chain is None else (mention.chain, words)
            chains.setdefault(key, []).append(place)
        self.chains = list(chains.values())
        self.compared = min(len(self.chains), MOST_CHAINS)
        if len(self.chains) > MOST_CHAINS:
            self.chains.sort(key=self._importance, reverse=True)

    def with_events(self, events: Sequence[str]) -> Document:
        """The document, given the event of each chain."""
        by_place = {
            at: event for chain, event in zip(self.chains, events, strict=True) for at in chain
        }
        mentions = [replace(one, event=by_place[at]) for at, one in enumerate(self.mentions)]
        return replace(self.document, mentions=mentions)

    def chain_at(self, start: int, end: int) -> int | None:
        for number, chain in enumerate(self.chains):
            if any(self.mentions[at].start < end and start < self.mentions[at].end for at in chain):
                return number
        return None

    @cached_property
    def shingles(self) -> Ints:
        return self.words.shingles()

    @cached_property
    def article_bags(self) -> dict[str, Bags]:
        _, terms, is_name, is_number = self.words
        pairs = combined(terms[:-1], terms[1:])
        mains = [self.mentions[at] for chain in self.main_chains for at in self.chains[chain]]
        bags: dict[str, Iterable[int]] = {
            "words": terms,
            "pairs of words": pairs,
            "opening words": terms[:_LEAD],
            "names": terms[is_name],
            "full names": pairs[is_name[:-1] & is_name[1:]],
            "numbers": np.append(terms[is_number], pairs[is_number[:-1]]),
            "weekdays": terms[np.isin(terms, list(map(term, _WEEKDAYS)))],
            "main types": [term(mention.type or "") for mention in mains],
            "main arguments": _argument_terms(mains, None),
        }
        return {name: Bags.of([bag]) for name, bag in bags.items()}

    @property
    def counted_terms(self) -> Ints:
        """Those whose rarity matters."""
        return np.union1d(*(self.article_bags[name].terms for name in ("words", "pairs of words")))

    @cached_property
    def chain_bags(self) -> dict[str, Bags]:
        notes, mentions, (starts, terms, is_name, _) = self.notes, self.mentions, self.words

        def sentence(at: int) -> slice:
            if not notes.sentences:
                return slice(0)
            return self.words.within(*notes.sentences[notes.sentence_at(mentions[at].start)])

        def window(at: int) -> Ints:
            word, whole = int(np.searchsorted(starts, mentions[at].start)), sentence(at)
            before = terms[max(word - _WINDOW, whole.start or 0) : word]
            return np.append(before, terms[word + 1 : min(word + 1 + _WINDOW, whole.stop)])

        of_mentions: dict[str, Callable[[int], Iterable[int]]] = {
            "stem": lambda at: [term(notes.stems[at])],
            "spelling": lambda at: terms_of(mentions[at].text),
            "form": lambda at: [term(f"{mentions[at].text}.")],
            "meaning": lambda at: _synsets(notes.stems[at]),
            "type": lambda at: [term(mentions[at].type or "")],
            "status": lambda at: [term(mentions[at].attributes.get("status", ""))],
            "sentences": lambda at: terms[sentence(at)],
            "names nearby": lambda at: terms[sentence(at)][is_name[sentence(at)]],
            "words nearby": window,
            "neighbours": lambda at: map(term, notes.neighbours[at]),
            "arguments": lambda at: _argument_terms([mentions[at]], None),
            "agent": lambda at: _argument_terms([mentions[at]], "agent"),
            "patient": lambda at: _argument_terms([mentions[at]], "patient"),
            "place": lambda at: _argument_terms([mentions[at]], "place"),
        }
        return {
            name: Bags.of([[one for at in chain for one in bag(at)] for chain in self._chains])
            for name, bag in of_mentions.items()
        }

    @cached_property
    def vectors(self) -> dict[str, Floats]:
        """Of unit length. Empty if the model gave none."""
        found = {}
        for name in self.notes.vectors.keys() & VECTORS:
            rows = _unit(self.notes.unpacked(name))
            found[name] = _unit(np.array([rows[chain].sum(axis=0) for chain in self._chains]))
        return found

    @cached_property
    def cues(self) -> list[list[int]]:
        """For each mention, the terms of what marks its sense."""
        return list(map(self._cues, range(len(self.mentions))))

    def _cues(self, place: int) -> list[int]:
        mention, tree, head = self.mentions[place], self.notes.tree, self._heads[place]
        found = [f"words {mention.text}", f"stem {self.notes.stems[place]}"]
        found += [f"type {mention.type}", f"given {self.given}"]
        found += [f"role {one.role}" for one in mention.arguments or ()]
        found += [
            f"patient {one.text.rpartition(' ')[2]}" for one in _arguments([mention], "patient")
        ]
        if tree.starts:
            found += [f"relation {tree.relations[head]}", f"tag {tree.tags[head]}"]
            found += [
                f"{token - head} {self.document.text[tree.starts[token] : tree.ends[token]]}"
                for token in (head - 1, head + 1)
                if 0 <= token < len(tree.starts)
            ]
        return [term(f"{cue}.") for cue in found]

    @cached_property
    def facts(self) -> dict[str, Floats]:
        """A number for each chain, or NaN."""
        rows = [
            self._facts(chain, stem)
            for chain, (stem, _, _) in zip(self._chains, self.labels, strict=True)
        ]
        table = np.array(rows, np.float64).reshape(len(rows), len(_FACTS))
        return dict(zip(_FACTS, table.T, strict=True))

    @cached_property
    def labels(self) -> list[tuple[str, str, str]]:
        """Each chain's commonest stem, type and word."""
        return [
            (
                _commonest(self.notes.stems[at] for at in chain) or "",
                _commonest(self.mentions[at].type for at in chain) or "",
                _commonest(self.mentions[at].text.lower() for at in chain) or "",
            )
            for chain in self._chains
        ]

    @cached_property
    def main_chains(self) -> list[int]:
        """The most salient first."""
        saliences = np.nan_to_num(self.facts["salience"])
        order = np.lexsort((-self.facts["size"], -saliences.round(1))).tolist()
        return [chain for chain in order if saliences[chain] >= MAIN_SALIENCE] or order[:1]

    @cached_property
    def main_days(self) -> dict[str, float]:
        """The day of the first main event of each type that has one."""
        first, last = self.facts["first day"], self.facts["last day"]
        dated = [chain for chain in self.main_chains if first[chain] == last[chain]]
        return {self.labels[chain][1]: first[chain] for chain in reversed(dated)}

    @cached_property
    def main_places(self) -> list[set[int]]:
        """The terms of each named place at which a main event is said to be."""
        spans = self._main_arguments("place")
        # `a mill in Leeds` may have only the mill as its argument.
        links = filter(None, (_PLACED_IN.match(self.document.text, end) for _, end in spans))
        spans = [*spans, *((link.end(), link.end() + 1) for link in links)]
        return self._names_in(spans, ("GPE", "LOC"))

    @cached_property
    def main_people(self) -> list[set[int]]:
        """Likewise, of each named person to whom one happened."""
        return self._names_in(self._main_arguments("patient"), ("PERSON",))

    @cached_property
    def leading_names(self) -> set[int]:
        """The last word of each name that recurs, and has a part in a main event."""
        spans = self._main_arguments("patient") + self._main_arguments("agent")
        names = (
            terms_of(self.document.text[start:end].removesuffix("'s"))
            for start, end, kind in self.notes.entities
            if kind == "PERSON" and any(first < end and start < last for first, last in spans)
        )
        return {name[-1] for name in names if name and (self.words.terms == name[-1]).sum() > 1}

    @cached_property
    def types(self) -> set[str | None]:
        return {mention.type for mention in self.mentions}

    @cached_property
    def main_causes(self) -> set[str]:
        return {self.labels[chain][1] for chain in self.main_chains} & _UNLIKE_CAUSES

    @cached_property
    def opening_streets(self) -> set[int]:
        found = ADDRESS.finditer(self.document.text[:_OPENING])
        return {term(word) for address in found for word in street_words(address[0])}

    @cached_property
    def regions(self) -> dict[str, set[int]]:
        """For each place that is written as `Dayton, Ohio`, the terms of the wider one."""
        text, places = self.document.text, [at for at in self.notes.entities if at[2] == "GPE"]
        return {
            text[start:end].casefold(): set(terms_of(text[first:last]))
            for (start, end, _), (first, last, _) in pairwise(places)
            if text[end:first] == ", "
            and start < _OPENING
            and last - first > 3
            and text[last - 1] != "."
        }

    @cached_property
    def surnames(self) -> set[int]:
        text = self.document.text
        names = (
            terms_of(text[start:end])
            for start, end, kind in self.notes.entities
            if kind == "PERSON"
        )
        return {name[-1] for name in names if len(name) > 1}

    @cached_property
    def vocabulary(self) -> frozenset[int]:
        return frozenset(self.words.terms.tolist())

    @cached_property
    def _heads(self) -> list[int]:
        return head_tokens(self.mentions, self.notes.tree.starts)

    @property
    def _chains(self) -> list[list[int]]:
        return self.chains[: self.compared]

    def _importance(self, chain: list[int]) -> tuple[bool, int]:
        return any((self.mentions[at].salience or 0) >= MAIN_SALIENCE for at in chain), len(chain)

    def _main_arguments(self, role: str) -> list[Span]:
        mains = [self.mentions[at] for chain in self.main_chains for at in self.chains[chain]]
        return [(one.start, one.end) for one in _arguments(mains, role)]

    def _names_in(self, spans: list[Span], kinds: tuple[str, ...]) -> list[set[int]]:
        return [
            set(terms_of(self.document.text[start:end]))
            for start, end, kind in self.notes.entities
            if kind in kinds and any(first < end and start < last for first, last in spans)
        ]

    def _facts(self, chain: list[int], stem: str) -> tuple[float | None, ...]:
        mentions, notes = [self.mentions[at] for at in chain], self.notes
        times = _arguments(mentions, "time")
        value = _commonest(one.value for one in times if one.value and len(one.value) == 10)
        first, last = days_of(value or _commonest(one.value for one in times))
        weekday = _commonest(weekday_in(one.text) for one in times)
        counts = [number_in(one.text) for one in _arguments(mentions, "patient")]
        saliences = [one.salience for one in mentions if one.salience is not None]
        relations = [notes.tree.relations[self._heads[at]] for at in chain if notes.tree.starts]
        statuses = [one.attributes.get("status") for one in mentions]
        classes = [notes.classes[at] for at in chain]
        return (
            len(chain),
            max(saliences, default=None),
            max(1.0 if one.probability is None else one.probability for one in mentions),
            notes.sentence_at(mentions[0].start),
            term(mentions[0].chain or str(chain[0])),
            first,
            last,
            _WEEKDAYS.index(weekday) if weekday else (first - 1) % 7 if value and first else None,
            max(filter(None, counts), default=None),
            term(stem),
            len(mentions[0].text.split()),
            statuses.count("generic") / len(chain),
            statuses.count("happened") / len(chain),
            classes.count("PRON") / len(chain),
            classes.count("VERB") / len(chain),
            relations.count("ROOT") / len(chain),
            sum(relation in ("compound", "amod") for relation in relations) / len(chain),
        )


_FACTS = (
    *("size", "salience", "probability", "sentence", "chain", "first day", "last day"),
    *("weekday", "count", "stem", "words"),
    *("generic", "happened", "pronoun", "verb", "root", "modifier"),
)


def _arguments(mentions: Iterable[Mention], role: str | None) -> list[Argument]:
    found = (argument for mention in mentions for argument in mention.arguments or ())
    return [argument for argument in found if role in (None, argument.role.lower())]


def _argument_terms(mentions: Iterable[Mention], role: str | None) -> list[int]:
    return [
        one
        for argument in _arguments(mentions, role)
        for one in terms_of(
            argument.text if argument.role == "time" else argument.value or argument.text
        )
    ]


def _synsets(stem: str) -> list[int]:
    verb, noun = (wordnet.senses(stem, verb=is_verb) for is_verb in (True, False))
    near = (*verb.synsets, *verb.ancestors[:1], *noun.synsets, *noun.verbs, *noun.ancestors[:1])
    return [synset % BUCKETS for synset in near]


def _commonest(labels: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, labels))
    return max(counts, key=counts.__getitem__, default=None)


def days_of(value: str | None) -> tuple[int | None, int | None]:
    """The first and last day of an ISO day, month or year."""
    if not value or not re.fullmatch(r"[12]\d{3}(-\d\d){0,2}", value):
        return None, None
    try:
        first = date.fromisoformat(f"{value}-01-01"[:10])
    except ValueError:
        return None, None
    length = relativedelta(**{{4: "years", 7: "months", 10: "days"}[len(value)]: 1})
    return first.toordinal(), (first + length).toordinal() - 1


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
