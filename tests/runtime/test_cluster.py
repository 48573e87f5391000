import logging
import os
import shutil
import signal
import socket
import sys
from pathlib import Path

import dask
import pytest
from distributed import Client, LocalCluster

import evgraph
from evgraph.runtime import cluster, worker
from evgraph.runtime.batches import BatchResolver, Found, Job, batched
from evgraph.runtime.corpus import resolve_corpus


def local_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture(scope="module")
def client():
    with (
        dask.config.set(
            {
                "distributed.scheduler.allowed-failures": 0,  # to save the time of restarts
                # Past this, a LocalCluster gives up for good on a worker that is restarting.
                "distributed.deploy.lost-worker-timeout": "1h",
            }
        ),
        local_cluster(2) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def results(records, client, on_error=pytest.fail):
    address = client.scheduler.address
    pairs = resolve_corpus(records, BatchResolver(Job("model")), on_error=on_error, cluster=address)
    return (result for _, result, _ in pairs)


def placed(documents):
    return ((f"place {number}", document) for number, document in enumerate(documents))


def test_only_the_document_that_kills_workers_is_blamed(archive, client, monkeypatch):
    def deadly(documents, parcel):
        if any(document.id == "d3-2" for document in documents):
            os._exit(1)
        return worker.Answer([Found([]) for _ in documents], ["a worker's warning"])

    monkeypatch.setattr(worker, "resolve", deadly)
    warned, errors = [], []
    monkeypatch.setattr(worker.log, "warning", lambda _, message: warned.append(message))
    done = results(placed(evgraph.read(archive)), client, errors.append)
    assert [document.id[-1] for document in done] == list("0134567")
    assert [str(error)[:31] for error in errors] == ["place 2: Document 'd3-2' killed"]
    assert warned.count("a worker's warning") == 1


def test_workers_load_the_model_once_and_answer_as_one_process(resolve, unbroken, client):
    client.wait_for_workers(2)
    assert resolve(f"in.jsonl -o out.jsonl --scheduler {client.scheduler.address}") == 0
    assert Path("out.jsonl").read_bytes() == unbroken
    loads = client.run(lambda: worker._resolver.cache_info().misses)
    assert list(loads.values()) == [1, 1]


def test_a_damaged_model_is_refused_by_the_name_that_the_user_gave(resolve, client):
    Path("model/weights.npz").write_bytes(b"")
    message = resolve(f"in.jsonl -o out.jsonl --scheduler {client.scheduler.address}")
    assert message.startswith("evgraph: model: the model is damaged")


def test_a_dead_worker_loses_nothing_and_the_rest_need_no_disk(
    archive, unbroken, client, monkeypatch
):
    monkeypatch.setattr(cluster, "BATCHES_A_WORKER", 1)
    victim = min(client.run(os.getpid).values())

    def documents():
        for document in evgraph.read(archive):
            if document.id == "d3-4":
                shutil.rmtree("model")
                os.kill(victim, signal.SIGKILL)
            yield document

    evgraph.write(results(placed(documents()), client), "out.jsonl")
    assert Path("out.jsonl").read_bytes() == unbroken


def test_a_worker_of_another_version_is_refused():
    with pytest.raises(evgraph.EvgraphError, match=r"this machine 0\.0"):
        worker.resolve([], worker.Parcel("run", "0.0", Job("model"), {}))


def test_an_absent_scheduler_is_named(resolve, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert f"{address}: no Dask scheduler" in resolve(f"in.jsonl --scheduler {address}")


def test_a_lost_scheduler_is_one_message(archive, monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 2)
    with local_cluster(0) as empty:
        # The warning that there are no workers comes while the client waits for a batch.
        monkeypatch.setattr(worker.log, "warning", lambda *_: empty.close())
        batches = batched(placed(evgraph.read(archive)))
        with pytest.raises(evgraph.EvgraphError, match="Check that the scheduler is running"):
            next(cluster.resolve_on_cluster(Job("model"), batches, empty.scheduler_address))


def test_a_missing_extra_is_named(resolve, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, cluster.__name__)
    assert "pip install 'evgraph[cluster]'" in resolve("in.jsonl --scheduler none")
