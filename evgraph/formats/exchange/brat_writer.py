"""Writing a folder that brat can open: a text and its annotations for each document."""

import filecmp
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from evgraph.document import Document, Mention
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import OnError
from evgraph.formats.core.offsets import pieces_of
from evgraph.formats.core.writer import named, reported, require_text, warn_of
from evgraph.formats.exchange.brat import CONFIGURATION, FLAG, NO_TYPE

logger = logging.getLogger(__name__)

_MAX_STEM = 250
_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


@dataclass
class _Labels:
    """Those that were written, for the configuration."""

    types: set[str] = field(default_factory=set)
    attributes: dict[str, set[str]] = field(default_factory=dict)
    respelt: set[str] = field(default_factory=set)

    def spelling(self, label: str, forbidden: str = r"[\s:]") -> str:
        spelt = re.sub(forbidden, "_", label)
        if spelt != label and label not in self.respelt:
            self.respelt.add(label)
            logger.warning("brat cannot hold the label %r, so it is written as %s", label, spelt)
        return spelt

    def configuration(self) -> Iterator[str]:
        yield from ("[entities]", "[relations]", "Coreference\tArg1:<EVENT>, Arg2:<EVENT>")
        yield "<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>"
        yield from ("[events]", *sorted(self.types or {NO_TYPE}), "[attributes]")
        for key, values in sorted(self.attributes.items()):
            choice = "" if values == {FLAG} else f", Value:{'|'.join(sorted(values))}"
            yield f"{key}\tArg:<EVENT>{choice}"


def write(documents: Iterable[Document], path: Path, on_error: OnError) -> None:
    """`path` is a folder or, for one document, an `.ann` file."""
    stem = path.stem if path.suffix.lower() == ".ann" else None
    folder = path.parent if stem else path
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", suffix=".part", dir=folder) as scratch:
        labels = _Labels()
        taken: set[str] = set()
        for name, document in named(documents, "brat"):
            if stem and taken:
                raise EvgraphError(f"{path}: it holds one document. Name a folder, with --to brat.")
            with reported(on_error):
                require_text(document, name)
                file_stem = stem or _free_stem(name, taken)
                taken.add(file_stem.lower())
                _save_text(Path(scratch, f"{file_stem}.txt"), document.text)
                _save(Path(scratch, f"{file_stem}.ann"), _lines(document, name, labels))
        if not stem and not (folder / CONFIGURATION).exists():
            _save(Path(scratch, CONFIGURATION), labels.configuration())
        files = sorted(Path(scratch).iterdir())
        for file in files:
            # People edit these files, and they may hold much that evgraph does not read.
            if (old := folder / file.name).exists() and not filecmp.cmp(old, file, shallow=False):
                raise EvgraphError(
                    f"{old}: this file exists and differs, so nothing was written. "
                    "Remove it, or write to another folder."
                )
        for file in files:
            file.replace(folder / file.name)


def _free_stem(name: str, taken: set[str]) -> str:
    stem = re.sub(r'^\.|[\\/:*?"<>|\x00-\x1f\ud800-\udfff]', "_", name)
    if stem.lower() in taken or len(stem.encode()) > _MAX_STEM:
        raise EvgraphError(
            f"The document id {name!r} cannot name a file for brat. "
            f"Give each document an id of its own, of at most {_MAX_STEM} bytes."
        )
    return stem


def _save_text(path: Path, text: str) -> None:
    # A reader drops the first byte order mark, and a lone surrogate must stay one character.
    path.write_bytes(("\ufeff" * text.startswith("\ufeff") + text).encode("utf-8", "replace"))


def _save(path: Path, lines: Iterable[str]) -> None:
    path.write_bytes("".join(f"{line}\n" for line in lines).encode("utf-8", "replace"))


def _lines(document: Document, name: str, labels: _Labels) -> Iterator[str]:
    numbers, attribute_numbers, link_numbers = count(1), count(1), count(1)
    wordless: list[Mention] = []
    for chain in document.chains:
        events = []
        for mention in chain:
            # brat stores a span over a line break in pieces.
            pieces = [
                found
                for piece in pieces_of(mention)
                for found in _LINE.finditer(document.text, *piece)
            ]
            if not pieces:
                wordless.append(mention)
                continue
            number, kind = next(numbers), labels.spelling(mention.type or NO_TYPE)
            labels.types.add(kind)
            events.append(f"E{number}")
            offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
            yield f"T{number}\t{kind} {offsets}\t{' '.join(piece[0] for piece in pieces)}"
            yield f"E{number}\t{kind}:T{number}"
            for key, value in mention.attributes.items():
                if key and value:
                    key = "Realis" if key == "realis" else labels.spelling(key)
                    value = labels.spelling(value, r"\s")
                    labels.attributes.setdefault(key, set()).add(value)
                    stated = "" if value == FLAG else f" {value}"
                    yield f"A{next(attribute_numbers)}\t{key} E{number}{stated}"
        for first, second in pairwise(events):
            yield f"R{next(link_numbers)}\tCoreference Arg1:{first} Arg2:{second}"
    warn_of(name, "left out for holding only line breaks", wordless)
