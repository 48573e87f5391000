"""An earlier result, an input and a protected file all outlive a command that went wrong."""

import gzip
import json
import os
from pathlib import Path

import pytest

import evgraph
from tests.formats.samples import conll, conllu, save

EARLIER = '{"text": "A night of work."}\n'
LINES = "".join(json.dumps({"text": f"Lee {number**5} died."}) + "\n" for number in range(400))
PACKED = gzip.compress(LINES.encode())
INCOMPLETE = {
    "empty.jsonl": "",
    "blank.jsonl": "\ufeff\r\n",
    "empty.json": "[]",
    "empty.csv": "",
    "header.csv": "id,text\n",
    "empty.tbf": "",
    "empty.xlsx": "",
    "cut.jsonl.gz": PACKED[: len(PACKED) // 2],
    "cut.jsonl": LINES[:-9],
    "cut.json": '[{"text": "A."}, {"te',
    "quoted.csv": 'id,text\n1,A.\n2,"B, and\nthen',
    "short.csv": "id,url,text\n1,u,A.\n2,htt",
    "cut.tbf": "#BeginOfDocument a\n#EndOfDocument\n#BeginOfDocument b\n",
    "cut.conll": conll("A -") + conll("B -", name="b")[:-15],
    "cut.conllu": conllu(["1 A X 0 _"], ["# newdoc", "1 B X 0 _"])[:-8],
}


@pytest.mark.parametrize("name", INCOMPLETE)
def test_an_empty_or_cut_input_replaces_nothing(run, name):
    save({name: INCOMPLETE[name], "out.jsonl": EARLIER})
    for inputs in (name, f"story.txt {name}"):
        said = run(f"convert {inputs} -o out.jsonl", status=1)
        assert name in said and "out.jsonl is left as it was" in said
        assert Path("out.jsonl").read_text() == EARLIER


def test_a_new_output_gets_what_can_be_read(run):
    save({name: INCOMPLETE[name] for name in ("cut.jsonl", "empty.jsonl")} | {"empty.txt": ""})
    assert "399 documents done" in run("convert cut.jsonl empty.jsonl -o new.jsonl", status=1)
    assert "nothing was written" in run("convert empty.jsonl -o none.jsonl", status=1)
    assert "Every text is empty" in run("resolve empty.txt -m model -o new.jsonl", status=1)
    assert len(list(evgraph.read("new.jsonl"))) == 399
    assert not Path("none.jsonl").exists()


def test_a_run_that_met_a_cut_is_resumed_on_the_whole_file(run):
    save({"in.jsonl": LINES[:-9], "out.jsonl": EARLIER})
    run("resolve in.jsonl -m model -o out.jsonl", status=1)
    assert Path("out.jsonl").read_text() == EARLIER
    save({"in.jsonl": LINES})
    run("resolve in.jsonl -m model -o out.jsonl --resume")
    assert len(list(evgraph.read("out.jsonl"))) == 400


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("convert story.txt -o", "out.jsonl"),
        ("convert story.txt -o", "out.csv.gz"),
        ("resolve story.txt -m model -o", "out.jsonl"),
        ("resolve story.txt -m model --html", "out.html"),
    ],
)
def test_a_write_protected_file_stays(run, command, name):
    run(f"{command} {name}")
    Path(name).chmod(0o444)
    before = Path(name).stat().st_ino
    assert "write-protected" in run(f"{command} {name}", status=1)
    assert Path(name).stat().st_ino == before


def test_a_file_that_is_read_on_the_side_is_an_input(run):
    save({"a.conllu": conllu(["1 A X 0 _"]), "a.ptb": "(S (X A))", "page.html": "<p>Saved.</p>"})
    assert "also an input" in run("convert a.conllu --to jsonl -o a.ptb", status=1)
    assert Path("a.ptb").read_text() == "(S (X A))"
    assert "not a report" in run("resolve story.txt -m model --html page.html", status=1)


def test_python_does_not_stream_a_file_onto_itself(run):
    before = Path("gold.jsonl").read_bytes()
    Path("link.jsonl").symlink_to("gold.jsonl")
    with pytest.raises(evgraph.EvgraphError, match="also an input"):
        evgraph.write(evgraph.read("link.jsonl", on_error=print), "gold.jsonl", format="csv")
    assert Path("gold.jsonl").read_bytes() == before
    evgraph.write(list(evgraph.read("gold.jsonl"))[:1], "gold.jsonl")
    assert len(list(evgraph.read("gold.jsonl"))) == 1


@pytest.mark.parametrize("name", ["new/a.jsonl", "new/a.ann"])
def test_the_content_reaches_the_disk_before_the_name(run, monkeypatch, name):
    synced = []
    monkeypatch.setattr(
        os, "fsync", lambda file: synced.append((os.fstat(file), Path(name).exists()))
    )
    run(f"convert story.txt -o {name}")
    steps = [(status.st_ino, is_named) for status, is_named in synced]
    assert steps[0] == (Path(name).stat().st_ino, False)
    assert steps[-1] == (Path("new").stat().st_ino, True)


def test_writing_no_documents_from_python_keeps_an_earlier_output(tmp_path):
    evgraph.write([evgraph.Document("kept")], path := tmp_path / "out.jsonl")
    with pytest.raises(evgraph.EvgraphError, match="left as it was"):
        evgraph.write([], path)
    assert "kept" in path.read_text()
