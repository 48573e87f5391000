"""The experiments behind Tables 2 to 6 of Chen et al. (2011), on repeated random splits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from rich.progress import Progress

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.experiments.chen_tables import CHAINS, MEASURES, RESOLVERS, tables
from evgraph.learn.checkpoints import Arrays, Checkpoints
from evgraph.model.progress import report
from evgraph.model.recipes import changed
from evgraph.pairwise.clustering.decoding import ChainDecoder
from evgraph.pairwise.features.pairs import best_candidates, event_pair_types
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.resolvers.resolver import ScoredPairs
from evgraph.pairwise.resolvers.system import System
from evgraph.pairwise.training.examples import LabelledDocument, make_examples
from evgraph.pairwise.training.fitting import divide, fit_objects, fit_pair_type, fit_pruner
from evgraph.pairwise.training.run import training_examples
from evgraph.pairwise.training.tuning import b_cubed, link_threshold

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
    run_split = partial(_split, recipe, examples, make_examples(dev, recipe), seed)
    results = []
    for split in progress.track(range(1, splits + 1), description="Running the splits"):
        results.append(checkpoints.kept(f"split-{split}", partial(run_split, split)))
        figures = ", ".join(f"{name} {results[-1][name][2]:.1f}" for name in CHAINS)
        report(progress, f"split {split}/{splits}, B³ F: {figures}")
    return tables(documents, recipe, results)


def _split(
    recipe: PairwiseRecipe,
    examples: list[LabelledDocument],
    dev: list[LabelledDocument],
    seed: int,
    number: int,
) -> Arrays:
    """Precision, recall and F by the name of a system, or of a system, resolver and measure.

    Without a pruner, every split and system shares the same pairs and their features.
    """
    random = np.random.default_rng([seed, number])
    objects, rest = divide(examples, min(recipe.competing.share, 0.5), random)
    test, events = divide(rest, _TEST_SHARE, random)
    pruner, seen = fit_pruner([*objects, *events], recipe)
    objects, events, unseen = seen[: len(objects)], seen[len(objects) :], [*dev, *test]
    if pruner:
        prune = System(recipe, pruner, [], []).prune
        unseen = [replace(example, pruned=prune(example.instance)) for example in unseen]

    resolvers = fit_objects(objects, [*events, *unseen], recipe, number)
    scored = [[resolver.score(example.pruned) for resolver in resolvers] for example in unseen]
    results = dict(_resolver_figures("BL", unseen, scored, len(dev)))
    for name, settings in RESOLVERS.items():
        variant = changed(recipe, settings)
        types = event_pair_types(variant)
        resolvers = [fit_pair_type(pair_type, events, variant, number) for pair_type in types]
        scored = [[resolver.score(example.pruned) for resolver in resolvers] for example in unseen]
        results |= _resolver_figures(name, unseen, scored, len(dev))
        for system, (trained, method) in CHAINS.items():
            if trained == name:
                options = changed(recipe, method).chains
                decoders = [
                    ChainDecoder(example.instance, pairs, options)
                    for example, pairs in zip(unseen, scored, strict=True)
                ]
                threshold = link_threshold(decoders[: len(dev)], recipe)
                results[system] = np.array(b_cubed(decoders[len(dev) :], recipe, threshold))
    return results


def _resolver_figures(
    system: str, examples: list[LabelledDocument], scored: list[list[ScoredPairs]], dev: int
) -> Iterator[tuple[str, np.ndarray]]:
    """Each resolver's figures on test, at the best threshold on the first `dev` examples."""
    for by_document in zip(*scored, strict=True):
        pair_type = by_document[0].resolver.encoder.pair_type
        for measure, best_only in zip(MEASURES, (True, False), strict=True):
            answers = [
                answers_of(one, example.coreferent(pair_type, one.pairs), best_only=best_only)
                for one, example in zip(by_document, examples, strict=True)
            ]
            figures = pair_figures(answers[:dev], answers[dev:])
            yield f"{system}, {pair_type.name}, {measure}", figures


Answers = tuple[np.ndarray, np.ndarray, int]
"""The scores of what a resolver could answer, which of those are right, and the number sought."""


def answers_of(scored: ScoredPairs, coreferent: np.ndarray, *, best_only: bool) -> Answers:
    if not best_only:
        return scored.log_odds, coreferent, int(coreferent.sum())
    best = best_candidates(scored.pairs, scored.log_odds)
    sought = len(np.unique(scored.pairs.anaphors[coreferent]))
    return scored.log_odds[best], coreferent[best], sought


def pair_figures(dev: Sequence[Answers], test: Sequence[Answers]) -> np.ndarray:
    """Precision, recall and F on test, from the threshold with the best F on dev."""
    scores, right, sought = _joined(dev)
    order = np.argsort(-scores)
    f_scores = np.cumsum(right[order]) / (np.arange(1, len(order) + 1) + sought)
    threshold = scores[order[f_scores.argmax()]] if right.any() else 0.0
    scores, right, sought = _joined(test)
    found, correct = int(np.sum(scores >= threshold)), right[scores >= threshold].sum()
    return 100 * correct / np.maximum([found, sought, (found + sought) / 2], 1)


def _joined(answers: Sequence[Answers]) -> Answers:
    scores, right, sought = zip(*answers, strict=True)
    return np.concatenate(scores), np.concatenate(right), sum(sought)
