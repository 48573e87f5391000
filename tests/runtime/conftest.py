import json
import sys

import pytest

import evgraph
from evgraph.cli import main
from evgraph.runtime import batches
from tests.invented import corpus, trained


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """Works in a folder with `model` and `in.jsonl`, whose documents make four batches."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(batches, "_BATCH_CHARACTERS", 500)
    trained().save("model")
    records = [{"id": doc.id, "text": doc.text, "page": "x" * 9000} for doc in corpus(8, seed=3)]
    records[1]["text"] += " 😀"
    path = tmp_path / "in.jsonl"
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    assert len(list(batches.batched(("", doc) for doc in evgraph.read(path)))) == 4
    return path


@pytest.fixture
def resolve(archive, monkeypatch):
    """Runs `evgraph resolve -m model`, and gives 0 or its last message."""

    def resolve(arguments):
        monkeypatch.setattr(sys, "argv", ["evgraph", "resolve", "-m", "model", *arguments.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code

    return resolve


@pytest.fixture
def unbroken(resolve, tmp_path):
    """The output of one process that nothing went wrong with."""
    assert resolve("in.jsonl -o unbroken.jsonl") == 0
    content = (tmp_path / "unbroken.jsonl").read_bytes()
    (tmp_path / "unbroken.jsonl").unlink()
    return content
