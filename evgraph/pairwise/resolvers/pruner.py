"""Judging each mention alone, so that unlikely ones join no pair. The paper has no such step.

Four logistic regressions give the odds that a verb, a noun phrase or a pronoun is in an event
chain, and that a noun phrase names an event at all.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse
from scipy.special import expit

from evgraph.arrays import Floats
from evgraph.pairwise.features.description import Description
from evgraph.pairwise.features.pairs import Mask
from evgraph.pairwise.mentions.finding import Kind

_KINDS = (*Kind, Kind.NP)  # of each regression
_LEAST_COUNT = 3


@dataclass(frozen=True)
class MentionPruner:
    """The weights of the four regressions.

    Attributes:
        rows: The row of `named` for each feature.
        named, dense: `[feature, target]` and `[dimension, target]`.
    """

    rows: dict[str, int]
    named: Floats
    dense: Floats

    def log_odds(self, description: Description) -> tuple[Floats, Floats]:
        """For each mention, that it is in an event chain, and that it is an NP naming an event."""
        kinds, names, vectors = description
        scores = _counts(names, self.rows) @ self.named + vectors @ self.dense
        return scores[np.arange(len(kinds)), kinds], np.where(kinds == Kind.NP, scores[:, -1], 0)

    def to_arrays(self) -> dict[str, NDArray]:
        names = np.frombuffer("\n".join(self.rows).encode(errors="replace"), np.uint8)
        return {"screen.names": names, "screen.named": self.named, "screen.dense": self.dense}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> "MentionPruner":
        names = arrays["screen.names"].tobytes().decode().split("\n")
        rows = {name: row for row, name in enumerate(names)}
        return cls(rows, arrays["screen.named"], arrays["screen.dense"])


def fit_screens(
    descriptions: Sequence[Description],
    labels: Sequence[tuple[Mask, Mask]],
    subsets: Sequence[Mask],
    c: float,
) -> list[MentionPruner]:
    """A screen for each subset of the documents. `labels` are as the results of `log_odds`."""
    names = [own for description in descriptions for own in description.names]
    counts = Counter(name for own in names for name in own)
    kept = sorted({"bias", *(name for name, count in counts.items() if count >= _LEAST_COUNT)})
    rows = {name: row for row, name in enumerate(kept)}
    named = _counts(names, rows)
    vectors = np.concatenate([own.vectors for own in descriptions])
    kinds = np.concatenate([own.kinds for own in descriptions])
    chained, eventive = map(np.concatenate, zip(*labels, strict=True))

    screens = []
    for subset in subsets:
        inside = subset.repeat([len(own.kinds) for own in descriptions])
        columns = []
        for kind, right in zip(_KINDS, [chained] * 3 + [eventive], strict=True):
            own = inside & (kinds == kind)
            columns.append(_regress(named[own], vectors[own], right[own], c))
        screens.append(MentionPruner(rows, *np.split(np.array(columns, np.float32).T, [len(rows)])))
    return screens


def _regress(named: sparse.csr_array, vectors: Floats, labels: Mask, c: float) -> Floats:
    """scikit-learn would store the vectors as sparse too, which is several times slower."""

    def objective(weights: Floats) -> tuple[float, Floats]:
        by_name, by_dimension = np.split(weights.astype(np.float32), [named.shape[1]])
        scores = named @ by_name + vectors @ by_dimension
        errors = expit(scores) - labels
        loss = (np.logaddexp(0, scores) - labels * scores).sum(dtype=float)
        gradient = np.concatenate([named.T @ errors, errors @ vectors])
        return loss + weights @ weights / (2 * c), gradient + weights / c

    start = np.zeros(named.shape[1] + vectors.shape[1])
    options = {"maxiter": 60, "ftol": 1e-4}
    return optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x


def _counts(names: Sequence[list[str]], rows: Mapping[str, int]) -> sparse.csr_array:
    found = [[rows[name] for name in own if name in rows] for own in names]
    columns = np.array([row for own in found for row in own], np.int32)
    starts = np.cumsum([0, *map(len, found)], dtype=np.int32)
    return sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, starts), (len(names), len(rows))
    )
