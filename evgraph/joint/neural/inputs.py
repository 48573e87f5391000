"""A parsed document as the network takes it."""

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Ints
from evgraph.encoder.pretrained import Pretrained
from evgraph.encoder.windows import Tokenisation, WindowRows
from evgraph.joint.features.spans import Passage
from evgraph.joint.neural.network import LABEL_BUCKETS, LABELS, Network


def tokenise(passage: Passage, pretrained: Pretrained) -> Tokenisation:
    """The words as the parser saw them, with the writer's case and spaces."""
    parse = passage.syntax.parse
    spans = zip(parse.starts.tolist(), parse.ends.tolist(), strict=True)
    written = (passage.text[start:end] for start, end in spans)
    words = [
        word if word.lower() == clean else clean
        for word, clean in zip(written, passage.syntax.words, strict=True)
    ]
    spaced = parse.starts > np.append([-1], parse.ends)[:-1]
    words = [" " * space + word for space, word in zip(spaced.tolist(), words, strict=True)]
    return Tokenisation.of(words, parse.sentences, pretrained)


def label_buckets(passage: Passage, network: Network) -> Ints:
    """`[word, label]`, then for each cue its bucket, then 1 + the number of its type or else 0."""
    labels, cues = passage.syntax.parse.labels, passage.syntax.cues
    buckets = np.column_stack([*(labels[name] for name in LABELS), cues]) % LABEL_BUCKETS
    numbers = (cues[..., None] == np.array([0, *network.cued_types], np.uint64)).argmax(axis=-1)
    return np.column_stack([buckets, numbers]).astype(np.int32)


def in_slots(of_words: NDArray, rows: WindowRows) -> NDArray:
    """An array over the words of some rows, as one over `[row, slot]`. Empty slots hold zeros."""
    laid = np.zeros((*rows.sentences.shape, *of_words.shape[1:]), of_words.dtype)
    laid[rows.sentences > 0] = of_words
    return laid
