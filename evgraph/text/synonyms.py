"""A Chinese thesaurus that the user brings: Tongyici Cilin, in HIT's extended edition.

A line is an entry's number and its words, as in `Hb01A02= 词 词 词`. The first four characters
of the number are the entry's class.
"""

import codecs
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evgraph.errors import EvgraphError

_LINE = re.compile(r"([A-Z][a-z]\d\d[A-Z]\d\d)\s*[=#@]\s*(\S.*)")
_REMEDY = "Give the extended Cilin, whose lines look like 'Aa01A01= 人 士 人物'."


@dataclass(frozen=True)
class Synonyms:
    """The entry number of each word. A model stores these, and needs no file once trained."""

    entries: Mapping[str, str]

    @classmethod
    def read(cls, path: str | Path) -> "Synonyms":
        """A word in several entries gets the one that lists it earliest, as more typical of it."""
        best: dict[str, tuple[int, str]] = {}
        for number, line in enumerate(_text(Path(path).expanduser()).splitlines(), 1):
            if not (line := line.strip().strip("\x1a")):  # old editors end a file with Ctrl-Z
                continue
            if not (match := _LINE.fullmatch(line)):
                raise EvgraphError(f"{path}, line {number}: {line[:30]!r} is no entry. {_REMEDY}")
            for place, word in enumerate(match[2].lower().split()):
                best[word] = min(best.get(word, (place, match[1])), (place, match[1]))
        if not best:
            raise EvgraphError(f"{path}: the file of synonyms is empty. {_REMEDY}")
        return cls({word: entry for word, (_, entry) in best.items()})

    def to_arrays(self) -> dict[str, NDArray]:
        lines = sorted(f"{entry} {word}" for word, entry in self.entries.items())
        return {"synonyms": np.frombuffer("\n".join(lines).encode(), np.uint8)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> "Synonyms":
        lines = arrays["synonyms"].tobytes().decode().splitlines()
        return cls({word: entry for entry, word in map(str.split, lines)})


def _text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise EvgraphError(
            f"{path}: the file of synonyms cannot be read ({error.strerror}). "
            "Correct the recipe's 'synonyms'."
        ) from error
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # HIT's own file is in GBK, which GB18030 extends. Most copies are in UTF-8.
    for encoding in ["utf-16"] if is_utf16 else ["utf-8", "gb18030"]:
        with suppress(UnicodeDecodeError):
            return data.decode(encoding).removeprefix("\ufeff")
    raise EvgraphError(f"{path}: this is not text in UTF-8, UTF-16 or GBK. {_REMEDY}")
