"""The shipped models, as a user meets them."""

import textwrap
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import spacy

import evgraph
from evgraph.joint.recipe import JointRecipe
from evgraph.model.calibration import calibrated
from evgraph.model.evaluation import predictions
from evgraph.model.recipes import read_recipe
from evgraph.model.shipped import shipped_models
from evgraph.model.storage import read_metadata
from evgraph.scoring.calibration import calibration
from evgraph.text.pipelines import load_pipeline
from tests.invented import chain_words

STORY = (Path(__file__).parent.parent / "examples/story.txt").read_text()
MODELS = ["en-news", "en-cyber"]

load = cache(evgraph.load)


def test_en_news_links_an_ordinary_story():
    document = load("en-news")(STORY)
    chains = chain_words(document)
    assert ["Earthquake", "earthquake", "quake"] in chains
    assert ["arrested", "arrests"] in chains
    assert {own.text: own.type for own in document.mentions}["said"] == "reporting"
    assert all(STORY[own.start : own.end] == own.text for own in document.mentions)


def test_en_cyber_types_and_links_a_security_story():
    text = (
        "Acme disclosed a data breach on Monday. Hackers stole the passwords of two million "
        "customers in the breach. The company has released a patch for the vulnerability."
    )
    chains = load("en-cyber")(text).chains
    assert [{own.type for own in chain} for chain in chains] == [
        {"Databreach"},
        {"PatchVulnerability"},
    ]
    assert len(chains[0]) >= 2


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(
    "text",
    ["", " \r\n", "Hello", "...", "😀", "The sky is blue. The table is in the kitchen.", "12 34"],
)
def test_a_text_without_events_gives_an_empty_result(name, text):
    document = load(name)(text)
    assert (document.text, document.mentions, document.chains) == (text, [], [])
    assert np.isfinite(evgraph.marginals(load(name).graph(text)).log_partition)


@pytest.mark.parametrize(
    "roughen",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "  ").replace("a  ", "a\xa0"),
        lambda text: "\n\n".join(textwrap.fill(part, 60) for part in text.split("\n\n")),
    ],
)
def test_rough_text_gives_the_same_events(roughen):
    rough = load("en-news")(roughen(STORY))
    words = [[" ".join(own.split()) for own in chain] for chain in chain_words(rough)]
    assert words == chain_words(load("en-news")(STORY))
    assert all(rough.text[own.start : own.end] == own.text for own in rough.mentions)


def test_the_graph_is_the_one_that_ran():
    model = load("en-news")
    beliefs = evgraph.marginals(model.graph(STORY), iterations=5)
    coefficients = read_metadata(shipped_models()["en-news"]).calibration["trigger"]
    for mention in model(STORY).mentions:
        belief = 1 - beliefs[f"t{mention.id[1:]}"][0]
        assert calibrated(coefficients, belief) == pytest.approx(mention.probability, abs=2e-4)


def test_thresholds_trade_mentions_and_links_for_surer_ones():
    counts = []
    for least in (0.05, 0.7, 0.82):
        mentions = evgraph.load(thresholds={"trigger": least, "link": least})(STORY).mentions
        links = [own.link_probability for own in mentions if own.antecedent]
        assert min(*links, *(own.probability for own in mentions)) >= least
        counts.append((len(mentions), len(links)))
    assert all(more > fewer for own in zip(*counts, strict=True) for more, fewer in pairwise(own))


def test_spacy_docs_parsed_or_not_give_the_same_events():
    text = STORY.split("\n\n")[3].strip()
    model = load("en-news")
    for nlp in (load_pipeline("en_core_web_md"), spacy.blank("en")):
        assert chain_words(model(nlp(text))) == chain_words(model(text))


def test_pipe_streams():
    endless = iter(lambda: STORY, None)
    assert chain_words(next(load("en-news").pipe(endless))) == chain_words(load("en-news")(STORY))


def test_events_are_found_at_both_ends_of_a_long_text():
    middle = "The room is large and the walls are white. " * 700
    text = f"A bomb exploded on Monday. {middle}Lee resigned."
    found = [mention.text for mention in load("en-news")(text).mentions]
    assert (found[0], found[-1]) == ("exploded", "resigned")


@pytest.mark.parametrize("name", MODELS)
def test_a_model_is_small_and_comes_from_its_recipe(name):
    folder = shipped_models()[name]
    assert sum(path.stat().st_size for path in folder.iterdir()) < 5_000_000
    assert read_recipe(JointRecipe, folder / "recipe.toml") == read_recipe(JointRecipe, name)


@pytest.mark.parametrize(
    ("name", "corpus", "setting"),
    [("en-cyber", "casie", "raw text"), ("en-news", "ecbplus", "given mentions")],
)
def test_the_cards_figures_are_reproduced(corpora, name, corpus, setting):
    metadata = read_metadata(shipped_models()[name])
    gold, typed = list(evgraph.read(corpora / corpus / "test")), metadata.typed_scoring
    outputs = list(predictions(load(name), gold, typed=typed, given_mentions=setting != "raw text"))
    scores, on_card = (
        evgraph.score(gold, outputs, typed=typed),
        metadata.figures[f"test, {setting}"],
    )
    assert scores.trigger.f1 == pytest.approx(on_card["trigger"]["f1"], abs=0.3)
    assert scores.conll == pytest.approx(on_card["conll"], abs=0.3)
    if corpus == "casie":
        assert all(own.error <= 0.05 for own in calibration(gold, outputs))
