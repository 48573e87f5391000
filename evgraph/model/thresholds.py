"""Choosing a threshold on a development set."""

from collections.abc import Callable, Sequence

import numpy as np


def best_threshold(
    choices: Sequence[float], dev_score: Callable[[float], float], *, near: float | None = None
) -> float:
    """The best of the sorted choices, each judged with its neighbours: a small set is ragged.

    Of several that tie, it is the one nearest to `near`, or else the middle one.
    """
    scores = np.pad([dev_score(choice) for choice in choices], 1, mode="edge")
    smoothed = np.convolve(scores, [1, 2, 1], "valid").round(6)
    tied = [choices[place] for place in np.flatnonzero(smoothed == smoothed.max()).tolist()]
    if near is None:
        return tied[len(tied) // 2]
    return min(reversed(tied), key=lambda choice: abs(choice - near))
