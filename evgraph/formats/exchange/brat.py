"""Reading brat's standoff files: `X.ann` beside `X.txt`."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from evgraph.document import Argument, Document, Mention, Span, by_position
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile, uncompressed
from evgraph.formats.core.offsets import checked_source_words, in_text_order, words_at
from evgraph.formats.exchange.brat_labels import FLAG, NO_TYPE, REGION

logger = logging.getLogger(__name__)

CONFIGURATION, CAPTIONS = "annotation.conf", "visual.conf"
SETTINGS = {CONFIGURATION, CAPTIONS, "tools.conf", "kb_shortcuts.conf"}
NOTE = "AnnotatorNotes"
VALUE_NOTE, SPELLINGS_NOTE = "value = ", "spellings = "
"""The notes that hold an argument's value, and the labels of an event that were respelt."""

_LINES = {
    "T": re.compile(r"(\S+) +(\d{1,12} +\d{1,12}(?:; *\d{1,12} +\d{1,12})*)(?:\s(.*))?"),
    "E": re.compile(r"(\S+):(\S+)((?: +\S+:\S+)*)(?:\s.*)?"),
    "#": re.compile(rf"{NOTE} +(\S+)\s+({VALUE_NOTE}|{SPELLINGS_NOTE})(.+)"),
    "A": re.compile(r"(\S+) +(\S+)(?: +([^\t]*))?(?:\t.*)?"),
    "R": re.compile(r"(\S+) +\S+:(\S+) +\S+:(\S+)(?:\s.*)?"),
    "*": re.compile(r"(\S+) +([^\t]+)(?:\t.*)?"),
}
_LINES["M"] = _LINES["A"]
_EVENT, _WITH_ROLE = re.compile("E"), re.compile(r"E\S*\s+\S+ +\S+:")
_DECLARED = re.compile(r"(?m)^\[events\]\s*(?:^[#<].*\s*)*^[^\s\[#<]")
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
    marked = [line for line in lines if line.id[0] == "T" and line.fields[0] == REGION]
    regions = [_mention(line, text) for line in marked if line.fields[1] != "0 0"]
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
                is_known = key.lower() in ("realis", "status")
                mention.attributes[key.lower() if is_known else key] = value or FLAG
    for target, spellings in _notes(lines, SPELLINGS_NOTE).items():
        if target in mentions:
            _restore_labels(mentions[target], spellings)
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and only brat needs it

    chains = DisjointSet(mentions)
    for first, *others in _links(lines, defined, meant, file):
        for other in others:
            chains.merge(first, other)
    in_order = by_position(mentions.values())
    numbers: dict[str, int] = {}
    for mention in in_order:
        mention.chain = str(numbers.setdefault(chains[mention.id], len(numbers)))
    spans = tuple((region.start, region.end) for region in regions) if marked else None
    yield Document(text, in_order, id=file.id, regions=spans)


def _lines(file: InputFile) -> Iterator[_Line]:
    seen = set()
    for number, raw in file.rows():
        line = file.checked(raw, number).removeprefix("\ufeff").strip()
        place = f"{file}, line {number}"
        if not line or line[0] == "N":
            continue
        name, rest = [*line.split(None, 1), ""][:2]
        found = name[0] in _LINES and _LINES[name[0]].fullmatch(rest)
        if not found and name[0] == "#":
            continue
        if not found:
            raise EvgraphError(
                f"{place}: this is not a line of brat. Expected an id, a tab and fields such as "
                "`Attack 4 8`, `Attack:T1` or `Coreference Arg1:E1 Arg2:E2`."
            )
        if name[0] not in "*#" and name in seen:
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
    spans = [line for line in lines if line.id[0] == "T" and line.fields[0] != REGION]
    if spans and not events and not _project_has_events(file):
        return {line.id: _mention(line, text) for line in spans}
    mentions, used, values = {}, set(), _notes(lines, VALUE_NOTE)
    has_roles = any(event.fields[2] for event in events) or _folder_has(_WITH_ROLE, file)
    for event in events:
        trigger = _span_line(event.fields[1], defined, event)
        used.add(trigger.id)
        arguments = []
        for role, name in _roles(event):
            if name.startswith("E"):  # another event stands for its trigger
                name = _defined(name, defined, event).fields[1]
            words = _mention(_span_line(name, defined, event), text)
            start, end = words.start, words.end
            arguments.append(Argument(role, start, end, text[start:end], values.get(name)))
            used.add(name)
        mentions[event.id] = replace(
            _mention(trigger, text),
            id=event.id,
            type=_type(event),
            arguments=arguments if has_roles else None,
        )
    for line in spans:
        if line.id not in used:
            _warn_once(line, file, "spans of type %s are not read, as no E line names them")
    return mentions


def _span_line(name: str, defined: dict[str, _Line], event: _Line) -> _Line:
    if (line := _defined(name, defined, event)).id[0] != "T":
        raise EvgraphError(f"{event.place}: {line.id} is not a span. Name a T line.")
    return line


def _roles(event: _Line) -> list[tuple[str, str]]:
    """Each role and its filler's id. A second `Theme` is written `Theme2`."""
    links = [link.rpartition(":")[::2] for link in event.fields[2].split()]
    roles = {role for role, _ in links}
    return [
        (bare if (bare := role.rstrip("0123456789")) in roles else role, name)
        for role, name in links
    ]


def _notes(lines: list[_Line], kind: str) -> dict[str, str]:
    notes = (line.fields for line in lines if line.id[0] == "#")
    return {target: note for target, start, note in notes if start == kind}


def _restore_labels(mention: Mention, note: str) -> None:
    """A label that a person has since changed in brat is not in the note, and so stays."""
    try:
        spellings = dict(json.loads(note))
    except (ValueError, TypeError, RecursionError):
        return

    def original(label: str) -> str:
        return str(spellings.get(label, label))

    mention.type = mention.type and original(mention.type)
    mention.attributes = {original(key): original(own) for key, own in mention.attributes.items()}
    for argument in mention.arguments or ():
        argument.role = original(argument.role)


def _project_has_events(file: InputFile) -> bool:
    """Some projects mark events as plain spans. In the others, such spans are entities."""
    memory, key = file.options.memory, (CONFIGURATION, file.path.parent)
    if key not in memory:
        settings = file.nearest(CONFIGURATION)
        memory[key] = settings and _DECLARED.search(file.companion(settings).text())
    return bool(memory[key]) or _folder_has(_EVENT, file)


def _folder_has(pattern: re.Pattern[str], file: InputFile) -> bool:
    """Whether any annotation file beside this one has such a line."""

    def has(path: Path) -> bool:
        with suppress(EvgraphError):  # a file that cannot be read is reported in its turn
            return any(pattern.match(line) for _, line in file.companion(path).rows())
        return False

    folder, memory = file.path.parent, file.options.memory
    if (pattern, folder) not in memory:
        paths = (path for path in folder.iterdir() if uncompressed(path).suffix.lower() == ".ann")
        memory[pattern, folder] = any(map(has, paths))
    return memory[pattern, folder]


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
