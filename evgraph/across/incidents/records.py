"""Incident records, as organisations keep them: reading them, and scoring a table against them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel, NonNegativeInt

from evgraph.document import Document, name_of
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile, ReadOptions
from evgraph.formats.core.records import Label, first_object, parse_record
from evgraph.tables.rows import Row

_REMEDY = 'Give each incident one line, such as {"topic": "7", "date": "2024-03-04", "killed": 1}.'


class Record(BaseModel):
    """`topic` is the key of that name in the articles about it."""

    topic: Label
    date: str | None = None
    address: str | None = None
    town: str | None = None
    state: str | None = None
    killed: NonNegativeInt | None = None
    injured: NonNegativeInt | None = None
    victims: list[str] = []

    @property
    def bare_town(self) -> str:
        return re.sub(r"\s*\(.*", "", self.town or "").casefold()

    def names(self, person: str) -> bool:
        """Whether a name shares a word with one of the victims'."""
        return any(words_of(person) & words_of(victim) for victim in self.victims)


def words_of(name: str) -> set[str]:
    return set(re.findall(r"\w\w+", name.casefold()))


def find_records(inputs: Sequence[str]) -> tuple[list[str], dict[str, Record]]:
    """The inputs that hold articles, and the records among the inputs or beside them."""
    files = [Path(name) for name in inputs if _holds_records(Path(name))]
    articles = [name for name in inputs if Path(name) not in files]
    beside = (
        Path(name).with_name(f"{Path(name).stem}-incidents.jsonl")
        for name in articles
        if Path(name).name
    )
    if not (files := files or [path for path in beside if path.is_file()]):
        raise EvgraphError(f"There are no records of incidents. Name their file too. {_REMEDY}")
    return articles, read_records(files)


def read_records(paths: Iterable[str | Path]) -> dict[str, Record]:
    return {record.topic: record for path in paths for record in _read(Path(path))}


def topic_of(document: Document) -> str:
    if (topic := document.extra.get("topic")) is None:
        raise EvgraphError(f"{name_of(document)} has no `topic`, the key of its incident's record.")
    return str(topic)


def score_table(
    rows: Iterable[Row], documents: Sequence[Document], records: Mapping[str, Record]
) -> dict[str, float | None]:
    """In percent, or None if nothing counts. Each record gets the row with most of its articles."""
    rows, by_topic = list(rows), defaultdict(list)
    row_of = {source: number for number, row in enumerate(rows) for source in row["main_sources"]}
    for document in documents:
        by_topic[topic_of(document)].append(document)
    groups = {document.id: row_of.get(document.id, document.id) for document in documents}
    sizes = Counter(groups.values())
    marks: dict[str, list[float]] = {name: [] for name in _FIGURES}
    for topic, articles in by_topic.items():
        shared = Counter(groups[article.id] for article in articles)
        for group in (groups[article.id] for article in articles):
            marks["B³ precision"].append(shared[group] / sizes[group])
            marks["B³ recall"].append(shared[group] / len(articles))
        if record := records.get(topic):
            best = next(
                (group for group, _ in shared.most_common() if isinstance(group, int)), None
            )
            cells = {} if best is None else rows[best].cells
            text = " ".join(" ".join(article.text for article in articles).casefold().split())
            for name, is_right in _marks(record, cells, text):
                marks[name].append(is_right)
    means = {
        name: 100 * sum(found) / len(found) if found else None for name, found in marks.items()
    }
    precision, recall = means["B³ precision"] or 0, means["B³ recall"] or 0
    return {"B³": 2 * precision * recall / (precision + recall or 1)} | means


_FIGURES = (
    "B³ precision",
    "B³ recall",
    "date",
    "town",
    "killed",
    "injured",
    "victims' recall",
    "victims' precision",
)


def _marks(record: Record, cells: Mapping, text: str) -> Iterable[tuple[str, bool]]:
    yield "date", cells.get("date") == record.date
    for toll in ("killed", "injured"):
        yield toll, (cells.get(toll) or 0) == (getattr(record, toll) or 0)
    if record.bare_town and record.bare_town in text:
        yield "town", record.bare_town in (cells.get("town") or "").casefold()
    listed = cells.get("victims") or []
    for victim in (name.casefold() for name in record.victims):
        if victim in text:
            yield "victims' recall", victim in "; ".join(listed).casefold()
    for person in listed if record.victims else ():
        yield "victims' precision", record.names(person)


def _holds_records(path: Path) -> bool:
    if not (path.is_file() and path.suffix.lower() == ".jsonl"):
        return False
    try:
        keys = first_object(InputFile(path, "", ReadOptions()))
    except EvgraphError:
        return False
    return (
        "topic" in keys
        and "text" not in keys
        and bool(keys.keys() & {"killed", "injured", "town", "victims"})
    )


def _read(path: Path) -> Iterable[Record]:
    file = InputFile(path, "", ReadOptions())
    for number, line in file.unchecked_lines():
        if line.strip():
            yield parse_record(
                file.checked(line, number), Record, f"{path}, line {number}", _REMEDY
            )
