"""Training the classifiers in turn, each on the others' results for documents they never saw."""

import logging
from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from evgraph.pairwise.features.description import describe
from evgraph.pairwise.features.pairs import Mask, Task, closest_instances, event_tasks, object_tasks
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.resolvers.pruner import MentionPruner, fit_screens
from evgraph.pairwise.resolvers.resolver import Resolver
from evgraph.pairwise.resolvers.system import Reading, System, encoding_of, judge, note_objects
from evgraph.pairwise.training.examples import Example
from evgraph.pairwise.training.svm import Instances, fit_resolver

Lesson = tuple[Example, Reading]

_SCREEN_FOLDS = 4

log = logging.getLogger(__name__)


def fit_system(
    examples: Sequence[Example], recipe: PairwiseRecipe, seed: int, report: Callable[[str], None]
) -> System:
    screen, readings = fit_screen(examples, recipe)
    lessons = list(zip(examples, readings, strict=True))
    objects: list[Resolver] = []
    if recipe.competing.enabled:
        report("Training the object resolvers")
        reserved = reserve(len(lessons), recipe.competing.share, np.random.default_rng(seed))
        first, second = list(compress(lessons, reserved)), list(compress(lessons, ~reserved))
        objects = fit_objects(first, second, recipe, seed)
        if recipe.competing.swap:
            fit_objects(second, first, recipe, seed)
        else:
            lessons = second
    events = []
    for task in event_tasks(recipe):
        report(f"Training the {task.name} resolver")
        events.append(fit_task(task, lessons, recipe, seed))
    if not any(resolver.flat.any() for resolver in events):
        log.warning("No event resolver had enough pairs of both classes to learn. Add documents.")
    return System(recipe, screen, objects, events)


def reserve(count: int, share: float, random: np.random.Generator) -> Mask:
    """A random share of the documents, which is never all of them."""
    return random.permutation(count) < min(max(round(share * count), 1), count - 1)


def fit_screen(
    examples: Sequence[Example], recipe: PairwiseRecipe
) -> tuple[MentionPruner | None, list[Reading]]:
    """The screen, and each document as read by one that lacks its fold."""
    if not recipe.screen.enabled:
        return None, [Reading.of(own.passage) for own in examples]
    descriptions = [describe(own.passage) for own in examples]
    labels = [(own.events >= 0, own.eventive) for own in examples]
    folds = np.arange(len(examples)) % _SCREEN_FOLDS
    subsets = [folds >= 0, *(folds != fold for fold in np.unique(folds) if len(examples) > 1)]
    whole, *others = fit_screens(descriptions, labels, subsets, recipe.screen.c)
    return whole, [
        Reading.screened(
            own.passage,
            (others or [whole])[fold].log_odds(description),
            recipe.screen.least_probability,
        )
        for own, description, fold in zip(examples, descriptions, folds, strict=True)
    ]


def fit_objects(
    seen: Sequence[Lesson], unseen: Sequence[Lesson], recipe: PairwiseRecipe, seed: int
) -> list[Resolver]:
    """Object resolvers from some documents, whose results are noted in the others' readings."""
    objects = [fit_task(task, seen, recipe, seed) for task in object_tasks(recipe)]
    for _, reading in unseen:
        note_objects(reading, judge(objects, reading, recipe))
    return objects


def fit_task(task: Task, lessons: Sequence[Lesson], recipe: PairwiseRecipe, seed: int) -> Resolver:
    encoding = encoding_of(task, recipe)
    documents = []
    for example, reading in lessons:
        pairs, rows = reading.table(encoding, recipe)
        coreferent = example.coreferent(task, pairs)
        if recipe.instances == "closest" and task.events:
            chosen = closest_instances(pairs, coreferent, example.reach)
            pairs, rows, coreferent = pairs[chosen], rows[chosen], coreferent[chosen]
        documents.append(Instances(example.passage, pairs, rows, coreferent))
    return fit_resolver(encoding, documents, recipe.svm, seed)
