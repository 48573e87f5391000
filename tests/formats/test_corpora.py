"""The published corpora, read through the split lists."""

from pathlib import Path

import pytest

from evgraph.formats import read, write

SPLITS = Path(__file__).parents[2] / "models" / "splits"


@pytest.mark.parametrize(
    ("corpus", "part", "documents", "mentions"),
    [
        ("casie", "train", 651, 5573),
        ("casie", "dev", 100, 792),
        ("casie", "test", 149, 1268),
        ("ecbplus", "train", 574, 3808),
        ("ecbplus", "dev", 196, 1245),
        ("ecbplus", "test", 206, 1780),
    ],
)
def test_counts(corpora, tmp_path, corpus, part, documents, mentions):
    found = list(read(SPLITS / f"{corpus}-{part}.list", root=corpora / corpus))
    assert (len(found), sum(len(document.mentions) for document in found)) == (documents, mentions)
    assert all(d.text[m.start : m.end] == m.text for d in found for m in d.mentions)
    assert list(read(corpora / corpus / part)) == found
    write(found, tmp_path / "part.jsonl")
    assert list(read(tmp_path / "part.jsonl")) == found
