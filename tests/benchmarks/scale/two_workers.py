"""Documents a second from two workers on two cores, beside one worker held to one core.

    python tests/benchmarks/scale/two_workers.py CORPUS [MODEL] [DOCUMENTS]

Whole commands are timed, start-up included, and their outputs must be equal. A short run comes
first, to fill JAX's cache.
"""

import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from measuring import resolve, write_texts

import evgraph


def main(corpus, model="en-news", count=500):
    texts = list(islice(cycle(document.text for document in evgraph.read(corpus)), int(count)))
    with tempfile.TemporaryDirectory() as scratch:
        source, outputs = Path(scratch, "in.jsonl"), [Path(scratch, f"{n}.jsonl") for n in (1, 2)]
        by_length = sorted(texts, key=len, reverse=True)
        resolve(write_texts(source, by_length[:: len(texts) // 20]), "-m", model, "-o", outputs[0])
        write_texts(source, texts)
        rates = []
        for workers, output in enumerate(outputs, 1):
            cost = resolve(source, "-m", model, "-o", output, "--workers", workers, cores=workers)
            rates.append(len(texts) / cost.seconds)
            print(
                f"{workers}: {rates[-1]:.2f} documents a second, in {cost.seconds:.1f} s "
                f"and {cost.cpu_seconds:.1f} s of CPU",
                flush=True,
            )
        if outputs[0].read_bytes() != outputs[1].read_bytes():
            sys.exit("The outputs differ.")
    print(f"{model}: {rates[1] / rates[0]:.2f}×")


if __name__ == "__main__":
    main(*sys.argv[1:])
