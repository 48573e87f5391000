"""What the commands show a person. A user's text is never read as markup or terminal codes."""

import logging
import re
import sys
from collections.abc import Iterable, Iterator

from evgraph.document import Document, Mention

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_CONTEXT = 28  # characters on each side of a mention


class Warnings(logging.Handler):
    """Writes to whatever standard error is now, since a progress bar redirects it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(plain(record.getMessage()), file=sys.stderr)


def plain(text: str) -> str:
    """The text on one line, without control characters."""
    return re.sub(r"\s+", " ", _CONTROL.sub(" ", text))


def show(text: str) -> None:
    """Print what the terminal's encoding can hold."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))


def with_progress(documents: Iterable[Document]) -> Iterator[Document]:
    """Count the documents on standard error, if a person is watching."""
    if not sys.stderr.isatty():
        yield from documents
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = BarColumn(), "{task.completed:.0f} documents", TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=None)
        for document in documents:
            yield document
            progress.advance(task)


def describe_chains(document: Document) -> str:
    """Each chain with its mentions in context, longest first; then the events named once."""
    chains = sorted(document.chains, key=len, reverse=True)
    name = plain(document.id or "")
    if not chains:
        return f"{name}: no events\n"
    count = sum(map(len, chains))
    lines = [f"{name}: {_counted(len(chains), 'event')}, {_counted(count, 'mention')}"]
    for number, chain in enumerate((own for own in chains if len(own) > 1), 1):
        types = plain(", ".join(dict.fromkeys(str(mention.type) for mention in chain)))
        lines += ["", f"Chain {number} ({types})"]
        links = [f"link {own.link_probability:.2f}" if own.antecedent else "" for own in chain]
        lines += _rows(document.text, chain, links)
    if singles := [chain[0] for chain in chains if len(chain) == 1]:
        lines += ["", "Mentioned once"]
        lines += _rows(document.text, singles, [mention.type or "" for mention in singles])
    return "\n".join([*lines, ""])


def _rows(text: str, mentions: list[Mention], notes: list[str]) -> list[str]:
    width = 2 * _CONTEXT + 10
    return [
        f"{_in_context(text, mention):{width}}  {plain(note)}".rstrip()
        for mention, note in zip(mentions, notes, strict=True)
    ]


def _in_context(text: str, mention: Mention) -> str:
    before = plain(text[max(mention.start - 3 * _CONTEXT, 0) : mention.start]).lstrip()
    words = plain(text[mention.start : mention.end])
    after = plain(text[mention.end : mention.end + 3 * _CONTEXT]).rstrip()
    room = max(_CONTEXT - len(words), 8)
    if len(before) > _CONTEXT:
        before = before[-_CONTEXT - 1 :].partition(" ")[2]
    if len(after) > room:
        after = after[: room + 1].rpartition(" ")[0]
    return f"  {mention.probability:.2f}  {before:>{_CONTEXT}}[{words}]{after}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
