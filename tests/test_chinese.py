"""Chinese, as a user meets it: the shipped model, and training with a thesaurus."""

import json
import re
from functools import cache
from pathlib import Path

import pytest

import evgraph
from evgraph.model.evaluation import predictions
from evgraph.model.shipped import shipped_models
from evgraph.text.pipelines import load_pipeline
from tests.invented import chain_words

STORY = (Path(__file__).parent.parent / "examples/story-zh.txt").read_text(encoding="utf-8")

load = cache(evgraph.load)


def test_zh_news_links_an_ordinary_story():
    document = load("zh-news")(STORY)
    chains = chain_words(document)
    assert any(chain.count("火灾") >= 2 for chain in chains)
    assert all(own in chains for own in (["死亡"], ["报警"], ["扑灭"]))
    assert {own.text: own.type for own in document.mentions}["说"] == "statement"


def test_a_mention_may_be_part_of_a_word():
    text = "本报讯昨天，一名男子跑到楼下报警。"
    assert "跑到" in [token.text for token in load_pipeline("zh_core_web_md")(text)]
    (ran,) = [own for own in load("zh-news")(text).mentions if "跑" in own.text]
    assert (ran.text, ran.head) == ("跑", (ran.start, ran.start + 1))


@pytest.mark.parametrize("text", ["", "\u3000\r\n", "你好", "。”", "😀", "天空是蓝色的。"])
def test_a_text_without_events_gives_an_empty_result(text):
    assert load("zh-news")(text).mentions == []


@pytest.mark.parametrize(
    "roughen",
    [
        lambda text: "\ufeff" + text.replace("\n\n", "\r\n\u3000\u3000"),
        lambda text: re.sub("(.{19})(?=.)", "\\1\n", text),
        lambda text: text.translate(str.maketrans("，：“”2357", ',:""２３５７')),
        lambda text: text.replace("，", "，🔥  ").replace("火灾", "火\xa0灾"),
    ],
)
def test_rough_text_gives_the_same_events(roughen):
    clean, rough = load("zh-news").pipe([STORY, roughen(STORY)])
    assert all(rough.text[own.start : own.end] == own.text for own in rough.mentions)
    assert [
        ("".join(own.text.split()), own.type, own.chain, own.probability) for own in rough.mentions
    ] == [(own.text, own.type, own.chain, own.probability) for own in clean.mentions]


def test_a_spacy_doc_gives_the_same_events():
    text, model = STORY.split("\n\n")[2].partition("。")[0] + "。", load("zh-news")
    assert (
        chain_words(model(load_pipeline("zh_core_web_md")(text))) == chain_words(model(text)) != []
    )


def test_the_cards_figures_are_reproduced(corpora):
    on_card = json.loads((shipped_models()["zh-news"] / "model.json").read_bytes())["figures"]
    gold = list(evgraph.read(corpora / "cec/test"))
    found = predictions(load("zh-news"), gold, typed=True, given_mentions=False)
    scores, on_card = evgraph.score(gold, found), on_card["test, raw text"]
    assert scores.trigger.f1 == pytest.approx(on_card["trigger"]["f1"], abs=0.3)
    assert scores.conll == pytest.approx(on_card["conll"], abs=0.3)
    assert scores.trigger.f1 >= 58
    assert scores.average >= 45


def test_a_thesaurus_reaches_unseen_words_and_travels_with_the_model(tmp_path):
    def annotated(word, kind):
        return evgraph.Document(f"他们{word}了。", [evgraph.Mention(2, 4, word, kind, "0")])

    def type_of(model, word):
        return model(annotated(word, None), given_mentions=True).mentions[0].type

    documents = [annotated("逃跑", "move"), annotated("讲话", "speak")] * 4
    settings = {"training.epochs": 3, "candidates.prune_subtypes": False}
    path = tmp_path / "cilin.txt"
    path.write_text("Xa01A01= 逃 跑 离 开\nXb01A01= 讲 话 报 告\n", encoding="gbk")
    model = evgraph.train(
        "lu-ng-2017-zh", documents, settings=settings | {"synonyms": str(path)}, quiet=True
    )
    model.save(tmp_path / "model")
    path.unlink()
    model = evgraph.load(tmp_path / "model")
    assert [type_of(model, word) for word in ("离开", "报告")] == ["move", "speak"]


def test_traditional_characters_give_the_events_of_simplified_ones():
    model = evgraph.load("zh-news")
    texts = (
        "仓库昨天发生火灾，两人受伤。警方正在调查。",
        "倉庫昨天發生火災，兩人受傷。警方正在調查。",
    )
    simplified, traditional = (model(text).mentions for text in texts)
    assert [(one.start, one.type) for one in traditional] == [
        (at.start, at.type) for at in simplified
    ]
    assert "火災" in [mention.text for mention in traditional]
