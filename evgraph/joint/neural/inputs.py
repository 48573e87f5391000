"""A parsed document as the network takes it."""

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Ints
from evgraph.encoder.pretrained import Pretrained
from evgraph.encoder.windows import Tokenisation, WindowRows
from evgraph.joint.features.spans import Passage
from evgraph.joint.neural.network import LABEL_BUCKETS, LABELS


def tokenise(passage: Passage, pretrained: Pretrained) -> Tokenisation:
    """The words as the parser saw them, with the writer's case and spaces."""
    parse = passage.syntax.parse
    spans = zip(parse.starts.tolist(), parse.ends.tolist(), strict=True)
    written = (passage.text[start:end] for start, end in spans)
    words = [
        word if word.lower() == clean else clean
        for word, clean in zip(written, passage.syntax.words, strict=True)
    ]
    spaced = parse.starts > np.append(-1, parse.ends)[:-1]
    words = [" " * space + word for space, word in zip(spaced.tolist(), words, strict=True)]
    return Tokenisation.of(words, parse.sentences, pretrained)


def label_buckets(passage: Passage) -> Ints:
    """`[word, label]`."""
    labels = passage.syntax.parse.labels
    return (np.column_stack([labels[name] for name in LABELS]) % LABEL_BUCKETS).astype(np.int32)


def in_slots(of_words: NDArray, rows: WindowRows) -> NDArray:
    """An array over the words of some rows, as one over `[row, slot]`. Empty slots hold zeros."""
    laid = np.zeros((*rows.sentences.shape, *of_words.shape[1:]), of_words.dtype)
    laid[rows.sentences > 0] = of_words
    return laid
