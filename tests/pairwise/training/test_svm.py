import numpy as np
import pytest
from sklearn.svm import LinearSVC

from evgraph.model.recipes import read_recipe
from evgraph.pairwise.features.pairs import EVENT_PAIR_TYPES
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.resolvers.pruner import PrunedMentions
from evgraph.pairwise.resolvers.resolver import PairEncoder
from evgraph.pairwise.training.svm import TrainingPairs, fit_resolver
from tests.pairwise.plain_kernel import nested, plain_gram
from tests.pairwise.stories import corpus, mentions_of

RECIPE = read_recipe(PairwiseRecipe, "chen-2011", {"competing.enabled": False})
ENCODER = PairEncoder(EVENT_PAIR_TYPES[1], RECIPE)


def instances(size):
    """Verb-NP pairs, with noisy labels that favour near ones."""
    mentions = mentions_of(" ".join(document.text for document in corpus(size)))
    pairs, rows = ENCODER.table(PrunedMentions(mentions, np.ones(len(mentions), bool)))
    chances = np.where(pairs.anaphors - pairs.antecedents < 3, 0.6, 0.03)
    return TrainingPairs(
        mentions, pairs, rows, np.random.default_rng(0).random(len(pairs)) < chances
    )


def test_a_folded_resolver_is_the_svm_on_the_plain_composite_kernel():
    mentions, pairs, rows, labels = document = instances(4)
    options = RECIPE.svm
    found = fit_resolver(ENCODER, [document], options, 0).log_odds(mentions, pairs, rows)

    vectors, trees = (
        ENCODER.vectors(rows),
        mentions.spines.between(pairs.antecedents, pairs.anaphors),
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
    mentions, pairs, rows, labels = document = instances(40)
    options = RECIPE.svm.model_copy(update={"sample": len(pairs) // 3})
    log_odds = fit_resolver(ENCODER, [document], options, 0).log_odds(mentions, pairs, rows)
    assert np.mean(1 / (1 + np.exp(-log_odds))) == pytest.approx(labels.mean(), rel=0.25)


def test_with_no_coreferent_pair_a_resolver_links_nothing():
    mentions, pairs, rows, labels = instances(2)
    resolver = fit_resolver(
        ENCODER, [TrainingPairs(mentions, pairs, rows, labels & False)], RECIPE.svm, 0
    )
    assert resolver.log_odds(mentions, pairs, rows).max() < -10
