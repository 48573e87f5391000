"""One input as the readers see it: a name for messages, and its decoded lines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from evgraph.errors import EvgraphError


@dataclass(frozen=True)
class InputFile:
    """A file, or a stream that stands for one.

    Attributes:
        path: Where it is. Readers look for companion files from here.
        id: The id for a document that does not name itself.
        sources: The folder of source texts that the user named.
        stream: Lines to read in place of the file's.
    """

    path: Path
    id: str
    sources: Path | None = None
    stream: Iterable[bytes] | None = None

    def __str__(self) -> str:
        return str(self.path) if self.stream is None else "standard input"

    @property
    def stem(self) -> str:
        return self.path.stem

    def nearest(self, name: str) -> Path | None:
        """The file of this name in this one's folder, or in the nearest above."""
        folders = (*self.path.absolute().parents, *self.path.resolve().parents)
        return next((folder / name for folder in folders if (folder / name).is_file()), None)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines with their endings. Only a line feed ends one."""
        for number, raw in enumerate(self.raw_lines(), 1):
            try:
                # A byte order mark further on is part of the text, and offsets count it.
                line = raw.decode("utf-8-sig" if number == 1 else "utf-8")
            except UnicodeDecodeError:
                raise self._not_text(number) from None
            if "\0" in line:
                raise self._not_text(number)
            yield number, line

    def text(self) -> str:
        return "".join(line for _, line in self.lines())

    def raw_lines(self) -> Iterator[bytes]:
        try:
            if self.stream is not None:
                yield from self.stream
            else:
                with self.path.open("rb") as file:
                    yield from file
        except OSError as error:
            raise EvgraphError(
                f"{self}: cannot be read ({error.strerror}). Check the path and its permissions."
            ) from None

    def _not_text(self, number: int) -> EvgraphError:
        return EvgraphError(
            f"{self}, line {number}: this is not UTF-8 text. "
            "If the file is in another encoding, compressed or binary, save it as plain UTF-8."
        )
