"""The shipped models that have an encoder."""

import json
from functools import cache
from pathlib import Path

import pytest

import evgraph
from evgraph.joint.recipe import JointRecipe
from evgraph.model.evaluation import predictions
from evgraph.model.recipes import read_recipe
from evgraph.model.shipped import shipped_models
from tests.invented import chain_words

STORY = (Path(__file__).parents[3] / "examples/story.txt").read_text()
MODELS = ["en-news-neural", "en-cyber-neural"]

load = cache(evgraph.load)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_is_small_and_comes_from_its_recipe(name):
    folder = shipped_models()[name]
    assert sum(path.stat().st_size for path in folder.iterdir()) < 15_000_000
    assert read_recipe(JointRecipe, folder / "recipe.toml") == read_recipe(JointRecipe, name)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("text", ["", "Hello", "😀", "The sky is blue. The table is in the hall."])
def test_a_text_without_events_has_none(name, text):
    assert load(name)(text).mentions == []


def test_a_story_is_linked_however_it_was_saved():
    model = load("en-news-neural")
    chains = chain_words(model(STORY))
    assert ["Earthquake", "earthquake", "quake"] in chains
    rough = model("\ufeff" + STORY.replace("\n", "\r\n").replace(" the ", "  the\xa0"))
    assert chain_words(rough) == chains


def test_the_card_of_en_news_neural_is_reproduced(corpora):
    metadata = json.loads((shipped_models()["en-news-neural"] / "model.json").read_text())
    on_card, gold = (
        metadata["figures"]["test, raw text"],
        list(evgraph.read(corpora / "ecbplus/test")),
    )
    found = predictions(load("en-news-neural"), gold, typed=False, given_mentions=False)
    scores = evgraph.score(gold, found, typed=False)
    assert scores.trigger.f1 == pytest.approx(on_card["trigger"]["f1"], abs=0.3)
    assert scores.conll == pytest.approx(on_card["conll"], abs=0.3)


def test_en_cyber_neural_tells_what_was_stolen():
    text = "Hackers stole two million passwords from the retailer last week."
    (stolen,) = load("en-cyber-neural")(text).mentions
    assert (stolen.type, stolen.realis) == ("Databreach", "Actual")
    roles = {one.role: one.text for one in stolen.arguments}
    assert roles["Attacker"] == "Hackers" and "passwords" in roles["Compromised-Data"]
