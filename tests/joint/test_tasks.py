"""The task that docs/architecture.md adds, with its one file and its recipe."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest

import evgraph
from evgraph import EvgraphError
from evgraph.joint import tasks
from tests.invented import QUICK, corpus, marked

MANUAL = (Path(__file__).parents[2] / "docs/architecture.md").read_text(encoding="utf-8")
STORY = "Rebels attacked a village near Oslo. Rebels will attack a village near Lima."


def labelled(size):
    documents = corpus(size)
    for document in documents:
        for mention in document.mentions:
            mention.attributes["tense"] = "past"
    for place in ("Oslo", "Perth", "Dakar", "Cairo") * 2:
        documents.append(marked(f"Rebels will [attack|Attack|a] a village near {place}."))
        documents[-1].mentions[0].attributes["tense"] = "future"
    return documents[::2] + documents[1::2]


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("task")
    for name, code in re.findall(r"```\w+\n# \S*?(tense\.\w+)\n(.*?)```", MANUAL, re.DOTALL):
        (folder / name).write_text(code)
    tasks.__path__.append(str(folder))
    yield folder / "tense.toml"
    tasks.__path__.pop()
    sys.modules.pop(f"{tasks.__name__}.tense", None)


@pytest.fixture(scope="module")
def folder(recipe):
    model = evgraph.train(recipe, labelled(12), dev=labelled(4), settings=QUICK, quiet=True)
    model.save(recipe.parent / "model")
    return recipe.parent / "model"


def test_it_is_trained_and_decoded(folder):
    mentions = evgraph.load(folder)(STORY).mentions
    assert [mention.attributes for mention in mentions] == [{"tense": "past"}, {"tense": "future"}]
    card = (folder / "README.md").read_text()
    assert "future, past" in card
    assert "| tense | 100.0 |" in card


def test_it_is_explained(folder):
    model, span = evgraph.load(folder), (49, 55)
    explanation, analysis = model.explain(STORY, span, task="tense"), model.analyse(STORY)
    assert explanation.claim == "the tense of 'attack' (49-55) is future, against past"
    assert any("will" in term.name and term.value > 0 for term in explanation.terms)
    variables = next(one.variables for one in analysis.candidates if one.span == span)
    future, past = analysis.beliefs[variables["tense"]]
    assert explanation.log_odds == pytest.approx(np.log(future / past), abs=1e-2)
    # What its factors say to the other tasks is not dropped.
    assert "from subtype_tense" in [term.name for term in model.explain(STORY, span).terms]
    with pytest.raises(EvgraphError, match="Did you mean 'tense'"):
        model.explain(STORY, span, task="tens")


def test_it_is_drawn(folder, tmp_path):
    evgraph.load(folder).graph(STORY).draw(tmp_path / "graph.svg")
    drawing = (tmp_path / "graph.svg").read_text()
    assert all(word in drawing for word in ("tense_antecedent", "subtype_tense", "future"))


def test_a_task_needs_a_file_and_labels(recipe):
    with pytest.raises(EvgraphError, match=r"There is no task 'tens'\. Did you mean 'tense'"):
        evgraph.train("joint", [], settings={"tasks": ["tens"]})
    with pytest.raises(EvgraphError, match="No training mention has a label for the task 'tense'"):
        evgraph.train(recipe, corpus(2), quiet=True)
