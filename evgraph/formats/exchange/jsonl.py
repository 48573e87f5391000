"""JSON Lines, the native format: one document a line."""

import json
import reprlib
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, FiniteFloat, StrictBool, StrictStr

from evgraph.document import Correction, Document, GoldParse, Mention
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile, Outcome, attempt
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
from evgraph.formats.core.writer import Writer, user_fields
from evgraph.formats.exchange.json_layers import CorrectionRecord, ParseRecord

_REMEDY = (
    'Give each document one line, such as {"text": "Lee quit."}, '
    'with "mentions": [{"start": 4, "end": 8}] if it is annotated.'
)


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
    attributes: dict[str, Label] | None = None
    antecedent: Label | None = None
    link_probability: FiniteFloat | None = None


class _DocumentRecord(BaseModel, extra="allow"):
    id: Label | None = None
    text: StrictStr
    language: StrictStr | None = None
    regions: tuple[SpanRecord, ...] | None = None
    quotes: tuple[SpanRecord, ...] | None = None
    skeleton: StrictBool | None = None
    mentions: list[_MentionRecord] | None = None
    corrections: list[CorrectionRecord] | None = None
    gold_parse: ParseRecord | None = None


def recognises(file: InputFile) -> bool:
    keys = first_object(file)
    return (file.options.text_field or "text") in keys and "cyberevent" not in keys


def read(file: InputFile) -> Iterator[Outcome]:
    return (attempt(number, _read_line, line, number, file) for number, line in json_lines(file))


def _read_line(line: str, number: int, file: InputFile) -> Document:
    place = f"{file}, line {number}"
    fields = parse_object(file.checked(line, number), place, _REMEDY)
    text_field, id_field = file.options.text_field, file.options.id_field
    for key, name in (("text", text_field or "text"), ("id", id_field)):
        if name is not None and name not in fields:
            raise EvgraphError(
                f"{place}: `{name}` is missing; the keys are {reprlib.repr(list(fields))}. "
                f"Name the right one with --{key}-field."
            )
        if name not in (None, key):
            fields = user_fields(fields, [key]) | {key: fields[name]}
    if text_field not in (None, "text"):
        fields.pop(text_field, None)
    # A scraper's keys may have our names. With `text_field`, the records are known to be foreign.
    shared = [
        "corrections",
        "gold_parse",
        *(["mentions", "quotes", "regions"] if text_field else []),
    ]
    fields = user_fields(fields, [key for key in shared if _is_foreign(key, fields.get(key))])
    record = validated(fields, _DocumentRecord, place, _REMEDY)
    return _document(record, f"{file.id}-{number}", place)


def _is_foreign(key: str, value: Any) -> bool:
    if isinstance(value, list):
        return all(isinstance(item, str) for item in value) if value else key == "regions"
    return isinstance(value, str | int | float)


class JsonWriter(Writer):
    def lines(self, document: Document, name: str) -> Iterator[str]:
        record = _record(document, _DocumentRecord)
        if document.mentions is not None:
            record["mentions"] = [_record(mention, _MentionRecord) for mention in document.mentions]
        try:
            yield json.dumps(record, ensure_ascii=False, default=_plain_value)
        except (TypeError, ValueError) as error:
            raise EvgraphError(
                f"Document {document.id!r} cannot be written as JSON: {error}. "
                "Keep only strings, numbers, lists and dictionaries in `extra`."
            ) from None


def _document(record: _DocumentRecord, default_id: str, place: str) -> Document:
    check_spans(record.regions or (), len(record.text), f"{place}, regions")
    check_spans(record.quotes or (), len(record.text), f"{place}, quotes")
    document = Document(
        record.text,
        id=record.id or default_id,
        language=record.language,
        regions=record.regions,
        quotes=record.quotes or (),
        skeleton=bool(record.skeleton),
        corrections=tuple(
            correction.checked(len(record.text), f"{place}, corrections[{index}]")
            for index, correction in enumerate(record.corrections or ())
        ),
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
        attributes=record.attributes or {},
        antecedent=record.antecedent,
        link_probability=record.link_probability,
        extra=record.model_extra or {},
    )


def _record(item: Document | Mention, schema: type[BaseModel]) -> dict[str, Any]:
    known = {key: getattr(item, key) for key in schema.model_fields}
    record = {key: value for key, value in known.items() if _is_set(key, value)}
    return record | user_fields(item.extra, known)


def _is_set(key: str, value: Any) -> bool:
    # Elsewhere empty differs from absent: no events, or no annotated region.
    optional = ("attributes", "quotes", "skeleton", "corrections")
    return bool(value) if key in optional else value is not None


def _plain_value(value: Any) -> Any:
    if isinstance(value, Correction | GoldParse):
        return {key: layer for key, layer in vars(value).items() if layer is not None}
    if hasattr(value, "tolist"):  # NumPy and JAX numbers and arrays
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")
