"""How a model behaves on whole articles, judged by GUM's entities and coreference.

    python tests/benchmarks/whole_articles.py MODEL GUM_news_*.conllu

GUM does not mark every event, so this cannot give an F1. It counts two kinds of error: mentions
that GUM types as a person, thing or place, and links that GUM's chains do not have.
"""

import re
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

import evgraph

BRACKET = re.compile(r"\((\d+)-([a-z]+)[^()]*(\))?|(\d+)\)")


def read_gum(path):
    """The text, and for the offset of each entity mention's head word its chain and type."""
    text, heads = "", {}
    for sentence in path.read_text(encoding="utf-8").strip().split("\n\n"):
        text += "\n\n" if "# newpar" in sentence else " "
        cursor = len(text)
        text += re.search(r"^# text = (.*)", sentence, re.MULTILINE)[1]
        rows = [line.split("\t") for line in sentence.splitlines() if re.match(r"\d+\t", line)]
        starts, opened = [], []
        for number, row in enumerate(rows):
            starts.append(max(text.find(row[1], cursor), cursor))
            cursor = starts[-1] + len(row[1])
            entities = re.search(r"Entity=([^|]*)", row[9])
            for chain, kind, closes, closed in BRACKET.findall(entities[1] if entities else ""):
                if chain:
                    opened.append((chain, kind, number))
                if closes or closed:
                    last = next(own for own in reversed(opened) if own[0] == (closed or chain))
                    opened.remove(last)
                    inside = range(last[2], number + 1)
                    head = next(word for word in inside if int(rows[word][6]) - 1 not in inside)
                    heads.setdefault(starts[head], last[:2])
    return text, heads


def measure(model, paths):
    counts = Counter()
    for path in paths:
        text, heads = read_gum(Path(path))
        for chain in model(text).chains:
            gold = [heads.get(mention.head[0]) for mention in chain]
            counts["mentions"] += len(chain)
            counts["things"] += sum(
                bool(own) and own[1] not in ("event", "abstract") for own in gold
            )
            counts["links"] += len(chain) - 1
            counts["right"] += sum(
                bool(one) and one == other and one[1] in ("event", "abstract")
                for one, other in pairwise(gold)
            )
    return (
        f"{len(paths)} articles, {counts['mentions']} mentions, of which "
        f"{counts['things'] / counts['mentions']:.1%} are people, things, places or times in GUM; "
        f"{counts['links']} links, of which {counts['right']} "
        f"({counts['right'] / counts['links']:.1%}) are in GUM's event or abstract chains"
    )


if __name__ == "__main__":
    print(measure(evgraph.load(sys.argv[1]), sys.argv[2:]))
