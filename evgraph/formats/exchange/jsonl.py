"""JSON Lines, the native format: one document a line."""

import json
import logging
import reprlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, FiniteFloat, StrictBool, StrictStr, model_validator

from evgraph.document import Argument, Document, MadeUpId, Mention
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile, ReadOptions, ReadOutcome
from evgraph.formats.core.offsets import check_ids, check_spans, checked_words, in_text_order
from evgraph.formats.core.records import (
    Label,
    Offset,
    SpanRecord,
    first_object,
    json_lines,
    parse_object,
    validated,
)
from evgraph.formats.core.user_keys import (
    joined,
    jsonable,
    key_named,
    keys_named,
    take_date,
    user_fields,
    with_date,
)
from evgraph.formats.core.writer import Writer
from evgraph.formats.exchange.json_layers import ArgumentRecord, CorrectionRecord, ParseRecord
from evgraph.formats.exchange.json_ownership import (
    MENTION_SHAPES,
    foreign_document_keys,
    foreign_mention_keys,
)

logger = logging.getLogger(__name__)

_REMEDY = (
    'Give each document one line, such as {"text": "Lee quit."}, '
    'with "mentions": [{"start": 4, "end": 8}] if it is annotated.'
)
_OWN_KEYS = "If the records' other keys are your own, say so with --text-field text."


# The order of the fields in these two classes is the order of the keys in the output.
class _MentionRecord(BaseModel, extra="allow"):
    id: Label | None = None
    start: Offset
    end: Offset
    text: StrictStr | None = None
    type: Label | None = None
    chain: Label | None = None
    probability: FiniteFloat | None = None
    pieces: tuple[SpanRecord, ...] | None = None
    head: SpanRecord | None = None
    event: Label | None = None
    salience: FiniteFloat | None = None
    attributes: dict[str, Label] | None = None
    arguments: list[dict[str, Any]] | None = None
    antecedent: Label | None = None
    link_probability: FiniteFloat | None = None

    @model_validator(mode="wrap")
    @classmethod
    def _keep_foreign(cls, fields: Any, validate: Callable[[Any], Self]) -> Self:
        keys = foreign_mention_keys(fields) if isinstance(fields, dict) else []
        record = validate(_without(fields, keys) if keys else fields)
        assert record.model_extra is not None
        record.model_extra.update({key: fields[key] for key in keys})
        return record


class _DocumentRecord(BaseModel, extra="allow"):
    id: Label | None = None
    text: StrictStr
    language: StrictStr | None = None
    regions: tuple[SpanRecord, ...] | None = None
    quotes: tuple[SpanRecord, ...] | None = None
    skeleton: StrictBool | None = None
    mentions: list[_MentionRecord] | None = None
    corrections: list[CorrectionRecord] | None = None
    mentions_checked: StrictBool | None = None
    gold_parse: ParseRecord | None = None


def recognises(file: InputFile) -> bool:
    keys = first_object(file)
    text = keys.get([None, *keys_named(keys, file.options.text_field or "text")][-1] or "")
    lines = (line for _, line in file.unchecked_lines() if line.strip())
    return "cyberevent" not in keys and (isinstance(text, str) or len([*islice(lines, 2)]) > 1)


def read(file: InputFile) -> Iterator[ReadOutcome]:
    return json_lines(file, _read_line)


def _read_line(line: str, number: int, file: InputFile) -> Document:
    place = f"{file}, line {number}"
    fields = parse_object(file.checked(line, number), place, _REMEDY)
    return document_of(fields, file, f"{file.id}-{number}", place)


def document_of(fields: dict[str, Any], file: InputFile, default_id: str, place: str) -> Document:
    """The document that one JSON object stands for."""
    options = file.options
    field = options.text_field or "text"
    *above, text = keys_named(fields, field) or [_required(fields, field, "text", place)]
    name = _required(fields, options.id_field, "id", place) if options.id_field else None
    parts = [fields[key] for key in (*above, text) if not above or fields[key] is not None]
    is_text = all(isinstance(part, str) for part in parts)
    chosen = {
        "text": joined(parts) if is_text else next(at for at in parts if not isinstance(at, str))
    } | ({"id": fields[name]} if name else {})
    own = [key for key in chosen if key in fields and key not in (text, name)]
    own += foreign_document_keys(fields, scraped=options.text_field is not None)
    known = user_fields(_without(fields, [text]), own) | chosen
    record = validated(known, _DocumentRecord, place, f"{_REMEDY} {_OWN_KEYS}")
    document = _document(record, default_id, place)
    if document.regions == () and not document.quotes:
        logger.warning("%s: `regions` is empty, so no part of it is read. %s", place, _OWN_KEYS)
    take_date(document, options, place)
    return document


def _required(fields: dict[str, Any], name: str, option: str, place: str) -> str:
    if (key := key_named(fields, name)) is None:
        raise EvgraphError(
            f"{place}: `{name}` is missing; the keys are {reprlib.repr(list(fields))}. "
            f"Name the right one with --{option}-field."
        )
    return key


def _without(fields: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in keys}


def dumps(document: Document) -> str:
    """For `loads`. The user's keys are set apart, so that none is taken for one of ours."""
    return next(JsonWriter().lines(replace(document, extra={"user": document.extra}), ""))


def loads(line: str) -> Document:
    file = InputFile(Path(), "", ReadOptions())
    document = document_of(json.loads(line), file, "", "A stored article")
    return replace(document, extra=document.extra["user"])


class JsonWriter(Writer):
    def lines(self, document: Document, name: str) -> Iterator[str]:
        record = _set_fields(document, _DocumentRecord)
        if document.mentions is not None:
            record["mentions"] = list(map(_mention_fields, document.mentions))
        if document.corrections:
            record["corrections"] = [_stated(vars(fact)) for fact in document.corrections]
        if document.gold_parse:
            record["gold_parse"] = _stated(vars(document.gold_parse))
        record |= user_fields(with_date(document), _DocumentRecord.model_fields)
        try:
            yield json.dumps(jsonable(record), ensure_ascii=False, default=_refuse)
        except (TypeError, ValueError, RecursionError) as error:
            raise EvgraphError(
                f"Document {document.id!r} cannot be written as JSON: {error}. "
                "Keep only strings, numbers, lists and dictionaries in `extra`."
            ) from None


def _document(record: _DocumentRecord, default_id: str, place: str) -> Document:
    check_spans(record.regions or (), len(record.text), f"{place}, regions")
    check_spans(record.quotes or (), len(record.text), f"{place}, quotes")
    document = Document(
        record.text,
        id=record.id or MadeUpId(default_id),
        language=record.language,
        regions=record.regions,
        quotes=record.quotes or (),
        skeleton=bool(record.skeleton),
        corrections=tuple(
            correction.checked(len(record.text), f"{place}, corrections[{index}]")
            for index, correction in enumerate(record.corrections or ())
        ),
        mentions_checked=bool(record.mentions_checked),
        extra=record.model_extra or {},
    )
    if record.gold_parse is not None:
        document.gold_parse = record.gold_parse.checked(len(record.text), f"{place}, gold_parse")
    if record.mentions is not None:
        document.mentions = [
            _mention(mention, document, f"{place}, mentions[{index}]")
            for index, mention in enumerate(record.mentions)
        ]
        check_ids(document.mentions, place)
    return document


def _mention(record: _MentionRecord, document: Document, place: str) -> Mention:
    pieces = in_text_order(record.pieces or [(record.start, record.end)], place)
    if (pieces[0][0], pieces[-1][1]) != (record.start, record.end):
        raise EvgraphError(
            f"{place}: `start` and `end` do not match `pieces`. "
            f"Set them to the outer offsets, {pieces[0][0]} and {pieces[-1][1]}."
        )
    if document.skeleton:
        check_spans(pieces, len(document.text), place)
        words = record.text or ""
    else:
        words = checked_words(document.text, pieces, record.text, place)
    if record.head and not record.start <= record.head[0] < record.head[1] <= record.end:
        raise EvgraphError(
            f"{place}: `head` does not lie within the mention. "
            "Give its offsets in the document's text."
        )
    extra, arguments = record.model_extra or {}, None
    try:
        arguments = _arguments(record, document.text, place)
    except EvgraphError as error:
        # Other programs' arguments look like ours, but may count tokens.
        logger.warning("%s These arguments are passed through, and not read.", error)
        extra["arguments"] = record.arguments
    return Mention(
        record.start,
        record.end,
        words,
        record.type,
        record.chain or None,  # an empty cell must not put all such mentions in one chain
        record.probability,
        id=record.id,
        pieces=pieces if record.pieces else None,
        head=record.head,
        event=record.event,
        salience=record.salience,
        attributes=record.attributes or {},
        arguments=arguments,
        antecedent=record.antecedent,
        link_probability=record.link_probability,
        extra=extra,
    )


def _arguments(record: _MentionRecord, text: str, place: str) -> list[Argument] | None:
    if record.arguments is None:
        return None
    places = (f"{place}.arguments[{index}]" for index in range(len(record.arguments)))
    return [
        validated(fields, ArgumentRecord, where, "Correct it.").checked(text, where)
        for fields, where in zip(record.arguments, places, strict=True)
    ]


def _mention_fields(mention: Mention) -> dict[str, Any]:
    record = _set_fields(mention, _MentionRecord)
    if mention.arguments is not None:
        record["arguments"] = [
            _set_fields(argument, ArgumentRecord)
            | user_fields(argument.extra, ArgumentRecord.model_fields)
            for argument in mention.arguments
        ]
    # A user's value keeps a key that we do not need, unless it would be read back as ours.
    free = {
        key
        for key in MENTION_SHAPES.keys() & mention.extra.keys() - record.keys()
        if not MENTION_SHAPES[key](jsonable(mention.extra[key]))
    }
    return record | user_fields(mention.extra, _MentionRecord.model_fields.keys() - free)


def _set_fields(item: Document | Mention | Argument, schema: type[BaseModel]) -> dict[str, Any]:
    return {key: value for key in schema.model_fields if _is_set(key, value := getattr(item, key))}


def _is_set(key: str, value: Any) -> bool:
    # Elsewhere empty differs from absent: no events, or no annotated region.
    optional = ("attributes", "quotes", "skeleton", "corrections", "mentions_checked")
    return bool(value) if key in optional else value is not None


def _stated(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, {})}


def _refuse(value: Any) -> None:
    raise TypeError(f"it holds a {type(value).__name__}")
