"""Makes the two tables: python -m evgraph.text.wordnet.extract FOLDER_OF_WORDNET_3.0"""

import gzip
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

from evgraph.text.wordnet import SENSES, WORDS, Entry

_EVENT_CLASSES = ("act", "event", "process")
_DOERS = ("person", "artifact", "animal")
_FIRST_SENSES = 4
_ANCESTORS = 4  # of each sense; higher ones are true of nearly everything
_POINTER = re.compile(r" (@i?|\+) (\d{8}) ([nv]) ")


class _Synset(NamedTuple):
    """Synsets are known by their part of speech and offset, such as `n00029378`."""

    word_class: str
    words: list[str]
    parents: list[str]
    verbs: list[str]  # the synsets that it is derived from, or gives rise to


_Index = dict[str, list[str]]
"""Each word's synsets, the commonest first."""


def _lines(path: Path) -> Iterator[str]:
    return (line for line in path.read_text().splitlines() if not line.startswith(" "))


def _read_index(path: Path) -> _Index:
    rows = map(str.split, _lines(path))
    return {
        re.sub("[_-]", " ", row[0]): [row[1] + at for at in row[-int(row[2]) :]] for row in rows
    }


def _read_synsets(folder: Path) -> dict[str, _Synset]:
    classes = [line.split()[1].partition(".")[2] for line in _lines(folder / "lexnames")]
    synsets = {}
    for line in (*_lines(folder / "data.noun"), *_lines(folder / "data.verb")):
        fields, pointers = line.split(), _POINTER.findall(line.partition("|")[0])
        words = [word.lower() for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2]]
        parents = [part + offset for kind, offset, part in pointers if kind != "+"]
        verbs = [part + offset for kind, offset, part in pointers if (kind, part) == ("+", "v")]
        synsets[fields[2] + fields[0]] = _Synset(classes[int(fields[1])], words, parents, verbs)
    return synsets


def _stem(noun: str, verbs: Iterable[str]) -> str:
    """The first of the verbs that is spelt most like the noun, if they share three letters."""
    shared = {verb: sum(takewhile(bool, map(str.__eq__, noun, verb))) for verb in verbs}
    closest = max(shared, key=shared.__getitem__, default="")
    return closest if shared.get(closest, 0) >= 3 else ""


def _word_rows(nouns: _Index, verbs: _Index, synsets: dict[str, _Synset]) -> Iterator[str]:
    """An `Entry` for every noun and verb, less the phrases that name no event or state."""
    for word in sorted({*nouns, *verbs}):
        entry = Entry(stem=word if word in verbs else "")
        if senses := [synsets[name] for name in nouns.get(word, [])]:
            first, second, *_ = *(sense.word_class for sense in senses), ""
            if " " in word and not entry.stem and first not in (*_EVENT_CLASSES, "state"):
                continue
            events = [sense for sense in senses if sense.word_class in _EVENT_CLASSES]
            related = (form for one in events for verb in one.verbs for form in synsets[verb].words)
            path = senses[:1]
            while path[0].parents:
                path.insert(0, synsets[path[0].parents[0]])
            category, subcategory = (path[at].words[0] if at < len(path) else "" for at in (5, 6))
            eventness = str(round(4 * len(events) / len(senses)))
            stem = entry.stem or _stem(word, sorted(related))
            entry = Entry(first, second, eventness, category, subcategory, stem)
        yield "\t".join([word, *entry]).rstrip()


def _sense_rows(nouns: _Index, verbs: _Index, synsets: dict[str, _Synset]) -> Iterator[str]:
    """`Senses` for every noun and verb of one word."""
    numbers: dict[str, int] = defaultdict(count(1).__next__)
    for word, names in (*nouns.items(), *verbs.items()):
        if not word.isalpha():
            continue
        part, names = names[0][0], names[:_FIRST_SENSES]
        sources, stem = names, word
        if part == "n":
            abstract = [synsets[name] for name in names if synsets[name].word_class not in _DOERS]
            sources = [verb for sense in abstract for verb in sense.verbs]
            forms = sorted(form for verb in sources for form in synsets[verb].words)
            stem = _stem(word, sorted(filter(str.isalpha, forms), key=len))
        ancestors, level = [], names[:2]
        for _ in range(_ANCESTORS):
            level = [parent for name in level for parent in synsets[name].parents[:1]]
            ancestors += level
        fields = map(dict.fromkeys, (names, sources, ancestors))
        cells = (" ".join(str(numbers[name]) for name in field) for field in fields)
        yield "\t".join([f"{part} {word}", stem, *cells])


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    nouns, verbs = _read_index(folder / "index.noun"), _read_index(folder / "index.verb")
    synsets = _read_synsets(folder)
    for table, rows in ((WORDS, _word_rows), (SENSES, _sense_rows)):
        table.write_bytes(gzip.compress("\n".join(rows(nouns, verbs, synsets)).encode(), mtime=0))
