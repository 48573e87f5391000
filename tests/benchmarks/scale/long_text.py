"""Time and peak memory for one text of 990,000 characters, beside a tenth of it.

    python tests/benchmarks/scale/long_text.py CORPUS MODEL...

The texts are the corpus's documents, joined and repeated as needed. The short one takes every
tenth paragraph of the long one.
"""

import re
import sys
import tempfile
from bisect import bisect
from itertools import accumulate, cycle
from pathlib import Path

from measuring import resolve, write_texts

import evgraph

WORD = re.compile(r"[\u4e00-\u9fff]{1,2}|[^\s\u3000-\u9fff\uff00-\uffef]+")


def first_words(paragraphs, count):
    taken = []
    for paragraph in cycle(paragraphs):
        taken.append(paragraph)
        if (count := count - len(WORD.findall(paragraph))) <= 0:
            break
    return taken


def main(corpus, *models):
    lines = [line for own in evgraph.read(corpus) for line in own.text.splitlines() if line.strip()]
    long = first_words(lines, 500_000)
    long = long[: bisect(list(accumulate(len(line) + 2 for line in long)), 990_000)]
    texts = first_words(long, 20), long[::10], long
    with tempfile.TemporaryDirectory() as scratch:
        for model in models:
            costs = []
            for paragraphs in texts:
                path = write_texts(Path(scratch, "in.jsonl"), ["\n\n".join(paragraphs)])
                costs.append(resolve(path, "-m", model, "-o", Path(scratch, "out.jsonl")))
            start, short, whole = (cost.cpu_seconds for cost in costs)
            print(
                f"{model}: {whole:.1f} s of CPU beside {short:.1f} s, {whole / short:.1f}×, or "
                f"{(whole - start) / (short - start):.1f}× without {start:.1f} s of start-up; "
                f"{costs[2].gigabytes:.2f} GB beside {costs[1].gigabytes:.2f} GB",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
