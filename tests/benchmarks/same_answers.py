"""Records a model's answers on a corpus, or compares them with a record.

    python tests/benchmarks/same_answers.py record MODEL CORPUS FILE    # with one version
    python tests/benchmarks/same_answers.py compare MODEL CORPUS FILE   # with another

It uses public names alone, so that it runs on every release. A record holds no text.
"""

import gzip
import json
import sys
from dataclasses import replace
from pathlib import Path

import evgraph

TOLERANCE = 1e-3  # float32 sums depend on their order, and the output is rounded to four places
DECISIONS = ("start", "end", "type", "chain", "id", "antecedent")
BELIEFS = ("probability", "link_probability")


def answers(model, documents):
    """For each setting and document, a row a mention."""
    unchained = [
        replace(document, mentions=[replace(mention, chain=None) for mention in document.mentions])
        for document in documents
    ]
    return {
        setting: {
            result.id: [[getattr(m, key) for key in DECISIONS + BELIEFS] for m in result.mentions]
            for result in model.pipe(unchained, given_mentions=setting == "given")
        }
        for setting in ("raw", "given")
    }


def differences(recorded, found):
    """The documents whose decisions differ, and the widest gap between two probabilities."""
    changed, widest, cut = [], 0.0, len(DECISIONS)
    for setting, documents in recorded.items():
        for name, before in documents.items():
            after = found[setting][name]
            if [row[:cut] for row in before] != [row[:cut] for row in after]:
                changed.append(f"{name} ({setting})")
                continue
            for old, new in zip(before, after, strict=True):
                gaps = [abs((a or 0) - (b or 0)) for a, b in zip(old[cut:], new[cut:], strict=True)]
                widest = max(widest, *gaps)
    return changed, widest


def read_record(path):
    return json.loads(gzip.decompress(Path(path).read_bytes()))


def main(action, model, corpus, path):
    found = answers(evgraph.load(model), list(evgraph.read(corpus)))
    if action == "record":
        Path(path).write_bytes(gzip.compress(json.dumps(found).encode(), mtime=0))
        return
    changed, widest = differences(read_record(path), found)
    mentions = sum(len(rows) for documents in found.values() for rows in documents.values())
    print(f"{model}: {mentions:,} mentions; probabilities within {widest:.1e}; changed: {changed}")
    sys.exit(bool(changed) or widest > TOLERANCE)


if __name__ == "__main__":
    main(*sys.argv[1:])
