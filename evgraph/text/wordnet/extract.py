"""Makes `words.tsv.gz`: python -m evgraph.text.wordnet.extract FOLDER_OF_WORDNET_3.0"""

import gzip
import re
import sys
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from evgraph.text.wordnet import TABLE, Entry

_EVENT_CLASSES = ("act", "event", "process")
_POINTER = re.compile(r" (@i?|\+) (\d{8}) ([nv]) ")


class _Synset(NamedTuple):
    word_class: str
    words: list[str]
    parents: list[str]
    verbs: list[str]  # the synsets that it is derived from, or gives rise to


def _lines(path: Path) -> Iterator[str]:
    return (line for line in path.read_text().splitlines() if not line.startswith(" "))


def read_senses(path: Path) -> dict[str, list[str]]:
    """Each word's synsets, the commonest first."""
    rows = map(str.split, _lines(path))
    return {re.sub("[_-]", " ", row[0]): row[-int(row[2]) :] for row in rows}


def read_synsets(path: Path) -> dict[str, _Synset]:
    classes = [line.split()[1].partition(".")[2] for line in _lines(path.with_name("lexnames"))]
    synsets = {}
    for line in _lines(path):
        fields, pointers = line.split(), _POINTER.findall(line.partition("|")[0])
        words = [word.lower() for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2]]
        parents = [target for kind, target, _ in pointers if kind != "+"]
        verbs = [target for kind, target, part in pointers if (kind, part) == ("+", "v")]
        synsets[fields[0]] = _Synset(classes[int(fields[1])], words, parents, verbs)
    return synsets


def shared_letters(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def entries(folder: Path) -> Iterator[tuple[str, Entry]]:
    """Every noun and verb, less the phrases that name neither an event nor a state."""
    noun_senses, verb_senses = (
        read_senses(folder / "index.noun"),
        read_senses(folder / "index.verb"),
    )
    nouns, verbs = read_synsets(folder / "data.noun"), read_synsets(folder / "data.verb")
    for word in sorted({*noun_senses, *verb_senses}):
        senses = [nouns[own] for own in noun_senses.get(word, [])]
        stem = word if word in verb_senses else ""
        if not senses:
            yield word, Entry(stem=stem)
            continue
        if " " in word and not stem and senses[0].word_class not in (*_EVENT_CLASSES, "state"):
            continue
        events = [sense for sense in senses if sense.word_class in _EVENT_CLASSES]
        related = (verb for sense in events for own in sense.verbs for verb in verbs[own].words)
        shared = {verb: shared_letters(verb, word) for verb in sorted(related)}
        closest = max(shared, key=shared.__getitem__, default="")
        path = senses[:1]
        while path[0].parents:
            path.insert(0, nouns[path[0].parents[0]])
        category, subcategory = (path[at].words[0] if at < len(path) else "" for at in (5, 6))
        yield (
            word,
            Entry(
                senses[0].word_class,
                senses[1].word_class if len(senses) > 1 else "",
                str(round(4 * len(events) / len(senses))),
                category,
                subcategory,
                stem or (closest if shared.get(closest, 0) >= 3 else ""),
            ),
        )


if __name__ == "__main__":
    rows = ("\t".join([word, *entry]).rstrip() for word, entry in entries(Path(sys.argv[1])))
    TABLE.write_bytes(gzip.compress("\n".join(rows).encode(), mtime=0))
