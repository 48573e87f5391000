"""The report: one HTML file that needs no server and no network.

Each document is a block of compressed JSON, which the page unpacks when it is opened. So a report
is written as documents arrive, and nothing of a user's text is ever parsed as markup.
"""

import base64
import gzip
import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

from evgraph.document import Document, name_of
from evgraph.errors import EvgraphError
from evgraph.files import replacing
from evgraph.model.analysis import Analysis, analysis_of
from evgraph.scoring.protocol import Protocol
from evgraph.tables.rows import Row
from evgraph.view.mistakes import CLASSES, GoldComparison
from evgraph.view.page_parts import (
    ROWS_IN_BLOCK,
    contents_entry,
    evidence_of,
    page_frame,
    page_index,
    page_scripts,
)
from evgraph.view.sheet import Sheet
from evgraph.wording import counted

logger = logging.getLogger(__name__)

ROOM_FOR_GRAPHS = 10_000_000
ROOM_FOR_WORKINGS = 60_000_000
ROOM_FOR_DOCUMENTS = 80_000_000
MOST_DOCUMENTS = 5_000


class Report:
    """A report that is being written to a stream. It holds a few numbers for each document.

    Args:
        protocol: How mentions are compared with gold ones. By default, typed and by exact spans.
    """

    def __init__(self, stream: TextIO, title: str, protocol: Protocol | None = None) -> None:
        self._stream = stream
        self._protocol = protocol or Protocol.of()
        self._contents: list[dict[str, Any]] = []
        self._mistakes: Counter[str] = Counter()
        self._pruned: Counter[str] = Counter()
        self._added = self._compared = self._checked_for_pruning = 0
        self.without_row: list[str] = []
        self._table: dict[str, Any] | None = None
        self._with_graphs: int | None = None
        self._with_workings: int | None = None  # how many documents came before room ran out
        self._size = stream.write(page_frame(title, connects="'none'"))

    @property
    def wants_workings(self) -> bool:
        """Whether there is still room for an Analysis, which is slower to make than a Document."""
        return self._size < ROOM_FOR_WORKINGS and len(self._contents) < MOST_DOCUMENTS

    def add(self, result: Analysis | Document, gold: Document | None = None) -> None:
        """Add a document: with `gold`, also its errors."""
        if not isinstance(result, Analysis | Document):
            raise TypeError(f"A report takes Documents, not a {type(result).__name__}.")
        analysis: Analysis | None
        if isinstance(result, Analysis):
            document, analysis = result.document, result
        else:
            document, analysis = result, analysis_of(result) if self.wants_workings else None
        if not self.wants_workings and self._with_workings is None:
            self._with_workings = self._added
        self._added += 1
        comparison = None if gold is None else self._compare(document, gold, analysis)
        if self._size >= ROOM_FOR_DOCUMENTS or len(self._contents) >= MOST_DOCUMENTS:
            return
        if self._size >= ROOM_FOR_GRAPHS and self._with_graphs is None and analysis:
            self._with_graphs = len(self._contents)
        brief = self._with_graphs is not None
        sheet = Sheet(document, analysis if self.wants_workings else None, comparison, brief=brief)
        self._write("sheet", sheet.data)
        self._write("workings", list(map(sheet.workings, range(len(sheet.data["marks"])))))
        mistakes = Counter(mistake.kind for mistake in comparison.mistakes) if comparison else None
        self._contents.append(contents_entry(document) | {"mistakes": mistakes})

    def add_table(self, columns: Iterable[str], rows: Iterable[Row]) -> Iterator[Row]:
        """The report opens on these rows, which are passed on as they are added."""
        self._table, rest = {"columns": list(columns), "rows": []}, iter(rows)
        while block := list(islice(rest, ROWS_IN_BLOCK)):
            self._table["rows"] += ([row[name] for name in self._table["columns"]] for row in block)
            self._write("evidence", list(map(evidence_of, block)))
            yield from block

    def finish(self) -> None:
        notes = self._notes()
        for note in notes:
            logger.warning(note)
        classes = [
            {"kind": kind, "total": self._mistakes[kind], "pruned": self._pruned[kind]}
            | description._asdict()
            for kind, description in CLASSES.items()
        ]
        if self._table:
            self._write("table", self._table | {"withoutRow": self.without_row})
        index = page_index(self._contents, has_table=bool(self._table)) | {
            "notes": notes,
            "classes": classes if self._compared else None,
            "protocol": str(self._protocol),
        }
        self._write("index", index)
        self._stream.write(page_scripts())

    def _compare(
        self, document: Document, gold: Document, analysis: Analysis | None
    ) -> GoldComparison:
        if gold.mentions is None:
            raise EvgraphError(f"{name_of(gold)} is not annotated, so it cannot serve as gold.")
        if gold.text != document.text:
            raise EvgraphError(
                f"{name_of(document)} has another text than its gold document. "
                "Give both in the same order."
            )
        comparison = GoldComparison(document, gold, self._protocol, analysis)
        self._compared += 1
        self._checked_for_pruning += analysis is not None
        self._mistakes.update(mistake.kind for mistake in comparison.mistakes)
        self._pruned.update(mistake.kind for mistake in comparison.mistakes if mistake.pruned)
        return comparison

    def _notes(self) -> list[str]:
        notes, shown = [], len(self._contents)
        if self._with_graphs is not None:
            first = counted(self._with_graphs, "document")
            notes.append(f"To keep the report small, it draws graphs for only the first {first}.")
        if self._with_workings is not None and self._with_workings < shown:
            first = counted(self._with_workings, "document")
            notes.append(f"To keep the report small, it shows workings for only the first {first}.")
        if shown < self._added:
            counts = " Errors are counted in all of them." if self._compared else ""
            notes.append(
                f"The report shows the first {shown:,} of {self._added:,} documents.{counts}"
            )
        if 0 < self._checked_for_pruning < self._compared:
            checked = counted(self._checked_for_pruning, "document")
            notes.append(f"What pruning lost is counted in only {checked}.")
        return notes

    def _write(self, role: str, data: object) -> None:
        text = json.dumps(data, separators=(",", ":"), allow_nan=False, default=float)
        packed = base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
        self._size += self._stream.write(
            f'<script type="text/plain" class="{role}">{packed}</script>\n'
        )


@contextmanager
def open_report(
    path: str | PathLike[str], *, title: str = "Events", protocol: Protocol | None = None
) -> Iterator[Report]:
    """A report to add documents to. The file appears when the block ends without an error."""
    with replacing(Path(path)) as scratch, scratch.open("w", encoding="utf-8") as stream:
        report = Report(stream, title, protocol)
        yield report
        report.finish()


def write_report(
    documents: Document | Iterable[Document],
    path: str | PathLike[str],
    *,
    gold: Document | Iterable[Document] | None = None,
    typed: bool = True,
    title: str = "Events",
) -> None:
    """Write documents as one HTML page, with the workings of those that `model(...)` returned.

    Args:
        gold: The same texts with their true mentions, in the same order, to show the errors.
        typed: Whether a wrong type is an error.
    """
    truths = None if gold is None else iter(_several(gold))
    with open_report(path, title=title, protocol=Protocol.of(typed)) as report:
        for document in _several(documents):
            truth = None if truths is None else next(truths, None)
            if truths is not None and truth is None:
                raise EvgraphError("There are fewer gold documents than others. Give one for each.")
            report.add(document, truth)
        if truths is not None and next(truths, None) is not None:
            raise EvgraphError("There are more gold documents than others. Give one for each.")


def _several(documents: Document | Iterable[Document]) -> Iterable[Document]:
    return [documents] if isinstance(documents, Document | Analysis) else documents
