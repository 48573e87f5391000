"""Resolving with an encoder, beside spaCy's parse of the same texts, in one process.

    python tests/benchmarks/encoder_speed.py CASIE/dev MODEL...

The two take turns on ten texts at a time, so that a busy machine slows both alike. A first pass
over some of the texts leaves compilation out.
"""

import sys
import time

import numpy as np

import evgraph
from evgraph.text.pipelines import load_pipeline


def seconds(results):
    """On the clock, and of all processors."""
    start = np.array([time.perf_counter(), time.process_time()])
    for _ in results:
        pass
    return np.array([time.perf_counter(), time.process_time()]) - start


def main(corpus, *names):
    texts = [own.text for own in evgraph.read(corpus)]
    nlp, words = load_pipeline("en_core_web_md"), sum(len(own.split()) for own in texts)
    for name in names:
        model = evgraph.load(name)
        seconds(model.pipe(texts[::5]))
        ours, theirs = np.zeros((2, 2))
        for start in range(0, len(texts), 10):
            theirs += seconds(nlp.pipe(texts[start : start + 10], batch_size=8))
            ours += seconds(model.pipe(texts[start : start + 10]))
        for clock, own, peer in zip(("wall", "CPU"), ours, theirs, strict=True):
            print(
                f"{name}, {words:,} words, {clock}: {own:.1f} s beside {peer:.1f} s, "
                f"{own / peer:.2f}×",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
