"""One trained mention-pair SVM, with its support vectors folded into weights.

The kernel is (x·y)² on the flat features, among them a constant, plus the tree kernel. Both have
explicit maps, so the log-odds of a pair is xᵀWx + w·φ(tree) + b, whatever the number of supports.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from evgraph.arrays import Floats, Hashes
from evgraph.pairwise.features.flat import SIDES, PairBatch, features_of, uses
from evgraph.pairwise.features.pairs import Pairs, PairType, candidate_pairs
from evgraph.pairwise.mentions.kernel import fragments
from evgraph.pairwise.mentions.table import Mentions
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.resolvers.pruner import CHAINED, EVENTIVE, OBJECT, PrunedMentions

_AT_ONCE = 10_000  # pairs
_SAVED = ("flat", "keys", "weights", "bias")


class PairEncoder:
    """How one resolver's pairs become rows of flat and stacked features, and those vectors."""

    def __init__(self, pair_type: PairType, recipe: PairwiseRecipe) -> None:
        self.pair_type, self.recipe = pair_type, recipe
        self.has_trees = (
            uses(pair_type, "structure", recipe.features) and recipe.svm.tree_weight > 0
        )
        self._features = features_of(pair_type, recipe.features)
        stacked = [CHAINED, EVENTIVE] if recipe.screen.enabled else []
        stacked += [OBJECT] if pair_type.events and recipe.competing.enabled else []
        self._stacked = [
            (feature, side)
            for feature in stacked
            for side, kind in enumerate((pair_type.antecedent, pair_type.anaphor))
            if kind in feature.kinds
        ]
        self.columns = [(feature.name, feature.values) for feature in self._features]
        self.columns += [(f"{SIDES[side]}'s {one.name}", ()) for one, side in self._stacked]
        ranges = [(0.0, feature.spread) for feature in self._features]
        ranges += [(feature.centre, feature.spread) for feature, _ in self._stacked]
        self._centres, self._spreads = np.array(ranges, np.float32).reshape(-1, 2).T

        widths = np.array([len(values) or 1 for _, values in self.columns], int)
        self._classes = np.array([bool(values) for _, values in self.columns], bool)
        self._starts = 1 + np.cumsum(widths) - widths
        self.width = 1 + int(widths.sum())
        self.scale = np.float32((1 + len(widths)) ** -0.5)  # so that x·x is near 1

    def __reduce__(self) -> tuple:
        """A model travels to its workers, and the features' functions cannot."""
        return PairEncoder, (self.pair_type, self.recipe)

    def values(self, mentions: Mentions, pairs: Pairs) -> Floats:
        """`[pair, feature]`."""
        values = np.empty((len(pairs), len(self._features)), np.float16)
        for part in parts(len(pairs)):
            batch = PairBatch(mentions, pairs[part])
            for column, feature in enumerate(self._features):
                values[part, column] = feature.of(batch)
        return values

    def table(self, pruned: PrunedMentions) -> tuple[Pairs, Floats]:
        """The resolver's pairs in a document, and their rows."""
        mentions, pair_type = pruned.mentions, self.pair_type
        if pair_type not in pruned.features:
            pairs = candidate_pairs(mentions, pair_type, self.recipe.windows, pruned.active)
            pruned.features[pair_type] = pairs, self.values(mentions, pairs)
        pairs, values = pruned.features[pair_type]
        stacked = [pairs.both(pruned.stacked[feature])[side] for feature, side in self._stacked]
        return pairs, np.column_stack([values, *stacked]).astype(np.float16)

    def cells(self, rows: Floats) -> tuple[NDArray[np.integer], Floats]:
        """`[pair, column]` twice: where in the vector each column is not zero, and its value."""
        rows = rows.astype(np.float32)
        places = self._starts + np.where(self._classes, rows, 0).astype(int)
        numbers = (rows - self._centres) / self._spreads
        return places, np.where(self._classes, np.float32(1), numbers) * self.scale

    def vectors(self, rows: Floats) -> Floats:
        vectors = np.zeros((len(rows), self.width), np.float32)
        vectors[:, 0] = 1
        np.put_along_axis(vectors, *self.cells(rows), axis=1)
        return vectors


@dataclass(frozen=True)
class Resolver:
    """A function from a pair to its log-odds.

    Attributes:
        flat: W. Its first row and column belong to the constant.
        keys, weights: The tree fragments that count, and w.
        bias: b. The sigmoid's slope and intercept are folded into all three.
    """

    encoder: PairEncoder
    flat: Floats
    keys: Hashes
    weights: NDArray[np.float32]
    bias: float

    def score(self, pruned: PrunedMentions) -> "ScoredPairs":
        pairs, rows = self.encoder.table(pruned)
        return ScoredPairs(self, pairs, rows, self.log_odds(pruned.mentions, pairs, rows))

    def log_odds(self, mentions: Mentions, pairs: Pairs, rows: Floats) -> Floats:
        scores, decay = np.full(len(pairs), self.bias, np.float32), self.encoder.recipe.svm.decay
        for part in parts(len(pairs)):
            vectors = self.encoder.vectors(rows[part])
            scores[part] += np.einsum("pd,pd->p", vectors @ self.flat, vectors)
            if len(self.keys):
                trees = mentions.spines.between(pairs.antecedents[part], pairs.anaphors[part])
                scores[part] += fragments(trees, decay).times(self.keys, self.weights)
        return scores

    def shares(self, row: Floats) -> tuple[float, dict[str, float]]:
        """b + xᵀWx as a constant and a share for each feature, which gets half of each product."""
        places, values = self.encoder.cells(row)
        shares = values * (self.flat[np.ix_(places, places)] @ values + 2 * self.flat[0, places])
        names = [
            f"{name} = {classes[int(value)] if classes else f'{value:.2f}'}"
            for (name, classes), value in zip(self.encoder.columns, row.tolist(), strict=True)
        ]
        return self.bias + float(self.flat[0, 0]), dict(zip(names, shares.tolist(), strict=True))

    def named_weights(self) -> Iterator[tuple[str, float]]:
        """What each value, or a usual rise of a number, adds to the log-odds by itself."""
        names = [
            f"{name} = {value}" if value else name
            for name, values in self.encoder.columns
            for value in values or [""]
        ]
        scale = self.encoder.scale
        weights = scale * (2 * self.flat[0, 1:] + scale * self.flat.diagonal()[1:])
        for name, weight in zip(names, weights.tolist(), strict=True):
            yield f"{self.encoder.pair_type.name}: {name}", weight

    def to_arrays(self) -> dict[str, NDArray]:
        code = self.encoder.pair_type.code
        return {f"{code}.{name}": np.asarray(getattr(self, name)) for name in _SAVED}

    @classmethod
    def from_arrays(cls, encoder: PairEncoder, arrays: Mapping[str, NDArray]) -> "Resolver":
        flat, keys, weights, bias = (arrays[f"{encoder.pair_type.code}.{name}"] for name in _SAVED)
        if flat.shape != (encoder.width, encoder.width):
            raise ValueError("The weights are for other features.")
        return cls(encoder, flat, keys, weights, float(bias))


class ScoredPairs(NamedTuple):
    """One resolver's pairs in one document."""

    resolver: Resolver
    pairs: Pairs
    rows: Floats
    log_odds: Floats

    @property
    def confidences(self) -> Floats:
        return expit(self.log_odds.astype(float))


def parts(count: int) -> Iterator[slice]:
    return (slice(start, start + _AT_ONCE) for start in range(0, count, _AT_ONCE))
