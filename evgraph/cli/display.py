"""What the commands show a person. A user's text is never read as markup or terminal codes."""

import logging
import sys
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from evgraph.wording import plain

_Item = TypeVar("_Item")


class Warnings(logging.Handler):
    """Writes to whatever standard error is now, since a progress bar redirects it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(plain(record.getMessage()), file=sys.stderr)


def show(text: str) -> None:
    """Print what the terminal's encoding can hold."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))


def with_progress(
    documents: Iterable[_Item],
    count: Callable[[], int | None] = lambda: None,
    *,
    printing: bool = False,
    doing: str = "",
) -> Generator[_Item]:
    """Show a bar on standard error, if a person is watching. Only then is `count` called.

    With `printing`, the documents go to standard output, and a bar must not get among them.
    """
    if not sys.stderr.isatty() or (printing and sys.stdout.isatty()):
        yield from documents
        return
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        TimeElapsedColumn,
        TimeRemainingColumn,
    )

    columns = doing, BarColumn(), MofNCompleteColumn(), "documents", TimeElapsedColumn()
    left = () if (total := count()) is None else ("left:", TimeRemainingColumn())
    with Progress(
        *columns,
        *left,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
    ) as progress:
        task = progress.add_task("", total=total)
        for document in documents:
            yield document
            progress.advance(task)


def shown(items: Iterable[_Item], count: int | None, doing: str) -> Generator[_Item]:
    return with_progress(items, lambda: count, doing=doing)
