"""CASIE (Satyapanich, Ferraro and Finin 2020): one JSON file a document."""

import logging
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, Field, StrictStr

from evgraph.document import Argument, Document, Mention, by_position
from evgraph.formats.core.dates import day_or_none
from evgraph.formats.core.input_file import InputFile
from evgraph.formats.core.records import Offset, parse_record

logger = logging.getLogger(__name__)

_REMEDY = "This file is read as CASIE. If it holds other records, pass --from json or --from jsonl."
# Further off than this, the same words may well be another occurrence.
_MAX_SHIFT = 5


class _Nugget(BaseModel):
    start: Offset = Field(alias="startOffset")
    end: Offset = Field(alias="endOffset")
    text: StrictStr = Field(min_length=1)


class _Role(BaseModel):
    type: StrictStr


class _CasieArgument(_Nugget):
    role: _Role


class _CasieEvent(BaseModel):
    nugget: _Nugget
    subtype: StrictStr
    realis: StrictStr | None = None
    argument: list[_CasieArgument] = []


class _Hopper(BaseModel):
    events: list[_CasieEvent]


class _Annotation(BaseModel):
    hopper: list[_Hopper] = []


class _CasieArticle(BaseModel):
    content: StrictStr
    info: dict[str, Any] = {}
    cyberevent: _Annotation | None = None


def read(file: InputFile) -> Iterator[Document]:
    article = parse_record(file.text(), _CasieArticle, str(file), _REMEDY)
    date = day_or_none(article.info.get("date"))
    document = Document(article.content, id=file.id, date=date, language="en")
    if article.cyberevent is not None:
        document.mentions = _mentions(article.content, article.cyberevent.hopper, file)
    yield document


def _mentions(text: str, hoppers: list[_Hopper], file: InputFile) -> list[Mention]:
    mentions, skipped, repaired = [], [], 0
    for chain, hopper in enumerate(hoppers):
        for event in hopper.events:
            nugget = event.nugget
            start = _true_start(text, nugget)
            if start is None:
                skipped.append(_not_found(nugget))
                continue
            end = start + len(nugget.text)
            repaired += (start, end) != (nugget.start, nugget.end)
            attributes = {"realis": event.realis} if event.realis else {}
            mention = Mention(start, end, nugget.text, event.subtype, str(chain))
            mention.attributes, mention.arguments = attributes, []
            for argument in event.argument:
                if (start := _true_start(text, argument)) is None:
                    skipped.append(f"the argument {_not_found(argument)}")
                else:
                    span = start, start + len(argument.text)
                    mention.arguments.append(Argument(argument.role.type, *span, argument.text))
            mentions.append(mention)
    if not any(event.argument for hopper in hoppers for event in hopper.events):
        for mention in mentions:
            mention.arguments = None  # this file does not annotate them
    notes = []
    if repaired:
        notes.append(f"repaired the offsets of {repaired} mention{'s' * (repaired > 1)}")
    if skipped:
        notes.append(f"skipped {', '.join(skipped)}")
    if notes:
        logger.warning("%s: %s", file, "; ".join(notes))
    return by_position(mentions)


def _not_found(nugget: _Nugget) -> str:
    return f"{nugget.text!r} (not found near {nugget.start})"


def _true_start(text: str, nugget: _Nugget) -> int | None:
    """Where the nugget's words are: at its offset, or else nearest to it as whole words."""
    if nugget.start >= 0 and text.startswith(nugget.text, nugget.start):
        return nugget.start
    nearby = range(max(nugget.start - _MAX_SHIFT, 0), nugget.start + _MAX_SHIFT + 1)
    starts = [
        start
        for start in nearby
        if text.startswith(nugget.text, start)
        and not _inside_word(text, start)
        and not _inside_word(text, start + len(nugget.text))
    ]
    return min(starts, key=lambda start: abs(start - nugget.start), default=None)


def _inside_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()
