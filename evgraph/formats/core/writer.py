"""What a format that is written document by document provides."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import IO

from evgraph.document import Document, Mention
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import OnError

logger = logging.getLogger(__name__)


class Writer(ABC):
    """One serves one output, so it can remember what it has written."""

    line_end = "\n"

    def header(self, first: Document | None) -> Iterable[str]:
        """The lines that begin the file, given its first document if it has any."""
        return ()

    @abstractmethod
    def lines(self, document: Document, name: str) -> Iterable[str]:
        """A document's lines. `name` is its id, or one made up if it has none."""

    def write(self, documents: Iterable[Document], file: IO[bytes], on_error: OnError) -> None:
        rest = iter(documents)
        first = next(rest, None)
        self._put(self.header(first), file)
        for name, document in named(chain([first], rest) if first else ()):
            with reported(on_error):
                self._put(self.lines(document, name), file)

    def _put(self, lines: Iterable[str], file: IO[bytes]) -> None:
        # A lone surrogate becomes \udXXX, which is also its escape in JSON.
        text = "".join(line + self.line_end for line in lines)
        file.write(text.encode("utf-8", "backslashreplace"))
        file.flush()


@contextmanager
def reported(on_error: OnError) -> Iterator[None]:
    """Pass a document's refusal to `on_error`, if there is one, in place of raising it."""
    try:
        yield
    except EvgraphError as error:
        if on_error is None:
            raise
        on_error(error)


def named(documents: Iterable[Document]) -> Iterator[tuple[str, Document]]:
    """Each with its id, or one made up."""
    for number, document in enumerate(documents, 1):
        yield document.id or f"document-{number}", document


def require_text(document: Document, name: str) -> None:
    if document.skeleton:
        raise EvgraphError(
            f"{name}: this format holds the text, which is not known. "
            "Pass --sources with the folder of source texts."
        )


def warn_of(name: str, problem: str, mentions: Sequence[Mention]) -> None:
    """Name the mentions that share a problem, if there are any."""
    if mentions:
        spans = [f"{mention.text!r} at {mention.start},{mention.end}" for mention in mentions[:20]]
        more = f" and {len(mentions) - 20} more" if len(mentions) > 20 else ""
        logger.warning("%s: %s: %s%s", name, problem, ", ".join(spans), more)
