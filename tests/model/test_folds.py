from collections import Counter

import numpy as np
import pytest

from evgraph import Document
from evgraph.model.corpora import corpus_of, flattened
from evgraph.model.folds import fold_numbers


def about(*topics):
    return [Document("", extra={} if topic is None else {"topic": topic}) for topic in topics]


def test_neighbours_share_a_fold():
    assert fold_numbers(about(*[None] * 7), 3).tolist() == [0, 0, 0, 1, 1, 2, 2]


def test_each_fold_has_its_share_of_each_corpus():
    documents = flattened({"a": about(*[None] * 12), "b": about(*[None] * 8)})
    counts = Counter(zip(map(corpus_of, documents), fold_numbers(documents, 4), strict=True))
    assert counts == {
        (name, fold): size for name, size in (("a", 3), ("b", 2)) for fold in range(4)
    }


@pytest.mark.parametrize("seed", range(40))
def test_no_topic_is_split_and_no_fold_is_needlessly_empty(seed):
    rng = np.random.default_rng(seed)
    topics = {name: rng.geometric(0.4, rng.integers(1, 12)).tolist() for name in "abc"}
    documents = flattened({name: about(0, *listed) for name, listed in topics.items()})
    folds = fold_numbers(documents, 5)
    pairs = {
        (document.extra["topic"], fold) for document, fold in zip(documents, folds, strict=True)
    }
    assert len(pairs) == len(dict(pairs))
    assert set(folds) == set(range(min(5, len(pairs))))


def test_the_only_topic_is_split():
    assert fold_numbers(about("x", "x", "x", "x"), 2).tolist() == [0, 0, 1, 1]
