"""JSON into validated records, with errors that a person can act on."""

import json
import re
import reprlib
from collections.abc import Callable, Iterator
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, StrictInt, StrictStr, ValidationError

from evgraph.document import Document, int_if_whole
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile, ReadOutcome, at_end, attempt

Record = TypeVar("Record", bound=BaseModel)


def _name(value: Any) -> Any:
    whole = int_if_whole(value)
    return str(whole) if type(whole) is int else value


Offset = Annotated[StrictInt, BeforeValidator(int_if_whole)]

SpanRecord = tuple[Offset, Offset]

Label = Annotated[StrictStr, BeforeValidator(_name)]
"""A name, which a file may give as a whole number."""

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def parse_record(source: str, schema: type[Record], place: str, remedy: str) -> Record:
    return validated(parse_object(source, place, remedy), schema, place, remedy)


def first_object(file: InputFile) -> dict[str, Any]:
    """The first line of JSON Lines, whose keys tell one kind of file from another."""
    return parse_object(file.first_line(), str(file), "")


def json_lines(
    file: InputFile, read_line: Callable[[str, int, InputFile], Document]
) -> Iterator[ReadOutcome]:
    for number, line in file.unchecked_lines():
        # Files joined with `cat` keep their byte order marks.
        if source := line.removeprefix("\ufeff").rstrip():
            outcome = attempt(number, read_line, source, number, file)
            yield at_end(outcome, line)


def parse_object(source: str, place: str, remedy: str) -> dict[str, Any]:
    value = parse_json(source, place, remedy)
    if _SURROGATE_ESCAPE.search(source):
        check_characters(value, place)
    if not isinstance(value, dict):
        raise EvgraphError(f"{place}: {reprlib.repr(value)} is not a JSON object. {remedy}")
    return value


def validated(value: dict[str, Any], schema: type[Record], place: str, remedy: str) -> Record:
    try:
        return schema.model_validate(value)
    except ValidationError as error:
        raise EvgraphError(f"{place}: {_first_problem(error)}. {remedy}") from None


def parse_json(source: str, place: str, remedy: str) -> Any:
    try:
        return json.loads(source)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in source else ""
        problem = error.msg.removesuffix(" at")
        raise EvgraphError(
            f"{place}: broken JSON at {line}column {error.colno} ({problem}). {remedy}"
        ) from None
    except (ValueError, RecursionError):
        raise EvgraphError(
            f"{place}: the JSON nests too deeply or holds a huge number. {remedy}"
        ) from None


def check_characters(value: Any, place: str) -> None:
    try:
        json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        raise EvgraphError(
            f"{place}: {error.object[error.start]!a} is half of a character (a lone surrogate), "
            "as when an emoji is cut in two. Replace it with \\ufffd."
        ) from None


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
    key = "".join(steps).removeprefix(".")
    if problem["type"] == "missing":
        return f"`{key}` is missing"
    if problem["type"] == "extra_forbidden":
        return f"`{key}` is not a known key"
    expected = {
        "model_type": "should be an object",
        "dict_type": "should be an object",
        "string_too_short": "should not be empty",
        "tuple_type": "should be a list",
    }.get(problem["type"], problem["msg"].removeprefix("Input "))
    given = "null" if problem["input"] is None else reprlib.repr(problem["input"])
    return f"`{key}` is {given}, but {expected}"
