"""One library in its own process and environment, doing what `compare.py` asks over a pipe."""

import importlib
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from problems import Problem


def timings(run: Callable[[], Any], seconds: float) -> list[float]:
    """The time of each call in a burst of at least one."""
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        jax.block_until_ready(run())
        times.append(time.perf_counter() - start)
    return times


class Remote:
    """A fresh process that has imported a library and compiled nothing."""

    def __init__(self, python: str, module: str) -> None:
        self.process = subprocess.Popen(
            [python, "-W", "ignore", __file__, module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"JAX_ENABLE_COMPILATION_CACHE": "false"},
        )

    def __enter__(self) -> "Remote":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def ask(self, method: str, *arguments: Any) -> Any:
        pickle.dump((method, arguments), self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)


class _Worker:
    def __init__(self, module: str) -> None:
        self.build = importlib.import_module(module).Peer
        jax.devices()

    def warm(self, problem: Problem, sweeps: int) -> None:
        self.peer = self.build(problem, sweeps)
        jax.block_until_ready(self.peer.run())

    def time(self, seconds: float) -> list[float]:
        return timings(self.peer.run, seconds)

    def converge(self) -> np.ndarray | None:
        return self.peer.converge()

    def time_from_scratch(self, problem: Problem, sweeps: int) -> float:
        start = time.perf_counter()
        self.build(problem, sweeps).run_once()
        return time.perf_counter() - start


if __name__ == "__main__":
    worker = _Worker(sys.argv[1])
    while sys.stdin.buffer.peek(1):
        method, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(getattr(worker, method)(*arguments), sys.stdout.buffer)
        sys.stdout.buffer.flush()
