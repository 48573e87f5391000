"""Finding a spaCy pipeline, and fetching it on first use."""

import logging
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import spacy
from filelock import FileLock
from spacy.language import Language

from evgraph.errors import EvgraphError
from evgraph.files import cache_folder

_VERSION = "3.8.0"
_OFFICIAL_NAME = re.compile(r"[a-z]{2,3}_core_(web|news)_(sm|md|lg)")
_FETCH_SECONDS = 900
_NO_SEGMENTER = "Chinese needs the word segmenter spacy-pkuseg. Run: pip install 'evgraph[chinese]'"

log = logging.getLogger(__name__)


@cache
def load_pipeline(name: str) -> Language:
    """The installed package or the folder of that name; failing both, a copy in the cache."""
    present = spacy.util.is_package(name) or (Path(name) / "config.cfg").is_file()
    if not present and name.startswith("zh_core_") and not find_spec("spacy_pkuseg"):
        raise EvgraphError(_NO_SEGMENTER)  # before a download that would be of no use
    source = name if present else _fetched(name)
    try:
        return spacy.load(source, exclude=["senter"])
    except ImportError as error:
        if "pkuseg" not in str(error):
            raise
        raise EvgraphError(_NO_SEGMENTER) from error
    except (OSError, ValueError) as error:
        raise EvgraphError(
            f"{source}: spaCy cannot load this pipeline ({error}). Remove it, or install it again."
        ) from error


def pipeline_version(name: str) -> str:
    """What a pipeline calls itself, such as `en_core_web_md 3.8.0`."""
    meta = load_pipeline(name).meta
    return f"{meta['lang']}_{meta['name']} {meta['version']}"


def _fetched(name: str) -> Path:
    if not _OFFICIAL_NAME.fullmatch(name):
        raise EvgraphError(
            f"There is no spaCy pipeline {name!r}. Name an installed package, a folder, or one of "
            "spaCy's own, such as en_core_web_md."
        )
    folder = cache_folder("spacy") / f"{name}-{_VERSION}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                log.warning("Fetching spaCy's %s into %s. This happens once.", name, folder.parent)
                _fetch(name, folder)
    return folder


def _fetch(name: str, folder: Path) -> None:
    failures = []
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        for source, command in _fetch_commands(name).items():
            target = Path(scratch) / source
            try:
                done = subprocess.run(
                    [*command, str(target)], capture_output=True, text=True, timeout=_FETCH_SECONDS
                )
            except subprocess.TimeoutExpired:
                failures.append(f"{source}: no answer")
                continue
            if done.returncode == 0 and (pipeline := target / name / folder.name).is_dir():
                pipeline.rename(folder)
                return
            failures.append(f"{source}: {done.stderr.strip().rpartition(chr(10))[2][:200]}")
    raise EvgraphError(
        f"Could not fetch spaCy's {name} ({'; '.join(failures)}). Check the network, install it "
        f"with 'python -m spacy download {name}', or copy its folder to {folder}."
    )


def _fetch_commands(name: str) -> dict[str, list[str]]:
    """Commands that unpack the pipeline into a folder, which is to be their last argument."""
    commands = {}
    if micromamba := shutil.which("micromamba"):
        package = f"spacy-model-{name}={_VERSION}"
        options = ["--yes", "--no-deps", "--override-channels", "-c", "conda-forge"]
        commands["conda-forge"] = [micromamba, "create", *options, package, "--prefix"]
    download = [sys.executable, "-m", "spacy", "download", f"{name}-{_VERSION}", "--direct"]
    return commands | {"spacy": [*download, "--no-deps", "--target"]}
