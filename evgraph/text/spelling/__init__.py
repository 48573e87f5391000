"""How common English words are, and how they are capitalised. `extract.py` makes the tables.

The frequencies are from spacy-lookups-data, under the LICENSE beside them.
"""

import gzip
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

WORDS = Path(__file__).with_name("words.tsv.gz")
CAPITALS = Path(__file__).with_name("capitals.tsv.gz")

UNLISTED = -18.0
"""Less than the log-frequency of any listed word."""


class Usage(NamedTuple):
    """Attributes:
    log_frequency: Of the word in any case.
    capital_odds: The log-odds that it has a capital.
    capitalised: How it is most often written then, such as `Paris`, `FBI` or `iPhone`.
    """

    log_frequency: float
    capital_odds: float
    capitalised: str


@lru_cache(maxsize=16384)
def usage(word: str) -> Usage | None:
    """Of a word in lower case."""
    if (fields := read_table(WORDS).get(word)) is None:
        return None
    frequency, odds, spelling = fields.split("\t")
    return Usage(float(frequency), float(odds), spelling or word.capitalize())


def log_frequency(word: str) -> float:
    found = usage(word.lower())
    return found.log_frequency if found else UNLISTED


@cache
def read_table(path: Path) -> dict[str, str]:
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    return {key: fields for key, _, fields in (line.partition("\t") for line in lines)}
