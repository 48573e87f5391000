"""Makes `senses.tsv.gz`: python -m evgraph.pairwise.senses.extract FOLDER_OF_WORDNET_3.0"""

import gzip
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from evgraph.pairwise.senses import TABLE, Senses
from evgraph.text.wordnet.extract import read_senses, read_synsets

_SENSES = 4
_ANCESTORS = 4  # of each sense; higher ones are true of nearly everything


def entries(folder: Path) -> Iterator[tuple[str, Senses]]:
    """Every noun and verb of one word."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers) + 1)

    def numbered(part: str, offsets: list[str]) -> tuple[int, ...]:
        return tuple(numbers[part + offset] for offset in dict.fromkeys(offsets))

    for part, name in (("n", "noun"), ("v", "verb")):
        synsets = read_synsets(folder / f"data.{name}")
        for word, offsets in read_senses(folder / f"index.{name}").items():
            if not word.isalpha():
                continue
            own = offsets[:_SENSES]
            verbs = own if part == "v" else [verb for one in own for verb in synsets[one].verbs]
            ancestors, level = [], own[:2]
            for _ in range(_ANCESTORS):
                level = [parent for one in level for parent in synsets[one].parents[:1]]
                ancestors += level
            fields = numbered(part, own), numbered("v", verbs), numbered(part, ancestors)
            yield f"{part} {word}", Senses(*fields)


if __name__ == "__main__":
    rows = (
        "\t".join([word, *(" ".join(map(str, field)) for field in entry)])
        for word, entry in entries(Path(sys.argv[1]))
    )
    TABLE.write_bytes(gzip.compress("\n".join(rows).encode(), mtime=0))
