"""A document's events, or a table's rows, as a person reads them in a terminal."""

import re
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from evgraph.digests import Digest, digests
from evgraph.document import Document, Mention
from evgraph.tables.rows import Row
from evgraph.wording import counted, plain

_UNIT = re.compile(r"[^\s\u2e80-\u9fff\uff00-\uffef]+|.")  # a word, or a Chinese character
_CONTEXT = 28  # terminal columns on each side of a mention
_ROLES = {"agent": "who", "patient": "whom", "place": "where", "time": "when"}
_CELLS = {"agent": "who", "patient": "whom", "place": "where", "date": "when"}
_CELLS |= {
    name: name for name in ("address", "town", "region", "killed", "injured", "victims", "agents")
}
_CELLS |= {"review": "review", "disputes": "but news says"}
_SOURCES = 4


def describe_events(document: Document) -> str:
    """The main events first, or else the longest chains. Each has its mentions in context."""
    events, name = digests(document), plain(document.id or "")
    if not events:
        return f"{name}: no events found\n"
    count = sum(len(event.mentions) for event in events)
    lines = [f"{name}: {counted(len(events), 'event')}, {counted(count, 'mention')}"]
    is_detailed = any(event.status or event.arguments for event in events)
    lines += (_summary if is_detailed else _chains)(document.text, events)
    return "\n".join([*lines, ""])


def describe_row(row: Row) -> str:
    """A row of a table: its label, its known cells, and who reports it."""
    kind = ", ".join(filter(None, (row["type"], row["status"])))
    known = ((name, row.flat().get(column)) for column, name in _CELLS.items())
    cells = [f"{name}: {cell}" for name, cell in known if cell is not None]
    count, sources = row["documents"], row["sources"]
    reprints = f" ({row['independent']:,} independent)" if row["independent"] < count else ""
    named = ", ".join(sources[:_SOURCES]) + ", …" * (count > _SOURCES)
    lines = [
        " | ".join([kind, *cells]),
        f'"{row["sentence"]}"',
        f"{counted(count, 'article')}{reprints}: {named}",
    ]
    return "\n".join(
        [plain(f"{row['label']}") + f"  [{row.id}]", *(f"  {plain(line)}" for line in lines), ""]
    )


def _summary(text: str, events: list[Digest]) -> Iterator[str]:
    main = [event for event in events if event.is_main]
    generic = [event for event in events if event.is_generic and not event.is_main]
    others = [event for event in events if not (event.is_main or event.is_generic)]
    titles = "Main events", "Other events" if main else "Events"
    for title, part in zip(titles, (main, others), strict=True):
        yield from ["", title] if part else []
        for event in part:
            yield from ["", f"  {plain(_heading(event))}"]
            yield from (f"  {row}" for row in _linked_rows(text, event.mentions))
    if generic:
        mentions = [mention for event in generic for mention in event.mentions]
        yield from ["", "Spoken of in general", ""]
        yield from (
            f"  {row}" for row in _rows(text, mentions, [one.type or "" for one in mentions])
        )


def _heading(event: Digest) -> str:
    parts = [f"{event.type}, {event.status.lower()}" if event.status else str(event.type)]
    for role in dict.fromkeys([*_ROLES, *event.arguments]):
        if argument := event.arguments.get(role):
            words = argument.value or argument.text
            if role == "time" and argument.value not in (None, argument.text):
                words = f"{argument.value} ({argument.text})"
            parts.append(f"{_ROLES.get(role, role)}: {words}")
    return " | ".join([*parts, *filter(None, [event.mentions[0].event])])


def _chains(text: str, events: list[Digest]) -> Iterator[str]:
    chains = [event.mentions for event in events]
    for number, chain in enumerate((chain for chain in chains if len(chain) > 1), 1):
        types = plain(", ".join(dict.fromkeys(str(mention.type) for mention in chain)))
        yield from ["", f"Chain {number} ({types})", *_linked_rows(text, chain)]
    if singles := [chain[0] for chain in chains if len(chain) == 1]:
        yield from ["", "Mentioned once"]
        yield from _rows(text, singles, [mention.type or "" for mention in singles])


def _linked_rows(text: str, chain: list[Mention]) -> list[str]:
    links = [f"link {one.link_probability:.2f}" if one.antecedent else "" for one in chain]
    return _rows(text, chain, links)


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
