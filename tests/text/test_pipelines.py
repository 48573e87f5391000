import sys

import pytest
import spacy

import evgraph
from evgraph.text import pipelines

NAME = "xx_core_web_sm"
FAIL = [sys.executable, "-c", "import sys; sys.exit('no route')"]


@pytest.fixture
def copy_command(tmp_path, monkeypatch):
    """A stand-in for a downloader, which unpacks a blank pipeline."""
    monkeypatch.setenv("EVGRAPH_CACHE", str(tmp_path / "cache"))
    spacy.blank("en").to_disk(tmp_path / "blank")
    script = (
        f"import shutil, sys; shutil.copytree(sys.argv[1], sys.argv[2] + '/{NAME}/{NAME}-3.8.0')"
    )
    return [sys.executable, "-c", script, str(tmp_path / "blank")]


def load_with(monkeypatch, **commands):
    monkeypatch.setattr(pipelines, "_fetch_commands", lambda name: commands)
    return pipelines.load_pipeline.__wrapped__(NAME)


def test_a_pipeline_is_fetched_once_from_the_first_source_that_works(
    copy_command, monkeypatch, caplog
):
    assert load_with(monkeypatch, first=FAIL, second=copy_command).lang == "en"
    assert load_with(monkeypatch, first=FAIL).lang == "en"
    assert caplog.text.count("Fetching") == 1


def test_a_failed_fetch_names_the_cause_and_leaves_nothing(copy_command, monkeypatch, tmp_path):
    with pytest.raises(evgraph.EvgraphError, match=r"first: no route.*spacy download"):
        load_with(monkeypatch, first=FAIL)
    assert not [path for path in (tmp_path / "cache/spacy").iterdir() if path.is_dir()]


def test_a_folder_is_used_as_it_is_and_other_names_are_not_fetched(copy_command, tmp_path):
    assert pipelines.load_pipeline(str(tmp_path / "blank")).pipe_names == []
    with pytest.raises(evgraph.EvgraphError, match="no spaCy pipeline 'nonsense'"):
        pipelines.load_pipeline("nonsense")


def test_chinese_without_its_extra_gets_the_pip_command(monkeypatch):
    folder = pipelines.load_pipeline("zh_core_web_md").path
    monkeypatch.setitem(sys.modules, "spacy_pkuseg", None)
    for name in ("zh_core_web_md", str(folder)):
        with pytest.raises(evgraph.EvgraphError, match=r"pip install 'evgraph\[chinese\]'"):
            pipelines.load_pipeline.__wrapped__(name)
