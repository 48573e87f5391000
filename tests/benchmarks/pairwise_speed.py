"""CPU times of the pairwise system, each beside a peer in the same run.

    python -m tests.benchmarks.pairwise_speed GUM/dev [MODEL]

The tree kernel's Gram matrix beside the plain recursion; resolving beside spaCy's parse; and a
text of 100,000 words beside one of 10,000.
"""

import resource
import sys
import time

import numpy as np

import evgraph
from evgraph.pairwise.features.pairs import EVENT_PAIR_TYPES, candidate_pairs
from evgraph.pairwise.mentions.kernel import PathTrees, fragments
from evgraph.pairwise.recipe import Windows
from evgraph.text.pipelines import load_pipeline
from tests.pairwise.plain_kernel import nested, plain_gram
from tests.pairwise.stories import mentions_of

TREES = 400


def timed(job):
    start = time.process_time()
    result = job()
    return time.process_time() - start, result


def kernel(texts):
    parts = []
    for mentions in map(mentions_of, texts[:5]):
        pairs = candidate_pairs(
            mentions, EVENT_PAIR_TYPES[1], Windows(), np.ones(len(mentions), bool)
        )
        pairs = pairs[np.random.default_rng(0).permutation(len(pairs))[: TREES // 5]]
        parts.append(mentions.spines.between(pairs.antecedents, pairs.anaphors))
    trees = PathTrees.join(parts)
    tuples = nested(trees)
    ours, gram = timed(lambda: fragments(trees, 0.4).gram())
    peer, plain = timed(lambda: plain_gram(tuples, 0.4))
    print(
        f"Gram matrix of {len(trees)} trees: {ours:.4f} s beside {peer:.2f} s, {peer / ours:.0f}× "
        f"quicker; they differ by {np.abs(gram - plain).max():.0e}"
    )


def resolving(model, name, texts):
    nlp = load_pipeline("en_core_web_md")
    peer, _ = timed(lambda: list(nlp.pipe(texts, batch_size=8)))
    ours, _ = timed(lambda: list(model.pipe(texts)))
    print(f"{name}: {ours:.2f} s, parse included, beside spaCy's {peer:.2f} s, {ours / peer:.2f}×")


def growth(model, texts):
    words = ("\n\n".join(texts) + "\n\n").split(" ")
    short, long = (" ".join(np.resize(np.array(words, object), size)) for size in (10**4, 10**5))
    (peer, _), (ours, _) = timed(lambda: model(short)), timed(lambda: model(long))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"100,000 words: {ours:.1f} s beside {peer:.1f} s, {ours / peer:.1f}×; peak {peak:.2f} GB"
    )


def main(corpus, name="en-anaphora"):
    texts = [document.text for document in evgraph.read(corpus)]
    model = evgraph.load(name)
    model(texts[0])
    kernel(texts)
    resolving(model, "documents", texts)
    resolving(model, "texts of 600 characters", [text[:600] for text in texts])
    growth(model, texts)


if __name__ == "__main__":
    main(*sys.argv[1:])
