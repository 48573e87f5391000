"""What WordNet 3.0 says of English words: above all, whether a noun names an event.

`words.tsv.gz` is an extract that `extract.py` makes, under WordNet's LICENSE beside it. Saved
models depend on its values, so it must not change.
"""

import gzip
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_name("words.tsv.gz")

_ENDINGS = [("", ""), ("s", ""), ("es", ""), ("ies", "y")]
_ENDINGS += [("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")]


class Entry(NamedTuple):
    """A word or phrase. A field is empty where it does not apply.

    Attributes:
        sense, sense2: The classes of its first two senses as a noun, such as `act` or `food`.
        eventness: How many of those senses are acts, events or processes, in quarters.
        category, subcategory: Its first sense's ancestors at depths five and six.
        stem: The verb that it is, or that it comes from.
    """

    sense: str = ""
    sense2: str = ""
    eventness: str = ""
    category: str = ""
    subcategory: str = ""
    stem: str = ""


_UNLISTED = Entry()


def look_up(word: str) -> Entry:
    """The entry of a word in lower case, inflected or not."""
    return _first(_base_forms(word))


def look_up_phrase(words: Sequence[str]) -> Entry:
    """The entry of a phrase whose first or last word may be inflected: `checks into`."""
    rest, front = " ".join(words[1:]), " ".join(words[:-1])
    forms = [f"{base} {rest}" for base in _base_forms(words[0])]
    return _first(forms + [f"{front} {base}" for base in _base_forms(words[-1])])


def _first(forms: list[str]) -> Entry:
    for fields in filter(None, map(_table().get, forms)):
        return Entry(*fields.split("\t"))
    return _UNLISTED


@lru_cache(maxsize=4096)
def _base_forms(word: str) -> list[str]:
    return [word.removesuffix(ending) + base for ending, base in _ENDINGS if word.endswith(ending)]


@cache
def _table() -> dict[str, str]:
    lines = gzip.decompress(TABLE.read_bytes()).decode().splitlines()
    return {word: fields for word, _, fields in (line.partition("\t") for line in lines)}
