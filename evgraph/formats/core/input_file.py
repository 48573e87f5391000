"""One input as the readers see it: a name for messages, the user's options, and its lines."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import IO, Any, ParamSpec, TypeVar

from evgraph.document import Document
from evgraph.errors import EvgraphError, IncompleteInput
from evgraph.files import note_input

Arguments = ParamSpec("Arguments")
Placed = TypeVar("Placed")

ReadOutcome = Document | tuple[int | str, Document] | EvgraphError
"""What a reader yields: a document, with its line or row if there are several, or an error."""

OnError = Callable[[EvgraphError], object] | None

PathName = str | os.PathLike[str]

MAX_CHARACTERS = 50_000_000
"""In a line, a record or a file that is read whole. A small gzip file can hold far more."""

# Bytes that do not decode are kept as lone surrogates until their record is checked.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


@dataclass(frozen=True)
class ReadOptions:
    """The options of one call of `read`. In `memory`, its readers keep what spans files."""

    format: str | None = None
    sources: Path | None = None
    root: Path | None = None
    text_field: str | None = None
    id_field: str | None = None
    encoding: str | None = None
    skip_quotes: bool = False
    date_field: str | None = None
    memory: dict[Any, Any] = field(default_factory=dict, compare=False)


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file, or a stream that stands for one.

    Attributes:
        path: Where it is. Readers look for companion files from here.
        id: The id for a document that does not name itself.
        stream: Lines to read in place of the file's.
    """

    path: Path
    id: str = ""
    options: ReadOptions = field(default_factory=ReadOptions)
    stream: Iterable[str] | None = None

    def __str__(self) -> str:
        return str(self.path) if self.stream is None else "standard input"

    @property
    def stem(self) -> str:
        return uncompressed(self.path).stem

    def companion(self, path: Path) -> "InputFile":
        """Another file that is read with the same options."""
        return replace(self, path=path, stream=None)

    def beside(self, *names: str) -> "InputFile | None":
        """The first of these files in the sources folder, or else in this one's own."""
        if self.options.sources is None and self.stream is not None:
            return None
        path = file_in(self.options.sources or self.path.parent, names)
        return None if path is None else self.companion(path)

    def nearest(self, name: str) -> Path | None:
        """The file of this name in this one's folder, or in the nearest above."""
        folders = (*self.path.absolute().parents, *self.path.resolve().parents)
        return next((folder / name for folder in folders if (folder / name).is_file()), None)

    def text(self) -> str:
        lines, length = [], 0
        for number, line in self.unchecked_lines():
            lines.append(self.checked(line, number))
            if (length := length + len(line)) > MAX_CHARACTERS:
                raise self.too_long(number)
        return "".join(lines)

    def annotated(self, place: Callable[[str], Placed]) -> tuple[str, Placed]:
        """The text, and the annotations that `place` finds in it by their offsets.

        A byte order mark is counted by brat, and not if an editor added it afterwards.
        """
        text = self.text()
        try:
            return text, place(text)
        except EvgraphError:
            if next(self._decoded(), "").startswith("\ufeff"):
                with suppress(EvgraphError):
                    return f"\ufeff{text}", place(f"\ufeff{text}")
            raise

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines with their endings. Only a line feed ends one."""
        return ((number, self.checked(line, number)) for number, line in self.unchecked_lines())

    def unchecked_lines(self) -> Iterator[tuple[int, str]]:
        """Like `lines`, for a reader that passes each record through `checked` itself."""
        number = 0
        try:
            for number, line in enumerate(self._decoded(), 1):
                if len(line) > MAX_CHARACTERS:
                    raise self.too_long(number)
                # A byte order mark further on is part of the text, and offsets count it.
                yield number, line.removeprefix("\ufeff") if number == 1 else line
        except UnicodeError:
            raise self._not_text(number + 1) from None
        except (OSError, EOFError, zlib.error) as error:
            raise self._unreadable(error, f"{self}, line {number + 1}") from None

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        if self.stream is not None:
            raise EvgraphError("This format cannot be read from standard input. Name a file.")
        try:
            with self._opened() as file:
                yield file
        except (OSError, EOFError, zlib.error) as error:
            raise self._unreadable(error, str(self)) from None

    def rows(self) -> Iterator[tuple[int, str]]:
        """Like `unchecked_lines`, but a carriage return alone ends one too, as on old Macs."""
        lines = (io.StringIO(line, newline="") for _, line in self.unchecked_lines())
        return enumerate(chain.from_iterable(lines), 1)

    def first_line(self) -> str:
        return next((line for _, line in self.unchecked_lines() if line.strip()), "")

    def checked(self, text: str, number: int) -> str:
        if _NOT_TEXT.search(text):
            raise self._not_text(number)
        return text

    def too_long(self, number: int) -> EvgraphError:
        return EvgraphError(
            f"{self}, line {number}: the record passes the limit of {MAX_CHARACTERS:,} "
            "characters, and nothing after it is read. Split it into several documents."
        )

    def _decoded(self) -> Iterator[str]:
        if self.stream is not None:
            yield from self.stream
        else:
            with self._opened() as file:
                yield from decoded_lines(file, self.options.encoding)

    def _opened(self) -> Any:
        note_input(self.path)
        return gzip.open(self.path) if is_compressed(self.path) else self.path.open("rb")

    def _unreadable(self, error: Exception, place: str) -> EvgraphError:
        if isinstance(error, OSError) and not isinstance(error, gzip.BadGzipFile):
            return EvgraphError(
                f"{self}: cannot be read ({error.strerror}). Check the path and its permissions."
            )
        return EvgraphError(
            f"{place}: the gzip file is damaged or cut short ({error}). "
            "Fetch it again, or drop the .gz from its name if it is not compressed."
        )

    def _not_text(self, number: int) -> EvgraphError:
        return EvgraphError(
            f"{self}, line {number}: this is not {self.options.encoding or 'UTF-8'} text. "
            "Name its encoding with --encoding, such as cp1252 or utf-16, or save it as UTF-8. "
            "A gzip file's name must end in .gz."
        )


def decoded_lines(binary: Any, encoding: str | None) -> Iterator[str]:
    wide = codecs.lookup(encoding or "utf-8").name.startswith("utf-16")
    errors = "surrogatepass" if wide else "surrogateescape"
    text = io.TextIOWrapper(binary, encoding or "utf-8", errors, newline="\n")
    try:
        yield from iter(lambda: text.readline(MAX_CHARACTERS + 1), "")
    finally:
        if not text.closed:
            text.detach()  # or it would close standard input


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def uncompressed(path: Path) -> Path:
    """The path without `.gz`."""
    return path.with_suffix("") if is_compressed(path) else path


def file_in(folder: Path, names: Iterable[str]) -> Path | None:
    """The first of these files that the folder holds, compressed or not."""
    for name in (plain + suffix for plain in names for suffix in ("", ".gz")):
        # A name may come from a file: it must not lead out of the folder, and may be too long.
        try:
            if (folder / name).name == name and (folder / name).is_file():
                return folder / name
        except OSError:
            continue
    return None


def at_end(outcome: ReadOutcome, last_line: str) -> ReadOutcome:
    """A bad record in a last line that has no line end is the mark of a file that was cut."""
    if isinstance(outcome, EvgraphError) and not last_line.endswith(("\n", "\r")):
        return IncompleteInput(f"{outcome} The file ends here, and may be cut short.")
    return outcome


def attempt(
    line: int | str,
    make: Callable[Arguments, Document],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> ReadOutcome:
    """Read the record at this line so that, if it is bad, the next can still be read."""
    try:
        return line, make(*args, **kwargs)
    except EvgraphError as error:
        return error
