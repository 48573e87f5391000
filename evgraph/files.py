"""Where evgraph caches, and how it writes without leaving half a file."""

import errno
import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path

import platformdirs

from evgraph.errors import EvgraphError

# Each existing file that is being replaced, and the names under which it has been read meanwhile.
_REPLACED: ContextVar[tuple[tuple[Path, list[Path]], ...]] = ContextVar("replaced", default=())


def cache_folder(purpose: str) -> Path:
    """The folder for one kind of cached thing, under `EVGRAPH_CACHE` or the user's cache."""
    return Path(os.environ.get("EVGRAPH_CACHE") or platformdirs.user_cache_dir("evgraph")) / purpose


def is_stream(path: Path) -> bool:
    """Whether this is a pipe, or a device such as /dev/null."""
    return path.exists() and not path.is_file() and not path.is_dir()


def refuse_protected(path: Path) -> None:
    """A rename would replace a write-protected file, and so would any write by root."""
    if path.is_file() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "The file is write-protected", str(path))


def note_input(path: Path) -> None:
    """Readers call this, so that documents that are streamed from a file cannot replace it."""
    for output, names in _REPLACED.get():
        with suppress(OSError):
            if not names and path.samefile(output):
                names.append(path)


def sync(path: Path) -> None:
    """Wait until a file's content, or a folder's list of names, is on the disk."""
    is_folder = path.is_dir()
    # Windows and some network file systems cannot sync a folder.
    with suppress(OSError) if is_folder else nullcontext():
        descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block ends without an error."""
    if is_stream(path):
        yield path  # it must be written to, not replaced
        return
    refuse_protected(path)
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    read_as: list[Path] = []
    if path.is_file():
        _REPLACED.set((*_REPLACED.get(), (path, read_as)))
    try:
        yield scratch
        if read_as:
            raise EvgraphError(f"{read_as[0]}: this is also an input. Write somewhere else.")
        sync(scratch)  # or a power cut could leave the name with no content
        if path.is_file():
            shutil.copymode(path, scratch)
        scratch.replace(path)
        sync(path.parent)
    finally:
        _REPLACED.set(tuple(entry for entry in _REPLACED.get() if entry[1] is not read_as))
        scratch.unlink(missing_ok=True)


def remove_scratch(path: Path) -> None:
    """Remove what `replacing(path)` left when it was killed. No one else may be writing `path`."""
    path = path.resolve()
    for scratch in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.part"):
        scratch.unlink(missing_ok=True)
