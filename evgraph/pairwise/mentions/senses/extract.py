"""Makes `senses.tsv.gz`. Run this module with the folder of WordNet 3.0."""

import gzip
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from evgraph.pairwise.mentions.senses import TABLE, Senses
from evgraph.text.wordnet.extract import read_senses, read_synsets, shared_letters

_DOERS = ("person", "artifact", "animal")
_SENSES = 4
_ANCESTORS = 4  # of each sense; higher ones are true of nearly everything


def entries(folder: Path) -> Iterator[tuple[str, Senses]]:
    """Every noun and verb of one word."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers) + 1)

    def numbered(part: str, offsets: list[str]) -> tuple[int, ...]:
        return tuple(numbers[part + offset] for offset in dict.fromkeys(offsets))

    nouns, all_verbs = read_synsets(folder / "data.noun"), read_synsets(folder / "data.verb")
    for part, name, synsets in (("n", "noun", nouns), ("v", "verb", all_verbs)):
        for word, offsets in read_senses(folder / f"index.{name}").items():
            if not word.isalpha():
                continue
            own = offsets[:_SENSES]
            verbs, stem = own, word
            if part == "n":
                abstract = [nouns[one] for one in own if nouns[one].word_class not in _DOERS]
                verbs = [verb for one in abstract for verb in one.verbs]
                stem = _stem(word, [form for verb in verbs for form in all_verbs[verb].words])
            ancestors, level = [], own[:2]
            for _ in range(_ANCESTORS):
                level = [parent for one in level for parent in synsets[one].parents[:1]]
                ancestors += level
            fields = numbered(part, own), numbered("v", verbs), numbered(part, ancestors)
            yield f"{part} {word}", Senses(stem, *fields)


def _stem(noun: str, verbs: list[str]) -> str:
    """Of the verbs in the synsets that a noun derives from, the one that is spelt most like it."""
    shared = {verb: shared_letters(noun, verb) for verb in sorted(verbs) if verb.isalpha()}
    closest = max(shared, key=lambda verb: (shared[verb], -len(verb)), default="")
    return closest if shared.get(closest, 0) >= 3 else ""


if __name__ == "__main__":
    rows = (
        "\t".join([word, entry.stem, *(" ".join(map(str, field)) for field in entry[1:])])
        for word, entry in entries(Path(sys.argv[1]))
    )
    TABLE.write_bytes(gzip.compress("\n".join(rows).encode(), mtime=0))
