"""Times a correction in a review, from the request until it is solved, linked and on disk.

    python -m tests.benchmarks.review_speed news/dev.jsonl

Beside it is the time to resolve the same article afresh. Each article is corrected once before.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import evgraph
from evgraph.runtime.compilation import keep_compilations
from tests.review.reviewing import desk_of, request, serving

ARTICLES = 30


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), 1000 * (time.perf_counter() - start)


def main(articles):
    model, times = evgraph.load(), {"a correction": [], "resolving afresh": []}
    with tempfile.TemporaryDirectory() as folder:
        evgraph.events(articles, store=(store := Path(folder, "store")))
        documents = list(evgraph.read(store))
        with serving(desk_of(store, model)) as server:
            for number in range(1, len(documents) + 1, max(1, len(documents) // ARTICLES)):
                sheet = json.loads(request(server.address, "sheet", {"article": number})[1])
                for revision, mark in enumerate(sheet["marks"][:3]):
                    denial = {"span": mark["pieces"][0], "event": False}
                    change = {"article": number, "revision": revision, "description": ""}
                    change["corrections"] = [denial]
                    (status, _), taken = timed(request, server.address, "correct", change)
                    assert status == 200
                    times["a correction"] += [taken] * bool(revision)
                times["resolving afresh"].append(timed(model, documents[number - 1].text)[1])
    for name, taken in times.items():
        median, slow = np.percentile(taken, [50, 90])
        print(f"{name}: median {median:.0f} ms, 90% within {slow:.0f} ms")


if __name__ == "__main__":
    keep_compilations()
    main(*sys.argv[1:])
