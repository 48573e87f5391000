import hashlib
import os
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest

import evgraph
from evgraph.text import downloads

NAME, RELEASE = "xx_core_web_sm", "xx_core_web_sm-3.8.0"
COPY = shutil.which("cp")


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A server on this machine with one release, and a path with no installer on it."""
    pipeline = tmp_path / "package" / NAME / RELEASE
    pipeline.mkdir(parents=True)
    (pipeline / "config.cfg").write_text("sound")
    wheel = tmp_path / "site" / RELEASE / f"{RELEASE}-py3-none-any.whl"
    Path(shutil.make_archive(wheel, "zip", tmp_path / "package")).rename(wheel)
    sums = hashlib.sha256(wheel.read_bytes()).hexdigest(), downloads.folder_digest(pipeline)
    monkeypatch.setitem(downloads._PIPELINES, NAME, downloads.Checksums(*sums))
    monkeypatch.setenv("EVGRAPH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "site")) as server:
        monkeypatch.setattr(downloads, "_RELEASES", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield SimpleNamespace(wheel=wheel, pipeline=pipeline, asked=asked)
        server.shutdown()


@pytest.fixture
def micromamba(site, tmp_path):
    """A stand-in that copies the package to its last argument."""
    script = f'#!/bin/sh\nfor last; do :; done\n{COPY} -r "{tmp_path}/package" "$last"\n'
    (tmp_path / "micromamba").write_text(script)
    (tmp_path / "micromamba").chmod(0o755)


def test_two_first_runs_fetch_once_and_need_no_installer(site, caplog):
    with ThreadPoolExecutor(2) as pool:
        folders = list(pool.map(downloads.fetched, [NAME, NAME]))
    assert [(own / "config.cfg").read_text() for own in folders] == ["sound", "sound"]
    assert len(site.asked) == caplog.text.count("Fetching") == 1


def test_conda_forge_comes_first(site, micromamba):
    assert (downloads.fetched(NAME) / "config.cfg").read_text() == "sound"
    assert not site.asked


def test_a_changed_copy_gives_way_to_the_next_route(site, micromamba):
    (site.pipeline / "extra.py").touch()
    assert [path.name for path in downloads.fetched(NAME).iterdir()] == ["config.cfg"]


def test_nothing_is_kept_if_every_copy_is_changed(site, micromamba, tmp_path):
    (site.pipeline / "config.cfg").write_text("changed")
    site.wheel.write_bytes(site.wheel.read_bytes() + b" ")
    with pytest.raises(evgraph.EvgraphError, match=r"conda-forge: .*checksum.*GitHub: .*checksum"):
        downloads.fetched(NAME)
    assert not any(path.is_dir() for path in (tmp_path / "cache/spacy").iterdir())


def test_a_failure_names_its_cause(site, monkeypatch, tmp_path):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        monkeypatch.setattr(downloads, "_RELEASES", f"http://127.0.0.1:{ours.getsockname()[1]}")
        with pytest.raises(evgraph.EvgraphError, match=r"\(GitHub: .{0,30}refused\)"):
            downloads.fetched(NAME)
    monkeypatch.setenv("EVGRAPH_CACHE", os.devnull)
    with pytest.raises(evgraph.EvgraphError, match="Set EVGRAPH_CACHE"):
        downloads.fetched(NAME)
