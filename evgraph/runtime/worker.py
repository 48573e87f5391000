"""Batches on a Dask cluster: the worker's side."""

import gc
import logging
import os
import tempfile
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from logging.handlers import BufferingHandler
from pathlib import Path

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.runtime.batches import BatchResolver, Job, Outcome
from evgraph.runtime.compilation import keep_compilations
from evgraph.version import __version__

_one_at_a_time = threading.Lock()  # a worker may have threads, and spaCy is not safe with them


@dataclass(frozen=True)
class Parcel:
    """What a worker needs for a run, since it may share no disk with the client."""

    run: str
    version: str = field(compare=False)
    job: Job = field(compare=False)
    model_files: dict[str, bytes] = field(compare=False, repr=False)


def keep(parcel: Parcel) -> Parcel:
    return parcel


def resolve(documents: list[Document], parcel: Parcel) -> tuple[list[Outcome], list[str]]:
    """The outcomes, and the warnings that the user would have seen from one process."""
    logger, held = logging.getLogger("evgraph"), BufferingHandler(capacity=10_000)
    with _one_at_a_time:
        logger.addHandler(held)
        try:
            outcomes = _resolver(parcel)(documents)
        finally:
            logger.removeHandler(held)
    return outcomes, [record.getMessage() for record in held.buffer]


@lru_cache(maxsize=2)  # two clients may take turns
def _resolver(parcel: Parcel) -> BatchResolver:
    if parcel.version != __version__:
        raise EvgraphError(
            f"A worker has evgraph {__version__}, and this machine {parcel.version}. "
            "Install the same version on both."
        )
    # Read as JAX starts. Dask's nanny does the same for BLAS.
    os.environ.setdefault("PJRT_NPROC", "1")
    gc.set_threshold(50_000)  # as in the command itself
    keep_compilations()
    with tempfile.TemporaryDirectory() as folder:
        for name, content in parcel.model_files.items():
            Path(folder, name).write_bytes(content)
        resolver = BatchResolver(parcel.job, Path(folder))
        try:
            _ = resolver.model  # while the folder is there
        except EvgraphError as error:
            raise EvgraphError(str(error).replace(folder, parcel.job.model)) from None
    return resolver
