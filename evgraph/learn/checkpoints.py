"""What a long run keeps on disk, so that it can go on after it was stopped."""

import shutil
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evgraph.errors import EvgraphError
from evgraph.files import replacing

Arrays = dict[str, NDArray]

_RUN_FILE = "run.txt"


class Checkpoints:
    """Named sets of arrays, each replaced whole. With no folder, nothing is kept.

    Args:
        run: Stands for everything that the results depend on. Another run's folder is refused.
    """

    def __init__(self, folder: Path | None = None, run: str = "") -> None:
        self._folder, self._run = folder, run
        if folder is None or not folder.exists():
            return
        if not _holds_checkpoints(folder):
            if not folder.is_dir() or any(folder.glob("[!.]*")):
                raise EvgraphError(f"{folder} holds something else. Choose a new folder.")
        elif (folder / _RUN_FILE).read_bytes() != run.encode():
            raise EvgraphError(
                f"{folder} is from a run with other documents, settings or seed. "
                "Restore those to go on with it, or delete it."
            )

    def load(self, name: str) -> Arrays | None:
        if self._folder is None or not (path := self._folder / f"{name}.npz").is_file():
            return None
        try:
            with np.load(path, allow_pickle=False) as arrays:
                return dict(arrays)
        except (ValueError, EOFError, zipfile.BadZipFile) as error:
            raise EvgraphError(f"{path} is damaged. Delete it, and run again.") from error

    def save(self, name: str, arrays: Mapping[str, Any]) -> None:
        if self._folder is None:
            return
        if not _holds_checkpoints(self._folder):
            with replacing(self._folder / _RUN_FILE) as scratch:
                scratch.write_bytes(self._run.encode())
        with replacing(self._folder / f"{name}.npz") as scratch, scratch.open("wb") as file:
            np.savez(file, **arrays)

    def part(self, name: str) -> "Checkpoints":
        """Those of one of several runs within this one."""
        return Checkpoints(self._folder and self._folder / name, self._run)

    def clear(self) -> None:
        if self._folder is not None:
            discard_checkpoints(self._folder)

    def kept(self, name: str, make: Callable[[], Arrays]) -> Arrays:
        """The arrays of that name, made and saved if this run has not made them yet."""
        if (arrays := self.load(name)) is None:
            self.save(name, arrays := make())
        return arrays


def discard_checkpoints(folder: Path) -> None:
    """Remove the folder, if it is one of checkpoints."""
    if _holds_checkpoints(folder):
        shutil.rmtree(folder)


def _holds_checkpoints(folder: Path) -> bool:
    return (folder / _RUN_FILE).is_file()
