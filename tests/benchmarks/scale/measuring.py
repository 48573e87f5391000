"""Running `evgraph resolve` as a user would, and what it cost."""

import json
import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float


def resolve(*arguments, cores=None):
    """The cost of one command, held to that many cores. Its peak memory is that of one process."""
    command = [sys.executable, "-m", "evgraph", "resolve", *map(str, arguments)]
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    start = time.perf_counter()
    process = subprocess.Popen(["taskset", "-c", ",".join(map(str, allowed)), *command])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    seconds = time.perf_counter() - start
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)


def write_texts(path, texts):
    path.write_text("".join(f"{json.dumps({'text': text})}\n" for text in texts))
    return path
