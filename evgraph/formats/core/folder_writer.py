"""What a format provides that has a text file and an annotation file for each document."""

import filecmp
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.files import sync
from evgraph.formats.core.input_file import OnError
from evgraph.formats.core.writer import named, reported, require_text

_MAX_NAME = 254  # bytes


class FolderWriter(ABC):
    """One serves one output.

    Attributes:
        format: Its name after `--to`.
        suffix: That of an annotation file. A path that ends in it takes one document.
    """

    format: str
    suffix: str

    @abstractmethod
    def files(self, document: Document, name: str, stem: str) -> dict[str, str]:
        """The content of a document's files, by their suffixes."""

    def settings(self) -> Iterator[tuple[str, str]]:
        """The name and content of each file that describes the whole folder."""
        yield from ()

    def write(self, documents: Iterable[Document], path: Path, on_error: OnError) -> None:
        stem = path.name[: -len(self.suffix)] if path.name.lower().endswith(self.suffix) else None
        folder = path.parent if stem else path
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", suffix=".part", dir=folder) as scratch:
            taken: set[str] = set()
            for name, document in named(documents):
                if stem and taken:
                    raise EvgraphError(
                        f"{path}: it holds one document. Name a folder, with --to {self.format}."
                    )
                with reported(on_error):
                    require_text(document, name)
                    file_stem = stem or self._free_stem(name, taken)
                    taken.add(file_stem.lower())
                    for suffix, content in self.files(document, name, file_stem).items():
                        _save(Path(scratch, file_stem + suffix), content)
            for name, content in () if stem else self.settings():
                if not (folder / name).exists():
                    _save(Path(scratch, name), content)
            _move(sorted(Path(scratch).iterdir()), folder)

    def _free_stem(self, name: str, taken: set[str]) -> str:
        stem = re.sub(r'^\.|[\\/:*?"<>|\x00-\x1f\ud800-\udfff]', "_", name)
        most = _MAX_NAME - len(self.suffix)
        if stem.lower() in taken or len(stem.encode()) > most:
            raise EvgraphError(
                f"The document id {name!r} cannot name a file for {self.format}. "
                f"Give each document an id of its own, of at most {most} bytes."
            )
        return stem


def _save(path: Path, content: str) -> None:
    # A reader drops the first byte order mark, and a lone surrogate must stay one character.
    path.write_bytes(("\ufeff" * content.startswith("\ufeff") + content).encode("utf-8", "replace"))


def _move(files: list[Path], folder: Path) -> None:
    for file in files:
        # People edit these files, and they may hold much that evgraph does not read.
        if (old := folder / file.name).exists() and not filecmp.cmp(old, file, shallow=False):
            raise EvgraphError(
                f"{old}: this file exists and differs, so nothing was written. "
                "Remove it, or write to another folder."
            )
    for file in files:
        if not (folder / file.name).exists():
            sync(file)
            file.replace(folder / file.name)
    sync(folder)
