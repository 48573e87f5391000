"""Training that starts from a trained model."""

import numpy as np
import pytest

import evgraph
from evgraph import EvgraphError
from tests.invented import QUICK, chain_words, corpus, marked, trained

OLD = "A pilot from Lima died in May. His death was sudden. Rebels attacked a village near Oslo."
ARRESTS = [
    marked(f"Police [arrested|Arrest|] {who} in {place}. The weather is mild.")
    for who in ("a man", "two women", "the thief")
    for place in ("Oslo", "Lima", "Perth", "Dakar")
]


@pytest.mark.parametrize("recipe", ["joint", "lu-ng-2017"])
def test_a_new_type_is_learnt_without_the_old_data_and_the_old_ones_stay(recipe, tmp_path):
    old = trained(recipe)
    evgraph.train(None, ARRESTS, init=old, quiet=True).save(tmp_path / "new")
    new = evgraph.load(tmp_path / "new")
    assert new.types == (*old.types, "Arrest")
    assert [mention.type for mention in new("Police arrested a pilot.").mentions] == ["Arrest"]
    assert [mention.type for mention in new(OLD).mentions] == ["Die", "Die", "Attack"]
    assert chain_words(new(OLD)) == chain_words(old(OLD)) == [["died", "death"], ["attacked"]]
    assert new.metadata.thresholds == old.metadata.thresholds
    assert new.metadata.calibration == old.metadata.calibration
    assert not new.metadata.figures
    assert all(name for name, _ in new.strongest_weights(10**6))


def test_weights_that_the_new_documents_do_not_touch_are_kept_exactly():
    old = trained()
    new = evgraph.train(None, ARRESTS, init=old, quiet=True)
    before, after = (dict(model.strongest_weights(10**6)) for model in (old, new))
    untouched = [name for name in before if "resignation" in name]
    assert len(untouched) > 10
    np.testing.assert_array_equal(
        *([table[name] for name in untouched] for table in (before, after))
    )


def test_another_recipe_adds_its_features_to_the_models():
    old = trained("lu-ng-2017")
    settings = QUICK | {"features.new": ["head.tag"]}
    new = evgraph.train("joint", corpus(8, 2), init=old, settings=settings, quiet=True)
    assert new.finder.recipe.features["new"] == [*old.finder.recipe.features["new"], "head.tag"]
    assert chain_words(new(OLD)) == [["died", "death"], ["attacked"]]


def test_a_model_that_never_saw_a_link_can_learn_them():
    unlinked = evgraph.train("joint", ARRESTS, settings=QUICK, quiet=True)
    new = evgraph.train(None, corpus(16), init=unlinked, quiet=True)
    assert ["died", "death"] in chain_words(new(OLD))


@pytest.mark.parametrize(
    ("recipe", "init", "message"),
    [
        (None, None, "Name a recipe"),
        (None, "en-anaphora", "only from a joint model"),
        ("chen-2011", "en-cyber", "takes no optimiser, attributes or init"),
        ("zh-news", "en-cyber", "learnt with pipeline = 'en_core_web_md'"),
    ],
)
def test_starts_that_cannot_work_are_refused(recipe, init, message):
    with pytest.raises(EvgraphError, match=message):
        evgraph.train(recipe, ARRESTS, init=init, quiet=True)
