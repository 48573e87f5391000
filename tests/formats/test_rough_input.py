"""Compressed files, other encodings, other keys, and reading on past bad records."""

import gzip
import io
import json
import tracemalloc
from pathlib import Path

import pytest

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.formats import read, write
from evgraph.formats.core.input_file import ReadOptions
from evgraph.formats.reading import read_placed
from tests.formats.samples import chains, only, save
from tests.invented import marked

pytestmark = pytest.mark.usefixtures("scratch")


@pytest.mark.parametrize("suffix", ["jsonl", "tbf", "conllu", "conll"])
def test_gzip_in_and_out(suffix):
    document = marked("Lee [quit||a] and [left||a]", id="d")
    write([document], f"a.{suffix}")
    write([document], f"a.{suffix}.GZ")
    assert gzip.decompress(Path(f"a.{suffix}.GZ").read_bytes()) == Path(f"a.{suffix}").read_bytes()
    assert chains(next(read(f"a.{suffix}.GZ"))) == chains(document)


def test_a_folder_of_compressed_files():
    files = {"a.txt.gz": b"A", "b.csv.gz": b"text\nB", "c.json.gz": b'{"text": "C"}'}
    save({name: gzip.compress(content) for name, content in files.items()})
    assert [(found.id, found.text) for found in read(".")] == [
        ("a", "A"),
        ("b-2", "B"),
        ("c-1", "C"),
    ]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "gb18030"])
def test_another_encoding(monkeypatch, encoding):
    text = "Zoé left.\r\nRain."
    assert only({"a.txt": text.encode(encoding)}, encoding=encoding).text == text
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode(encoding))))
    assert [found.text for found in read("-", encoding=encoding)] == [text]


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused_at_once(encoding):
    with pytest.raises(EvgraphError, match="no encoding"):
        read([], encoding=encoding)


def test_other_keys_for_the_text_and_the_id():
    record = {"url": "u", "body": "Rain.", "text": "teaser", "id": 7}
    document = only({"a.jsonl": json.dumps(record)}, text_field="body", id_field="url")
    extra = {"url": "u", "input_text": "teaser", "input_id": 7}
    assert document == Document("Rain.", id="u", extra=extra)
    with pytest.raises(EvgraphError, match=r"`content` is missing.*--text-field"):
        list(read("a.jsonl", text_field="content"))


def test_bad_records_and_files_are_named_and_the_rest_read():
    good = b'{"text": "ok"}\n'
    tbf = "#BeginOfDocument x\nbad\n#EndOfDocument\n#BeginOfDocument y\n#EndOfDocument\n"
    save({"a.jsonl": good + b'{"text\n{"text": "\xff"}\n[1]\n' + good, "b.txt": b"\x00"})
    save({"c.jsonl.gz": gzip.compress(good)[:-6], "d.txt.gz": good, "e.tbf": tbf, "f.txt": "F"})
    errors = []
    places = [place for place, _ in read_placed(".", ReadOptions(), errors.append)]
    assert places == [
        "a.jsonl, line 1",
        "a.jsonl, line 5",
        "c.jsonl.gz, line 1",
        "e.tbf, line 4",
        "f.txt",
    ]
    assert [str(error).split(":")[0] for error in errors] == [
        *(f"a.jsonl, line {number}" for number in (2, 3, 4)),
        *("b.txt, line 1", "c.jsonl.gz, line 2", "d.txt.gz, line 1", "e.tbf, line 2"),
    ]


@pytest.mark.parametrize(("format", "bad"), [("tbf", "a"), ("brat", "A"), ("brat", "x" * 300)])
def test_a_document_that_cannot_be_written_is_named_and_the_rest_are(format, bad):
    documents, errors = [marked("[War||]", id=name) for name in ("a", bad, "c")], []
    write(documents, "out", format=format, on_error=errors.append)
    assert [found.id for found in read("out", format=format)] == ["a", "c"]
    assert [f"id {bad!r} cannot" in str(error) for error in errors] == [True]


@pytest.mark.parametrize("format", ["tbf", "brat", "conll", "conllu", "ere", "ace"])
def test_regions_survive_every_format(format):
    text = "Ads.\n\n[War||] ended,\nat last.\n\nMore ads. The end."
    gold = [marked(text, id="a", regions=((6, 25), (37, 45))), marked("Ad.", id="b", regions=())]
    write([*gold, marked("All.", id="c")], "out", format=format)
    first, second, third = read("out", format=format)
    if format == "tbf":
        assert first.regions == gold[0].regions
    else:
        words = ["".join(first.text[start:end].split()) for start, end in first.regions]
        assert words == ["Warended,atlast.", "Theend."]
    assert (second.regions, third.regions) == ((), None)


@pytest.mark.parametrize("content", [b"x" * 200, b"x\n" * 200])
def test_a_record_past_the_limit_is_refused(monkeypatch, content):
    monkeypatch.setattr("evgraph.formats.core.input_file.MAX_CHARACTERS", 100)
    with pytest.raises(EvgraphError, match="limit of 100 characters"):
        only({"a.txt.gz": gzip.compress(content)})


@pytest.mark.parametrize(("suffix", "row"), [("jsonl", '{{"text": "{}"}}\n'), ("csv", '"{}"\n')])
def test_files_are_streamed(suffix, row):
    content = (row.format("text") + row.format("word " * 2000) * 500).encode()
    save({f"a.{suffix}.gz": gzip.compress(content)})
    tracemalloc.start()
    write(read(f"a.{suffix}.gz"), "b.jsonl")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(content) / 5 < Path("b.jsonl").stat().st_size / 5


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        ({"corrections": [{"span": [4, 8]}]}, r"corrections\[0\]: it says nothing"),
        ({"corrections": [{"span": [4, 8], "sameas": [0, 3]}]}, "sameas` is not a known key"),
        ({"corrections": [{"span": [4, 8], "same_as": [9, 12]}]}, "outside the text"),
        ({"corrections": [{"span": [4, 8], "event": False, "type": "A"}]}, "contradicts"),
        ({"gold_parse": {"tokens": [[4, 8], [0, 3]], "sentences": [0]}}, "text order"),
        ({"gold_parse": {"tokens": [[0, 3]], "sentences": []}}, "`sentences`"),
        ({"gold_parse": {"tokens": [[0, 3]], "sentences": [0], "tags": []}}, "`tags`"),
        ({"gold_parse": {"tokens": [[0, 3]], "sentences": [0], "parents": [1]}}, "`parents`"),
        ({"gold_parse": {"tokens": [[0, 3]], "sentences": [0], "trees": ["(S)"]}}, "0 leaves"),
    ],
)
def test_a_bad_layer_is_named(layer, message):
    with pytest.raises(EvgraphError, match=f"line 1.*{message}"):
        only({"a.jsonl": json.dumps({"text": "Lee quit."} | layer)})
