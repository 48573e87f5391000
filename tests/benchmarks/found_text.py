"""How many of a clean text's mentions a model finds when the text has markup, capitals and so on.

    python -m tests.benchmarks.found_text MODEL CORPUS [--every N] [--forms FORM...]

A mention counts if its offsets are exactly those to which the rewriting moved the clean one's.
"""

import argparse
from functools import cache

import evgraph
from tests.dressing import FORMS, dress


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus")
    parser.add_argument("--every", type=int, default=1, help="take every Nth document")
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    options = parser.parse_args()
    model = evgraph.load(options.model)
    texts = [document.text for document in evgraph.read(options.corpus)][:: options.every]

    @cache
    def spans(text):
        return {(mention.start, mention.end) for mention in model(text).mentions}

    for form in options.forms:
        right = wanted = found = 0
        for seed, text in enumerate(texts):
            dressed, starts, ends = dress(form, text, seed)
            moved = {(starts[start], ends[end]) for start, end in spans(text)}
            right += len(moved & spans(dressed))
            wanted, found = wanted + len(moved), found + len(spans(dressed))
        print(
            f"{form}: F1 {200 * right / (wanted + found):.1f}, "
            f"precision {100 * right / found:.1f}, "
            f"recall {100 * right / wanted:.1f} of {wanted:,} mentions",
            flush=True,
        )


if __name__ == "__main__":
    main()
