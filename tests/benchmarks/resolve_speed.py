"""Times whole `evgraph resolve` processes beside processes that only use spaCy.

    python tests/benchmarks/resolve_speed.py CASIE/train [MODEL]

Runs alternate, and the quickest of each is reported. JAX starts with an empty cache.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import evgraph
from evgraph.text.pipelines import load_pipeline

PARSE_ONLY = """
import json, sys, spacy
texts = (json.loads(line)["text"] for line in open(sys.argv[2]))
for doc in spacy.load(sys.argv[1]).pipe(texts, batch_size=8): pass
"""
START_ONLY = "import sys, jax, spacy; spacy.load(sys.argv[1])"
STORY = Path(__file__).parents[2] / "examples/story.txt"


def seconds(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def compare(name, ours, theirs, rounds):
    pairs = [(seconds(*ours), seconds(*theirs)) for _ in range(rounds)]
    own, peer = map(min, zip(*pairs, strict=True))
    print(f"{name}: {own:.2f} s beside {peer:.2f} s, {own / peer:.2f}×", flush=True)


def main(corpus, model="en-cyber"):
    pipeline = load_pipeline("en_core_web_md").path
    with tempfile.TemporaryDirectory() as scratch:
        texts, compiled = Path(scratch, "texts.jsonl"), Path(scratch, "jax")
        texts.write_text(
            "".join(f"{json.dumps({'text': own.text})}\n" for own in evgraph.read(corpus))
        )
        os.environ["JAX_COMPILATION_CACHE_DIR"] = str(compiled)
        os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
        resolve = ["-m", "evgraph", "resolve", "-m", model, "-o", Path(scratch, "out.jsonl")]

        first = seconds(*resolve, texts)
        programs = set(compiled.glob("*-cache"))
        print(f"first run: {first:.1f} s, {len(programs)} compilations", flush=True)
        compare("corpus", [*resolve, texts], ["-c", PARSE_ONLY, pipeline, texts], 2)
        print(f"later runs: {len(set(compiled.glob('*-cache')) - programs)} compilations")
        compare("one short text", [*resolve, STORY], ["-c", START_ONLY, pipeline], 7)


if __name__ == "__main__":
    main(*sys.argv[1:])
