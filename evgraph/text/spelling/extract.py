"""Makes the two tables of this folder.

    python -m evgraph.text.spelling.extract en_lexeme_prob.json.gz CORPUS...

The first is a file of spacy-lookups-data 1.0.5. The corpora are English prose in any format: here,
the training parts of the news corpus, GVC and CASIE.
"""

import gzip
import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import SGDClassifier

from evgraph.formats import read
from evgraph.text import casing, english
from evgraph.text.pieces import Piece
from evgraph.text.spelling import CAPITALS, WORDS

_RAREST = -17.5
_UNSEEN = -20.0
_LEAST_WEIGHT = 0.05


def word_rows(log_frequencies: dict[str, float]) -> Iterator[str]:
    spellings: dict[str, dict[str, float]] = defaultdict(dict)
    for spelling, value in log_frequencies.items():
        if spelling.isalpha():
            spellings[spelling.lower()][spelling] = value
    for word, values in spellings.items():
        lower = values.pop(word, _UNSEEN)
        upper = np.logaddexp.reduce([_UNSEEN, *values.values()])
        if (total := np.logaddexp(lower, upper)) < _RAREST:
            continue
        usual = max(values, key=values.__getitem__, default="")
        # An ordinary word is in capitals when it is shouted.
        if usual == word.capitalize() or lower > values.get(usual, _UNSEEN) + 1.5:
            usual = ""
        yield f"{word}\t{total:.1f}\t{upper - lower:.1f}\t{usual}"


def weight_rows(texts: Iterable[str]) -> Iterator[str]:
    rows, capitals = [], []
    for text in texts:
        for paragraph in english.PIECE.findall(english.clean(Piece.verbatim(text)).text):
            if any(casing.styled_spans(paragraph)):
                continue
            for token, names in casing.features(paragraph):
                if token[0][0].isalpha():
                    rows.append(dict.fromkeys(names, 1))
                    capitals.append(token[0] != token[0].lower())
    table = DictVectorizer()
    matrix = table.fit_transform(rows)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    fit = SGDClassifier(
        "log_loss",
        alpha=1e-6,
        fit_intercept=False,
        learning_rate="constant",
        eta0=0.05,
        max_iter=8,
        tol=None,
        average=True,
        random_state=0,
    ).fit(matrix, capitals)
    counts = matrix.getnnz(axis=0)
    for name, weight, count in zip(table.feature_names_, fit.coef_[0], counts, strict=True):
        if abs(weight) >= _LEAST_WEIGHT and count > 1:
            yield f"{name}\t{weight:.2f}"


def _write(path: Path, rows: Iterable[str]) -> None:
    path.write_bytes(gzip.compress("\n".join(sorted(rows)).encode(), mtime=0))


if __name__ == "__main__":
    _write(WORDS, word_rows(json.loads(gzip.decompress(Path(sys.argv[1]).read_bytes()))))
    _write(CAPITALS, weight_rows(own.text for corpus in sys.argv[2:] for own in read(corpus)))
