from pathlib import Path

import pytest

from evgraph.document import Document, Mention
from evgraph.errors import EvgraphError
from evgraph.formats import read, write
from tests.formats.samples import only, save, spans
from tests.invented import chain_words, marked

pytestmark = pytest.mark.usefixtures("scratch")

TEXT = "Lee quit. He gave it up and left."
EVENTS = (
    "A1\tRealis E1 Actual\nM1\tNegation E2\nE1\tEnd:T1 Person:T4\nE2\tEnd:T2\t\nE3\tEnd:T3\n"
    "E4\tMove:T3\nT1\tEnd 4 8\tquit\nT2\tEnd 13 17;21 23\tgave up\t\nT3\tEnd 28 32\tleft\n"
    "T4\tPerson 0 3\tLee\n#1\tAnnotatorNotes T1\tsure?\nN1\tReference T4 Wiki:1\tLee\n"
)


def annotated(lines, text=TEXT):
    return only({"a.ann": lines, "a.txt": text})


@pytest.mark.parametrize(
    "links",
    [
        "R1\tCoreference Arg1:E1 Arg2:E2\nR2\tCoreference Arg1:E3 Arg2:E2\t\n",
        "*\tEquiv E1 E2\n*\tEquiv E2 E3\n",
        "*\tAnyName T1 T2 E3\n\n",
        "R1\tsame_as From:T1 To:E3\r\nR2\tAlias Arg1:T2 Arg2:T1\r\n",
    ],
)
def test_events_and_their_chains(links):
    document = annotated(EVENTS + links)
    assert chain_words(document) == [["quit", "gave up", "left"], ["left"]]
    assert [mention.type for mention in document.mentions] == ["End", "End", "End", "Move"]
    assert document.mentions[1].pieces == ((13, 17), (21, 23))
    assert [mention.attributes for mention in document.mentions[:2]] == [
        {"realis": "Actual"},
        {"Negation": "true"},
    ]


@pytest.mark.parametrize("line_end", ["\r\n", "\r", " \n", "\n\n"])
def test_line_ends_change_nothing(line_end):
    assert annotated(EVENTS.replace("\n", line_end)) == annotated(EVENTS)


def test_what_is_not_read_is_reported_once(caplog):
    lines = EVENTS + "T5\tPerson 10 12\tHe\nR1\tAfter Arg1:E1 Arg2:E2\n"
    save({"a.ann": lines, "a.txt": TEXT, "b.ann": lines, "b.txt": TEXT, "visual.conf": ""})
    assert [len(found.chains) for found in read(".")] == [4, 4]
    entities, relations = caplog.messages
    assert "a.ann, line 13 and elsewhere: spans of type Person" in entities
    assert "After relations are not read" in relations


def test_plain_spans_are_events_only_in_a_project_with_no_others():
    lines = "T1\tEnd 4 8\tquit\nT2\tEnd 28 32\tleft\nR1\tCoref Arg1:T1 Arg2:T2\n"
    save({"annotation.conf": "[entities]\nEnd\n[events]\n# none\n\n[attributes]\n"})
    assert chain_words(annotated(lines)) == [["quit", "left"]]
    save({"b.ann": EVENTS})
    assert annotated(lines).mentions == []
    save({"b.ann": "", "annotation.conf": "[events]\n\n<X>=Y\nAttack\n"})
    assert annotated(lines).mentions == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("R1\tCoreference Arg1:E1 Arg2:E9", "no line has the id E9"),
        ("R1\tCoreference Arg1:E1 Arg2:T3", "several events share"),
        ("E1\tEnd:T2", "comes twice"),
        ("E5\tEnd:E1", "not a span"),
        ("T5\tEnd four 8\tquit", "not a line of brat"),
        ("T5\tEnd 5 9\tquit\nE5\tEnd:T5", "says 'quit'"),
    ],
)
def test_a_bad_line_is_named(line, message):
    with pytest.raises(EvgraphError, match=rf"a\.ann, line 13: .*{message}"):
        annotated(EVENTS + line)


def test_what_is_written(caplog):
    mentions = [
        Mention(4, 12, "gave\r\nup", "End Position", "a"),
        Mention(18, 22, "left", chain="a"),
    ]
    document = Document("Lee gave\r\nup, and left.", mentions, id="in/x")
    document.mentions[0].attributes["realis"] = "Actual"
    write([document], "out", format="brat")
    assert Path("out/in_x.ann").read_text().splitlines() == [
        "T1\tEnd_Position 4 8;10 12\tgave up",
        "E1\tEnd_Position:T1",
        "A1\tRealis E1 Actual",
        '#1\tAnnotatorNotes E1\tspellings = {"End_Position": "End Position"}',
        "T2\tUntyped 18 22\tleft",
        "E2\tUntyped:T2",
        "R1\tCoreference Arg1:E1 Arg2:E2",
    ]
    assert "[events]\nEnd_Position\nUntyped\n" in Path("out/annotation.conf").read_text()
    assert "cannot hold the label 'End Position'" in caplog.text
    (back,) = read("out")
    assert (back.text, spans(back)) == (document.text, spans(document))


def test_a_persons_annotations_are_never_overwritten():
    document = annotated(EVENTS)
    with pytest.raises(EvgraphError, match=r"a\.ann: this file exists"):
        write([marked("New.", id="0"), document], ".", format="brat")
    assert sorted(path.name for path in Path().iterdir()) == ["a.ann", "a.txt"]
    assert Path("a.ann").read_text() == EVENTS


def test_an_ann_file_takes_one_document():
    write([marked("Lee [quit|End|a].")], "one.ann")
    assert spans(next(read("one.ann"))) == [(4, 8, "quit")]
    with pytest.raises(EvgraphError, match="--to brat"):
        write([marked("A"), marked("B")], "two.ann")


@pytest.mark.parametrize("start", [4, 5])
def test_offsets_may_count_a_byte_order_mark_or_not(start):
    document = only({"d.ann": f"T1\tQuit {start} {start + 4}\tquit\n", "d.txt": "\ufeffLee quit."})
    assert [document.text[mention.start : mention.end] for mention in document.mentions] == ["quit"]


def test_labels_are_spelt_as_brat_allows_and_come_back():
    document = marked("[A|Life.Die|] [B|Life_Die|] [C|地震|] [D|Décès|]", id="d")
    document.mentions[0].attributes = {"min span": "1,2|3"}
    write([document], "out", format="brat")
    settings = Path("out/annotation.conf").read_text()
    assert "[events]\nDeces\nLife_Die\nLife_Die_\nu5730u9707\n" in settings
    assert "min_span\tArg:<EVENT>, Value:1_2_3\n" in settings
    assert "u5730u9707 | 地震\n" in Path("out/visual.conf").read_text()
    (back,) = read("out")
    assert [m.type for m in back.mentions] == ["Life.Die", "Life_Die", "地震", "Décès"]
    assert back.mentions[0].attributes == document.mentions[0].attributes
    save({"out/d.ann": Path("out/d.ann").read_text().replace("\tDeces", "\tBirth")})
    assert next(read("out")).mentions[3].type == "Birth"  # a person's change
