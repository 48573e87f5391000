"""Writing a folder that brat can open: a text and its annotations for each document."""

import filecmp
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from evgraph.document import Document, Mention, Span
from evgraph.errors import EvgraphError
from evgraph.files import sync
from evgraph.formats.core.input_file import OnError
from evgraph.formats.core.offsets import pieces_of
from evgraph.formats.core.writer import named, reported, require_text, warn_of
from evgraph.formats.exchange.brat import CAPTIONS, CONFIGURATION, NOTE, SPELLINGS_NOTE, VALUE_NOTE
from evgraph.formats.exchange.brat_labels import ARGUMENT, FLAG, NO_TYPE, REGION, Labels

_MAX_STEM = 250
_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def write(documents: Iterable[Document], path: Path, on_error: OnError) -> None:
    """`path` is a folder or, for one document, an `.ann` file."""
    stem = path.stem if path.suffix.lower() == ".ann" else None
    folder = path.parent if stem else path
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", suffix=".part", dir=folder) as scratch:
        labels = Labels()
        taken: set[str] = set()
        for name, document in named(documents):
            if stem and taken:
                raise EvgraphError(f"{path}: it holds one document. Name a folder, with --to brat.")
            with reported(on_error):
                require_text(document, name)
                file_stem = stem or _free_stem(name, taken)
                taken.add(file_stem.lower())
                _save_text(Path(scratch, f"{file_stem}.txt"), document.text)
                _save(Path(scratch, f"{file_stem}.ann"), _Annotations(document, labels).lines(name))
        if not stem and not (folder / CONFIGURATION).exists():
            _save(Path(scratch, CONFIGURATION), labels.configuration())
            if (captions := labels.captions()) and not (folder / CAPTIONS).exists():
                _save(Path(scratch, CAPTIONS), captions)
        files = sorted(Path(scratch).iterdir())
        for file in files:
            # People edit these files, and they may hold much that evgraph does not read.
            if (old := folder / file.name).exists() and not filecmp.cmp(old, file, shallow=False):
                raise EvgraphError(
                    f"{old}: this file exists and differs, so nothing was written. "
                    "Remove it, or write to another folder."
                )
        for file in files:
            if not (folder / file.name).exists():
                sync(file)
                file.replace(folder / file.name)
        sync(folder)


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


class _Annotations:
    """The lines of one `.ann` file."""

    def __init__(self, document: Document, labels: Labels) -> None:
        self._document, self._labels = document, labels
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        self._lines: list[str] = []
        self._fillers: dict[tuple[Span, str | None], str | None] = {}

    def lines(self, name: str) -> list[str]:
        wordless: list[Mention] = []
        for chain in self._document.chains:
            events = [(mention, self._event(mention)) for mention in chain]
            wordless += [mention for mention, event in events if event is None]
            for first, second in pairwise(event for _, event in events if event):
                self._add("R", f"Coreference Arg1:{first} Arg2:{second}")
        warn_of(name, "left out for holding only line breaks", wordless)
        if (regions := self._document.regions) is not None:
            self._labels.spans.add(REGION)
            if not any([self._span(REGION, [region]) for region in regions]):  # noqa: C419
                self._add("T", f"{REGION} 0 0\t")
        return self._lines

    def _add(self, letter: str, fields: str) -> str:
        name = f"{letter}{next(self._numbers[letter])}"
        self._lines.append(f"{name}\t{fields}")
        return name

    def _span(self, kind: str, spans: Iterable[Span]) -> str | None:
        # brat stores a span over a line break in pieces.
        pieces = [found for span in spans for found in _LINE.finditer(self._document.text, *span)]
        offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
        words = " ".join(piece[0] for piece in pieces)
        return self._add("T", f"{kind} {offsets}\t{words}") if pieces else None

    def _event(self, mention: Mention) -> str | None:
        labels = self._labels
        kind = labels.name(mention.type or NO_TYPE)
        if (trigger := self._span(kind, pieces_of(mention))) is None:
            return None
        roles: Counter[str] = Counter()
        links = [f"{kind}:{trigger}"]
        for argument in mention.arguments or ():
            if filler := self._filler((argument.start, argument.end), argument.value):
                roles[role := labels.role(argument.role)] += 1
                links.append(f"{role}{roles[role] if roles[role] > 1 else ''}:{filler}")
        labels.roles_by_type.setdefault(kind, set()).update(roles)
        event, used = self._add("E", " ".join(links)), [kind, *roles]
        for key, value in mention.attributes.items():
            if key and value:
                key, value = labels.name("Realis" if key == "realis" else key), labels.value(value)
                labels.attributes.setdefault(key, set()).add(value)
                self._add("A", f"{key} {event}{'' if value == FLAG else f' {value}'}")
                used += [key, value]
        respelt = {spelt: label for spelt in used if (label := labels.originals[spelt]) != spelt}
        if respelt:
            self._add("#", f"{NOTE} {event}\t{SPELLINGS_NOTE}{json.dumps(respelt)}")
        return event

    def _filler(self, span: Span, value: str | None) -> str | None:
        if (span, value) not in self._fillers:
            self._labels.spans.add(ARGUMENT)
            name = self._fillers[span, value] = self._span(ARGUMENT, [span])
            if name and value:
                self._add("#", f"{NOTE} {name}\t{VALUE_NOTE}{' '.join(value.split())}")
        return self._fillers[span, value]
