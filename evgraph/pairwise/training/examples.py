"""Annotated documents as training sees them: the mentions found, with their gold chains."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evgraph.arrays import Flags, Ints
from evgraph.document import Document
from evgraph.pairwise.features.pairs import Pairs, PairType
from evgraph.pairwise.mentions.instance import Instance, is_event, is_event_type
from evgraph.pairwise.mentions.table import head_or_span
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.resolvers.pruner import PrunedMentions
from evgraph.text.parse import Parse
from evgraph.text.parser import Parser

_NONE = -1


@dataclass(frozen=True)
class LabelledDocument:
    """One annotated document.

    Attributes:
        instance: Its document has only the event mentions, and no corrections.
        events, objects: For each mention that is found, its chain of that kind, or -1.
        eventive: Whether it names an event, even one that is mentioned once.
    """

    instance: Instance
    parse: Parse
    pruned: PrunedMentions
    events: Ints
    objects: Ints
    eventive: Flags

    @cached_property
    def reach(self) -> Ints:
        """For each mention, how many mentions back the last one of its chain is, or 0."""
        chains = np.where(self.events == _NONE, self.objects, self.events)
        order = np.argsort(chains, kind="stable")
        follows = (np.diff(chains[order]) == 0) & (chains[order[1:]] != _NONE)
        reach = np.zeros(len(chains), int)
        reach[order[1:]] = np.diff(order) * follows
        return reach

    def coreferent(self, pair_type: PairType, pairs: Pairs) -> Flags:
        antecedents, anaphors = pairs.both(self.events if pair_type.events else self.objects)
        return (antecedents == anaphors) & (anaphors != _NONE)


def make_examples(documents: Iterable[Document], recipe: PairwiseRecipe) -> list[LabelledDocument]:
    parser = Parser(recipe.pipeline)
    return [_example(document, parser.parse_cached(document), recipe) for document in documents]


def _example(document: Document, parse: Parse, recipe: PairwiseRecipe) -> LabelledDocument:
    gold = [mention for mention in document.mentions or [] if is_event(mention, recipe)]
    instance = Instance(replace(document, mentions=gold, corrections=()), parse, recipe)
    events, objects = np.full((2, len(instance.mentions)), _NONE)
    eventive = np.zeros(len(instance.mentions), bool)
    for number, chain in enumerate(document.chains):
        for mention in chain:
            if (found := instance.mentions.locate(head_or_span(mention))) is None:
                continue
            event = is_event(mention, recipe)
            eventive[found] |= event or is_event_type(mention.attributes.get("entity_type"), recipe)
            chains = events if event else objects
            if len(chain) > 1 and chains[found] == _NONE:
                chains[found] = number
    unpruned = PrunedMentions(instance.mentions, instance.allowed)
    return LabelledDocument(instance, parse, unpruned, events, objects, eventive)
