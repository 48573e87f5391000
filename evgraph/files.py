"""Where evgraph caches, and how it writes without leaving half a file."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_folder(purpose: str) -> Path:
    """The folder for one kind of cached thing, under `EVGRAPH_CACHE` or the user's cache."""
    return Path(os.environ.get("EVGRAPH_CACHE") or platformdirs.user_cache_dir("evgraph")) / purpose


def is_stream(path: Path) -> bool:
    """Whether this is a pipe, or a device such as /dev/null."""
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block ends without an error."""
    if is_stream(path):
        yield path  # it must be written to, not replaced
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield scratch
        if path.is_file():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def remove_scratch(path: Path) -> None:
    """Remove what `replacing(path)` left when it was killed. No one else may be writing `path`."""
    path = path.resolve()
    for scratch in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.part"):
        scratch.unlink(missing_ok=True)
