import weakref

import numpy as np
import pytest

import evgraph
from evgraph.text.parser import LONGEST_TEXT, Parser
from evgraph.text.pipelines import load_pipeline

PIPELINE = "en_core_web_md"
TEXT = "\ufeffMayor quits\r\n\r\n😀 Lee  RESIGNED on Monday. He didn’t say why."


def parse(source):
    return next(Parser(PIPELINE).parse([source]))[1]


def words(text, got):
    return [text[start:end] for start, end in zip(got.starts, got.ends, strict=True)]


def test_tokens_point_into_the_users_text():
    got = parse(evgraph.Document(TEXT))
    assert " ".join(words(TEXT, got)) == "Mayor quits Lee RESIGNED on Monday . He did n’t say why ."
    assert got.sentences.tolist() == [0] * 2 + [1] * 5 + [2] * 6
    assert got.parents[7] == 10
    assert got.has("word", "resigned").nonzero()[0].tolist() == [3]


def test_a_spacy_doc_keeps_its_parse_and_loses_its_space_tokens():
    doc = load_pipeline(PIPELINE)("Lee  quit.\n\nHe left.")
    doc[0].tag_ = "MADE-UP"
    got = parse(doc)
    assert words(doc.text, got) == ["Lee", "quit", ".", "He", "left", "."]
    assert got.has("tag", "MADE-UP").tolist() == [True] + [False] * 5
    assert got.parents[[0, 3]].tolist() == [1, 4]


def test_a_parse_is_kept_as_long_as_its_document():
    document = evgraph.Document(TEXT)
    kept = weakref.ref(Parser(PIPELINE).parse_cached(document))
    assert Parser(PIPELINE).parse_cached(evgraph.Document(TEXT)) is kept()
    assert len(Parser(PIPELINE).parse_cached(evgraph.Document(TEXT, regions=((0, 12),)))) == 2
    del document
    assert kept() is None


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(evgraph.EvgraphError, match=r"'big' has .* the limit is"):
        parse(evgraph.Document("a" * (LONGEST_TEXT + 1), id="big"))


CHINESE = "zh_core_web_md"


def test_a_wrap_splits_no_chinese_word_and_words_stand_for_lemmas():
    text = "消防队员昨天在仓库里救\r\n出了三名工人(图)。"
    _, got = next(Parser(CHINESE).parse([evgraph.Document(text)]))
    assert {"救\r\n出", "工人", "(", "图"} <= set(words(text, got))
    assert got.has("lemma", "救出").sum() == 1
    np.testing.assert_array_equal(got.labels["lemma"], got.labels["word"])


def test_a_chinese_doc_keeps_its_parse_only_with_a_chinese_pipeline():
    doc = load_pipeline(CHINESE)("警方逮捕了司机。")
    doc[0].tag_ = "MADE-UP"
    assert next(Parser(CHINESE).parse([doc]))[1].has("tag", "MADE-UP").any()
    english = load_pipeline(PIPELINE)(doc.text)
    _, got = next(Parser(CHINESE).parse([english]))
    assert words(doc.text, got) == ["警方", "逮捕", "了", "司机", "。"]
