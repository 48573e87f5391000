"""WordNet 3.0's synonyms, derivations and hypernyms. `text.wordnet` has the classes.

`senses.tsv.gz` is an extract that `extract.py` makes, under the LICENSE in `text/wordnet`. Saved
models depend on its values, so it must not change.
"""

import gzip
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_name("senses.tsv.gz")


class Senses(NamedTuple):
    """Synsets are numbers, and the commonest come first.

    Attributes:
        stem: The verb that the word is, or that it comes from, unless it names a person or tool.
        own: Those of the word's first senses.
        verbs: The verbs' synsets that these are derived from. For a verb, its own.
        ancestors: The hypernyms of its first two senses, the nearest first.
    """

    stem: str = ""
    own: tuple[int, ...] = ()
    verbs: tuple[int, ...] = ()
    ancestors: tuple[int, ...] = ()


@lru_cache(maxsize=8192)
def senses(lemma: str, *, verb: bool) -> Senses:
    stem, *fields = _table().get(f"{'v' if verb else 'n'} {lemma}", "").split("\t")
    return Senses(stem, *(tuple(map(int, field.split())) for field in fields))


@cache
def _table() -> dict[str, str]:
    lines = gzip.decompress(TABLE.read_bytes()).decode().splitlines()
    return {word: fields for word, _, fields in (line.partition("\t") for line in lines)}
