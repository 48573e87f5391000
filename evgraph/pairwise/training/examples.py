"""Annotated documents as training sees them: the system's own mentions, with their gold chains."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evgraph.arrays import Ints
from evgraph.document import Document, Mention
from evgraph.pairwise.features.pairs import Mask, Pairs, Task
from evgraph.pairwise.mentions.passage import Passage
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.text.parse import Parse
from evgraph.text.parser import Parser

_NONE = -1


@dataclass(frozen=True)
class Example:
    """One annotated document.

    Attributes:
        document: With only its event mentions.
        events, objects: For each of the passage's mentions, its chain of that kind, or -1.
        eventive: Whether it names an event, even one that is mentioned once.
    """

    document: Document
    parse: Parse
    passage: Passage
    events: Ints
    objects: Ints
    eventive: Mask

    @cached_property
    def reach(self) -> Ints:
        """For each mention, how many mentions back the last one of its chain is, or 0."""
        chains = np.where(self.events == _NONE, self.objects, self.events)
        order = np.argsort(chains, kind="stable")
        follows = (np.diff(chains[order]) == 0) & (chains[order[1:]] != _NONE)
        reach = np.zeros(len(chains), int)
        reach[order[1:]] = np.diff(order) * follows
        return reach

    def coreferent(self, task: Task, pairs: Pairs) -> Mask:
        chains = self.events if task.events else self.objects
        return (chains[pairs.antecedents] == chains[pairs.anaphors]) & (
            chains[pairs.anaphors] != _NONE
        )


def is_event(mention: Mention, recipe: PairwiseRecipe) -> bool:
    return not recipe.event_types or _listed(mention.type, recipe)


def make_examples(documents: Iterable[Document], recipe: PairwiseRecipe) -> list[Example]:
    parser = Parser(recipe.pipeline)
    return [_example(own, parser.parse_cached(own), recipe) for own in documents]


def _example(document: Document, parse: Parse, recipe: PairwiseRecipe) -> Example:
    passage = Passage(document, parse, gold_trees=recipe.trees == "gold")
    events, objects = np.full((2, len(passage)), _NONE)
    eventive = np.zeros(len(passage), bool)
    for number, chain in enumerate(document.chains):
        for mention in chain:
            if (own := passage.locate(mention.head or (mention.start, mention.end))) is None:
                continue
            event = is_event(mention, recipe)
            eventive[own] |= event or _listed(mention.attributes.get("entity_type"), recipe)
            chains = events if event else objects
            if len(chain) > 1 and chains[own] == _NONE:
                chains[own] = number
    mentions = [own for own in document.mentions or [] if is_event(own, recipe)]
    return Example(replace(document, mentions=mentions), parse, passage, events, objects, eventive)


def _listed(kind: str | None, recipe: PairwiseRecipe) -> bool:
    return (kind or "").casefold() in map(str.casefold, recipe.event_types)
