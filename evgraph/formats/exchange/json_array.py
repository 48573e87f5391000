"""One JSON value that holds the records: an array of them, a reply that wraps one, or just one."""

import re
import reprlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile, ReadOutcome, attempt, uncompressed
from evgraph.formats.core.records import check_characters, parse_json, parse_object
from evgraph.formats.core.user_keys import keys_named
from evgraph.formats.exchange import jsonl

ARRAY = re.compile(r'\s*\[\s*(\{\s*"|"|\]\s*$)')
_REMEDY = 'Give a whole array of records, such as [{"text": "Lee quit."}].'


def recognises(file: InputFile) -> bool:
    """Under `.json`, all but CASIE and JSON Lines. Under other names, only one whole array."""
    is_json = uncompressed(file.path).suffix.lower() == ".json"
    if file.first_line().lstrip().startswith("["):
        return is_json or bool(ARRAY.match(text := file.text()) and parse_json(text, "", ""))
    with suppress(EvgraphError):
        if not is_json or jsonl.recognises(file):
            return False
    if '"cyberevent"' in (text := file.text()):
        return False
    with suppress(EvgraphError):
        keys = parse_object(text, "", "")
        return bool(file.options.text_field) or "content" not in keys or "text" in keys
    return True


def read(file: InputFile) -> Iterator[ReadOutcome]:
    if not (source := file.text()).strip():
        return
    value, text_field = parse_json(source, str(file), _REMEDY), file.options.text_field or "text"
    if isinstance(value, dict) and isinstance(
        value.get([None, *keys_named(value, text_field)][-1]), str
    ):
        yield _document(value, file.id, str(file), file)
        return
    for number, record in enumerate(_records(value, text_field, file), 1):
        row = f"record {number}"
        yield attempt(row, _document, record, f"{file.id}-{number}", f"{file}, {row}", file)


def _records(value: Any, text_field: str, file: InputFile) -> list[Any]:
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        raise EvgraphError(f"{file}: {reprlib.repr(value)} holds no records. {_REMEDY}")
    lists = [
        items
        for items in value.values()
        if isinstance(items, list) and items and isinstance(items[0], dict)
    ]
    with_text = [items for items in lists if keys_named(items[0], text_field)]
    if len(with_text or lists) != 1:
        raise EvgraphError(
            f"{file}: it has no `{text_field}` string and no single array of records; the keys are "
            f"{reprlib.repr(list(value))}. Name the text's key with --text-field. "
            'From pandas, save with orient="records".'
        )
    return (with_text or lists)[0]


def _document(record: Any, name: str, place: str, file: InputFile) -> Document:
    check_characters(record, place)
    if isinstance(record, str):
        return Document(record, id=name)
    if not isinstance(record, dict):
        raise EvgraphError(f"{place}: {reprlib.repr(record)} is not a JSON object. {_REMEDY}")
    return jsonl.document_of(record, file, name, place)
