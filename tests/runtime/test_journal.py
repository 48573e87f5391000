import os
import resource
import subprocess
import sys
import time
import zlib
from contextlib import contextmanager
from pathlib import Path

import pytest

import evgraph
from evgraph.runtime.batches import BatchResolver, Job
from evgraph.runtime.journal import open_journal
from tests.invented import trained

SMALL_BATCHES = """
from evgraph.cli import main
from evgraph.runtime import batches
batches._BATCH_CHARACTERS = 500
main()
"""


@pytest.fixture
def worked_on(monkeypatch):
    """The ids of the documents that reach the model."""
    ids, call = [], BatchResolver.__call__

    def counting(self, documents):
        ids.extend(document.id for document in documents)
        return call(self, documents)

    monkeypatch.setattr(BatchResolver, "__call__", counting)
    return ids


@pytest.fixture
def interrupt(resolve, monkeypatch):
    """Runs the command until Ctrl-C in the third batch."""
    call = BatchResolver.__call__

    def stopping(self, documents):
        if documents[0].id == "d3-4":
            raise KeyboardInterrupt
        return call(self, documents)

    def interrupt(arguments):
        with monkeypatch.context() as patch:
            patch.setattr(BatchResolver, "__call__", stopping)
            assert resolve(arguments) == 130

    return interrupt


@contextmanager
def files_of_at_most(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def names():
    return {path.name for path in Path().iterdir()} - {"model", "in.jsonl"}


def test_resume_after_kill_9(archive, resolve, unbroken, worked_on):
    command = [
        sys.executable,
        "-c",
        SMALL_BATCHES,
        "resolve",
        "-",
        "-m",
        "model",
        "-o",
        "out.jsonl",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.writelines(archive.read_bytes().splitlines(keepends=True)[:5])
        process.stdin.flush()
        while not any(b'"d3-2"' in part.read_bytes() for part in Path().glob(".out*.part")):
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    assert "out.jsonl" not in names()
    assert resolve("in.jsonl -o out.jsonl --resume") == 0
    assert worked_on == ["d3-4", "d3-5", "d3-6", "d3-7"]
    assert Path("out.jsonl").read_bytes() == unbroken
    assert names() == {"out.jsonl"}


@pytest.mark.parametrize("full", ["out.jsonl", "out.jsonl.partial"])
def test_resume_after_a_full_disk(resolve, unbroken, worked_on, monkeypatch, capsys, full):
    if full.endswith("partial"):
        compress = zlib.compress
        monkeypatch.setattr(zlib, "compress", lambda data: compress(data + b" " * 25_000, 0))
    with files_of_at_most(50_000):
        message = resolve("in.jsonl -o out.jsonl")
    assert f"{full}: cannot be written" in message
    assert "Add --resume" in capsys.readouterr().err
    worked_on.clear()
    assert resolve("in.jsonl -o out.jsonl --resume") == 0
    assert 0 < len(worked_on) < 8
    assert Path("out.jsonl").read_bytes() == unbroken
    assert names() == {"out.jsonl"}


@pytest.mark.parametrize("name", ["out.events.csv", "out.tbf"])
def test_any_format_resumes(resolve, interrupt, name):
    assert resolve(f"in.jsonl -o whole-{name}") == 0
    interrupt(f"in.jsonl -o {name}")
    assert resolve(f"in.jsonl -o {name} --resume") == 0
    assert Path(name).read_bytes() == Path(f"whole-{name}").read_bytes()


def test_resume_refuses_what_has_changed_and_loses_nothing(archive, resolve, interrupt, unbroken):
    interrupt("in.jsonl -o out.jsonl")
    text = archive.read_text()
    Path("edited.jsonl").write_text(text.replace("d3-3", "d3-9"))
    Path("short.jsonl").write_text("".join(text.splitlines(keepends=True)[:2]))
    trained("lu-ng-2017").save("other")
    for arguments, words in {
        "in.jsonl": "holds 4 documents of an unfinished run",
        "edited.jsonl --resume": "changed at or soon after edited.jsonl, line 3",
        "short.jsonl --resume": "the input is shorter",
        "in.jsonl --resume --text-field id": "how it is read",
        "in.jsonl --resume -m other": "the model has changed",
        "in.jsonl --resume --link-threshold 0.9": "a threshold has changed",
        "in.jsonl --resume --given-mentions": "--given-mentions has changed",
        "in.jsonl --resume --to csv": "format has changed",
    }.items():
        assert words in resolve(f"{arguments} -o out.jsonl")
    assert resolve("in.jsonl -o out.jsonl --resume") == 0
    assert Path("out.jsonl").read_bytes() == unbroken


def test_a_run_of_another_version_is_not_resumed(resolve, interrupt, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("evgraph.runtime.journal.__version__", "0.1.0")
        interrupt("in.jsonl -o out.jsonl")
    assert "the version of evgraph has changed" in resolve("in.jsonl -o out.jsonl --resume")


def test_a_resumed_run_still_names_the_earlier_bad_records(archive, resolve, interrupt, capsys):
    skeleton = '{"text": "   ", "skeleton": true}\n'
    archive.write_text(f"{{broken\n{skeleton}{archive.read_text()}")
    interrupt("in.jsonl -o out.jsonl")
    capsys.readouterr()
    assert "2 bad records" in resolve("in.jsonl -o out.jsonl --resume")
    said = capsys.readouterr().err
    assert said.count("in.jsonl, line 1") == said.count("in.jsonl, line 2") == 1
    assert len(list(evgraph.read("out.jsonl"))) == 8


def test_two_runs_cannot_share_an_output(resolve):
    with open_journal(Path("out.jsonl"), Job("model"), resume=False):
        assert "another run" in resolve("in.jsonl -o out.jsonl --resume")
        assert "out.jsonl.partial" in names()


def test_a_file_that_is_not_a_journal_is_left_alone(resolve):
    Path("out.jsonl.partial").write_bytes(content := os.urandom(5000))
    assert "out.jsonl.partial: this is damaged" in resolve("in.jsonl -o out.jsonl --resume")
    assert Path("out.jsonl.partial").read_bytes() == content


@pytest.mark.parametrize("output", ["", "-o -", f"-o {os.devnull}"])
def test_only_a_file_can_be_resumed(resolve, output):
    assert resolve(f"in.jsonl --resume {output}") == 2
