import numpy as np
import pytest

import evgraph
from evgraph.text.parser import LONGEST_TEXT, Parser
from evgraph.text.pipelines import load_pipeline

PIPELINE = "en_core_web_md"
TEXT = "\ufeffMayor quits\r\n\r\n😀 Lee  RESIGNED on Monday. He didn’t say why."


def parse(source):
    return next(Parser(PIPELINE).parse([source]))[1]


def words(text, own):
    return [text[start:end] for start, end in zip(own.starts, own.ends, strict=True)]


def test_tokens_point_into_the_users_text():
    own = parse(evgraph.Document(TEXT))
    assert " ".join(words(TEXT, own)) == "Mayor quits Lee RESIGNED on Monday . He did n’t say why ."
    assert own.sentences.tolist() == [0] * 2 + [1] * 5 + [2] * 6
    assert own.parents[7] == 10
    assert own.has("word", "resigned").nonzero()[0].tolist() == [3]


def test_a_spacy_doc_keeps_its_parse_and_loses_its_space_tokens():
    doc = load_pipeline(PIPELINE)("Lee  quit.\n\nHe left.")
    doc[0].tag_ = "MADE-UP"
    own = parse(doc)
    assert words(doc.text, own) == ["Lee", "quit", ".", "He", "left", "."]
    assert own.has("tag", "MADE-UP").tolist() == [True] + [False] * 5
    assert own.parents[[0, 3]].tolist() == [1, 4]


def test_the_cache_gives_the_same_parse_without_parsing(tmp_path, monkeypatch):
    fresh = parse(evgraph.Document(TEXT))
    monkeypatch.setenv("EVGRAPH_CACHE", str(tmp_path))
    Parser(PIPELINE).parse_cached(evgraph.Document(TEXT))
    monkeypatch.setattr(Parser, "_run", None)
    cached = Parser(PIPELINE).parse_cached(evgraph.Document(TEXT))
    for name in ("starts", "ends", "parents", "sentences", "vector_rows", "tensor"):
        np.testing.assert_array_equal(getattr(cached, name), getattr(fresh, name))
    np.testing.assert_equal(cached.labels, fresh.labels)


def test_a_damaged_cache_entry_is_parsed_again(tmp_path, monkeypatch):
    load_pipeline(PIPELINE)
    monkeypatch.setenv("EVGRAPH_CACHE", str(tmp_path))
    document = evgraph.Document("Lee quit.")
    Parser(PIPELINE).parse_cached(document)
    (entry,) = (tmp_path / "parses").iterdir()
    entry.write_bytes(entry.read_bytes()[:20])
    assert len(Parser(PIPELINE).parse_cached(document)) == 3


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(evgraph.EvgraphError, match=r"'big' has .* the limit is"):
        parse(evgraph.Document("a" * (LONGEST_TEXT + 1), id="big"))
