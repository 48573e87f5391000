"""The experiments behind Tables 2 to 6 of Chen et al. (2011), on repeated random splits."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress

import numpy as np
from rich.progress import Progress

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.experiments.chen_tables import CHAINS, MEASURES, RESOLVERS, tables
from evgraph.learn.checkpoints import Arrays, Checkpoints
from evgraph.model.progress import report
from evgraph.model.recipes import changed
from evgraph.pairwise.clustering.instance import Instance
from evgraph.pairwise.clustering.links import Links
from evgraph.pairwise.features.pairs import best_candidates, event_tasks
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.resolvers.system import Reading, System, Verdicts, judge
from evgraph.pairwise.training.examples import Example, make_examples
from evgraph.pairwise.training.fitting import Lesson, fit_objects, fit_screen, fit_task, reserve
from evgraph.pairwise.training.run import training_examples
from evgraph.pairwise.training.tuning import HeldOut

_TEST_SHARE = 0.2
_FEWEST = 4


def run(
    recipe: PairwiseRecipe,
    documents: Sequence[Document],
    dev: Sequence[Document],
    *,
    splits: int = 20,
    seed: int = 0,
    progress: Progress,
    checkpoints: Checkpoints,
) -> str:
    """The tables, as Markdown. A split that the checkpoints hold is not run again.

    Args:
        documents: Split at random: some for the object resolvers, then 80% of the rest for the
            event resolvers and 20% for testing.
        dev: Chooses every threshold.
    """
    if len(documents) < _FEWEST or not dev or splits < 2:
        raise EvgraphError(
            f"The experiment needs {_FEWEST} or more documents to split, --dev documents for its "
            "thresholds, and 2 or more splits for its t-test."
        )
    recipe = changed(recipe, {"competing.enabled": True})
    examples = training_examples(documents, recipe, progress)
    experiment = _Experiment(recipe, examples, make_examples(dev, recipe), seed)
    results = []
    for split in progress.track(range(1, splits + 1), description="Running the splits"):
        results.append(checkpoints.kept(f"split-{split}", partial(experiment.split, split)))
        figures = ", ".join(f"{name} {results[-1][name][2]:.1f}" for name in CHAINS)
        report(progress, f"split {split}/{splits}, B³ F: {figures}")
    return tables(documents, recipe, results)


class _Experiment:
    """Without a screen, every split and system shares the same pairs and their features."""

    def __init__(
        self, recipe: PairwiseRecipe, examples: list[Example], dev: list[Example], seed: int
    ) -> None:
        self._recipe, self._examples, self._dev, self._seed = recipe, examples, dev, seed
        self._readings = {id(own): Reading.of(own.passage) for own in (*examples, *dev)}

    def split(self, number: int) -> Arrays:
        """Precision, recall and F by the name of a system, or of a system, resolver and measure."""
        recipe, random = self._recipe, np.random.default_rng([self._seed, number])
        for_objects, rest = _divide(self._examples, min(recipe.competing.share, 0.5), random)
        for_test, for_events = _divide(rest, _TEST_SHARE, random)
        objects, events, dev, test = self._read(for_objects, for_events, for_test)
        unseen = [*dev, *test]

        resolvers = fit_objects(objects, [*events, *unseen], recipe, number)
        verdicts = [judge(resolvers, reading, recipe) for _, reading in unseen]
        results = dict(_pair_figures("BL", unseen, verdicts, len(dev)))
        for name, settings in RESOLVERS.items():
            own = changed(recipe, settings)
            resolvers = [fit_task(task, events, own, number) for task in event_tasks(own)]
            verdicts = [judge(resolvers, reading, own) for _, reading in unseen]
            results |= _pair_figures(name, unseen, verdicts, len(dev))

            cases = [Instance(example.document, example.passage) for example, _ in unseen]
            links = list(map(Links.of, verdicts))
            for system, (trained, method) in CHAINS.items():
                if trained == name:
                    chained = changed(recipe, method)
                    on_dev, on_test = (
                        HeldOut(cases[part], links[part], chained)
                        for part in (slice(len(dev)), slice(len(dev), None))
                    )
                    results[system] = np.array(
                        on_test.scores(on_dev.best_threshold()).coref["bcub"]
                    )
        return results

    def _read(
        self, objects: list[Example], events: list[Example], test: list[Example]
    ) -> list[list[Lesson]]:
        readings = self._readings
        if self._recipe.screen.enabled:
            screen, seen = fit_screen([*objects, *events], self._recipe)
            reader = System(self._recipe, screen, [], [])
            readings = dict(zip(map(id, (*objects, *events)), seen, strict=True))
            readings |= {id(own): reader.read(own.passage) for own in (*self._dev, *test)}
        parts = objects, events, self._dev, test
        return [[(own, readings[id(own)]) for own in part] for part in parts]


def _divide(
    examples: Sequence[Example], share: float, random: np.random.Generator
) -> tuple[list[Example], list[Example]]:
    chosen = reserve(len(examples), share, random)
    return list(compress(examples, chosen)), list(compress(examples, ~chosen))


def _pair_figures(
    system: str, lessons: Sequence[Lesson], verdicts: Sequence[list[Verdicts]], dev: int
) -> Iterator[tuple[str, np.ndarray]]:
    """Each resolver's figures on test, at the threshold that is best on the first `dev` lessons."""
    for by_document in zip(*verdicts, strict=True):
        task = by_document[0].resolver.encoding.task
        for measure in MEASURES:
            answers = [
                answers_of(
                    own, example.coreferent(task, own.pairs), best_only=measure == MEASURES[0]
                )
                for own, (example, _) in zip(by_document, lessons, strict=True)
            ]
            yield f"{system}, {task.name}, {measure}", pair_figures(answers[:dev], answers[dev:])


Answers = tuple[np.ndarray, np.ndarray, int]
"""The scores of what a resolver could answer, which of those are right, and the number sought."""


def answers_of(verdicts: Verdicts, coreferent: np.ndarray, *, best_only: bool) -> Answers:
    if not best_only:
        return verdicts.log_odds, coreferent, int(coreferent.sum())
    best = best_candidates(verdicts.pairs, verdicts.log_odds)
    sought = len(np.unique(verdicts.pairs.anaphors[coreferent]))
    return verdicts.log_odds[best], coreferent[best], sought


def pair_figures(dev: Sequence[Answers], test: Sequence[Answers]) -> np.ndarray:
    """Precision, recall and F on test, from the threshold with the best F on dev."""
    scores, right, sought = _joined(dev)
    order = np.argsort(-scores)
    merits = np.cumsum(right[order]) / (np.arange(1, len(order) + 1) + sought)
    threshold = scores[order[merits.argmax()]] if right.any() else 0.0
    scores, right, sought = _joined(test)
    found, correct = int(np.sum(scores >= threshold)), right[scores >= threshold].sum()
    return 100 * correct / np.maximum([found, sought, (found + sought) / 2], 1)


def _joined(answers: Sequence[Answers]) -> Answers:
    scores, right, sought = zip(*answers, strict=True)
    return np.concatenate(scores), np.concatenate(right), sum(sought)
