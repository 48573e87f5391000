"""Splitting documents so that what is held out is as new as unseen text."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from evgraph.arrays import Ints
from evgraph.document import Document
from evgraph.model.corpora import by_corpus


def fold_numbers(documents: Sequence[Document], folds: int) -> Ints:
    """Each document's fold, from 0. There are fewer folds if there are too few topics.

    Every fold has its share of each corpus, and no `topic` is split unless it is the only one.
    Neighbours often tell the same story, so a fold is a run of them.
    """
    topics = [document.extra.get("topic") for document in documents]
    units: list[Hashable] = [
        place if topic in (None, "") else repr(topic) for place, topic in enumerate(topics)
    ]
    if len(set(units)) < 2:
        units = list(range(len(documents)))
    fold_of: dict[Hashable, int] = {}
    fold = -1
    for places in by_corpus(documents).values():
        sizes = Counter(units[place] for place in places if units[place] not in fold_of)
        # A corpus with too few units goes on where the last one ended, so that folds even out.
        first, fold, before = fold + 1, -1, 0
        for left, (unit, size) in zip(range(len(sizes), 0, -1), sizes.items(), strict=True):
            fold = min(max(before * folds // sizes.total(), folds - left), fold + 1)
            fold_of[unit] = (first + fold) % folds
            before += size
        fold += first
    return np.array([fold_of[unit] for unit in units], int)
