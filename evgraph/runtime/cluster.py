"""Batches on a Dask cluster: the client's side. Workers are sent the model and the documents."""

import logging
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.runtime import worker
from evgraph.runtime.batches import BATCHES_A_WORKER, DocumentBatch, Job, Outcome
from evgraph.runtime.crashes import WorkerDied, outcomes_after_death

try:
    from distributed import Client, Future, KilledWorker
except ImportError:
    raise EvgraphError(
        "--scheduler needs Dask. Install it with: pip install 'evgraph[cluster]'"
    ) from None

_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 10


def resolve_on_cluster(
    job: Job, batches: Iterable[DocumentBatch], address: str
) -> Generator[tuple[DocumentBatch, list[Outcome]]]:
    """Each batch with its outcomes, in order, from a scheduler's workers."""
    with _connected(address) as client:
        run = _Run(client, job)
        for batch in batches:
            run.flying.append((batch, run.submit(batch.documents)))
            while len(run.flying) >= BATCHES_A_WORKER * max(run.count_workers(), 1):
                yield run.oldest()
        while run.flying:
            yield run.oldest()


@contextmanager
def _connected(address: str) -> Iterator[Client]:
    with ExitStack() as stack:
        # What matters is raised, and Dask would log it as well, with tracebacks.
        chatter = logging.getLogger("distributed.client")
        stack.callback(chatter.setLevel, chatter.level)
        chatter.setLevel(logging.CRITICAL)
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise EvgraphError(
                f"{address}: no Dask scheduler answers here ({error}). "
                "Give the address that 'dask scheduler' prints, such as tcp://10.0.0.5:8786."
            ) from None
        yield stack.enter_context(client)


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except EvgraphError:
        raise
    except KilledWorker:  # Dask has tried several workers, and each died
        raise WorkerDied from None
    except (Exception, CancelledError) as error:
        raise EvgraphError(
            f"The cluster failed ({type(error).__name__}: {error}). Check that the scheduler is "
            "running, and that it and its workers have the same evgraph as this machine."
        ) from error


class _Run:
    def __init__(self, client: Client, job: Job) -> None:
        self._client, self._relay, self._parcel = client, worker.Relay(), worker.Parcel.of(job)
        self._sent = self._send_parcel()
        self.flying: deque[tuple[DocumentBatch, Future]] = deque()

    def count_workers(self) -> int:
        with _explaining():
            return len(self._client.nthreads())

    def submit(self, documents: list[Document]) -> Future:
        if self._sent.status == "error":  # it too is blamed for a worker's death
            self._sent = self._send_parcel()
        with _explaining():
            # Bound in advance, or Dask would search the documents for tasks.
            return self._client.submit(partial(worker.resolve, documents), self._sent, pure=False)

    def oldest(self) -> tuple[DocumentBatch, list[Outcome]]:
        batch, future = self.flying.popleft()
        try:
            answer = self._result(future)
        except WorkerDied:
            # Dask blames every task that the worker was given. So the retry must be the only one.
            for _, other in self.flying:
                self._wait(other)
            answer = outcomes_after_death(
                batch.documents, lambda own: self._result(self.submit(own))
            )
        return batch, self._relay(answer)

    def _send_parcel(self) -> Future:
        # A task's result, unlike scattered data, outlives its worker, and goes when we do.
        with _explaining(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(worker.keep, self._parcel, pure=False)

    def _result(self, future: Future) -> worker.Answer:
        self._wait(future)
        with _explaining():
            return future.result()

    def _wait(self, future: Future) -> None:
        with _explaining():
            while not future.done():
                try:
                    future.exception(timeout=_PATIENCE_SECONDS)
                except TimeoutError:
                    if not self.count_workers():
                        self._relay.warn(["The scheduler has no workers. Waiting for one to join."])
