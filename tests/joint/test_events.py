"""The default model, on articles of our own: status, arguments, dates and main events."""

from dataclasses import replace

import jax
import numpy as np
import pytest
import spacy

import evgraph
from evgraph import Correction, Document, EvgraphError
from evgraph.cli.digest import describe_events

ARTICLE = Document(
    "Police arrest banker in Lisbon\n\n"
    "Police arrested Peter Walsh in Lisbon on Monday. The arrest followed a long investigation. "
    "He will be sentenced on Friday. Nobody was injured.",
    id="banker",
    date="2024-03-06",
)


@pytest.fixture(scope="module")
def model():
    return evgraph.load()


def span(words):
    start = ARTICLE.text.index(words)
    return start, start + len(words)


def named(document, word):
    return next(mention for mention in document.mentions if mention.text == word)


def roles(mention):
    return {one.role: one.value or one.text for one in mention.arguments}


def test_it_says_what_happened_to_whom_where_and_when(model):
    found = model(ARTICLE)
    arrested, sentenced = named(found, "arrested"), named(found, "sentenced")
    assert (arrested.type, arrested.attributes) == ("arrest", {"status": "happened"})
    assert roles(arrested) == {
        "agent": "Police",
        "patient": "Peter Walsh",
        "place": "Lisbon",
        "time": "2024-03-04",
    }
    assert arrested.chain == named(found, "arrest").chain != sentenced.chain
    assert sentenced.attributes == {"status": "planned"}
    assert roles(sentenced) == {"patient": "Peter Walsh", "time": "2024-03-08"}
    assert named(found, "injured").attributes == {"status": "negated"}
    assert arrested.salience > 0.5 > named(found, "investigation").salience


def test_a_date_in_the_text_serves_where_the_document_has_none(model):
    assert roles(named(model(ARTICLE.text), "arrested"))["time"] == "Monday"
    dated = ARTICLE.text.replace("\n\n", "\n\nMarch 13, 2024\n\n")
    assert roles(named(model(dated), "arrested"))["time"] == "2024-03-11"


def test_page_furniture_is_no_event(model):
    assert model("Please enable Javascript to watch this video.").mentions == []
    assert model("").mentions == []


def test_the_terminal_leads_with_the_main_event(model):
    lines = [line for line in describe_events(model(ARTICLE)).splitlines() if line]
    assert lines[1:3] == [
        "Main events",
        "  arrest, happened | who: Police | whom: Peter Walsh | where: Lisbon "
        "| when: 2024-03-04 (Monday)",
    ]


def test_corrections_set_a_status_and_arguments_and_survive_a_file(model, tmp_path):
    stated = Correction(
        span("arrested"),
        attributes={"status": "planned"},
        arguments={"agent": None, "place": span("in Lisbon on")},
    )
    evgraph.write([replace(ARTICLE, corrections=(stated,))], tmp_path / "a.jsonl")
    (document,) = evgraph.read(tmp_path / "a.jsonl")
    assert document.corrections == (stated,)
    arrested = named(model(document), "arrested")
    assert arrested.attributes == {"status": "planned"}
    # The status is evidence, so the Monday is now the coming one.
    expected = {"patient": "Peter Walsh", "place": "in Lisbon on", "time": "2024-03-11"}
    assert roles(arrested) == expected

    clash = Correction(span("arrested"), arguments={"agent": span("Police")})
    with pytest.raises(EvgraphError, match="has more than one agent"):
        model(replace(ARTICLE, corrections=(stated, clash)))


def test_a_role_is_explained_and_drawn(model, tmp_path):
    explanation = model.explain(ARTICLE, span("arrested"), task="patient")
    assert "is Peter Walsh, against" in explanation.claim
    analysis = model.analyse(ARTICLE)
    candidate = next(one for one in analysis.candidates if one.span == span("arrested"))
    second, best = np.sort(analysis.beliefs[candidate.variables["patient"]])[-2:]
    assert explanation.log_odds == pytest.approx(np.log(best / second), abs=0.05)
    model.graph(ARTICLE).draw(tmp_path / "graph.svg")
    assert "arguments_antecedent" in (tmp_path / "graph.svg").read_text()


def test_spacy_carries_status_and_arguments():
    nlp = spacy.blank("en")
    nlp.add_pipe("evgraph")
    attrs = nlp("Police arrested two men.").spans["event_1"].attrs
    assert attrs["attributes"] == [{"status": "happened"}]
    assert [one["text"] for one in attrs["arguments"][0]] == ["Police", "two men"]


def test_the_potentials_of_the_params_are_those_that_inference_uses(model):
    example = model.example(ARTICLE)
    expected = example.packed.flatten(model.graph(ARTICLE).log_potentials)
    potentials = jax.jit(model.potentials)(model.params, example)
    np.testing.assert_allclose(potentials, expected, atol=5e-3)
