"""Events across documents: how accuracy holds up, and how time and memory grow.

    python tests/benchmarks/across.py hold GOLD OTHERS... [--given-mentions]
    python tests/benchmarks/across.py scale ARTICLES [COUNT...]
    python tests/benchmarks/across.py folds NAME=GOLD...

`hold` scores GOLD linked at once, in ten batches, and among ten times as many of OTHERS.
`scale` resolves ARTICLES once, and then fills stores with copies whose names and dates differ.
`folds` trains the graph on two thirds of the corpora's topics and links the rest, three times over.
"""

import json
import logging
import pickle
import random
import re
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import timedelta
from itertools import count, islice
from pathlib import Path
from string import ascii_lowercase

import evgraph
from evgraph.across.annotated_pile import Pile
from evgraph.across.incidents.records import topic_of
from evgraph.across.store import open_store
from evgraph.across.training import train_scorer, with_events
from evgraph.model.corpora import flattened
from evgraph.model.evaluation import blinded
from evgraph.model.figures import numbered
from evgraph.runtime.batches import Job
from evgraph.runtime.compilation import keep_compilations
from evgraph.runtime.corpus import Result
from evgraph.runtime.piles import PileReader
from evgraph.runtime.tables import listed_events
from evgraph.runtime.training_across import readings


def respelt(span, text):
    return replace(span, text=text[span.start : span.end])


def copies(results):
    """Without end. Each round spells the names in another cipher, and comes a month later."""
    for turn in count():
        letters = "".join(random.Random(turn).sample(ascii_lowercase, 26))
        cipher = str.maketrans(ascii_lowercase, letters)
        for source, document, notes in results:
            text = list(source.text)
            for start, end, _ in notes.entities if turn else ():
                for name in re.finditer(r"[A-Z][a-z]+", source.text[start:end]):
                    text[start + name.start() : start + name.end()] = name[0].translate(cipher)
            changes = {"text": "".join(text), "id": f"{source.id} {turn}" if turn else source.id}
            changes["date"] = source.date and source.date + timedelta(30 * turn)
            mentions = [respelt(mention, changes["text"]) for mention in document.mentions]
            for mention in mentions:
                mention.arguments = [respelt(at, changes["text"]) for at in mention.arguments]
            yield Result(
                replace(source, **changes), replace(document, **changes, mentions=mentions), notes
            )


def hold(gold_path, *others, given=False):
    gold, reader = numbered(list(evgraph.read(gold_path))), PileReader(Job("en-events", given))
    own = list(reader.resolved(blinded(one, typed=False, given_mentions=given) for one in gold))
    plain = (evgraph.Document(one.text, date=one.date) for one in evgraph.read(others))
    rest = PileReader(Job("en-events")).resolved(
        replace(one, id=f"other {number}") for number, one in enumerate(plain)
    )
    noise = list(islice(copies(list(rest)), 10 * len(own)))
    shuffled = random.Random(0).sample(own, len(own))
    runs = {
        "at once": [own],
        "in ten batches": [shuffled[start::10] for start in range(10)],
        f"among {len(noise):,} others": [own + noise],
    }
    for name, batches in runs.items():
        with open_store(None) as store:
            for batch in batches:
                reader.add(store, batch)
                reader.link(store)
            found = [one for one, _ in store.documents() if one.id.isdigit()]
        print(f"{name}: CoNLL {evgraph.score_across(gold, found).conll:.1f}", flush=True)


def folds(*sources):
    corpora = defaultdict(list)
    for name, path in (source.split("=") for source in sources):
        corpora[name] += evgraph.read(path)
    read = readings(evgraph.load(), flattened(corpora), {}, print)
    gold, found = defaultdict(list), defaultdict(list)

    def part(reading, folds):
        pairs = zip(reading.gold, reading.articles, strict=True)
        kept = [at for at in pairs if zlib.crc32(topic_of(at[0]).encode()) % 3 in folds]
        return zip(*kept, strict=True)

    for fold in range(3):
        piles = [Pile.of(*part(reading, {0, 1, 2} - {fold})) for reading in read]
        scorer = train_scorer(piles, 0, print)
        for reading in read:
            annotated, articles = part(reading, {fold})
            gold[reading.label] += annotated
            found[reading.label] += with_events(articles, scorer)
    for label in gold:
        print(f"{label}: CoNLL {evgraph.score_across(gold[label], found[label]).conll:.1f}")


def scale(path, *counts):
    reader = PileReader(Job("en-events"))
    articles = [evgraph.Document(one.text, id=one.id, date=one.date) for one in evgraph.read(path)]
    list(reader.resolved(articles[:10]))
    start = time.perf_counter()
    results = list(reader.resolved(articles))
    resolving = (time.perf_counter() - start) / len(results)
    print(f"resolving: {1000 * resolving:.0f} ms an article")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "results").write_bytes(pickle.dumps(results))
        for size in counts or ("2000", "20000"):
            command = [sys.executable, __file__, "fill", folder, size]
            seconds, memory, disk = json.loads(subprocess.check_output(command))
            print(
                f"{int(size):,} articles: {1000 * seconds:.0f} ms each, "
                f"{seconds / resolving:.0%} of resolving; peak {memory:.0f} MB; "
                f"store {disk:.0f} MB",
                flush=True,
            )


def fill(folder, size):
    """Storing, linking and every row of the table."""
    results, reader = (
        pickle.loads(Path(folder, "results").read_bytes()),
        PileReader(Job("en-events")),
    )
    start = time.perf_counter()
    with open_store(path := Path(folder, size)) as store:
        reader.add(store, islice(copies(results), int(size)))
        reader.link(store)
        sum(1 for _ in listed_events(store, Counter(), None, everything=False))
    seconds = (time.perf_counter() - start) / int(size)
    # Not getrusage, whose peak is the parent's if that is higher.
    memory = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
    print(json.dumps([seconds, memory, path.stat().st_size / 2**20]))


if __name__ == "__main__":
    keep_compilations()
    logging.disable()
    job, *arguments = (word for word in sys.argv[1:] if word != "--given-mentions")
    options = {"given": True} if "--given-mentions" in sys.argv else {}
    {"hold": hold, "folds": folds, "scale": scale, "fill": fill}[job](*arguments, **options)
