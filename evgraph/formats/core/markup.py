"""The LDC's source texts: news and forum posts with tags, which offsets count."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from evgraph.document import Document, Mention, Span
from evgraph.formats.core.input_file import InputFile, file_in
from evgraph.formats.core.offsets import pieces_of

SUFFIXES = (".mpdf.xml", ".cmp.txt", ".mp.txt")
SHARED_SUFFIXES = (".xml", ".txt")
THREAD_PART = re.compile(r"(?P<thread>.+)_(?P<first>\d{1,9})-(?P<last>\d{1,9})")

_TAG = re.compile(r"<(?P<closes>/)?(?P<name>[A-Za-z?!][\w:.-]*+)[^<>]*+>")
_OPENING = re.compile(r"\s*(<\?xml[^<>]*>\s*)?<(doc|post|headline)[\s>]", re.IGNORECASE)


def recognises(file: InputFile) -> bool:
    return bool(_OPENING.match("".join(line for _, line in islice(file.unchecked_lines(), 5))))


def read(file: InputFile) -> Iterator[Document]:
    yield marked_up(file.text(), None, file.id)


def source_names(name: str) -> list[str]:
    """What a document's source may be called. A part of a long thread has the thread's."""
    part = THREAD_PART.fullmatch(name)
    stems = [name, part["thread"]] if part else [name]
    return [stem + suffix for stem in stems for suffix in (*SUFFIXES, *SHARED_SUFFIXES)]


def find_source(names: Sequence[str], file: InputFile) -> InputFile | None:
    """The source of an annotation file, which may itself have one of these names."""
    paths = (file_in(folder, [name]) for folder in _source_folders(file) for name in names)
    others = (path for path in paths if path and path.resolve() != file.path.resolve())
    return next(map(file.companion, others), None)


def _source_folders(file: InputFile) -> Iterator[Path]:
    """Where to look, best first. One release has `source/X` for the offsets of each `ere/X`."""
    home = file.path.absolute().parent
    if sources := file.options.sources:
        yield from (sources / home.name, sources)
        yield from sorted(sources.glob("**/"))
    elif file.stream is None:
        yield home
        for above in (home, *home.parents[:2]):
            for folder in (above / "source", above / "sources"):
                yield from (folder / home.name, folder)


def marked_up(source: str, mentions: list[Mention] | None, name: str) -> Document:
    """A document whose text has spaces in place of the source's tags, so that offsets stay."""
    characters = list(_TAG.sub(lambda tag: " " * len(tag[0]), source))
    for start, end in (piece for mention in mentions or [] for piece in pieces_of(mention)):
        characters[start:end] = source[start:end]  # a mention may lie within a tag
    return Document("".join(characters), mentions, id=name, quotes=tuple(_quotes(source)))


def _quotes(source: str) -> Iterator[Span]:
    """The outermost ones. A fragment of a thread may end inside one."""
    depth = start = 0
    for tag in _TAG.finditer(source):
        if tag["name"].lower() != "quote" or tag[0].endswith("/>"):
            continue
        if not tag["closes"]:
            start, depth = start if depth else tag.start(), depth + 1
        elif depth and not (depth := depth - 1):
            yield start, tag.end()
    if depth:
        yield start, len(source)


def without_quotes(document: Document) -> Document:
    """A copy in which nothing is annotated, predicted or scored inside a quote."""
    if not document.quotes:
        return document
    quotes = sorted(document.quotes)
    regions = ((0, len(document.text)),) if document.regions is None else document.regions
    mentions = document.mentions and [
        mention
        for mention in document.mentions
        if not any(start < mention.end and mention.start < end for start, end in quotes)
    ]
    outside = tuple(part for region in regions for part in _outside(region, quotes))
    return replace(document, mentions=mentions, regions=outside)


def _outside(region: Span, quotes: Iterable[Span]) -> Iterator[Span]:
    start, end = region
    for quote_start, quote_end in quotes:
        if start < min(quote_start, end):
            yield start, min(quote_start, end)
        start = max(start, quote_end)
    if start < end:
        yield start, end
