"""Peak memory on 10,000 short documents, beside that on every tenth of them.

    python tests/benchmarks/scale/many_documents.py CORPUS [MODEL]

The documents are the corpus's sentences. Each also gets two words never seen before, as a real
archive keeps bringing new names.
"""

import random
import re
import string
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from measuring import resolve, write_texts

import evgraph


def main(corpus, model="en-news"):
    rng = random.Random(0)
    sentences = (
        sentence
        for document in evgraph.read(corpus)
        for sentence in re.split(r"(?<=\.)\s+(?=[A-Z])", document.text)
    )
    texts = []
    for sentence in islice(cycle(sentences), 10_000):
        names = ("".join(rng.choices(string.ascii_lowercase, k=8)).title() for _ in range(2))
        texts.append(f"{sentence} ({' '.join(names)})")
    with tempfile.TemporaryDirectory() as scratch:
        few, many = (
            resolve(
                write_texts(Path(scratch, "in.jsonl"), own),
                *("-m", model, "-o", Path(scratch, "out.jsonl")),
            ).gigabytes
            for own in (texts[::10], texts)
        )
    print(f"{model}: {many:.3f} GB beside {few:.3f} GB, {many / few:.2f}×")


if __name__ == "__main__":
    main(*sys.argv[1:])
