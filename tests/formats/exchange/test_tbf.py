from pathlib import Path

import pytest

from evgraph.document import Document, Mention
from evgraph.errors import EvgraphError
from evgraph.formats import read, write

TEXT = "Ana resigned.\r\nShe gave it up."
TBF = """#BeginOfDocument d1
evgraph\td1\tE2\t19,23;27,29\tgave up\tEnd-Position\tOther
evgraph\td1\tE1\t4,12\tresigned\tEnd-Position\tActual
evgraph\td1\tE3\t4,12\tresigned\tNOT_ANNOTATED\tNOT_ANNOTATED
@Coreference\tC1\tE2,E1
#EndOfDocument
"""
MENTIONS = [
    Mention(
        19,
        29,
        "gave up",
        "End-Position",
        "0",
        id="E2",
        pieces=((19, 23), (27, 29)),
        attributes={"realis": "Other"},
    ),
    Mention(4, 12, "resigned", "End-Position", "0", id="E1", attributes={"realis": "Actual"}),
    Mention(4, 12, "resigned", None, "1", id="E3"),
]


def saved(folder, content=TBF):
    (folder / "run.tbf").write_bytes(content.encode())
    return folder / "run.tbf"


@pytest.mark.parametrize("content", [TBF, "\ufeff" + TBF.replace("\n", "\r\n\r\n# note\r\n")])
def test_without_sources_the_document_is_a_skeleton(tmp_path, content):
    text = "    resigned       gave    up"
    assert list(read(saved(tmp_path, content))) == [
        Document(text, MENTIONS, id="d1", skeleton=True)
    ]


def test_sources_are_read_and_checked(tmp_path):
    texts = tmp_path / "texts"
    texts.mkdir()
    with pytest.raises(EvgraphError, match=r"d1\.txt is not in"):
        list(read(saved(tmp_path), sources=texts))
    (texts / "d1.txt").write_bytes(TEXT.encode())
    expected = [Document(TEXT, MENTIONS, id="d1")]
    assert list(read(saved(tmp_path), sources=texts)) == list(read(saved(texts))) == expected
    with pytest.raises(EvgraphError, match=r"line 2.*CRLF"):
        list(read(saved(texts, TBF.replace("19,23;27,29", "18,22;26,28"))))


def test_an_id_does_not_lead_out_of_the_folder(tmp_path):
    (tmp_path / "d1.txt").write_bytes(TEXT.encode())
    (tmp_path / "runs").mkdir()
    (document,) = read(saved(tmp_path / "runs", TBF.replace("d1", "../d1")))
    assert document.skeleton


@pytest.mark.parametrize(
    "content",
    [TBF, TBF.replace("19,23;27,29", "t4,t6").replace("4,12", "t1")],
    ids=["characters", "tokens"],
)
def test_there_and_back_through_json_lines(tmp_path, content):
    write(read(saved(tmp_path, content)), tmp_path / "run.jsonl")
    write(read(tmp_path / "run.jsonl"), tmp_path / "back.tbf")
    assert (tmp_path / "back.tbf").read_bytes().decode() == content


def test_awkward_mentions_make_valid_lines(tmp_path):
    text = "shut\n\tdown"
    mentions = [Mention(0, 10, text, chain="a b", id="x,y"), Mention(0, 4, chain="a b")]
    write([Document(text, mentions, id="d"), Document("", [], id="e")], tmp_path / "out.tbf")
    assert (tmp_path / "out.tbf").read_text().splitlines() == [
        "#BeginOfDocument d",
        "evgraph\td\tE1\t0,10\tshut  down\tNOT_ANNOTATED\tNOT_ANNOTATED",
        "evgraph\td\tE2\t0,4\tshut\tNOT_ANNOTATED\tNOT_ANNOTATED",
        "@Coreference\tC1\tE1,E2",
        "#EndOfDocument",
        "#BeginOfDocument e",
        "#EndOfDocument",
    ]


@pytest.mark.parametrize("ids", [["a", "a"], ["a\nb"]])
def test_ids_that_tbf_cannot_hold_are_refused(tmp_path, ids):
    with pytest.raises(EvgraphError, match="cannot be written to TBF"):
        write([Document("", [], id=name) for name in ids], tmp_path / "out.tbf")


def test_unknown_chain_members_are_reported(tmp_path, caplog):
    (document,) = read(saved(tmp_path, TBF.replace("E2,E1", "E2, E1,E9")))
    assert document.mentions == MENTIONS
    assert "E9" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("#EndOfDocument\n", "", "line 1.*never ends"),
        ("#EndOfDocument\n", TBF, "line 1.*never ends"),
        ("#EndOfDocument\n", "#EndOfDocument\n" + TBF, "line 7.*comes twice"),
        ("#BeginOfDocument d1\n", "", "line 1.*outside any document"),
        ("\tOther", "", "line 2.*7 fields"),
        ("E3", "E1", "line 4.*comes twice"),
        ("E2,E1", "E2,E1\n@Coreference\tC2\tE1,E3", "line 6.*another chain"),
        ("\tC1\t", " C1 ", "line 5.*not a valid chain"),
        ("19,23;", "19,28;", "line 2.*overlap"),
        ("19,23;", "19,19;", "line 2.*covers nothing"),
        ("19,23;", "19-23;", "line 2.*not a span"),
        ("27,29", "27,99999999999", "line 2.*beyond the limit"),
    ],
)
def test_a_malformed_file_is_refused(tmp_path, old, new, message):
    with pytest.raises(EvgraphError, match=message):
        list(read(saved(tmp_path, TBF.replace(old, new))))


def test_a_folder_gives_a_text_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.tbf").write_text("#BeginOfDocument d\n#EndOfDocument\n")
    for name in ("d.txt", "e.txt"):
        Path(name).write_text("Calm.")
    assert [(found.id, found.mentions) for found in read(".")] == [("d", []), ("e", None)]
