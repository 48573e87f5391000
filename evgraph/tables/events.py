"""An event's row, from what each article says of it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from evgraph.digests import Digest, is_pronoun, ranked
from evgraph.document import MAIN_SALIENCE, Argument, Document, Mention, Span
from evgraph.tables.rows import Cell, Columns, Quote, Row, Value, first_quotes

COLUMNS: Columns = {
    **dict.fromkeys(("event", "label", "type", "status", "date", "place", "agent", "patient"), str),
    **dict.fromkeys(("documents", "independent", "mentions"), int),
    **dict.fromkeys(("first_reported", "last_reported", "sentence"), str),
    "sources": list,
    "salience": float,
    "other_arguments": list,
    "incident": str,
}

_ROLES = {"date": "time", "place": "place", "agent": "agent", "patient": "patient"}


class ChainReport(NamedTuple):
    """One chain of one article. Reprints of one text share their `source`."""

    document: str
    published: date | None
    source: int
    mentions: list[Mention]


def detached(mention: Mention, document: Document, name: str, sentence: Span) -> Mention:
    """A copy that can stand without its document."""
    text = document.text
    return replace(
        mention,
        text=mention.text or text[mention.start : mention.end],
        arguments=mention.arguments
        and [
            replace(one, text=one.text or text[one.start : one.end], extra={})
            for one in mention.arguments
        ],
        extra={"document": name, "sentence": " ".join(text[slice(*sentence)].split())},
    )


def event_row(event: str, reports: Sequence[ChainReport]) -> Row:
    """The mentions of the reports have been `detached`."""
    reports = sorted(reports, key=lambda report: (report.published or date.max, report.document))
    mentions = [replace(mention, event=event) for report in reports for mention in report.mentions]
    originals = {report.source: report.document for report in reversed(reports)}
    voters = [one for at in reports if originals[at.source] == at.document for one in at.mentions]
    digest = Digest.of(voters)
    values = {
        "type": _labels(mentions, digest.type, lambda mention: mention.type),
        "status": _labels(
            mentions, digest.status, lambda one: one.attributes.get("status") or one.realis
        ),
    }
    roles = {role for mention in mentions for role in _arguments(mention)}
    of_roles = {role: _fillers(mentions, voters, role) for role in sorted(roles)}
    values |= {column: of_roles.pop(role, []) for column, role in _ROLES.items()}
    chosen = {column: found[0].value if found else None for column, found in values.items()}
    days = [report.published.isoformat() for report in reports if report.published]
    words = Counter(
        " ".join(one.text.lower().split()) for one in voters if not is_pronoun(one.text)
    )
    word = max(words, key=words.__getitem__, default=digest.type or mentions[0].text)
    label = filter(None, (word, chosen["patient"] or chosen["agent"], chosen["place"]))
    sources = list(dict.fromkeys(report.document for report in reports))
    cells: dict[str, Cell] = {
        "event": event,
        "label": ", ".join(map(str, label)),
        **chosen,
        "documents": len(sources),
        "independent": len(originals),
        "mentions": len(mentions),
        "first_reported": min(days, default=None),
        "last_reported": max(days, default=None),
        "sentence": _best_sentence(mentions, set(chosen.values())),
        "sources": sources,
        "salience": max(
            (one.salience for one in mentions if one.salience is not None), default=None
        ),
        "other_arguments": [
            f"{role}: {found[0].value}" for role, found in of_roles.items() if found
        ],
        "incident": None,
    }
    return Row(cells, values | of_roles, mentions)


def rank(row: Row) -> tuple[object, ...]:
    """The most reported come first."""
    return -row["documents"], -row["independent"], -(row["salience"] or 0), row.id


def worth_listing(rows: Iterable[Row], left_out: Counter[str]) -> Iterator[Row]:
    """Those that are neither generic nor minor statements. `left_out` counts the others."""
    for row in rows:
        if (row["status"] or "").lower() == "generic":
            left_out["generic event"] += 1
        elif (
            row["type"] == "statement"
            and row["salience"] is not None
            and row["salience"] < MAIN_SALIENCE
        ):
            left_out["minor statement"] += 1
        else:
            yield row


def quote_of(mention: Mention, words: Mention | Argument) -> Quote:
    return Quote(mention.extra["document"], words.start, words.end, mention.extra["sentence"])


def _labels(
    mentions: list[Mention], winner: str | None, label_of: Callable[[Mention], str | None]
) -> list[Value]:
    quotes = defaultdict(list)
    for mention in mentions:
        if label := label_of(mention):
            quotes[label].append(quote_of(mention, mention))
    order = sorted(quotes, key=lambda label: (label != winner, -len(quotes[label])))
    return [Value(label, label == order[0], first_quotes(quotes[label])) for label in order]


def _arguments(mention: Mention) -> dict[str, Argument]:
    """By role, what can fill a cell: a time with a date, and anything else but a bare pronoun."""
    found: dict[str, Argument] = {}
    for one in mention.arguments or ():
        role, words = one.role.lower(), one.value or one.text
        if role in found:
            words = f"{found[role].value or found[role].text}; {words}"
            found[role] = replace(found[role], value=words)
        elif one.value or not (role == "time" or is_pronoun(words)):
            found[role] = one
    return found


def _fillers(mentions: list[Mention], voters: list[Mention], role: str) -> list[Value]:
    def key(argument: Argument) -> str:
        return " ".join((argument.value or argument.text).split())

    quotes, spellings = defaultdict(list), {}  # type: ignore[var-annotated]
    for mention in mentions:
        if argument := _arguments(mention).get(role):
            quotes[spellings.setdefault(key(argument).casefold(), key(argument))].append(
                quote_of(mention, argument)
            )
    votes = [found for mention in voters if (found := _arguments(mention).get(role))]
    order = list(
        dict.fromkeys([*(spellings[key(one).casefold()] for one in ranked(votes)), *quotes])
    )
    return [Value(value, value == order[0], first_quotes(quotes[value])) for value in order]


def _best_sentence(mentions: list[Mention], chosen: set[object]) -> str | None:
    """The one that bears out most cells, and then the most salient."""

    def worth(mention: Mention) -> tuple[int, float]:
        borne_out = sum((one.value or one.text) in chosen for one in mention.arguments or ())
        return borne_out, mention.salience or 0

    return max(mentions, key=worth).extra["sentence"] or None
