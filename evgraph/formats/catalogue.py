"""The formats by name and by file suffix. A new format is one module and one row here."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from evgraph.document import Document
from evgraph.formats import casie, cec, ecbplus, jsonl, tbf, text
from evgraph.formats.input_file import InputFile


@dataclass(frozen=True)
class Format:
    """How a format is recognised, read and, if it has `lines`, written."""

    suffixes: tuple[str, ...]
    read: Callable[[InputFile], Iterator[Document]]
    lines: Callable[[Iterable[Document]], Iterator[str]] | None = None
    recognises: Callable[[InputFile], bool] | None = None
    """Tells its files by their content from those of a later row with the same suffix."""


FORMATS = {
    "text": Format((".txt", ".md"), text.read),
    "jsonl": Format((".jsonl", ".ndjson"), jsonl.read, jsonl.lines),
    "tbf": Format((".tbf",), tbf.read, tbf.lines),
    "casie": Format((".json",), casie.read),
    "cec": Format((".xml",), cec.read, recognises=cec.recognises),
    "ecbplus": Format((".xml",), ecbplus.read),
}

COMPANION_FILES = {cec.CHAIN_TABLE, ecbplus.SENTENCE_TABLE}
"""Files that belong to a corpus but are not documents."""


def format_of(path: Path) -> str | None:
    name = path.name.lower()
    for key, format in FORMATS.items():
        if name.endswith(format.suffixes) and (
            format.recognises is None or (path.is_file() and format.recognises(InputFile(path, "")))
        ):
            return key
    return None
