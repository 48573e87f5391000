import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy

import evgraph
from evgraph.text import pipelines


def test_threads_that_come_first_together_share_one_pipeline(tmp_path, monkeypatch):
    def slow_load(source, **options):
        time.sleep(0.2)
        return spacy.blank("en")

    (tmp_path / "config.cfg").touch()
    monkeypatch.setattr(spacy, "load", slow_load)
    with ThreadPoolExecutor(4) as pool:
        loaded = list(pool.map(pipelines.load_pipeline, [str(tmp_path)] * 4))
    assert len(set(map(id, loaded))) == 1


def test_a_folder_is_used_as_it_is_and_other_names_are_not_fetched(tmp_path):
    spacy.blank("en").to_disk(tmp_path / "blank")
    assert pipelines.load_pipeline(str(tmp_path / "blank")).pipe_names == []
    with pytest.raises(evgraph.EvgraphError, match="spacy download xx_core_web_sm"):
        pipelines.load_pipeline("xx_core_web_sm")


def test_chinese_without_its_extra_gets_the_pip_command(monkeypatch):
    folder = pipelines.load_pipeline("zh_core_web_md").path
    monkeypatch.setitem(sys.modules, "spacy_pkuseg", None)
    for name in ("zh_core_web_md", str(folder)):
        with pytest.raises(evgraph.EvgraphError, match=r"pip install 'evgraph\[chinese\]'"):
            pipelines._load.__wrapped__(name)
