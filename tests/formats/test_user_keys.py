"""A user's keys that have the names of ours are neither lost nor obeyed."""

import json
from datetime import date
from pathlib import Path

import numpy as np
import pytest

from evgraph import Argument, Document, Mention, read, write
from tests.formats.samples import only

pytestmark = pytest.mark.usefixtures("scratch")


def written(document):
    write([document], "out.jsonl")
    return json.loads(Path("out.jsonl").read_text(), parse_constant=pytest.fail)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("regions", []),
        ("regions", ["Europe"]),
        ("regions", [[51.5, -0.1]]),
        ("regions", [1, 4]),
        ("mentions", ["ana"]),
        ("mentions", [{"screen_name": "ana", "indices": [0, 4]}]),
        ("mentions", 12),
        ("quotes", [{"who": "Ana"}]),
        ("corrections", [{"note": "We erred."}]),
        ("skeleton", "no"),
        ("language", {"code": "en"}),
        ("id", {"$oid": "5f"}),
        ("gold_parse", {"by": "Ana"}),
    ],
)
def test_a_documents_key(key, value):
    document = only({"a.jsonl": json.dumps({"text": "A fire.", key: value})})
    assert document == Document("A fire.", id="a-1", extra={f"input_{key}": value})
    assert written(document) == {"id": "a-1", "text": "A fire.", f"input_{key}": value}


@pytest.mark.parametrize(
    ("key", "value", "ours"),
    [
        ("event", {"name": "Gala"}, "e1"),
        ("event", True, "e1"),
        ("salience", "high", 0.5),
        ("salience", 7, 0.5),
        ("attributes", ["red"], {"status": "planned"}),
        ("arguments", "none", []),
        ("arguments", [{"role": "Victim", "entity_id": "x"}], []),
        ("arguments", [{"role": "Victim", "start": 2, "end": 3, "text": "Lee"}], []),
    ],
)
def test_a_mentions_key(key, value, ours):
    span = {"start": 2, "end": 6, "text": "fire"}
    document = only({"a.jsonl": json.dumps({"text": "A fire.", "mentions": [span | {key: value}]})})
    assert document.mentions == [Mention(2, 6, "fire", extra={key: value})]
    (alone,) = written(document)["mentions"]
    assert alone in (span | {key: value}, span | {f"input_{key}": value})
    assert len(alone) == 4 and getattr(next(read("out.jsonl")).mentions[0], key) in (None, {})
    setattr(document.mentions[0], key, ours)
    assert written(document)["mentions"] == [span | {key: ours, f"input_{key}": value}]


def test_a_value_that_would_be_read_back_as_a_label_gets_the_prefix():
    document = Document("A", [Mention(0, 1, extra={"event": "Gala"})], extra={"date": "2024-03-04"})
    record = written(document)
    assert (record["input_date"], record["mentions"][0]["input_event"]) == ("2024-03-04", "Gala")


@pytest.mark.parametrize(
    "value",
    [
        "2024-03-14",
        "2024-03-14T23:30:00-08:00",
        "2024/3/14 09:00",
        "March 14, 2024",
        "14 Mar 2024",
        "Thu, 14 Mar 2024 22:00:00 +0900",
        "14/03/2024",
        "3/14/2024",
        "2024年3月14日",
        20240314,
    ],
)
def test_a_date_keeps_its_spelling(value, caplog):
    document = only({"a.jsonl": json.dumps({"text": "A.", "date": value})})
    assert (document.date, written(document)["date"]) == (date(2024, 3, 14), value)
    assert not caplog.messages


@pytest.mark.parametrize("value", ["03/04/2024", "March 2024", "Monday", "2024-02-30", 2024, [1]])
def test_a_doubtful_date_is_reported_and_not_guessed(value, caplog):
    document = only({"a.jsonl": json.dumps({"text": "A.", "date": value})})
    assert (document.date, written(document)["date"]) == (None, value)
    assert "a.jsonl, line 1" in caplog.text and "no date" in caplog.text


def test_a_date_from_another_column():
    table = "text,Published,date\nA.,4 May 2024,dinner\n"
    record = written(only({"a.csv": table}, date_field="published"))
    assert [record[key] for key in ("date", "Published", "input_date")] == [
        "2024-05-04",
        "4 May 2024",
        "dinner",
    ]


def test_numbers_that_json_lacks_become_null():
    argument = Argument("agent", 0, 1, "A", probability=float("nan"))
    extra = {"a": float("inf"), "b": [{"c": np.float32("nan")}], "d": np.array([1.0, -np.inf])}
    record = written(Document("A", [Mention(0, 1, arguments=[argument])], extra=extra))
    assert [record[key] for key in "abd"] == [None, [{"c": None}], [1.0, None]]
