"""Turning a model's beliefs into probabilities that come true as often as they say."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np

from evgraph.errors import EvgraphError

_SUREST = 1e-3
_FEWEST = 10  # right cases, and wrong ones, without which nothing is fitted
_LEAST_SLOPE = 0.02  # keeps the order of the beliefs


def calibrated(coefficients: Sequence[float] | None, *beliefs: float) -> float:
    """σ(c₀ + Σ cᵢ logit(beliefᵢ)) (Platt 1999); with no coefficients, the first belief."""
    if not coefficients:
        return beliefs[0]
    intercept, *slopes = coefficients
    score = intercept + sum(c * _logit(belief) for c, belief in zip(slopes, beliefs, strict=True))
    return 1 / (1 + math.exp(-score))


def fit_calibration(beliefs: Sequence[Sequence[float]], right: Sequence[bool]) -> list[float]:
    """The likeliest coefficients for held-out predictions, or none if those are too few."""
    from evgraph.learn.convex import fit_linear, logistic_losses  # slow to import

    outcomes = np.array(right, np.float32)
    if min(outcomes.sum(), (1 - outcomes).sum()) < _FEWEST:
        return []
    inputs = np.array([[1, *map(_logit, row)] for row in beliefs], np.float32)
    # What is fitted and penalised is the change from leaving the first belief as it is.
    unchanged = np.eye(inputs.shape[1])[1]
    least = np.array([-np.inf, _LEAST_SLOPE, *[0] * (inputs.shape[1] - 2)]) - unchanged
    (change,) = fit_linear(
        [inputs],
        logistic_losses,
        (outcomes, inputs[:, 1]),
        l2=1,
        importance=np.ones_like(outcomes),
        least=least,
        tolerance=1e-9,
    )
    return (unchanged + change).round(4).tolist()


def checked_thresholds(thresholds: Mapping[str, float]) -> dict[str, float]:
    """A user's least probabilities for a trigger and for a link."""
    for name, value in thresholds.items():
        if name not in ("trigger", "link"):
            raise EvgraphError(f"There is no threshold {name!r}. Set 'trigger' or 'link'.")
        if not (isinstance(value, Real) and 0 <= float(value) <= 1):
            raise EvgraphError(f"The {name} threshold must be from 0 to 1, not {value!r}.")
    return dict(thresholds)


def _logit(belief: float) -> float:
    """Finite at 0 and 1, yet rising all the way."""
    return math.log((belief + _SUREST) / (1 - belief + _SUREST))
