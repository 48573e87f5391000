import pickle

import pytest

import evgraph
from tests.invented import corpus, trained


@pytest.fixture
def folder(tmp_path):
    trained().save(tmp_path / "model")
    return tmp_path / "model"


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_loaded_model_answers_and_saves_the_same(folder, tmp_path):
    loaded, documents = evgraph.load(str(folder)), corpus(3, seed=5)
    assert list(loaded.pipe(documents)) == list(trained().pipe(documents))
    loaded.save(tmp_path / "again")
    assert files(tmp_path / "again") == files(folder)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("weights.npz", lambda data: data[:-9], "damaged .weights.npz"),
        ("model.json", lambda data: data[:-9], "damaged .model.json"),
        ("model.json", lambda data: b"[]", "damaged .model.json"),
        ("model.json", lambda data: data.replace(b'"Die",', b""), "damaged"),
        ("model.json", lambda data: data.replace(b'version": 1', b'version": 2'), "format 2"),
        ("recipe.toml", lambda data: data[:40], "recipe.toml"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(folder, name, change, message):
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(evgraph.EvgraphError, match=message):
        evgraph.load(folder)


def test_saving_overwrites_nothing_but_a_model(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(evgraph.EvgraphError, match="something other than a model"):
        trained().save(tmp_path)
    assert files(tmp_path) == {"README.md": b"mine"}


def test_a_failed_save_leaves_the_old_model(folder, monkeypatch):
    before = files(folder)
    monkeypatch.setattr("tomli_w.dumps", None)
    with pytest.raises(TypeError):
        trained("lu-ng-2017").save(folder)
    assert files(folder) == before


def test_another_version_of_the_pipeline_is_refused(folder):
    path = folder / "model.json"
    path.write_bytes(path.read_bytes().replace(b"md 3.8.0", b"md 3.7.0"))
    with pytest.raises(evgraph.EvgraphError, match=r"en_core_web_md 3\.7\.0, not"):
        evgraph.load(folder)("Lee quit.")


def test_a_model_can_be_sent_to_another_process():
    text = "A man died. His death was sudden."
    assert pickle.loads(pickle.dumps(trained()))(text) == trained()(text)


def test_an_emptied_recipe_is_damage(tmp_path):
    trained().save(tmp_path)
    (tmp_path / "recipe.toml").write_text("")
    with pytest.raises(evgraph.EvgraphError, match=r"damaged \(recipe\.toml"):
        evgraph.load(tmp_path)
