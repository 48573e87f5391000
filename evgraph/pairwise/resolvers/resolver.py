"""One trained mention-pair SVM, with its support vectors folded into weights.

The kernel is (x·y)² on the flat features, among them a constant, plus the tree kernel. Both have
explicit maps, so the log-odds of a pair is xᵀWx + w·φ(tree) + b, whatever the number of supports.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Floats, Hashes
from evgraph.pairwise.features.flat import SIDES, Batch, features_of, uses
from evgraph.pairwise.features.pairs import Pairs, Task
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.mentions.kernel import fragments
from evgraph.pairwise.mentions.passage import Passage
from evgraph.pairwise.recipe import PairwiseRecipe

_AT_ONCE = 10_000  # pairs


class StackedFeature(NamedTuple):
    """Another classifier's result for single mentions of some kinds, and its usual range."""

    name: str
    kinds: tuple[Kind, ...]
    centre: float
    spread: float


class Encoding:
    """How one resolver's pairs become rows of features and opinions, and those become vectors."""

    def __init__(
        self, task: Task, recipe: PairwiseRecipe, opinions: Sequence[StackedFeature]
    ) -> None:
        self._arguments = task, recipe, opinions
        self.task, self.decay = task, recipe.svm.decay
        self.has_trees = uses(task, "structure", recipe.features) and recipe.svm.tree_weight > 0
        self._features = features_of(task, recipe.features)
        self._opinions = [
            (opinion, side)
            for opinion in opinions
            for side, kind in enumerate((task.antecedent, task.anaphor))
            if kind in opinion.kinds
        ]
        self.columns = [(feature.name, feature.values) for feature in self._features]
        self.columns += [(f"{SIDES[side]}'s {own.name}", ()) for own, side in self._opinions]
        ranges = [(0.0, own.spread) for own in self._features]
        ranges += [(own.centre, own.spread) for own, _ in self._opinions]
        self._centres, self._spreads = np.array(ranges, np.float32).reshape(-1, 2).T

        widths = np.array([len(values) or 1 for _, values in self.columns], int)
        self._classes = np.array([bool(values) for _, values in self.columns], bool)
        self._starts = 1 + np.cumsum(widths) - widths
        self.width = 1 + int(widths.sum())
        self.scale = np.float32((1 + len(widths)) ** -0.5)  # so that x·x is near 1

    def __reduce__(self) -> tuple:
        """A model travels to its workers, and the features' functions cannot."""
        return Encoding, self._arguments

    def values(self, passage: Passage, pairs: Pairs) -> Floats:
        """`[pair, feature]`."""
        values = np.empty((len(pairs), len(self._features)), np.float16)
        for part in parts(len(pairs)):
            batch = Batch(passage, pairs[part])
            for column, feature in enumerate(self._features):
                values[part, column] = feature.of(batch)
        return values

    def rows(
        self, values: Floats, pairs: Pairs, opinions: Mapping[StackedFeature, Floats]
    ) -> Floats:
        ends = pairs.antecedents, pairs.anaphors
        more = [opinions[own][ends[side]].astype(np.float16) for own, side in self._opinions]
        return np.column_stack([values, *more])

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

    encoding: Encoding
    flat: Floats
    keys: Hashes
    weights: NDArray[np.float32]
    bias: float

    def log_odds(self, passage: Passage, pairs: Pairs, rows: Floats) -> Floats:
        scores = np.full(len(pairs), self.bias, np.float32)
        for part in parts(len(pairs)):
            vectors = self.encoding.vectors(rows[part])
            scores[part] += np.einsum("pd,pd->p", vectors @ self.flat, vectors)
            if len(self.keys):
                trees = passage.spines.between(pairs.antecedents[part], pairs.anaphors[part])
                scores[part] += fragments(trees, self.encoding.decay).times(self.keys, self.weights)
        return scores

    def shares(self, row: Floats) -> tuple[float, dict[str, float]]:
        """b + xᵀWx as a constant and a share for each feature, which gets half of each product."""
        places, values = (own[0] for own in self.encoding.cells(row[None]))
        shares = values * (self.flat[np.ix_(places, places)] @ values + 2 * self.flat[0, places])
        names = [
            f"{name} = {classes[int(value)] if classes else f'{value:.2f}'}"
            for (name, classes), value in zip(self.encoding.columns, row.tolist(), strict=True)
        ]
        return self.bias + float(self.flat[0, 0]), dict(zip(names, shares.tolist(), strict=True))

    def named_weights(self) -> Iterator[tuple[str, float]]:
        """What each value, or a usual rise of a number, adds to the log-odds by itself."""
        names = [
            f"{name} = {value}" if value else name
            for name, values in self.encoding.columns
            for value in values or [""]
        ]
        scale = self.encoding.scale
        weights = scale * (2 * self.flat[0, 1:] + scale * self.flat.diagonal()[1:])
        for name, weight in zip(names, weights.tolist(), strict=True):
            yield f"{self.encoding.task.name}: {name}", weight

    def to_arrays(self) -> dict[str, NDArray]:
        own = {"flat": self.flat, "keys": self.keys, "weights": self.weights, "bias": self.bias}
        return {f"{self.encoding.task.code}.{name}": np.asarray(own[name]) for name in own}

    @classmethod
    def from_arrays(cls, encoding: Encoding, arrays: Mapping[str, NDArray]) -> "Resolver":
        names = "flat", "keys", "weights", "bias"
        flat, keys, weights, bias = (arrays[f"{encoding.task.code}.{name}"] for name in names)
        if flat.shape != (encoding.width, encoding.width):
            raise ValueError("The weights are for other features.")
        return cls(encoding, flat, keys, weights, float(bias))


def parts(count: int) -> Iterator[slice]:
    return (slice(start, start + _AT_ONCE) for start in range(0, count, _AT_ONCE))
