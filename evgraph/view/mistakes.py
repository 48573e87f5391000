"""A model's errors, in those classes of Lu and Ng's §4.4 that gold annotation can tell apart."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from evgraph.document import Document, Mention
from evgraph.model.analysis import Analysis
from evgraph.scoring.pairing import pair_mentions
from evgraph.scoring.protocol import NOT_ANNOTATED, Nugget, Protocol, reduced


class MistakeClass(NamedTuple):
    side: str
    title: str
    meaning: str


CLASSES = {
    "erroneous": MistakeClass(
        "Precision", "Erroneous trigger", "No gold mention is left for these words."
    ),
    "mistyped": MistakeClass("Precision", "Mistyped trigger", "The words are right, the type not."),
    "extent": MistakeClass(
        "Precision", "Wrong extent", "The model's mention and the gold one overlap, but differ."
    ),
    "link-trigger": MistakeClass(
        "Precision",
        "Link to a wrong trigger",
        "One end is erroneous, mistyped or of the wrong extent.",
    ),
    "link-wrong": MistakeClass(
        "Precision", "Link across events", "Both mentions are right, but not one event."
    ),
    "missing": MistakeClass("Recall", "Missing trigger", "A gold mention that was not found."),
    "unlinked-trigger": MistakeClass(
        "Recall",
        "Link lost with a trigger",
        "The mention, or every earlier one of its event, was not found as annotated.",
    ),
    "unlinked-same": MistakeClass(
        "Recall", "Missed link, same words", "Both mentions were found, and are worded alike."
    ),
    "unlinked-different": MistakeClass(
        "Recall", "Missed link, different words", "Both mentions were found, but worded otherwise."
    ),
}


class Place(NamedTuple):
    """A mention's index among the model's or, for one that the model lacks, the gold ones."""

    gold: bool
    number: int


@dataclass(frozen=True)
class Mistake:
    """Attributes:
    kind: A key of `CLASSES`.
    other: The link's earlier end, or the gold mention that this one should have been.
    pruned: The rule that kept the right answer out of the graph, if one did.
    """

    kind: str
    at: Place
    other: Place | None = None
    pruned: str | None = None


class GoldComparison:
    """A model's output beside the gold annotation, with mentions paired as the scorer pairs them.

    A `guess` is the index of one of the model's mentions, and a `target` that of a gold one.

    Args:
        analysis: Without it, nothing is known of pruning.

    Attributes:
        places: Where each scored gold mention shows: as the model's mention that it pairs with,
            or as itself.
        gold_chains: The gold mentions of each event, by index and in text order.
    """

    def __init__(
        self,
        found: Document,
        gold: Document,
        protocol: Protocol,
        analysis: Analysis | None = None,
    ) -> None:
        self._found, self.gold_mentions = found.mentions or [], gold.mentions or []
        self._analysis = analysis
        candidates = analysis.candidates if analysis else []
        self._domains = {candidate.span: candidate.types for candidate in candidates}
        wanted, given = (protocol.nuggets(document, gold.regions) for document in (gold, found))
        self._wanted = {nugget.place: nugget for nugget in wanted}
        self._given = {nugget.place: nugget for nugget in given}
        self._partners, self._near = _pair(wanted, given, protocol)
        self._right = {
            guess: target
            for guess, target in self._partners.items()
            if not protocol.typed
            or self._wanted[target].type in (NOT_ANNOTATED, self._given[guess].type)
        }
        self._found_as = {target: guess for guess, target in self._right.items()}
        self.places = {number: Place(True, number) for number in self._wanted}
        self.places |= {target: Place(False, guess) for guess, target in self._partners.items()}
        self.gold_chains = _chains(wanted)
        self.mistakes = [*self._triggers(), *self._wrong_links(), *self._missed_links()]

    def _triggers(self) -> Iterator[Mistake]:
        for guess in self._given:
            at = Place(False, guess)
            if (target := self._near.get(guess)) is not None:
                yield Mistake("extent", at, self.places[target], self._pruned(target))
            elif guess not in self._partners:
                yield Mistake("erroneous", at)
            elif guess not in self._right:
                yield Mistake("mistyped", at, None, self._pruned_type(guess))
        overlapped = set(self._near.values())
        for target, place in self.places.items():
            if place.gold and target not in overlapped:
                yield Mistake("missing", place, None, self._pruned(target))

    def _wrong_links(self) -> Iterator[Mistake]:
        """Each mention answers for one link: to its antecedent, or to the one before it."""
        for chain in _chains(list(self._given.values())):
            by_id = {
                self._found[guess].id: guess for guess in chain if self._found[guess].id is not None
            }
            for before, guess in pairwise(chain):
                earlier = by_id.get(self._found[guess].antecedent, before)
                ends = Place(False, guess), Place(False, earlier)
                if guess not in self._right or earlier not in self._right:
                    yield Mistake("link-trigger", *ends)
                elif len({self._wanted[self._right[end]].chain for end in (guess, earlier)}) > 1:
                    yield Mistake("link-wrong", *ends)

    def _missed_links(self) -> Iterator[Mistake]:
        """A gold mention is linked if it shares a chain with any earlier one of its event."""
        for chain in self.gold_chains:
            mates: list[int] = []  # the earlier ones that were found
            reached: set[str | int] = set()
            for rank, target in enumerate(chain):
                guess = self._found_as.get(target)
                if rank and (guess is None or not mates):
                    lost = [target] if guess is None else chain[:rank]
                    rules = [self._pruned(number) for number in lost]
                    ends = self.places[target], self.places[chain[rank - 1]]
                    yield Mistake("unlinked-trigger", *ends, rules[-1] if all(rules) else None)
                elif guess is not None and mates and self._given[guess].chain not in reached:
                    yield self._missed_link(guess, mates)
                if guess is not None:
                    mates.append(guess)
                    reached.add(self._given[guess].chain)

    def _missed_link(self, guess: int, mates: list[int]) -> Mistake:
        mention = self._found[guess]
        alike = [mate for mate in mates if _words(self._found[mate]) == _words(mention)]
        kind = "unlinked-same" if alike else "unlinked-different"
        earlier = (alike or mates)[-1]
        rule = self._rule(mention, self._found[earlier])
        if not all(self._rule(mention, self._found[mate]) for mate in reversed(mates)):
            rule = None
        return Mistake(kind, Place(False, guess), Place(False, earlier), rule)

    def _pruned(self, gold_number: int) -> str | None:
        missed = self.places[gold_number].gold
        return self._rule(self.gold_mentions[gold_number]) if missed else None

    def _pruned_type(self, guess: int) -> str | None:
        mention, wanted = self._found[guess], self.gold_mentions[self._partners[guess]].type
        domain = self._domains.get((mention.start, mention.end))
        # A combined subtype's name holds those of its parts.
        if domain and not any(reduced(wanted) in reduced(name) for name in domain):
            return f"{wanted} is not among the subtypes that were kept for these words"
        return None

    def _rule(self, mention: Mention, earlier: Mention | None = None) -> str | None:
        antecedent = (earlier.start, earlier.end) if earlier else None
        span = mention.start, mention.end
        return self._analysis.explain(span, antecedent).pruned if self._analysis else None


def _pair(
    wanted: list[Nugget], given: list[Nugget], protocol: Protocol
) -> tuple[dict[int, int], dict[int, int]]:
    """For the model's mentions, the gold ones that match and those that only overlap."""
    matching: dict[int, int] = {}
    overlapping: dict[int, int] = {}
    rounds = [("type", matching)] * protocol.typed + [("plain", matching), ("plain", overlapping)]
    for setting, pairs in rounds:
        for pair in pair_mentions(wanted, given)[setting]:
            if pair.dice >= protocol.threshold or pairs is overlapping:
                pairs[given[pair.system].place] = wanted[pair.gold].place
        taken = set(pairs.values())
        wanted = [nugget for nugget in wanted if nugget.place not in taken]
        given = [nugget for nugget in given if nugget.place not in pairs]
    return matching, overlapping


def _chains(nuggets: list[Nugget]) -> list[list[int]]:
    chains = defaultdict(list)
    for nugget in sorted(nuggets, key=lambda nugget: nugget.span):
        chains[nugget.chain].append(nugget.place)
    return list(chains.values())


def _words(mention: Mention) -> list[str]:
    return mention.text.casefold().split()
