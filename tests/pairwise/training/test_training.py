from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import evgraph
from evgraph.pairwise.training import run as training
from tests.invented import chain_words, marked
from tests.pairwise.stories import corpus

TEXT = (
    "Lee bought a car. It is red. "
    "Police arrested a banker. It shocked the nation. The arrest lasted an hour."
)
CHAINS = [["arrested", "It", "The arrest"]]


def train(recipe="chen-2011", documents=None, **settings):
    documents = corpus(16) if documents is None else documents
    return evgraph.train(recipe, documents, dev=corpus(4, 1), settings=settings, quiet=True)


trained = cache(train)


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [
        ("chen-2011", {}),
        ("chen-2011", {"chains.method": "bp", "competing.enabled": False}),
        ("chen-2011", {"chains.method": "best-link"}),
        ("en-anaphora", {}),
    ],
)
def test_a_model_learns_event_chains_and_leaves_objects_out(recipe, settings):
    assert chain_words(trained(recipe, **settings)(TEXT)) == CHAINS


def test_closest_instances_never_show_a_resolver_a_mention_with_no_antecedent():
    objects = (TEXT.index("It"), TEXT.index("It") + 2), (4, 10)
    closest, every = train(instances="closest"), trained("chen-2011")
    assert closest.explain(TEXT, *objects).log_odds > every.explain(TEXT, *objects).log_odds


def test_a_saved_model_answers_the_same_and_training_repeats(tmp_path):
    trained("en-anaphora").save(tmp_path / "one")
    train("en-anaphora").save(tmp_path / "other")
    assert evgraph.load(tmp_path / "one")(TEXT) == trained("en-anaphora")(TEXT)
    one, other = (np.load(tmp_path / name / "weights.npz") for name in ("one", "other"))
    assert all(np.array_equal(one[key], other[key]) for key in one)
    assert "made from spaCy's dependencies" in (tmp_path / "one/README.md").read_text()


def test_a_recipe_that_does_not_fit_the_weights_is_refused(tmp_path):
    trained("chen-2011").save(tmp_path)
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(recipe.read_text().replace('"roles",', ""))
    with pytest.raises(evgraph.EvgraphError, match="damaged"):
        evgraph.load(tmp_path)


def test_other_types_need_event_types_to_be_set():
    documents = [
        replace(
            document,
            mentions=[replace(one, type="Act") for one in document.mentions if one.type == "event"],
        )
        for document in corpus(16)
    ]
    with pytest.raises(evgraph.EvgraphError, match=r"event_types=\[\]"):
        train(documents=documents)
    model = evgraph.train("chen-2011", documents, settings={"event_types": []}, quiet=True)
    assert CHAINS[0] in chain_words(model(TEXT))


@pytest.mark.parametrize("recipe", ["chen-2011", "en-anaphora"])
def test_tiny_and_empty_documents_train(recipe, caplog):
    documents = [marked("Lee [quit|event|a]. [It|event|a] hurt."), marked(""), marked("Oh.")]
    assert evgraph.train(recipe, documents, dev=documents, quiet=True)(TEXT).mentions == []
    assert "Add documents" in caplog.text


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(training, "find_spec", lambda name: None)
    with pytest.raises(evgraph.EvgraphError, match=r"pip install 'evgraph\[pairwise\]'"):
        train()
