import multiprocessing
import pickle
import shutil
import subprocess
import sys

import pytest
import spacy

import evgraph
from evgraph.runtime.component import make_component
from evgraph.text.pipelines import load_pipeline
from tests.invented import trained

STORY = "A pilot from Rome died in May. His death was sudden."
CHAINS = {"event_1": [("died", "Die"), ("death", "Die")]}


def chains(doc):
    return {key: [(span.text, span.label_) for span in group] for key, group in doc.spans.items()}


@pytest.fixture
def folder(tmp_path):
    trained().save(tmp_path / "model")
    return tmp_path / "model"


def test_the_pipelines_parse_is_reused_and_old_chains_are_replaced(folder, monkeypatch):
    nlp = load_pipeline("en_core_web_md")
    expected, doc = trained()(STORY), nlp(STORY)
    doc.spans["event_7"], doc.spans["event_mine"] = [doc[:1]], []
    monkeypatch.setattr(nlp, "pipe", None)
    make_component(nlp, "evgraph", str(folder), "event")(doc)
    assert chains(doc) == CHAINS | {"event_mine": []}
    probabilities = [mention.probability for mention in expected.mentions]
    restored = spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert restored.spans["event_1"].attrs["probabilities"] == pytest.approx(probabilities, 1e-3)


def test_a_saved_pipeline_carries_the_users_model(folder, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("evgraph", config={"model": str(folder)})
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(folder)
    loaded = spacy.load(tmp_path / "pipeline")
    assert [chains(doc) for doc in loaded.pipe([STORY, "", " \n"])] == [CHAINS, {}, {}]


def test_a_pipeline_comes_back_from_its_bytes_and_from_a_pickle(folder):
    nlp = spacy.blank("en")
    component = nlp.add_pipe("evgraph", config={"model": str(folder)})
    content = nlp.to_bytes()
    shutil.rmtree(folder)
    restored = type(nlp).from_config(nlp.config).from_bytes(content)
    assert chains(restored(STORY)) == CHAINS
    assert restored.get_pipe("evgraph").to_bytes() == component.to_bytes()
    assert chains(pickle.loads(pickle.dumps(restored))(STORY)) == CHAINS
    with pytest.raises(evgraph.EvgraphError, match="hold no model"):
        component.from_bytes(b"something else")


def test_a_saved_pipeline_requires_evgraph_once(folder, tmp_path):
    nlp = spacy.blank("en")
    nlp.meta["requirements"] = ["other>=1"]
    for name in ("one", "two"):
        nlp.add_pipe("evgraph", name, config={"model": str(folder)})
    nlp.to_disk(tmp_path / "pipeline")
    meta = spacy.util.load_meta(tmp_path / "pipeline/meta.json")
    assert meta["requirements"] == ["other>=1", f"evgraph>={evgraph.__version__}"]


def test_a_parse_of_markup_is_not_reused(folder):
    nlp = load_pipeline("en_core_web_md")
    doc = nlp(STORY.replace("died", "<b>died</b>"))
    assert [[own.text for own in chain] for chain in trained()(doc).chains] == [["died", "death"]]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_processes_answer_after_jax_has_run(folder, monkeypatch):
    monkeypatch.setattr("spacy.language.mp", multiprocessing.get_context("fork"))
    trained()(STORY)
    nlp = spacy.blank("en")
    nlp.add_pipe("evgraph", config={"model": str(folder)})
    assert [chains(doc) for doc in nlp.pipe([STORY, ""], n_process=2)] == [CHAINS, {}]


def resolve_story():
    return len(trained()(STORY).mentions)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_model_refuses_a_fork_in_which_it_would_hang():
    assert resolve_story() == 2
    refusal = pytest.raises(evgraph.EvgraphError, match="spawn")
    with multiprocessing.get_context("fork").Pool(1) as pool, refusal:
        pool.apply_async(resolve_story).get(timeout=60)


def test_an_unknown_model_is_named():
    nlp = spacy.blank("en")
    component = nlp.add_pipe("evgraph", config={"model": "en-newz"})
    assert not hasattr(component, "model")  # spaCy asks this, or not, by the order of a set
    with pytest.raises(evgraph.EvgraphError, match="no model 'en-newz'"):
        nlp(STORY)


def test_the_entry_point_needs_no_import_and_loads_nothing_heavy():
    script = "import spacy, sys; spacy.blank('en').add_pipe('evgraph'); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    loaded = {name for name in done.stdout.split() if name.startswith(("evgraph", "jax"))}
    assert loaded == {
        "evgraph",
        "evgraph.errors",
        "evgraph.forks",
        "evgraph.model",
        "evgraph.model.shipped",
        "evgraph.runtime",
        "evgraph.runtime.component",
        "evgraph.version",
    }, done.stderr
