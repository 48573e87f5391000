"""The unit of a corpus run: a few documents, resolved together here or on a worker.

Imports wait for their use, since workers start no sooner than their client has read this.
"""

import gc
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from evgraph.document import Document, Mention, name_of
from evgraph.errors import EvgraphError
from evgraph.model import storage
from evgraph.model.analysis import Analysis
from evgraph.model.interface import Model, Solver
from evgraph.model.notes import Notes
from evgraph.runtime.model_files import paths_of

log = logging.getLogger(__name__)

HARMLESS_TEXT = "2020"
"""If a model fails on this, it would fail on every document."""

BATCHES_A_WORKER = 8
"""In flight: enough that one long document does not idle the others."""

_BATCH_CHARACTERS = 12_000  # about half a second of work, beside which sending it is quick
_PIPELINE_CHARACTERS = 5_000_000  # some minutes of work, beside which a reload is small


@dataclass(frozen=True)
class Found:
    mentions: list[Mention]
    notes: Notes | None = None


Outcome = Found | str
"""What was found in a document, or why nothing was."""


class DocumentBatch(NamedTuple):
    """Documents, and where each was read."""

    places: list[str]
    documents: list[Document]


def batched(records: Iterable[tuple[str, Document]]) -> Iterator[DocumentBatch]:
    """The cuts depend on the input alone, so that rounding is the same however a run is done."""
    batch, characters = DocumentBatch([], []), 0
    for place, document in records:
        batch.places.append(place)
        batch.documents.append(document)
        if (characters := characters + len(document.text) + 100) >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = DocumentBatch([], []), 0
    if batch.documents:
        yield batch


@dataclass(frozen=True)
class Job:
    """All that decides a document's outcome.

    Attributes:
        model: A shipped name or a folder.
        notes: Whether to take them, and if so whether with the vectors that linking uses.
    """

    model: str
    given_mentions: bool = False
    thresholds: dict[str, float] = field(default_factory=dict)
    notes: Literal["none", "plain", "vectors"] = "none"

    def model_paths(self) -> list[Path]:
        return list(paths_of(self.model).values())

    def checked_types(self, names: str) -> tuple[str, ...]:
        """The types that a user names. A slip should show now, and not after a night's run."""
        from evgraph.formats.event_types import named_types
        from evgraph.scoring.protocol import reduced

        types = named_types(names)
        known = storage.read_metadata(storage.find_model(self.model)).types
        unknown = [name for name in types if reduced(name) not in map(reduced, known)]
        if unknown and not self.given_mentions:
            problem = f"{self.model} has no type {', '.join(unknown)}. It has: {', '.join(known)}."
            if len(unknown) == len(types):
                raise EvgraphError(problem)
            log.warning("%s", problem)
        return types


class BatchResolver:
    """Does a job's batches. If no model is given, the job's is loaded on first use."""

    def __init__(self, job: Job, model: Model | None = None) -> None:
        self.job, self._given = job, model
        self._characters = 0

    @cached_property
    def model(self) -> Model:
        from evgraph.runtime.loading import load

        return self._given or load(self.job.model, thresholds=self.job.thresholds)

    def __call__(self, documents: list[Document]) -> list[Outcome]:
        """Raises only if the fault is not a document's own."""
        self._bound_vocabulary(documents)
        model = self.model
        try:
            return self._mentions(documents)
        except Exception as error:
            cause = str(error) if isinstance(error, EvgraphError) else _surprise(documents, error)
        if len(documents) > 1:
            return [outcome for document in documents for outcome in self([document])]
        model(HARMLESS_TEXT)
        return [cause]

    def analyse(self, document: Document, *, given: bool) -> Analysis:
        self._bound_vocabulary([document])
        return self.model.analyse(document, given_mentions=given)

    def solver(self, document: Document, *, given: bool) -> Solver:
        solve = self.model.solver(document, given_mentions=given)

        def for_linking(corrected: Document) -> tuple[Analysis, Callable[[], Notes]]:
            analysis, notes = solve(corrected)
            return analysis, lambda: self._fit_to_link(notes())

        return for_linking

    def _mentions(self, documents: list[Document]) -> list[Outcome]:
        results = self.model.pipe_noted(documents, given_mentions=self.job.given_mentions)
        if self.job.notes == "none":
            return [Found(result.mentions or []) for result, _ in results]
        vectors = self.job.notes == "vectors"
        return [
            Found(result.mentions or [], self._fit_to_link(notes(), vectors=vectors))
            for result, notes in results
        ]

    def _fit_to_link(self, notes: Notes, *, vectors: bool = True) -> Notes:
        """The weights that a model borrows for linking know nothing of its vectors."""
        return notes if vectors and self.model.across else replace(notes, vectors={})

    def _bound_vocabulary(self, documents: list[Document]) -> None:
        """spaCy keeps each word it meets in several tables, and only a new pipeline has none."""
        from evgraph.joint.features.syntax import forget_words
        from evgraph.text.pipelines import forget_pipelines

        if self._characters >= _PIPELINE_CHARACTERS:
            forget_pipelines()
            forget_words()
            gc.collect()
            self._characters = 0
        self._characters += sum(len(document.text) for document in documents)


def _surprise(documents: list[Document], error: Exception) -> str:
    return (
        f"{name_of(documents[0])} made the model fail ({type(error).__name__}: {error}). "
        "Please report this, with the text."
    )
