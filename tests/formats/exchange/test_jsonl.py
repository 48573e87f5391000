import json
from dataclasses import MISSING, fields

import numpy as np
import pytest

from evgraph.document import Argument, Correction, Document, GoldParse, Mention
from evgraph.errors import EvgraphError
from evgraph.formats import read, write


@pytest.fixture
def path(tmp_path):
    return tmp_path / "news.jsonl"


def read_lines(path, *records):
    lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
    path.write_bytes("\n".join(lines).encode())
    return list(read(path))


def with_mention(text="Ana resigned.", **keys):
    return {"text": text, "mentions": [{"start": 4, "end": 12} | keys]}


def test_every_field_survives_a_round_trip(path):
    mention = Mention(
        3,
        13,
        "set up",
        "Start-Org",
        "7",
        0.0,
        id="m2",
        pieces=((3, 6), (11, 13)),
        head=(3, 6),
        event="e1",
        salience=0.0,
        attributes={"realis": "Actual"},
        arguments=[Argument("agent", 0, 2, "Zé", "Zé Lima", 0.5, extra={"kind": "person"})],
        antecedent="m1",
        link_probability=0.25,
        extra={"note": None},
    )
    document = Document(
        "Zé set 公司\u2028 up\x85\r\n😀",
        [mention],
        id="d",
        date="2024-02-29",
        language="en",
        regions=((0, 13),),
        quotes=((7, 9),),
        skeleton=True,
        gold_parse=GoldParse(
            ((0, 2), (3, 6)),
            (0,),
            lemmas=("zé", "set"),
            tags=("NNP", "VBD"),
            pos=("PROPN", "VERB"),
            parents=(1, 1),
            relations=("nsubj", "root"),
            trees=("(S (NNP Zé) (VBD set))",),
            entities=((0, 2, "PERSON"),),
        ),
        corrections=(
            Correction((0, 2), event=False),
            Correction((3, 6), type="Found", same_as=(7, 9), different_from=(11, 13)),
        ),
        mentions_checked=True,
        extra={"url": "x", "tags": [1, {"a": 2}], "model_config": 1, "_id": 5, "extra": 3},
    )
    for item in (mention, document):
        for field in fields(item):
            default = field.default if field.default_factory is MISSING else {}
            assert getattr(item, field.name) != default, f"set {field.name} in this test"
    write([document], path)
    assert list(read(path)) == [document]


def test_output_is_plain_and_keeps_empty_apart_from_absent(path):
    mention = Mention(np.int64(0), 1, "é", probability=np.float32(0.5))
    write([Document("é", [mention], id="a"), Document(""), Document("", [], regions=())], path)
    assert path.read_bytes().decode().splitlines() == [
        '{"id": "a", "text": "é", "mentions": '
        '[{"start": 0, "end": 1, "text": "é", "probability": 0.5}]}',
        '{"text": ""}',
        '{"text": "", "regions": [], "mentions": []}',
    ]


def test_lenient_input(path):
    first, second = read_lines(
        path,
        "\ufeff"
        + json.dumps(with_mention(start=4.0, chain=0.0, id=3, type=None) | {"id": 0})
        + "\r",
        "",
        {"text": "Calm.", "mentions": None},
    )
    assert first == Document(
        "Ana resigned.", [Mention(4, 12, "resigned", chain="0", id="3")], id="0"
    )
    assert second == Document("Calm.", id="news-3")


@pytest.mark.parametrize(
    ("text", "start", "end", "cause"),
    [
        ("Ana left.", 4, 7, "seems to be inclusive"),
        ("Rain.\r\nAna left.", 10, 14, "CRLF line end as one"),
        ("Rain.\nAna left.", 11, 15, "copy with CRLF"),
        ("😀 Ana left", 7, 11, "UTF-16"),
        ("Zoé left.", 5, 9, "UTF-8 bytes"),
        ("Ana left.", 5, 9, "from 1"),
        ("Ana left.", 3, 8, "Correct the offsets"),
    ],
)
def test_a_mismatch_names_its_likely_cause(path, text, start, end, cause):
    record = {"text": text, "mentions": [{"start": start, "end": end, "text": "left"}]}
    with pytest.raises(EvgraphError, match=rf"line 1, mentions\[0\].*{cause}"):
        read_lines(path, record)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('{"text": "cut', "broken JSON at column 10"),
        ("[1]", "not a JSON object"),
        pytest.param("[" * 100_000, "nests too deeply", id="deep"),
        ({"body": "x"}, "`text` is missing"),
        ({"text": None}, "`text` is null"),
        ({"text": "cut \ud83d"}, "lone surrogate"),
        ({"text": "x", "mentions": [3]}, r"`mentions\[0\]` is 3, but should be an object"),
        ({"text": "x", "regions": [[0, 2]]}, "outside the text"),
        ({"text": "x", "mentions": [{"id": 1, "start": 0, "end": 1}] * 2}, "have the id '1'"),
        (with_mention(start=True), r"mentions\[0\].start"),
        (with_mention(start=-1), "outside the text"),
        (with_mention(end=99), "outside the text"),
        (with_mention(end=4), "covers nothing"),
        (with_mention(head=[0, 3]), "`head`"),
        (with_mention(pieces=[[4, 6]]), "do not match `pieces`"),
        (with_mention(pieces=[[4, 8], [7, 12]]), "overlap"),
        (with_mention(probability=float("nan")), "finite"),
    ],
)
def test_a_bad_line_is_named(path, record, message):
    with pytest.raises(EvgraphError, match=f"news.jsonl, line 2.*{message}"):
        read_lines(path, {"text": ""}, record)


def test_writing_what_json_cannot_hold(path):
    write([Document("cut \ud83d")], path)
    assert json.loads(path.read_bytes()) == {"text": "cut \ud83d"}
    with pytest.raises(EvgraphError, match="holds a set"):
        write([Document("", extra={"tags": {1}})], path)
