"""A parsed document, as integer arrays over its tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.vocab import Vocab

from evgraph.arrays import Hashes, Ints
from evgraph.text.pieces import Piece

_LABELS = {
    "word": "LOWER",
    "lemma": "LEMMA",
    "tag": "TAG",
    "pos": "POS",
    "dep": "DEP",
    "shape": "SHAPE",
    "suffix": "SUFFIX",
    "entity": "ENT_TYPE",
}
_COLUMNS: list[int | str] = ["IDX", "LENGTH", "HEAD", "SENT_START", "IS_SPACE", "ORTH"]
_COLUMNS += _LABELS.values()


@dataclass(frozen=True)
class Parse:
    """The tokens of a document, white space left out.

    Attributes:
        starts, ends: Offsets into the user's text.
        parents: Each token's syntactic head; a root is its own.
        sentences: The number of each token's sentence.
        labels: spaCy's string ids by property (word, lemma, tag, pos, dep, shape, suffix,
            entity). Words and lemmas are in lower case. Without a lemmatiser, lemmas are words.
        vector_rows: Rows of `vocab.vectors`, or -1.
        tensor: `[token, dimension]`, the vectors in context from which spaCy tags and parses.
    """

    starts: Ints
    ends: Ints
    parents: Ints
    sentences: Ints
    labels: dict[str, Hashes]
    vector_rows: Ints
    tensor: NDArray[np.float16]
    vocab: Vocab

    def __len__(self) -> int:
        return len(self.starts)

    def has(self, label: str, *values: str) -> NDArray[np.bool_]:
        """Which tokens have one of the values for a property."""
        ids = np.array([self.vocab.strings[value] for value in values], np.uint64)
        return (self.labels[label][:, None] == ids).any(axis=1)

    def covering(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The first and last token that each span of text touches; none if first > last."""
        return np.searchsorted(self.ends, starts, "right"), np.searchsorted(self.starts, ends) - 1


def join_parses(docs: Sequence[Doc], pieces: Sequence[Piece], vocab: Vocab) -> Parse:
    """The parses of a document's pieces as one."""
    rows = [np.zeros((0, len(_COLUMNS)), np.uint64), *(doc.to_array(_COLUMNS) for doc in docs)]
    column = dict(zip(_COLUMNS, np.concatenate(rows).T, strict=True))
    lengths = np.array([len(piece.text) for piece in pieces], int)
    shifts = np.repeat(np.cumsum(lengths) - lengths, [len(doc) for doc in docs])
    first = column["IDX"].astype(int) + shifts
    nothing = np.zeros(0, np.int32)
    starts = np.concatenate([nothing, *(piece.starts for piece in pieces)])[first]
    ends = np.concatenate([nothing, *(piece.ends for piece in pieces)])
    ends = ends[first + column["LENGTH"].astype(int) - 1]

    # Normalised text has no space tokens, but a user's own spaCy Doc may.
    kept = column["IS_SPACE"] == 0
    tokens = np.arange(len(kept))
    parents = tokens + column["HEAD"].view(np.int64)
    parents = (np.cumsum(kept) - 1)[np.where(kept[parents], parents, tokens)]
    sentences = np.cumsum(column["SENT_START"] == 1) - 1

    labels = {name: column[attribute][kept] for name, attribute in _LABELS.items()}
    lemmas = np.where(labels["lemma"] != 0, labels["lemma"], labels["word"])
    lemmas, inverse = np.unique(lemmas, return_inverse=True)
    lowered = [vocab.strings.add(vocab.strings[lemma].lower()) for lemma in lemmas.tolist()]
    labels["lemma"] = np.array(lowered, np.uint64)[inverse]
    row_of = vocab.vectors.key2row.get
    words = zip(labels["word"].tolist(), column["ORTH"][kept].tolist(), strict=True)
    vector_rows = np.array([row_of(lower, row_of(exact, -1)) for lower, exact in words], int)
    tensor = np.concatenate([doc.tensor for doc in docs] or [np.zeros((0, 0))])[kept]
    return Parse(
        starts[kept], ends[kept], parents[kept], sentences[kept], labels, vector_rows, tensor, vocab
    )
