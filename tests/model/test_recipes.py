import pytest

import evgraph
from evgraph.joint.recipe import JointRecipe
from evgraph.model.recipes import read_recipe


def test_a_file_extends_another_and_settings_lie_over_both(tmp_path):
    (tmp_path / "base.toml").write_text('extends = "lu-ng-2017"\n[training]\nepochs = 7\nl1 = 0.5')
    own = '\ufeffextends = "base.toml"\r\n[features]\r\nnew = ["bias", "..."]\r\n'
    (tmp_path / "own.toml").write_bytes(own.encode())
    recipe = read_recipe(JointRecipe, tmp_path / "own.toml", {"training.l1": 1})
    assert (recipe.training.epochs, recipe.training.l1) == (7, 1)
    inherited = read_recipe(JointRecipe, "lu-ng-2017").features["new"]
    assert recipe.features["new"] == ["bias", *inherited]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"training.epoch": 3}, "unknown key 'training.epoch'. Did you mean 'training.epochs'"),
        ({"training.epochs": 0}, "training.epochs = 0"),
        ({"training.epochs": "many"}, "training.epochs = 'many'"),
        ({"features.link": ["same.head.lema"]}, "Did you mean 'same.head.lemma'"),
        ({"features.new": ["type"]}, "features.new has no attribute 'type'"),
        ({"proposer.vectors": ["haed.vector"]}, "Did you mean 'head.vector'"),
    ],
)
def test_a_mistake_is_named(settings, message):
    with pytest.raises(evgraph.EvgraphError, match=message):
        read_recipe(JointRecipe, "joint", settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = ", "line 1|end of document"),
        ('extends = "r.toml"', "extends itself"),
        ("", "extends = "),
    ],
)
def test_a_broken_file_is_named(tmp_path, text, message):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(evgraph.EvgraphError, match=rf"r\.toml.*({message})"):
        read_recipe(JointRecipe, tmp_path / "r.toml")
