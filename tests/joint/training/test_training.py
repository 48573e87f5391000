from dataclasses import replace

import numpy as np
import optax
import pytest

import evgraph
from tests.invented import QUICK, chain_words, corpus, marked, trained

STORY = (
    "A pilot from Rome died in May. His death was sudden. The weather is mild. "
    "Rebels attacked a village near Kyiv. The attack lasted an hour."
)
CHAINS = [["died", "death"], ["attacked", "attack"]]


def train(documents, recipe="joint", **options):
    options["settings"] = QUICK | options.get("settings", {})
    return evgraph.train(recipe, documents, quiet=True, **options)


def weights(model, folder):
    model.save(folder)
    with np.load(folder / "weights.npz") as arrays:
        return dict(arrays)


@pytest.mark.parametrize("recipe", ["joint", "lu-ng-2017"])
def test_a_recipe_learns_the_corpus_and_its_types(recipe):
    model = trained(recipe)
    assert model.types == ("Attack", "Die", "Quit")
    assert chain_words(model(STORY)) == CHAINS
    unseen = corpus(5, seed=2)
    assert evgraph.score(unseen, model.pipe(unseen)).average > 95


def test_the_seed_fixes_the_model(tmp_path):
    files = []
    for run, seed in enumerate([3, 3, 4]):
        train(corpus(8), seed=seed).save(tmp_path / str(run))
        files.append((tmp_path / str(run) / "weights.npz").read_bytes())
    assert files[0] == files[1] != files[2]


def test_every_weight_is_non_zero_and_has_its_own_name(tmp_path):
    arrays = weights(trained("lu-ng-2017"), tmp_path / "paper")
    assert arrays["graph.values"].all()
    names = arrays["graph.names"].tobytes().decode().split("\n")
    by_name = dict(zip(names, arrays["graph.values"], strict=True))
    assert by_name["link: earlier.span.lemma=die & later.span.lemma=death"] > 0
    arrays = weights(trained(), tmp_path / "joint")
    for table in ("graph", "proposer.words", "proposer.extents", "proposer.traits"):
        names = arrays[f"{table}.names"].tobytes().decode().split("\n")
        assert len(set(names) - {""}) == len(arrays[f"{table}.keys"])


def test_other_optimisers_by_name_and_by_object(tmp_path):
    named = {"training.optimiser": "adam", "training.learning_rate": 0.02}
    by_name = train(corpus(16), settings=named)
    by_object = train(corpus(16), optimiser=optax.adam(0.02))
    np.testing.assert_equal(weights(by_name, tmp_path / "a"), weights(by_object, tmp_path / "b"))
    assert chain_words(by_name(STORY)) == CHAINS


def test_a_corpus_without_types_or_chains_still_teaches_triggers():
    bare = [
        replace(own, mentions=[replace(one, type=None, chain=None) for one in own.mentions])
        for own in corpus(16)
    ]
    model = train(bare)
    assert model.types == ("event",)
    assert [own.text for own in model(STORY).mentions] == ["died", "death", "attacked", "attack"]
    assert len(model(STORY).chains) == 4


def test_one_tiny_document_and_empty_ones_are_enough_to_run():
    documents = [marked("Lee [quit|Quit|a]."), marked(""), marked("Hello")]
    assert train(documents, dev=documents).types == ("Quit",)
    assert train(documents[:1]).types == ("Quit",)


def test_a_users_attribute_is_learnt_and_asked_for_again(tmp_path):
    attributes = {"length": lambda text, start, end: end - start}
    settings = {"features.link": ["...", "later.user.length"]}
    model = train(corpus(8), settings=settings, attributes=attributes)
    assert b"later.user.length=5" in weights(model, tmp_path)["graph.names"].tobytes()
    assert evgraph.load(tmp_path, attributes=attributes)(STORY) == model(STORY)
    with pytest.raises(evgraph.EvgraphError, match=r"user\.length"):
        evgraph.load(tmp_path)


def test_each_epoch_reports_dev_scores_and_the_best_is_kept(tmp_path, capsys):
    # Dev contradicts the training set, so the more is learnt, the worse.
    dev = [marked("Rebels [attacked|Attack|a] a village. The [attack|Attack|b] lasted an hour.")]
    settings = {"training.epochs": 3, "training.learning_rate": 0.1}
    longer = evgraph.train("lu-ng-2017", corpus(8), dev=dev, settings=settings)
    report = capsys.readouterr().err
    assert report.count("dev: trigger F1") == 3
    best = int(report.split("epoch kept: ")[1][0])
    assert best < 3
    stopped = train(
        corpus(8), "lu-ng-2017", settings=settings | {"training.epochs": best, "training.folds": 1}
    )
    np.testing.assert_equal(weights(longer, tmp_path / "a"), weights(stopped, tmp_path / "b"))


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ([], "no event mentions"),
        ([marked("Nothing here.")], "no event mentions"),
        ([evgraph.Document("Lee quit.", id="bare")], "'bare' has no annotated mentions"),
        ([evgraph.Document("Lee", [evgraph.Mention(4, 8)])], "outside the text"),
    ],
)
def test_unusable_data_is_refused(documents, message):
    with pytest.raises(evgraph.EvgraphError, match=message):
        train(documents)
