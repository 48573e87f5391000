"""Where evgraph caches, and how it writes without leaving half a file."""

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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block ends without an error."""
    if path.exists() and not path.is_file() and not path.is_dir():
        yield path  # a pipe or a device such as /dev/null must be written to, not replaced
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
