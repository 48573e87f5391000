"""What the commands show a person. A user's text is never read as markup or terminal codes."""

import logging
import re
import sys
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from rich.cells import cell_len

from evgraph.document import Document, Mention
from evgraph.wording import counted, plain

_UNIT = re.compile(r"[^\s\u2e80-\u9fff\uff00-\uffef]+|.")  # a word, or a Chinese character
_CONTEXT = 28  # terminal columns on each side of a mention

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
    documents: Iterable[Document],
    count: Callable[[], int | None] = lambda: None,
    *,
    printing: bool = False,
) -> Generator[Document]:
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

    columns = BarColumn(), MofNCompleteColumn(), "documents", TimeElapsedColumn()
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


def describe_chains(document: Document) -> str:
    """Each chain with its mentions in context, longest first; then the events named once."""
    chains = sorted(document.chains, key=len, reverse=True)
    name = plain(document.id or "")
    if not chains:
        return f"{name}: no events found\n"
    count = sum(map(len, chains))
    lines = [f"{name}: {counted(len(chains), 'event')}, {counted(count, 'mention')}"]
    for number, chain in enumerate((chain for chain in chains if len(chain) > 1), 1):
        types = plain(", ".join(dict.fromkeys(str(mention.type) for mention in chain)))
        lines += ["", f"Chain {number} ({types})"]
        links = [
            f"link {mention.link_probability:.2f}" if mention.antecedent else ""
            for mention in chain
        ]
        lines += _rows(document.text, chain, links)
    if singles := [chain[0] for chain in chains if len(chain) == 1]:
        lines += ["", "Mentioned once"]
        lines += _rows(document.text, singles, [mention.type or "" for mention in singles])
    return "\n".join([*lines, ""])


def _rows(text: str, mentions: list[Mention], notes: list[str]) -> list[str]:
    rows = [_in_context(text, mention) for mention in mentions]
    return [
        f"{row}{_padding(row, 2 * _CONTEXT + 10)}  {plain(note)}".rstrip()
        for row, note in zip(rows, notes, strict=True)
    ]


def _in_context(text: str, mention: Mention) -> str:
    before = plain(text[max(mention.start - 3 * _CONTEXT, 0) : mention.start]).lstrip()
    words = plain(text[mention.start : mention.end])
    after = plain(text[mention.end : mention.end + 3 * _CONTEXT]).rstrip()
    before = "".join(reversed(_fitting(reversed(_UNIT.findall(before)), _CONTEXT))).lstrip()
    after = "".join(_fitting(_UNIT.findall(after), max(_CONTEXT - cell_len(words), 8))).rstrip()
    return f"  {mention.probability:.2f}  {_padding(before, _CONTEXT)}{before}[{words}]{after}"


def _fitting(units: Iterable[str], columns: int) -> list[str]:
    taken = []
    for unit in units:
        if (columns := columns - cell_len(unit)) < 0:
            break
        taken.append(unit)
    return taken


def _padding(text: str, columns: int) -> str:
    return " " * (columns - cell_len(text))
