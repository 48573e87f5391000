import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import evgraph
from evgraph.runtime import worker
from evgraph.runtime.batches import BatchResolver, Found, Job
from evgraph.runtime.corpus import resolve_corpus


def stand_in(documents, parcel):
    """Does as each document's id says, with no model to load."""
    for document in documents:
        print("a stray line")
        if document.id == "unlucky" and not Path("died").exists():
            Path("died").touch()
            os._exit(1)
        if document.id == "deadly" or Path("doomed").exists():
            os._exit(1)
        if document.id == "slow":
            time.sleep(600)
    return worker.Answer([Found([]) for _ in documents], [])


@pytest.fixture
def run(archive, monkeypatch):
    monkeypatch.setattr(worker, "resolve", stand_in)

    def run(names, workers=1, on_error=pytest.fail):
        records = ((name, evgraph.Document("x" * 150, id=name)) for name in names.split())
        resolver = BatchResolver(Job("model"))
        pairs = resolve_corpus(records, resolver, on_error=on_error, cluster=workers)
        return (result.id for _, result, _ in pairs)

    return run


def workers():
    return [own for own in psutil.Process().children() if "serve()" in "".join(own.cmdline())]


def test_workers_answer_as_one_process(resolve, unbroken):
    assert resolve("in.jsonl -o out.jsonl --workers 2") == 0
    assert Path("out.jsonl").read_bytes() == unbroken


@pytest.mark.parametrize("count", [1, 2])
def test_only_the_document_that_kills_workers_is_blamed(run, count):
    errors = []
    assert list(run("a unlucky deadly b c d deadly", count, errors.append)) == [
        "a",
        "unlucky",
        *"bcd",
    ]
    assert [str(error)[:32] for error in errors] == ["deadly: Document 'deadly' killed"] * 2


def test_workers_that_always_die_end_the_run(run):
    Path("doomed").touch()
    with pytest.raises(evgraph.EvgraphError, match="whatever they are given"):
        list(run("a b c d"))
    assert not workers()


def test_workers_open_no_socket_and_stop_with_the_run(run):
    results = run("a b slow c", 2)
    assert next(results) == "a"
    assert workers() and not any(own.net_connections("all") for own in workers())
    results.close()
    assert not workers()


def test_a_worker_ends_when_its_parent_is_gone():
    command = [sys.executable, "-c", "from evgraph.runtime.processes import serve; serve()"]
    done = subprocess.run(command, input=b"", capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_damaged_model_is_refused_by_the_name_that_the_user_gave(resolve):
    Path("model/weights.npz").write_bytes(b"")
    assert resolve("in.jsonl --workers 1").startswith("evgraph: model: the model is damaged")
