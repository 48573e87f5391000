"""One document to resolve, with what its user has stated: given mentions and corrections."""

from dataclasses import dataclass, field

import numpy as np

from evgraph.document import Document, Mention, Span
from evgraph.model.corrections import Constraints, check_words, read_constraints
from evgraph.model.evaluation import require_mentions
from evgraph.pairwise.clustering.links import Links
from evgraph.pairwise.features.pairs import Pairs
from evgraph.pairwise.mentions.passage import Passage
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.resolvers.system import Reading, System
from evgraph.pairwise.training.examples import is_event
from evgraph.text.parse import Parse

TYPE = "event"


@dataclass(frozen=True)
class Instance:
    """A document, parsed, and what is stated of it.

    Attributes:
        given: No mentions are sought besides those stated.
        stated: The mentions that the output must have, by their numbers in the passage. One that
            no resolver can judge, such as a second with the same head, has a number beyond those.
    """

    document: Document
    passage: Passage
    given: bool = False
    stated: dict[int, Mention] = field(default_factory=dict)
    constraints: Constraints = field(default_factory=Constraints)

    @classmethod
    def of(
        cls, document: Document, parse: Parse, recipe: PairwiseRecipe, *, given: bool
    ) -> "Instance":
        constraints = read_constraints(document, [TYPE])
        check_words(document, constraints, parse)
        if given:
            require_mentions(document, "linking given mentions")
            mentions = constraints.applied_to(document).mentions or []
        else:
            mentions = [Mention(*span, type=kind) for span, kind in constraints.events.items()]
        passage = Passage(document, parse, gold_trees=recipe.trees == "gold", stated=mentions)
        # A file may list its objects too. One whose types are all its own lists only events.
        mixed = any(
            own.type == "object" or (own.type and is_event(own, recipe)) for own in mentions
        )
        stated: dict[int, Mention] = {}
        for place, (mention, number) in enumerate(zip(mentions, passage.stated, strict=True)):
            named = (mention.start, mention.end) in constraints.events
            event = named or not (mixed and mention.type) or is_event(mention, recipe)
            if number is None or number in stated or not event:
                number = len(passage) + place
            stated[number] = mention
        return cls(document, passage, given, stated, constraints)

    def span(self, number: int) -> Span:
        own = self.stated.get(number)
        return (own.start, own.end) if own else self.passage.mentions.span(number)

    def numbers(self) -> dict[Span, int]:
        """Those of the stated mentions."""
        return {self.span(number): number for number in reversed(self.stated)}

    def denies(self, number: int) -> bool:
        head = self.passage.mentions.head_span(number)
        return number not in self.stated and self.constraints.denies(self.span(number), head)

    def reading(self, system: System) -> Reading:
        known = [number for number in self.stated if number < len(self.passage)]
        reading = system.read(self.passage, known, only=self.given)
        if self.constraints:
            for number in np.flatnonzero(reading.active).tolist():
                reading.active[number] = not self.denies(number)
        return reading

    def stated_links(self) -> Links:
        """A confidence of 1 or 0 for each pair that a correction names."""
        numbers, same = self.numbers(), self.constraints.same
        pairs = [[numbers[span] for span in pair] for pair in (*same, *self.constraints.different)]
        confidences = (np.arange(len(pairs)) < len(same)).astype(float)
        return Links(Pairs(*np.array(pairs, int).reshape(-1, 2).T), confidences)
