"""The published corpora, read through the split lists."""

from pathlib import Path

import pytest

from evgraph.formats import read, write
from tests.formats.samples import chains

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
        ("cec", "train", 236, 4284),
        ("cec", "dev", 30, 564),
        ("cec", "test", 34, 609),
    ],
)
def test_counts(corpora, tmp_path, corpus, part, documents, mentions):
    found = list(read(SPLITS / f"{corpus}-{part}.list", root=corpora / corpus))
    assert (len(found), sum(len(document.mentions) for document in found)) == (documents, mentions)
    assert all(d.text[m.start : m.end] == m.text for d in found for m in d.mentions)
    assert list(read(corpora / corpus / part)) == found
    write(found, tmp_path / "part.jsonl")
    assert list(read(tmp_path / "part.jsonl")) == found


@pytest.mark.parametrize(
    ("part", "documents", "heads"), [("train", 177, 2840), ("dev", 30, 612), ("test", 30, 539)]
)
def test_the_event_mentions_of_gum(corpora, part, documents, heads):
    counts = []
    for document in read(SPLITS / f"gum-{part}.list", root=corpora / "gum"):
        assert len(document.gold_parse.trees) == len(document.gold_parse.sentences)
        counts.append(
            len({mention.head for mention in document.mentions if mention.type == "event"})
        )
    assert (len(counts), sum(counts)) == (documents, heads)


def test_gum_through_both_kinds_of_conll(corpora, tmp_path):
    gold = list(read(corpora / "gum" / "dev"))
    write(gold, tmp_path / "dev.conllu")
    write(gold, tmp_path / "dev.conll")
    same_heads = []
    for original, whole, bare in zip(
        gold, read(tmp_path / "dev.conllu"), read(tmp_path / "dev.conll"), strict=True
    ):
        assert (whole.text, whole.gold_parse) == (original.text, original.gold_parse)
        assert chains(whole, "type", "head", "attributes") == chains(
            original, "type", "head", "attributes"
        )
        places = dict(zip(original.gold_parse.tokens, bare.gold_parse.tokens, strict=True))
        pairs = zip(original.mentions, bare.mentions, strict=True)
        same_heads += [places[first.head] == second.head for first, second in pairs]
    assert sum(same_heads) / len(same_heads) > 0.9  # the rule on tags, against the dependencies
