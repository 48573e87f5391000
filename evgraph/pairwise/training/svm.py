"""Training one resolver: a sample of its pairs, the Gram matrix, scikit-learn's SVM, a sigmoid."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from evgraph.arrays import Flags, Floats, Ints
from evgraph.pairwise.features.pairs import Pairs
from evgraph.pairwise.mentions.kernel import Fragments, PathTrees, fragments
from evgraph.pairwise.mentions.table import Mentions
from evgraph.pairwise.recipe import SvmOptions
from evgraph.pairwise.resolvers.resolver import PairEncoder, Resolver, parts

_FOLDS = 3
_FEWEST = 3  # pairs of each class, without which a resolver links nothing
_NEVER = -20.0
_HARD = 1e9
_MOST_FRAGMENTS = 40_000


class TrainingPairs(NamedTuple):
    """One document's training pairs."""

    mentions: Mentions
    pairs: Pairs
    rows: Floats
    coreferent: Flags


def fit_resolver(
    encoder: PairEncoder, documents: Sequence[TrainingPairs], options: SvmOptions, seed: int
) -> Resolver:
    labels = np.concatenate([np.zeros(0, bool), *(document.coreferent for document in documents)])
    keys, weights = np.zeros(0, np.uint64), np.zeros(0, np.float32)
    if min(labels.sum(), (~labels).sum()) < _FEWEST:
        flat = np.zeros((encoder.width, encoder.width), np.float32)
        prior = float(logit((labels.sum() + 1) / (len(labels) + 2)))
        return Resolver(encoder, flat, keys, weights, prior if labels.sum() >= _FEWEST else _NEVER)

    rows = np.concatenate([document.rows for document in documents])
    chosen, stands_for = _sample(encoder, rows, labels, options.sample, np.random.default_rng(seed))
    vectors, labels = encoder.vectors(rows[chosen]), labels[chosen]
    gram = np.square(vectors @ vectors.T)
    if encoder.has_trees:
        trees = fragments(_trees(documents, chosen), options.decay)
        gram += np.float32(options.tree_weight) * trees.gram()

    costs = options.c * stands_for * np.where(labels, 1, options.negative_weight)
    duals, bias = _solve(gram, labels, costs)
    slope, intercept = _sigmoid(gram, labels, costs, stands_for, gram @ duals + bias)
    duals = (slope * duals).astype(np.float32)
    if encoder.has_trees:
        keys, weights = _fold(trees, np.float32(options.tree_weight) * duals)
    return Resolver(encoder, (vectors.T * duals) @ vectors, keys, weights, slope * bias + intercept)


def _sample(
    encoder: PairEncoder, rows: Floats, labels: Flags, size: int, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """About `size` pairs, and how many each stands for, so that the loss stays that of them all.

    Most negative pairs are far from the margin. A linear pilot finds those that are not, and they
    are likelier to be drawn (Fithian and Hastie 2014).
    """
    chances = np.ones(len(rows))
    if len(rows) > size:
        chances[labels] = min(1, size / 3 / labels.sum())
        room = size - chances[labels].sum()
        chances[~labels] = min(1, room / (~labels).sum())
        first = random.random(len(rows)) < chances
        pilot = LogisticRegression(C=10, max_iter=500)
        pilot.fit(encoder.vectors(rows[first]), labels[first])
        scores = [pilot.predict_proba(encoder.vectors(rows[part])) for part in parts(len(rows))]
        hardness = np.concatenate(scores, dtype=float)[~labels, 1]
        chances[~labels] = _shares(hardness**0.75 + 0.005, room)
    chosen = np.flatnonzero(random.random(len(rows)) < chances)
    return chosen, 1 / chances[chosen]


def _shares(weights: Floats, total: float) -> Floats:
    """Chances in proportion to the weights, none above 1, that add up to about `total`."""
    chances = weights
    for _ in range(10):
        chances = np.minimum(1, chances * total / chances.sum())
    return chances


def _trees(documents: Sequence[TrainingPairs], chosen: Ints) -> PathTrees:
    trees, start = [], 0
    for mentions, pairs, _, _ in documents:
        drawn = pairs[chosen[(start <= chosen) & (chosen < start + len(pairs))] - start]
        trees.append(mentions.spines.between(drawn.antecedents, drawn.anaphors))
        start += len(pairs)
    return PathTrees.join(trees)


def _solve(gram: Floats, labels: Flags, costs: Floats) -> tuple[Floats, float]:
    """Each pair's signed dual coefficient, and the bias.

    The loss is the squared hinge, which is a hard margin with 1 / 2C added to the diagonal. Under
    the plain hinge, the scores of so rare a class bunch at -1, and say little of its confidence.
    """
    gram = gram.astype(float)
    gram[np.diag_indices(len(gram))] += 1 / (2 * costs)
    machine = SVC(kernel="precomputed", C=_HARD, tol=1e-2).fit(gram, labels)
    duals = np.zeros(len(labels), np.float32)
    duals[machine.support_] = machine.dual_coef_[0]
    return duals, float(machine.intercept_[0])


def _sigmoid(
    gram: Floats, labels: Flags, costs: Floats, stands_for: Floats, margins: Floats
) -> tuple[float, float]:
    """Platt's slope and intercept, from SVMs that have not seen a run of the documents."""
    margins = margins.astype(float)
    for unseen in np.array_split(np.arange(len(labels)), _FOLDS):
        seen = np.delete(np.arange(len(labels)), unseen)
        if labels[seen].any() and not labels[seen].all():
            duals, bias = _solve(gram[np.ix_(seen, seen)], labels[seen], costs[seen])
            margins[unseen] = gram[np.ix_(unseen, seen)] @ duals + bias
    fitted = LogisticRegression(C=10).fit(margins[:, None], labels, sample_weight=stands_for)
    return max(float(fitted.coef_[0, 0]), 0.0), float(fitted.intercept_[0])


def _fold(trees: Fragments, duals: Floats) -> tuple[NDArray[np.uint64], NDArray[np.float32]]:
    """The weights of the fragments that can move a score most."""
    weights = trees.vectors.T @ duals
    effects = np.abs(weights) * trees.vectors.max(axis=0).toarray().ravel()
    kept = np.sort(
        np.argsort(-effects, kind="stable")[: min(_MOST_FRAGMENTS, np.count_nonzero(effects))]
    )
    return trees.keys[kept], weights[kept].astype(np.float32)
