"""Corpora that label different things, trained together."""

from dataclasses import replace

import pytest

import evgraph
from evgraph import EvgraphError
from tests.invented import QUICK, chain_words, corpus

STORY = "A pilot from Lima died in May. His death was sudden. Rebels attacked a village near Oslo."


def only(kinds, documents, **changes):
    def kept(document):
        return [replace(one, **changes) for one in document.mentions if one.type in kinds]

    return [replace(document, mentions=kept(document)) for document in documents]


def train(documents, settings=None, **options):
    return evgraph.train(
        "joint", documents, settings=QUICK | (settings or {}), quiet=True, **options
    )


def types_found(model):
    return [mention.type for mention in model(STORY).mentions]


@pytest.mark.slow
def test_a_type_that_a_corpus_leaves_unmarked_is_not_unlearnt():
    wars, lives = only({"Attack"}, corpus(40)), only({"Die", "Quit"}, corpus(8, 1))
    assert "Die" not in types_found(train(wars + lives))
    dev = {"wars": only({"Attack"}, corpus(4, 2)), "lives": only({"Die", "Quit"}, corpus(4, 3))}
    model = train({"wars": wars, "lives": lives}, dev=dev)
    assert types_found(model) == ["Die", "Die", "Attack"]
    for name in dev:
        assert model.metadata.figures[f"dev ({name}), raw text"]["trigger"]["f1"] == 100


def test_a_corpus_may_lack_types_and_chains(tmp_path):
    rough = only({"Attack", "Die", "Quit"}, corpus(24, 1), type="Event", chain=None)
    for document in rough:
        for number, mention in enumerate(document.mentions):
            mention.chain = str(number)
    settings = {"corpora.rough.tasks": []}
    model = train(
        {"fine": corpus(12), "rough": rough},
        settings,
        dev={"fine": corpus(4, 2), "rough": rough[:2]},
    )
    assert model.types == ("Attack", "Die", "Quit")
    assert chain_words(model(STORY)) == [["died", "death"], ["attacked"]]
    model.save(tmp_path / "model")
    row = "| dev (rough), raw text | 100.0 | - | - | - | - | - | - |"
    assert row in (tmp_path / "model/README.md").read_text()


def test_a_corpus_may_label_only_some_sentences():
    partial = only({"Attack"}, corpus(40))
    options = {"types": ["Attack", "Die", "Quit"]}
    documents = {"whole": corpus(8, 1), "partial": partial}
    assert types_found(train(documents, {"corpora.partial": options})) == ["Attack"]
    options["regions"] = "sentences with mentions"
    assert types_found(train(documents, {"corpora.partial": options})) == ["Die", "Die", "Attack"]


def test_a_declared_corpus_must_be_given_by_its_name():
    with pytest.raises(EvgraphError, match=r"corpora\.wars.*Did you mean 'war'"):
        train({"war": corpus(2)}, {"corpora.wars.types": ["Attack"]})
    with pytest.raises(EvgraphError, match="Did you mean 'antecedent'"):
        train({"war": corpus(2)}, {"corpora.war.tasks": ["antecedents"]})
