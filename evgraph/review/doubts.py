"""The uncertain decisions that would change the table, the most pressing first."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from evgraph.across.incidents.kinds import CASUALTIES
from evgraph.across.incidents.reviews import FACTS
from evgraph.document import MAIN_SALIENCE, Document, Mention
from evgraph.model.corrections import span_of
from evgraph.tables.rows import Row, Value

_LEAST = 0.35
_DISPUTE, _TWINS = 2.0, 0.9
_OF_CELLS = {"killed": 1, "injured": 0.9, "date": 0.9, "town": 0.9, "victims": 0.8}
_OF_OTHER_CELLS, _OF_MENTIONS, _OF_LINKS = 0.5, 0.8, 0.5


class Doubt(NamedTuple):
    """`place` is where the page shows it."""

    urgency: float
    question: str
    about: str
    place: dict[str, Any]


def most_pressing(doubts: Sequence[Doubt], count: int) -> list[Doubt]:
    kept = (doubt for doubt in doubts if doubt.urgency >= _LEAST)
    return sorted(kept, key=lambda doubt: -doubt.urgency)[:count]


def of_row(row: Row, settled: Collection[str]) -> Iterator[Doubt]:
    """`settled` are the columns that the user has decided."""

    def doubt(urgency: float, question: str, cell: str = "label") -> Doubt:
        return Doubt(urgency, question, row["label"], {"row": row.id, "cell": cell})

    if row["disputes"]:
        yield doubt(_DISPUTE, f"News disagrees with a verified row: {row['disputes'][0]}")
    if any(row.id < other for other in row["may_be_same_as"]):
        yield doubt(_TWINS, "Is this the same incident as another row?")
    for column in (column for column in FACTS if column not in settled):
        weighed = [value for value in row.values.get(column, ()) if value.belief is not None]
        if weighed:
            uncertainty, question = _of_cell(column, weighed)
            yield doubt(uncertainty * _OF_CELLS.get(column, _OF_OTHER_CELLS), question, column)


def of_article(document: Document, number: int) -> Iterator[Doubt]:
    """Only main events and casualties fill cells. One sure mention is enough for its event."""

    def doubt(urgency: float, question: str, mention: Mention) -> Doubt:
        place = {"article": number, "at": f"{mention.start}-{mention.end}"}
        return Doubt(urgency, question, document.id or "", place)

    words = {mention.id: mention.text for mention in document.mentions or []}
    for chain in [] if document.mentions_checked else document.chains:
        if not any((one.salience or 0) >= MAIN_SALIENCE or one.type in CASUALTIES for one in chain):
            continue
        best = max(chain, key=lambda one: (one.probability or 0, span_of(one)))
        question = f"Is “{best.text}” an event ({best.type})?"
        yield doubt(_OF_MENTIONS * _uncertainty(best.probability), question, best)
        for mention in (one for one in chain if one.antecedent):
            question = f"Is “{mention.text}” the same event as “{words[mention.antecedent]}”?"
            yield doubt(_OF_LINKS * _uncertainty(mention.link_probability), question, mention)


def _uncertainty(probability: float | None) -> float:
    """Of a decision that was yes, so the lower is the more doubtful."""
    return 0 if probability is None else min(1, 2 * (1 - probability))


def _of_cell(column: str, values: list[Value]) -> tuple[float, str]:
    beliefs = {str(value.value): value.belief or 0 for value in values}
    if column == "victims":  # each is a question of its own
        name = min(beliefs, key=lambda name: abs(beliefs[name] - 0.5))
        return 1 - abs(2 * beliefs[name] - 1), f"Is {name} a victim?"
    beliefs["not known"] = 1 - sum(beliefs.values())
    first, second = sorted(beliefs, key=lambda name: -beliefs[name])[:2]
    return 1 - (beliefs[first] - beliefs[second]), f"{column.capitalize()}: {first}, or {second}?"
