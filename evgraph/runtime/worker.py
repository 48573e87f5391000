"""What a worker does, whether it is a process on this machine or one of a Dask cluster."""

import gc
import logging
import os
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache
from logging.handlers import BufferingHandler
from typing import TYPE_CHECKING, NamedTuple

from evgraph.document import Document, Mention
from evgraph.errors import EvgraphError
from evgraph.runtime.batches import BatchResolver, Job, Outcome
from evgraph.runtime.compilation import keep_compilations
from evgraph.runtime.model_files import load_files, read_files
from evgraph.version import __version__

if TYPE_CHECKING:
    from spacy.vocab import Vocab

log = logging.getLogger(__name__)

_one_at_a_time = threading.Lock()  # a Dask worker may have threads, and each has its own warnings


@dataclass(frozen=True)
class Parcel:
    """What a worker needs for a run, since it may share no disk with the client."""

    run: str
    version: str = field(compare=False)
    job: Job = field(compare=False)
    model_files: dict[str, bytes] = field(compare=False, repr=False)

    @classmethod
    def of(cls, job: Job, files: dict[str, bytes] | None = None) -> "Parcel":
        return cls(uuid.uuid4().hex, __version__, job, files or read_files(job.model))


class Answer(NamedTuple):
    """The outcomes, and the warnings that the user would have seen from one process."""

    outcomes: list[Outcome]
    warnings: list[str]


class Relay:
    """Shows the client's user each warning once, however many workers give it."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def __call__(self, answer: Answer) -> list[Outcome]:
        self.warn(answer.warnings)
        return answer.outcomes

    def warn(self, messages: Iterable[str]) -> None:
        for message in messages:
            if message not in self._said:
                self._said.add(message)
                log.warning("%s", message)


def keep(parcel: Parcel) -> Parcel:
    return parcel


def resolve(documents: list[Document], parcel: Parcel) -> Answer:
    with _held_warnings() as warnings:
        outcomes = _resolver(parcel)(documents)
    return Answer(outcomes, warnings)


def chains(request: tuple[str, bytes], parcel: Parcel) -> tuple[list[list[Mention]], list[str]]:
    """The chains of a spaCy Doc, given as its language and its bytes, and the warnings."""
    from spacy.tokens import Doc

    language, content = request
    with _held_warnings() as warnings:
        found = _resolver(parcel).model(Doc(_vocabulary(language)).from_bytes(content)).chains
    return found, warnings


@cache
def _vocabulary(language: str) -> "Vocab":
    import spacy

    return spacy.blank(language).vocab


@contextmanager
def _held_warnings() -> Iterator[list[str]]:
    """A list that holds them once the block has ended."""
    logger, held = logging.getLogger("evgraph"), BufferingHandler(capacity=10_000)
    messages: list[str] = []
    with _one_at_a_time:
        logger.addHandler(held)
        try:
            yield messages
        finally:
            logger.removeHandler(held)
    messages += [record.getMessage() for record in held.buffer]


@lru_cache(maxsize=2)  # two clients may take turns
def _resolver(parcel: Parcel) -> BatchResolver:
    if parcel.version != __version__:
        raise EvgraphError(
            f"A worker has evgraph {__version__}, and this machine {parcel.version}. "
            "Install the same version on both."
        )
    os.environ.setdefault("PJRT_NPROC", "1")  # read as JAX starts
    gc.set_threshold(50_000)  # as in the command itself
    keep_compilations()
    job = parcel.job
    return BatchResolver(job, load_files(parcel.model_files, job.model, job.thresholds))
