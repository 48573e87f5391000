"""One document to resolve. Given mentions and corrections are read here, and nowhere later."""

from dataclasses import replace

import numpy as np

from evgraph.document import Document, Mention, Span
from evgraph.formats.core.offsets import pieces_of, words_at
from evgraph.model.corrections import Chains, check_words, read_constraints
from evgraph.model.evaluation import require_mentions
from evgraph.pairwise.mentions.table import Mentions, head_or_span
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.text.parse import Parse

TYPE = "event"


class Instance:
    """A document's mentions, and what its user has stated of them.

    Attributes:
        given: No mentions are sought besides those stated.
        stated: The mentions that the output must have, by number. One that no resolver can judge,
            such as a second with the same head, has a number beyond those of `mentions`.
        numbers: Those of the stated mentions, by span.
        stated_pairs: Whether two of them, the earlier first, are the same event.
        known, allowed: For each of `mentions`, that it is an event, and that it may be one.
    """

    def __init__(
        self, document: Document, parse: Parse, recipe: PairwiseRecipe, *, given: bool = False
    ) -> None:
        self.document, self.given = document, given
        self._constraints = constraints = read_constraints(document, [TYPE])
        check_words(document, constraints, parse)
        if given:
            require_mentions(document, "linking given mentions")
            stated = constraints.applied_to(document).mentions or []
        else:
            stated = [Mention(*span, type=kind) for span, kind in constraints.events.items()]
        mentions = Mentions(document, parse, gold_trees=recipe.trees == "gold", stated=stated)
        self.mentions = mentions

        # A file may list its objects too. One with none of the recipe's types lists only events.
        mixed = any(one.type == "object" or (one.type and is_event(one, recipe)) for one in stated)
        self.stated: dict[int, Mention] = {}
        for place, mention in enumerate(stated):
            named = (mention.start, mention.end) in constraints.events
            event = named or not (mixed and mention.type) or is_event(mention, recipe)
            number = mentions.locate(head_or_span(mention))
            if number is None or number in self.stated or not event:
                number = len(mentions) + place
            self.stated[number] = mention
        self.numbers = {self.span(number): number for number in reversed(self.stated)}
        self.stated_pairs = {
            (self.numbers[earlier], self.numbers[later]): same
            for pairs, same in ((constraints.same, True), (constraints.different, False))
            for earlier, later in pairs
        }
        self.known = np.isin(np.arange(len(mentions)), list(self.stated))
        self.allowed = self.known | (not given)
        for number in np.flatnonzero(self.allowed & ~self.known).tolist() if constraints else ():
            denied = constraints.denies(mentions.span(number), mentions.head_span(number))
            self.allowed[number] = not denied

    def span(self, number: int) -> Span:
        mention = self.stated.get(number)
        return (mention.start, mention.end) if mention else self.mentions.span(number)

    def chains(self) -> Chains:
        """The stated chains, which links may join as far as the corrections allow."""
        return Chains(self._constraints, self.numbers)

    def mention(self, number: int, probability: float) -> Mention:
        """A new mention for the output, with no link yet. A stated one keeps what it has."""
        text, words = self.document.text, self.mentions.words
        if (mention := self.stated.get(number)) is None:
            mention = Mention(*self.span(number), head=self.mentions.head_span(number))
        head = mention.head
        if head is None and (token := words.head(self.span(number))) is not None:
            start, end = int(words.parse.starts[token]), int(words.parse.ends[token])
            head = max(start, mention.start), min(end, mention.end)
        return replace(
            mention,
            text=mention.text or words_at(text, pieces_of(mention)),
            type=mention.type or TYPE,
            probability=probability if mention.probability is None else mention.probability,
            head=head,
            antecedent=None,
            link_probability=None,
        )


def is_event(mention: Mention, recipe: PairwiseRecipe) -> bool:
    return not recipe.event_types or is_event_type(mention.type, recipe)


def is_event_type(kind: str | None, recipe: PairwiseRecipe) -> bool:
    return (kind or "").casefold() in map(str.casefold, recipe.event_types)
