"""What WordNet 3.0 says of English words: above all, whether a noun names an event.

The two tables are extracts that `extract.py` makes, under WordNet's LICENSE beside them. Each is
read on first use. Saved models depend on their values, so they must not change.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from evgraph.text.spelling import read_table

WORDS = Path(__file__).with_name("words.tsv.gz")
SENSES = WORDS.with_name("senses.tsv.gz")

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


class Senses(NamedTuple):
    """A noun's or a verb's synsets, as numbers, the commonest first.

    Attributes:
        stem: The verb that the word is, or that it comes from, unless it names a person or tool.
        synsets: Those of the word's first senses.
        verbs: The verbs' synsets that these are derived from. For a verb, the same again.
        ancestors: The hypernyms of its first two senses, the nearest first.
    """

    stem: str = ""
    synsets: tuple[int, ...] = ()
    verbs: tuple[int, ...] = ()
    ancestors: tuple[int, ...] = ()


_UNLISTED = Entry()


@lru_cache(maxsize=8192)
def senses(lemma: str, *, verb: bool) -> Senses:
    stem, *fields = read_table(SENSES).get(f"{'v' if verb else 'n'} {lemma}", "").split("\t")
    return Senses(stem, *(tuple(map(int, field.split())) for field in fields))


@lru_cache(maxsize=8192)
def look_up(word: str) -> Entry:
    """The entry of a word in lower case, inflected or not."""
    return _first(_base_forms(word))


def look_up_phrase(words: Sequence[str]) -> Entry:
    """The entry of a phrase whose first or last word may be inflected: `checks into`."""
    rest, front = " ".join(words[1:]), " ".join(words[:-1])
    forms = [f"{base} {rest}" for base in _base_forms(words[0])]
    return _first(forms + [f"{front} {base}" for base in _base_forms(words[-1])])


def _first(forms: list[str]) -> Entry:
    for fields in filter(None, map(read_table(WORDS).get, forms)):
        return Entry(*fields.split("\t"))
    return _UNLISTED


@lru_cache(maxsize=4096)
def _base_forms(word: str) -> list[str]:
    return [word.removesuffix(ending) + base for ending, base in _ENDINGS if word.endswith(ending)]
