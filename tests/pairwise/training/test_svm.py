import numpy as np
import pytest
from sklearn.svm import LinearSVC

from evgraph.model.recipes import read_recipe
from evgraph.pairwise.features.pairs import EVENT_TASKS
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.resolvers.system import Reading, encoding_of
from evgraph.pairwise.training.svm import Instances, fit_resolver
from tests.pairwise.plain_kernel import nested, plain_gram
from tests.pairwise.stories import corpus, passage_of

RECIPE = read_recipe(PairwiseRecipe, "chen-2011", {"competing.enabled": False})
ENCODING = encoding_of(EVENT_TASKS[1], RECIPE)


def instances(size):
    """Verb-NP pairs, with noisy labels that favour near ones."""
    passage = passage_of(" ".join(own.text for own in corpus(size)))
    pairs, rows = Reading.of(passage).table(ENCODING, RECIPE)
    chances = np.where(pairs.anaphors - pairs.antecedents < 3, 0.6, 0.03)
    return Instances(passage, pairs, rows, np.random.default_rng(0).random(len(pairs)) < chances)


def test_a_folded_resolver_is_the_svm_on_the_plain_composite_kernel():
    passage, pairs, rows, labels = own = instances(4)
    options = RECIPE.svm
    found = fit_resolver(ENCODING, [own], options, 0).log_odds(passage, pairs, rows)

    vectors, trees = (
        ENCODING.vectors(rows),
        passage.spines.between(pairs.antecedents, pairs.anaphors),
    )
    gram = (vectors @ vectors.T) ** 2 + options.tree_weight * plain_gram(
        nested(trees), options.decay
    )
    values, axes = np.linalg.eigh(gram)
    points = axes * np.sqrt(values.clip(0))
    weights = {False: options.negative_weight, True: 1}
    machine = LinearSVC(C=options.c, class_weight=weights, intercept_scaling=100, tol=1e-8)
    margins = machine.fit(points, labels).decision_function(points)
    assert np.corrcoef(found, margins)[0, 1] > 0.9995  # the sigmoid's slope and intercept aside


def test_a_sample_keeps_the_confidences_of_all_pairs():
    passage, pairs, rows, labels = own = instances(40)
    options = RECIPE.svm.model_copy(update={"sample": len(pairs) // 3})
    log_odds = fit_resolver(ENCODING, [own], options, 0).log_odds(passage, pairs, rows)
    assert np.mean(1 / (1 + np.exp(-log_odds))) == pytest.approx(labels.mean(), rel=0.25)


def test_with_no_coreferent_pair_a_resolver_links_nothing():
    passage, pairs, rows, labels = instances(2)
    resolver = fit_resolver(
        ENCODING, [Instances(passage, pairs, rows, labels & False)], RECIPE.svm, 0
    )
    assert resolver.log_odds(passage, pairs, rows).max() < -10
