"""Reading brat's standoff files: `X.ann` beside `X.txt`."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from evgraph.document import Document, Mention, Span, by_position
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile, uncompressed
from evgraph.formats.core.offsets import checked_source_words, in_text_order, words_at

logger = logging.getLogger(__name__)

CONFIGURATION = "annotation.conf"
SETTINGS = {CONFIGURATION, "visual.conf", "tools.conf", "kb_shortcuts.conf"}
NO_TYPE, FLAG = "Untyped", "true"

_LINES = {
    "T": re.compile(r"(\S+) +(\d{1,12} +\d{1,12}(?:; *\d{1,12} +\d{1,12})*)(?:\s(.*))?"),
    "E": re.compile(r"(\S+):(\S+)(?:\s.*)?"),
    "A": re.compile(r"(\S+) +(\S+)(?: +([^\t]*))?(?:\t.*)?"),
    "R": re.compile(r"(\S+) +\S+:(\S+) +\S+:(\S+)(?:\s.*)?"),
    "*": re.compile(r"(\S+) +([^\t]+)(?:\t.*)?"),
}
_LINES["M"] = _LINES["A"]
_COREFERENCE = re.compile(r"(event)?(coref.*|equiv.*|alias|identity|ident|same|sameas|sameevent)")


class _Line(NamedTuple):
    id: str
    fields: tuple[str, ...]
    place: str


def companions(annotations: list[Path], found: list[Path]) -> set[Path]:
    texts = {uncompressed(path).with_suffix("") for path in annotations}
    return {
        path
        for path in found
        if (plain := uncompressed(path)).suffix.lower() == ".txt" and plain.with_suffix("") in texts
    }


def read(file: InputFile) -> Iterator[Document]:
    source = file.beside(f"{file.stem}.txt", f"{file.stem}.TXT")
    if source is None:
        raise EvgraphError(
            f"{file}: its text {file.stem}.txt is not found. "
            "Put it beside this file, or pass --sources with the folder that holds it."
        )
    lines = list(_lines(file))
    defined = {line.id: line for line in lines}
    text, mentions = source.annotated(lambda text: _mentions(lines, defined, text, file))
    # A line may point to an event or to its trigger, which two events can share.
    meant: dict[str, list[Mention]] = {}
    for name, mention in mentions.items():
        meant[name] = [mention]
        if name.startswith("E"):
            meant.setdefault(defined[name].fields[1], []).append(mention)
    for line in lines:
        if line.id[0] in "AM":
            key, target, value = line.fields
            for mention in meant.get(_defined(target, defined, line).id, []):
                mention.attributes["realis" if key.lower() == "realis" else key] = value or FLAG
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and only brat needs it

    chains = DisjointSet(mentions)
    for first, *others in _links(lines, defined, meant, file):
        for other in others:
            chains.merge(first, other)
    in_order = by_position(mentions.values())
    numbers: dict[str, int] = {}
    for mention in in_order:
        mention.chain = str(numbers.setdefault(chains[mention.id], len(numbers)))
    yield Document(text, in_order, id=file.id)


def _lines(file: InputFile) -> Iterator[_Line]:
    seen = set()
    for number, raw in file.rows():
        line = file.checked(raw, number).removeprefix("\ufeff").strip()
        place = f"{file}, line {number}"
        if not line or line[0] in "N#":
            continue
        name, rest = [*line.split(None, 1), ""][:2]
        found = name[0] in _LINES and _LINES[name[0]].fullmatch(rest)
        if not found:
            raise EvgraphError(
                f"{place}: this is not a line of brat. Expected an id, a tab and fields such as "
                "`Attack 4 8`, `Attack:T1` or `Coreference Arg1:E1 Arg2:E2`."
            )
        if name != "*" and name in seen:
            raise EvgraphError(f"{place}: the id {name} comes twice. Give each line its own.")
        seen.add(name)
        yield _Line(name, found.groups(""), place)


def _defined(name: str, defined: dict[str, _Line], line: _Line) -> _Line:
    if name not in defined:
        raise EvgraphError(f"{line.place}: no line has the id {name}. Add it, or remove this line.")
    return defined[name]


def _mentions(
    lines: list[_Line], defined: dict[str, _Line], text: str, file: InputFile
) -> dict[str, Mention]:
    events = [line for line in lines if line.id[0] == "E"]
    spans = [line for line in lines if line.id[0] == "T"]
    if spans and not events and not _project_has_events(file):
        return {line.id: _mention(line, text) for line in spans}
    mentions = {}
    for event in events:
        trigger = _defined(event.fields[1], defined, event)
        if trigger.id[0] != "T":
            raise EvgraphError(f"{event.place}: {trigger.id} is not a span. Name a T line.")
        mentions[event.id] = replace(_mention(trigger, text), id=event.id, type=_type(event))
    triggers = {event.fields[1] for event in events}
    for line in spans:
        if line.id not in triggers:
            _warn_once(line, file, "spans of type %s are not read, as no E line makes them events")
    return mentions


def _project_has_events(file: InputFile) -> bool:
    """Some projects mark events as plain spans. In the others, such spans are entities."""

    def has_events(path: Path) -> bool:
        with suppress(EvgraphError):  # a file that cannot be read is reported in its turn
            return any(line.startswith("E") for _, line in file.companion(path).rows())
        return False

    folder, memory = file.path.parent, file.options.memory
    if folder not in memory:
        settings = file.nearest(CONFIGURATION)
        declared = settings and re.search(
            r"(?m)^\[events\]\s*(?:^[#<].*\s*)*^[^\s\[#<]", file.companion(settings).text()
        )
        siblings = (
            path for path in folder.iterdir() if uncompressed(path).suffix.lower() == ".ann"
        )
        memory[folder] = bool(declared) or any(map(has_events, siblings))
    return memory[folder]


def _mention(line: _Line, text: str) -> Mention:
    numbers = [int(digits) for digits in re.findall(r"\d+", line.fields[1])]
    stored = in_text_order(list(zip(numbers[::2], numbers[1::2], strict=True)), line.place)
    checked_source_words(text, stored, line.fields[2], line.place)
    pieces: list[Span] = [stored[0]]
    for start, end in stored[1:]:
        gap = text[pieces[-1][1] : start]
        if gap.isspace() and not gap.replace("\t", "").isprintable():  # cut at a line break
            start = pieces.pop()[0]
        pieces.append((start, end))
    return Mention(
        pieces[0][0],
        pieces[-1][1],
        words_at(text, pieces),
        _type(line),
        id=line.id,
        pieces=tuple(pieces) if len(pieces) > 1 else None,
    )


def _type(line: _Line) -> str | None:
    return None if line.fields[0] == NO_TYPE else line.fields[0]


def _links(
    lines: list[_Line], defined: dict[str, _Line], meant: dict[str, list[Mention]], file: InputFile
) -> Iterator[list[str | None]]:
    for line in lines:
        if line.id[0] not in "R*":
            continue
        names = [_defined(name, defined, line).id for name in " ".join(line.fields[1:]).split()]
        members = [meant[name] for name in names if name in meant]
        if len(members) < 2:
            continue
        if line.id != "*" and not _COREFERENCE.fullmatch(
            re.sub(r"[\W_]", "", line.fields[0].lower())
        ):
            _warn_once(line, file, "%s relations are not read; only those named like Coreference")
        elif any(len(mentions) > 1 for mentions in members):
            raise EvgraphError(
                f"{line.place}: it links a span that several events share. Link their E ids."
            )
        else:
            yield [mentions[0].id for mentions in members]


def _warn_once(line: _Line, file: InputFile, message: str) -> None:
    if (key := (message, line.fields[0])) not in file.options.memory:
        file.options.memory[key] = True
        logger.warning(f"%s and elsewhere: {message}", line.place, line.fields[0])
