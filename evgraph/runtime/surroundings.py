"""What a spreadsheet shows beside a mention: its sentence, and the names and dates in that."""

from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from evgraph.document import Document, Mention
from evgraph.text.parse import Parse

_NAMES = ("PERSON", "NORP", "ORG", "GPE", "LOC", "FAC", "PRODUCT", "EVENT")
_DATES = ("DATE", "TIME")


def with_surroundings(document: Document, parse: Parse) -> list[Mention]:
    """The document's mentions, each with `sentence`, `names` and `dates` in its `extra`."""
    mentions = document.mentions or []
    if not len(parse):
        return mentions
    marks = {"names": parse.has("entity", *_NAMES), "dates": parse.has("entity", *_DATES)}

    def words(first: int, last: int) -> str:
        return " ".join(document.text[parse.starts[first] : parse.ends[last]].split())

    @cache
    def surroundings(sentence: int) -> dict[str, Any]:
        first, end = np.searchsorted(parse.sentences, [sentence, sentence + 1]).tolist()
        runs = [list(run) for _, run in groupby(range(first, end), parse.labels["entity"].item)]
        return {"sentence": words(first, end - 1)} | {
            key: list(dict.fromkeys(words(run[0], run[-1]) for run in runs if marked[run[0]]))
            for key, marked in marks.items()
        }

    tokens = np.searchsorted(parse.ends[:-1], [mention.start for mention in mentions], "right")
    return [
        replace(mention, extra=mention.extra | surroundings(sentence))
        for mention, sentence in zip(mentions, parse.sentences[tokens].tolist(), strict=True)
    ]
