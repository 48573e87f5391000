"""Batches on a Dask cluster: the client's side. Workers are sent the model and the documents."""

import logging
import uuid
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial

from evgraph.document import Document, name_of
from evgraph.errors import EvgraphError
from evgraph.runtime import worker
from evgraph.runtime.batches import HARMLESS_TEXT, DocumentBatch, Job, Outcome
from evgraph.version import __version__

try:
    from distributed import Client, Future, KilledWorker, LocalCluster
except ImportError:
    raise EvgraphError(
        "--workers and --scheduler need Dask. Install it with: pip install 'evgraph[cluster]'"
    ) from None

log = logging.getLogger(__name__)

_BATCHES_A_WORKER = 8  # in flight: enough that one long document does not idle the others
_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 10


def local_cluster(workers: int) -> LocalCluster:
    """Single-threaded processes that only this machine can reach."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        # Without a dashboard the scheduler still serves HTTP, by default on a fixed port.
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        memory_limit=0,  # Dask would pause a worker for good, as the memory is not its to spill
        silence_logs=logging.CRITICAL,
    )


def resolve_on_cluster(
    job: Job, batches: Iterable[DocumentBatch], cluster: int | str
) -> Generator[tuple[DocumentBatch, list[Outcome]]]:
    """Each batch with its outcomes, in order, from so many new workers or a scheduler's own."""
    with _connected(cluster) as client:
        run = _Run(client, job)
        flying: deque[tuple[DocumentBatch, Future]] = deque()
        for batch in batches:
            flying.append((batch, run.submit(batch.documents)))
            while len(flying) >= _BATCHES_A_WORKER * max(run.count_workers(), 1):
                oldest, future = flying.popleft()
                yield oldest, run.outcomes(oldest.documents, future)
        for batch, future in flying:
            yield batch, run.outcomes(batch.documents, future)


@contextmanager
def _connected(cluster: int | str) -> Iterator[Client]:
    with ExitStack() as stack:
        # What matters is raised, and Dask would log it as well, with tracebacks.
        chatter = logging.getLogger("distributed.client")
        stack.callback(chatter.setLevel, chatter.level)
        chatter.setLevel(logging.CRITICAL)
        if isinstance(cluster, int):
            cluster = stack.enter_context(local_cluster(cluster)).scheduler_address
        try:
            client = Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise EvgraphError(
                f"{cluster}: no Dask scheduler answers here ({error}). "
                "Give the address that 'dask scheduler' prints, such as tcp://10.0.0.5:8786."
            ) from None
        yield stack.enter_context(client)


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except (EvgraphError, KilledWorker):
        raise
    except (Exception, CancelledError) as error:
        raise EvgraphError(
            f"The cluster failed ({type(error).__name__}: {error}). Check that the scheduler is "
            "running, and that it and its workers have the same evgraph as this machine."
        ) from error


class _Run:
    def __init__(self, client: Client, job: Job) -> None:
        self._client = client
        self._warned: set[str] = set()
        parcel = worker.Parcel(uuid.uuid4().hex, __version__, job, job.model_files())
        # A task's result, unlike scattered data, outlives its worker, and goes when we do.
        with _explaining(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._parcel = client.submit(worker.keep, parcel, key=f"model-{parcel.run}")

    def count_workers(self) -> int:
        with _explaining():
            return len(self._client.nthreads())

    def submit(self, documents: list[Document]) -> Future:
        with _explaining():
            # Bound in advance, or Dask would search the documents for tasks.
            return self._client.submit(partial(worker.resolve, documents), self._parcel, pure=False)

    def outcomes(self, documents: list[Document], future: Future) -> list[Outcome]:
        try:
            return self._result(future)
        except KilledWorker:  # Dask has tried several workers, and each died
            pass
        if len(documents) > 1:
            return [self.outcomes([one], self.submit([one]))[0] for one in documents]
        try:
            self._result(self.submit([Document(HARMLESS_TEXT, [])]))
        except KilledWorker:
            raise EvgraphError(
                "The workers die whatever they are given. Give each more memory, or start fewer."
            ) from None
        return [
            f"{name_of(documents[0])} killed each worker that took it. "
            "Give the workers more memory, or split it."
        ]

    def _result(self, future: Future) -> list[Outcome]:
        with _explaining():
            while not future.done():
                try:
                    future.exception(timeout=_PATIENCE_SECONDS)
                except TimeoutError:
                    if not self.count_workers():
                        self._warn("The scheduler has no workers. Waiting for one to join.")
            outcomes, messages = future.result()
        for message in messages:
            self._warn(message)
        return outcomes

    def _warn(self, message: str) -> None:
        """Once, however many workers say it."""
        if message not in self._warned:
            self._warned.add(message)
            log.warning("%s", message)
