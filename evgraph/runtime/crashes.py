"""Finding out which document, if any, killed a worker."""

from collections.abc import Callable
from contextlib import suppress

from evgraph.document import Document, name_of
from evgraph.errors import EvgraphError
from evgraph.runtime.batches import HARMLESS_TEXT
from evgraph.runtime.worker import Answer

Attempt = Callable[[list[Document]], Answer]
"""Resolves documents on a worker that has nothing else to do, or raises `WorkerDied`."""


class WorkerDied(EvgraphError):
    def __init__(self) -> None:
        super().__init__("A worker process died. Give it more memory.")


def outcomes_after_death(documents: list[Document], attempt: Attempt) -> Answer:
    """The batch is tried whole once more, as a worker may die of something else."""
    with suppress(WorkerDied):
        return attempt(documents)
    try:
        attempt([Document(HARMLESS_TEXT, [])])
    except WorkerDied:
        raise EvgraphError(
            "The workers die whatever they are given. Give each more memory, or start fewer."
        ) from None
    if len(documents) == 1:
        return _blamed(documents[0])
    whole = Answer([], [])
    for document in documents:
        try:
            answer = attempt([document])
        except WorkerDied:
            answer = _blamed(document)
        whole.outcomes.extend(answer.outcomes)
        whole.warnings.extend(answer.warnings)
    return whole


def _blamed(document: Document) -> Answer:
    problem = "killed each worker that took it. Give the workers more memory, or split it."
    return Answer([f"{name_of(document)} {problem}"], [])
