"""Fetching spaCy's pipelines into the cache. Nothing is kept that fails its checksum."""

import hashlib
import io
import logging
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import requests
from filelock import FileLock

from evgraph.errors import EvgraphError
from evgraph.files import cache_folder

_VERSION = "3.8.0"
_RELEASES = "https://github.com/explosion/spacy-models/releases/download"
_CONDA_BUILD = "pyhd8ed1ab_0"
_CONDA_SECONDS = 900
_SILENT_SECONDS = 60

log = logging.getLogger(__name__)


class Checksums(NamedTuple):
    """SHA-256 of the wheel, as spaCy publishes it, and `folder_digest` of conda-forge's copy."""

    wheel: str
    folder: str


_PIPELINES = {
    "en_core_web_md": Checksums(
        "5e6329fe3fecedb1d1a02c3ea2172ee0fede6cea6e4aefb6a02d832dba78a310",
        "253efc52b8adc39416df48ed92bbfe7bd45369b7cd7536799e164f05633fc191",
    ),
    "zh_core_web_md": Checksums(
        "88da9b2d4b766e5a31383c760e014155a436e036ef4e3583af3f37f4bb9df491",
        "ffd7b17e8d517361b884a811d8c7bdeb9766963d5aee19ce9c58f97886a20904",
    ),
}


class _Failure(Exception):
    pass


def fetched(name: str) -> Path:
    """A pipeline's folder in the cache."""
    folder = cache_folder("spacy") / f"{name}-{_VERSION}"
    if folder.is_dir():
        return folder
    if name not in _PIPELINES:
        raise EvgraphError(
            f"There is no spaCy pipeline {name!r}. Name a folder or an installed package. To "
            f"install one of spaCy's own, run: python -m spacy download {name}"
        )
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                log.warning("Fetching spaCy's %s into %s. This happens once.", name, folder.parent)
                _fetch(name, folder)
    except OSError as error:
        raise EvgraphError(
            f"{folder.parent}: the cache cannot be written ({error.strerror}). "
            "Set EVGRAPH_CACHE to a folder that can."
        ) from error
    return folder


def folder_digest(folder: Path) -> str:
    """Of the names and contents of all the files in a folder."""
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    lines = (
        f"{hashlib.sha256(path.read_bytes()).hexdigest()} {name}\n"
        for name, path in sorted(files.items())
        if path.is_file()
    )
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def _fetch(name: str, folder: Path) -> None:
    routes: dict[str, Callable[[str, Path], Path]] = {"GitHub": _from_github}
    if shutil.which("micromamba"):
        routes = {"conda-forge": _from_conda_forge} | routes
    failures = []
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        for source, route in routes.items():
            try:
                route(name, Path(scratch, source)).rename(folder)
            except _Failure as failure:
                failures.append(f"{source}: {failure}")
            else:
                return
    raise EvgraphError(
        f"Could not fetch spaCy's {name} ({'; '.join(failures)}). Check the network and any "
        f"proxy, or copy the pipeline's folder to {folder}."
    )


def _from_conda_forge(name: str, target: Path) -> Path:
    options = ["--yes", "--no-deps", "--override-channels", "-c", "conda-forge"]
    package = f"spacy-model-{name}={_VERSION}={_CONDA_BUILD}"
    command = ["micromamba", "create", *options, package, "--prefix", str(target)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=_CONDA_SECONDS)
    except subprocess.TimeoutExpired:
        raise _Failure("no answer") from None
    if done.returncode:
        raise _Failure((done.stderr or done.stdout).strip().rpartition("\n")[2][:200])
    pipeline = target / name / f"{name}-{_VERSION}"
    _check(folder_digest(pipeline), _PIPELINES[name].folder)
    return pipeline


def _from_github(name: str, target: Path) -> Path:
    release = f"{name}-{_VERSION}"
    try:
        answer = requests.get(
            f"{_RELEASES}/{release}/{release}-py3-none-any.whl", timeout=_SILENT_SECONDS
        )
        answer.raise_for_status()
    except requests.RequestException as error:
        raise _Failure(_first_cause(error)) from error
    _check(hashlib.sha256(answer.content).hexdigest(), _PIPELINES[name].wheel)
    with zipfile.ZipFile(io.BytesIO(answer.content)) as wheel:
        wheel.extractall(target)
    return target / name / release


def _check(found: str, expected: str) -> None:
    if found != expected:
        raise _Failure("what came has the wrong checksum, and was thrown away")


def _first_cause(error: BaseException) -> BaseException:
    """The system's few words, which the HTTP libraries wrap in several lines."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error
