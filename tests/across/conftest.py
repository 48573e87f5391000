from dataclasses import replace
from pathlib import Path

import pytest

import evgraph
from evgraph.across.store import open_store
from evgraph.runtime.batches import Job
from evgraph.runtime.piles import PileReader

NEWS = Path(__file__).parents[2] / "examples/news.csv"


@pytest.fixture(scope="session")
def model():
    return evgraph.load()


@pytest.fixture(scope="session")
def articles():
    return {document.id: document for document in evgraph.read(NEWS)}


@pytest.fixture(autouse=True)
def _model_loaded_once(model, monkeypatch, tmp_path):
    load = evgraph.load
    monkeypatch.setattr(
        "evgraph.runtime.loading.load",
        lambda name, **options: model if name == "en-events" else load(name, **options),
    )
    monkeypatch.chdir(tmp_path)


def article(name, date, text):
    return evgraph.Document(text, id=name, date=date)


def with_corrections(document, *corrections):
    return replace(document, corrections=corrections)


def span(document, words):
    start = document.text.index(words)
    return start, start + len(words)


def of_type(table, kind):
    return [row for row in table if row.type == kind]


def linked(documents):
    """Each document by its id, with an `event` on its mentions."""
    reader = PileReader(Job("en-events"))
    with open_store(None) as store:
        results = reader.with_events(store, reader.resolved(documents))
        return {result.document.id: result.document for result in results}


def event_at(document, words):
    return next(one.event for one in document.mentions if one.start == span(document, words)[0])
