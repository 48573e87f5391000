import numpy as np
import pytest

from evgraph.encoder.windows import MOST_PIECES, Tokenisation, fill_rows, lay_out

MARKS = -1, -2


def random_text(rng):
    """Its pieces are their own numbers. Some sentences are longer than any row."""
    sentences = np.repeat(np.arange(6), rng.choice([0, 1, 3, 8, 60], 6))
    bounds = np.append(0, rng.choice([1, 1, 1, 2, MOST_PIECES], len(sentences)).cumsum())
    return Tokenisation(np.arange(bounds[-1]), bounds, sentences)


@pytest.mark.parametrize("seed", range(20))
def test_every_word_is_read_once_and_whole(seed):
    rng = np.random.default_rng(seed)
    texts, length = [random_text(rng) for _ in range(4)], int(rng.choice([16, 37, 128]))
    rows = fill_rows(texts, length)
    laid = lay_out(texts, rows, (len(rows), length), MARKS)
    found = [
        laid.pieces[row, laid.slots[row] == slot].tolist()
        for row, slot in zip(*np.nonzero(laid.sentences), strict=True)
    ]
    words = (np.split(own.pieces, own.bounds[1:])[:-1] for own in texts)
    assert found == [word.tolist() for own in words for word in own]
    assert laid.positions.max() < length


def test_a_sentence_that_fits_is_not_split_and_texts_do_not_share_a_window():
    texts = [Tokenisation(np.arange(1, 16), np.arange(16), np.repeat([0, 1, 2], 5))] * 2
    rows = fill_rows(texts, 16)
    spans = [[(text, start, end) for text, start, end, _ in row] for row in rows]
    assert spans == [[(0, 0, 10)], [(0, 10, 15), (1, 0, 5)], [(1, 5, 15)]]
    laid = lay_out(texts, rows, (3, 16), MARKS)
    assert laid.pieces[1].tolist() == [-1, 11, 12, 13, 14, 15, -2, -1, 1, 2, 3, 4, 5, -2, 0, 0]
    assert laid.positions[1, :14].tolist() == [*range(7), *range(7)]
    assert len(set(laid.windows[1].tolist())) == 3
