"""Writing a folder that brat can open: a text and its annotations for each document."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, pairwise

from evgraph.document import Document, Mention, Span
from evgraph.formats.core.folder_writer import FolderWriter
from evgraph.formats.core.offsets import pieces_of
from evgraph.formats.core.writer import warn_of
from evgraph.formats.exchange.brat import CAPTIONS, CONFIGURATION, NOTE, SPELLINGS_NOTE, VALUE_NOTE
from evgraph.formats.exchange.brat_labels import ARGUMENT, FLAG, NO_TYPE, REGION, Labels

_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


class BratWriter(FolderWriter):
    format, suffix = "brat", ".ann"

    def __init__(self) -> None:
        self._labels = Labels()

    def files(self, document: Document, name: str, stem: str) -> dict[str, str]:
        lines = _Annotations(document, self._labels).lines(name)
        return {".txt": document.text, self.suffix: _joined(lines)}

    def settings(self) -> Iterator[tuple[str, str]]:
        yield CONFIGURATION, _joined(self._labels.configuration())
        if captions := self._labels.captions():
            yield CAPTIONS, _joined(captions)


def _joined(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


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
            written = [self._span(REGION, [region]) for region in regions]
            if not any(written):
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
