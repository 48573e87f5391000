"""Finding and loading a spaCy pipeline."""

import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import spacy
from spacy.language import Language

from evgraph.errors import EvgraphError
from evgraph.text.downloads import fetched

_NO_SEGMENTER = "Chinese needs the word segmenter spacy-pkuseg. Run: pip install 'evgraph[chinese]'"

_loading = threading.Lock()


def load_pipeline(name: str) -> Language:
    """One copy for all threads, since a parse means nothing without its pipeline's vocabulary."""
    with _loading:
        return _load(name)


def forget_pipelines() -> None:
    _load.cache_clear()


@cache
def _load(name: str) -> Language:
    """The installed package or the folder of that name; failing both, a copy in the cache."""
    present = spacy.util.is_package(name) or (Path(name) / "config.cfg").is_file()
    if not present and name.startswith("zh_core_") and not find_spec("spacy_pkuseg"):
        raise EvgraphError(_NO_SEGMENTER)  # before a download that would be of no use
    source = name if present else fetched(name)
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
