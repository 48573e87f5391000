"""Going on past bad records, without letting a part of a result replace a whole one."""

import sys
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Any, TypeVar

from evgraph.cli.display import plain
from evgraph.document import Document
from evgraph.errors import EvgraphError, IncompleteInput
from evgraph.wording import counted

_Record = TypeVar("_Record", bound=tuple[Any, ...])


class Skipped:
    """Names each bad record as it comes, and fails the command once the others are done."""

    def __init__(self, *outputs: str | Path | None) -> None:
        self._bad = self._good = 0
        files = (Path(name) for name in outputs if name and name not in ("-", "/dev/stdout"))
        self._earlier = [path for path in files if path.is_file() and path.stat().st_size]

    def __call__(self, error: EvgraphError) -> None:
        if isinstance(error, IncompleteInput):
            self._keep_earlier(str(error))
        self._bad += 1
        print(f"evgraph: {plain(str(error))}", file=sys.stderr)

    def empty(self, message: str) -> None:
        """For an input with no documents, such as a failed export leaves."""
        self._keep_earlier(message)
        print(plain(message), file=sys.stderr)

    def unwritten(self, error: EvgraphError) -> None:
        """For a document that was counted as good, and that the writer then refused."""
        self._good -= 1
        self(error)

    def counting(self, good: Iterable[_Record]) -> Generator[_Record]:
        """Pass on records, each of which has a document in its second place."""
        has_text = False
        for record in good:
            document: Document = record[1]
            self._good += 1
            has_text = has_text or document.skeleton or bool(document.text.strip())
            yield record
        # This comes before an empty output replaces an earlier one.
        if not self._good:
            self.finish()
            raise EvgraphError("There are no documents, so nothing was written.")
        if not has_text:
            self._keep_earlier(f"Every text is empty, such as that of {document.id!r}.")

    def finish(self) -> None:
        if self._bad:
            rest = f"{counted(self._good, 'document')} done" if self._good else "nothing written"
            raise EvgraphError(f"{counted(self._bad, 'bad record')} skipped (see above); {rest}.")

    def _keep_earlier(self, problem: str) -> None:
        if self._earlier:
            raise EvgraphError(
                f"{problem} So {self._earlier[0]} is left as it was. "
                "To have what can be read, name a new output."
            )
