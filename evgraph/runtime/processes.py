"""Batches in worker processes on this machine. They are reached by pipes, so by no one else."""

import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import LifoQueue
from typing import Any, TypeVar

from evgraph.document import Document
from evgraph.runtime import worker
from evgraph.runtime.batches import BATCHES_A_WORKER, DocumentBatch, Job, Outcome
from evgraph.runtime.crashes import WorkerDied, outcomes_after_death

T = TypeVar("T")

_ONE_THREAD = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


class WorkerProcess:
    """Calls `function(request, parcel)` in a process of its own, which is replaced if it dies.

    `multiprocessing` would fork, or run the user's script again, and would outlive a killed parent.
    """

    def __init__(self, parcel: worker.Parcel) -> None:
        self._parcel, self._closed = parcel, False
        self._process: subprocess.Popen[bytes] | None = None

    def __call__(self, function: Callable[[Any, worker.Parcel], T], request: object) -> T:
        messages: list[object] = [(function, request)]
        if self._process is None:
            self._process = _started()
            messages.insert(0, self._parcel)
        process = self._process
        assert process.stdin and process.stdout
        try:
            if self._closed:
                raise EOFError
            for message in messages:
                pickle.dump(message, process.stdin)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except BaseException as error:
            self._process = None
            with suppress(OSError), process:
                process.kill()
            if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                raise WorkerDied from None
            raise
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        """From any thread. A call that is under way fails at once."""
        self._closed = True
        if process := self._process:
            process.kill()
            process.wait()


def _started() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ
        | dict.fromkeys(_ONE_THREAD, "1")
        | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )


def serve() -> None:
    """A worker's whole life: it answers until the other end of its pipes is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # so that a stray print is no answer
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), answers:
        parcel = pickle.load(sys.stdin.buffer)
        while True:
            function, request = pickle.load(sys.stdin.buffer)
            try:
                answer = function(request, parcel)
            except Exception as error:
                answer = error
            pickle.dump(answer, answers)
            answers.flush()


def resolve_in_processes(
    job: Job, batches: Iterable[DocumentBatch], count: int
) -> Generator[tuple[DocumentBatch, list[Outcome]]]:
    """Each batch with its outcomes, in order."""
    parcel, relay = worker.Parcel.of(job), worker.Relay()
    workers = [WorkerProcess(parcel) for _ in range(count)]
    idle: LifoQueue[WorkerProcess] = LifoQueue()
    for process in workers:
        idle.put(process)

    def resolve(documents: list[Document]) -> worker.Answer:
        attempt = partial(process := idle.get(), worker.resolve)
        try:
            return attempt(documents)
        except WorkerDied:
            return outcomes_after_death(documents, attempt)
        finally:
            idle.put(process)

    threads = ThreadPoolExecutor(count)
    flying: deque[tuple[DocumentBatch, Future[worker.Answer]]] = deque()
    try:
        for batch in batches:
            flying.append((batch, threads.submit(resolve, batch.documents)))
            while flying and (len(flying) >= BATCHES_A_WORKER * count or flying[0][1].done()):
                oldest, future = flying.popleft()
                yield oldest, relay(future.result())
        for batch, future in flying:
            yield batch, relay(future.result())
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for process in workers:
            process.close()
        threads.shutdown()
