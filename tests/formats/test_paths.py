"""What `read` and `write` make of files, folders, lists and the standard streams."""

import io

import pytest

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.formats import read, write


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def test_text_is_kept_exactly(tmp_path):
    make(tmp_path, {"story": "\ufeffA\r\n\ufeffB\rC\u2028".encode(), "empty.TXT": b""})
    assert list(read(["story", "empty.TXT"])) == [
        Document("A\r\n\ufeffB\rC\u2028", id="story"),
        Document("", id="empty"),
    ]


def test_a_folder(tmp_path, caplog):
    ignored = [".hidden.txt", ".git/x.txt", "README.md", "LICENSEDATA.TXT", "a.png", "b.png"]
    make(tmp_path / "in", dict.fromkeys(ignored, b"\xff"))
    make(tmp_path / "in", {"z.md": b"z", "b/x.txt": b"2", "a/x.txt": b"1", "license-row.txt": b"3"})
    (tmp_path / "in" / "a" / "loop").symlink_to(tmp_path / "in")
    assert [(document.id, document.text) for document in read("in")] == [
        ("in/a/x.txt", "1"),
        ("in/b/x.txt", "2"),
        ("license-row", "3"),
        ("z", "z"),
    ]
    assert caplog.messages == ["in: skipped 2 files of no known format, such as a.png"]


def test_a_format_picks_a_folders_files_or_overrides_their_names(tmp_path):
    make(tmp_path, {"mixed/a.txt": b"a", "mixed/b.jsonl": b'{"text": "b"}', "odd/c.story": b"c"})
    assert [document.text for document in read("mixed", format="jsonl")] == ["b"]
    assert [document.text for document in read("odd", format="text")] == ["c"]


def test_a_repeated_id_is_reported(tmp_path, caplog):
    make(tmp_path, {"a.txt": b"", "b.jsonl": b'{"id": "a", "text": ""}'})
    assert len(list(read("."))) == 2
    assert caplog.messages == ["b.jsonl: an earlier document also has the id 'a'"]


def test_a_list(tmp_path):
    make(tmp_path, {"c/1/a.txt": b"1", "c/2/a.txt": b"2", "c/2/b.txt": b"b"})
    make(tmp_path, {"l/dev.list": b"b.txt \r\n\r\n2/a.txt", "l/vague.list": b"a.txt"})
    assert [document.text for document in read("l/dev.list", root="c")] == ["b", "2"]
    with pytest.raises(EvgraphError, match=r"line 1: there is no file b\.txt.*--root"):
        read("l/dev.list")
    with pytest.raises(EvgraphError, match=r"could be c/1/a\.txt or c/2/a\.txt"):
        read("l/vague.list", root="c")


@pytest.mark.parametrize(
    ("content", "format", "texts"),
    [
        (b"{Title}\r\nRain.", None, ["{Title}\r\nRain."]),
        (b"", None, [""]),
        (b'\n{"text": "a"}\n{"text": "b"}\n', None, ["a", "b"]),
        (b'{"text": "a"}', "text", ['{"text": "a"}']),
    ],
)
def test_standard_input(monkeypatch, content, format, texts):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert [document.text for document in read("-", format=format)] == texts


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("gone.txt", {}, "gone.txt: there is no such file"),
        ("empty", {}, "holds no documents"),
        ("a.pdf", {}, "--from"),
        ("", {}, "path is empty"),
        ("a.txt", {"format": "doc"}, "no format 'doc'"),
        ("a.txt", {"sources": "gone"}, "--sources"),
    ],
)
def test_paths_are_checked_before_anything_is_read(tmp_path, name, options, message):
    make(tmp_path, {"a.txt": b"", "a.pdf": b"", "empty/.keep": b""})
    with pytest.raises(EvgraphError, match=message):
        read(["a.txt", name], **options)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_refused(tmp_path, encoding):
    make(tmp_path, {"a.txt": "Rain.\nZoé left.".encode(encoding)})
    with pytest.raises(EvgraphError, match=r"a\.txt, line \d: this is not UTF-8"):
        list(read("a.txt"))


def test_standard_output(capsys):
    write([Document("é")], "-")
    assert capsys.readouterr().out == '{"text": "é"}\n'


def test_a_failure_leaves_the_old_output(tmp_path):
    make(tmp_path, {"in.jsonl": b'{"text": "a"}\n{', "out.jsonl": b"old"})
    with pytest.raises(EvgraphError, match="line 2"):
        write(read("in.jsonl"), "out.jsonl")
    assert (tmp_path / "out.jsonl").read_bytes() == b"old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("o.xlsx", "--to"), ("o.json", "--to"), (".", "a folder"), ("a/o.tbf", "cannot be written")],
)
def test_a_bad_output_is_refused_before_any_work(tmp_path, name, message):
    make(tmp_path, {"a": b""})
    documents = iter([Document("")])
    with pytest.raises(EvgraphError, match=message):
        write(documents, name)
    assert list(documents) == [Document("")]
