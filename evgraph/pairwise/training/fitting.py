"""Training the classifiers in turn, each on the others' results for documents they never saw."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import compress

import numpy as np

from evgraph.learn.convex import fit_linear, logistic_losses
from evgraph.pairwise.features.description import describe
from evgraph.pairwise.features.pairs import (
    PairType,
    closest_instances,
    event_pair_types,
    object_pair_types,
)
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.resolvers.pruner import MentionPruner, name_counts
from evgraph.pairwise.resolvers.resolver import PairEncoder, Resolver
from evgraph.pairwise.resolvers.system import System, stack_objects
from evgraph.pairwise.training.examples import LabelledDocument
from evgraph.pairwise.training.svm import TrainingPairs, fit_resolver

_PRUNER_FOLDS = 4
_LEAST_COUNT = 3  # of a pruner's feature

log = logging.getLogger(__name__)


def fit_system(
    examples: list[LabelledDocument],
    recipe: PairwiseRecipe,
    seed: int,
    report: Callable[[str], None],
) -> System:
    pruner, examples = fit_pruner(examples, recipe)
    objects: list[Resolver] = []
    if recipe.competing.enabled:
        report("Training the object resolvers")
        first, second = divide(examples, recipe.competing.share, np.random.default_rng(seed))
        objects = fit_objects(first, second, recipe, seed)
        if recipe.competing.swap:
            fit_objects(second, first, recipe, seed)
        else:
            examples = second
    events = []
    for pair_type in event_pair_types(recipe):
        report(f"Training the {pair_type.name} resolver")
        events.append(fit_pair_type(pair_type, examples, recipe, seed))
    if not any(resolver.flat.any() for resolver in events):
        log.warning("No event resolver had enough pairs of both classes to learn. Add documents.")
    return System(recipe, pruner, objects, events)


def divide(
    examples: list[LabelledDocument], share: float, random: np.random.Generator
) -> tuple[list[LabelledDocument], list[LabelledDocument]]:
    """A random share of the documents, which is never all of them, and the rest."""
    count = len(examples)
    chosen = random.permutation(count) < min(max(round(share * count), 1), count - 1)
    return list(compress(examples, chosen)), list(compress(examples, ~chosen))


def fit_pruner(
    examples: list[LabelledDocument], recipe: PairwiseRecipe
) -> tuple[MentionPruner | None, list[LabelledDocument]]:
    """The pruner, and each document as pruned by one that lacks its fold."""
    if not recipe.screen.enabled:
        return None, examples
    descriptions = [describe(example.instance.mentions) for example in examples]
    names = [of_mention for description in descriptions for of_mention in description.names]
    counts = Counter(name for of_mention in names for name in of_mention)
    kept = sorted({"bias", *(name for name, count in counts.items() if count >= _LEAST_COUNT)})
    rows = {name: row for row, name in enumerate(kept)}
    named, vectors = name_counts(names, rows), np.vstack([one.vectors for one in descriptions])
    kinds = np.concatenate([example.instance.mentions.kinds for example in examples])
    chained = np.concatenate([example.events >= 0 for example in examples])
    eventive = np.concatenate([example.eventive for example in examples])
    folds = np.arange(len(examples)) % _PRUNER_FOLDS
    mention_folds = folds.repeat([len(description.names) for description in descriptions])

    def fit(held_out: int) -> MentionPruner:
        columns = []
        for kind, labels in [*((kind, chained) for kind in Kind), (Kind.NP, eventive)]:
            chosen = kinds == kind  # every fold has the same rows, and so the same compiled loss
            seen = (mention_folds[chosen] != held_out).astype(np.float32)
            inputs, data = [named[chosen], vectors[chosen]], (labels[chosen], 0, seen)
            l2 = 1 / recipe.screen.c
            columns.append(fit_linear(inputs, logistic_losses, data, l2=l2, importance=seen))
        return MentionPruner(rows, *map(np.column_stack, zip(*columns, strict=True)))

    whole, least = fit(-1), recipe.screen.least_probability
    pruners = [fit(fold) for fold in np.unique(folds)] if len(examples) > 1 else [whole]
    return whole, [
        replace(example, pruned=pruners[fold].prune(example.instance, description, least))
        for example, description, fold in zip(examples, descriptions, folds, strict=True)
    ]


def fit_objects(
    seen: list[LabelledDocument], unseen: list[LabelledDocument], recipe: PairwiseRecipe, seed: int
) -> list[Resolver]:
    """Object resolvers from some documents, whose results are noted in the others."""
    types = object_pair_types(recipe)
    objects = [fit_pair_type(pair_type, seen, recipe, seed) for pair_type in types]
    for example in unseen:
        stack_objects(objects, example.pruned)
    return objects


def fit_pair_type(
    pair_type: PairType, examples: list[LabelledDocument], recipe: PairwiseRecipe, seed: int
) -> Resolver:
    encoder, documents = PairEncoder(pair_type, recipe), []
    for example in examples:
        pairs, rows = encoder.table(example.pruned)
        coreferent = example.coreferent(pair_type, pairs)
        if recipe.instances == "closest" and pair_type.events:
            chosen = closest_instances(pairs, coreferent, example.reach)
            pairs, rows, coreferent = pairs[chosen], rows[chosen], coreferent[chosen]
        documents.append(TrainingPairs(example.instance.mentions, pairs, rows, coreferent))
    return fit_resolver(encoder, documents, recipe.svm, seed)
