"""What a mention says, through each format that has a place for it."""

import csv
import json
import tarfile
from datetime import date
from pathlib import Path

import pytest

from evgraph import Argument, Document, Mention, read, score, write
from tests.formats.samples import apf, only

pytestmark = pytest.mark.usefixtures("scratch")

TEXT = "Police held Lee and Kim on Monday. He may be freed."


def filled(role, words, value=None):
    return Argument(role, start := TEXT.index(words), start + len(words), words, value)


def story():
    held = Mention(7, 11, "held", "Justice_Arrest-Jail", "a", event="e1", salience=1.0)
    held.attributes = {"status": "happened"}
    held.arguments = [
        filled("agent", "Police"),
        filled("patient", "Lee"),
        filled("patient", "Kim"),
        filled("time", "Monday", "2024-03-04"),
    ]
    freed = Mention(45, 50, "freed", "Justice_Release-Parole", "b")
    freed.attributes, freed.arguments = {"status": "uncertain"}, [filled("Arg1", "He")]
    return Document(TEXT, [held, freed], id="d", date=date(2024, 3, 5))


def said(document):
    return [(mention.text, mention.type, mention.realis) for mention in document.mentions]


@pytest.mark.parametrize("format", ["jsonl", "brat", "ere", "ace", "tbf"])
def test_there_and_back(format):
    write([story()], "out", format=format)
    (back,) = read("out", format=format)
    assert said(back) == [
        ("held", "Justice_Arrest-Jail", "Actual"),
        ("freed", "Justice_Release-Parole", "Other"),
    ]
    wanted = [None if format == "tbf" else mention.arguments for mention in story().mentions]
    assert [mention.arguments for mention in back.mentions] == wanted
    assert score([story()], [back]).nugget == score([story()], [story()]).nugget


def test_a_table_of_events_has_a_column_for_each():
    write([story()], "a.events.csv")
    first, second = csv.DictReader(Path("a.events.csv").read_text("utf-8-sig").splitlines())
    wanted = {"event": "e1", "status": "happened", "date": "2024-03-04", "place": ""}
    wanted |= {"agent": "Police", "patient": "Lee; Kim", "first_reported": "2024-03-05"}
    assert {key: first[key] for key in wanted} == wanted
    assert (second["event"], second["status"]) == ("d:b", "uncertain")


def test_a_table_of_mentions_has_a_column_for_each():
    document = story()
    document.extra["place"] = "Desk 4"
    write([document], "a.csv")
    first, second = csv.DictReader(Path("a.csv").read_text("utf-8-sig").splitlines())
    wanted = {"date": "2024-03-05", "status": "happened", "agent": "Police", "event": "e1"}
    wanted |= {"patient": "Lee; Kim", "time": "2024-03-04", "place": "", "input_place": "Desk 4"}
    assert {key: first[key] for key in wanted} == wanted
    assert (first["salience"], second["other_arguments"]) == ("1.0", "Arg1: He")


def test_brat_roles_may_be_numbered_or_hold_an_event():
    lines = (
        "T1\tHold 7 11\theld\nT2\tPerson 12 15\tLee\nT3\tPerson 20 23\tKim\nT4\tFree 45 50\tfreed\n"
        "E1\tHold:T1 Theme:T2 Theme2:T3 \nE2\tFree:T4 Cause:E1\n"
    )
    assert [mention.arguments for mention in only({"a.ann": lines, "a.txt": TEXT}).mentions] == [
        [filled("Theme", "Lee"), filled("Theme", "Kim")],
        [filled("Cause", "held")],
    ]


def test_casie(caplog):
    def span(words, shift=0):
        start = TEXT.index(words) + shift
        return {"startOffset": start, "endOffset": start + len(words), "text": words}

    fillers = [span("Lee", 1), span("Kim", 20)]
    event = {"nugget": span("held"), "subtype": "Ransom"}
    event["argument"] = [filler | {"role": {"type": "Victim"}} for filler in fillers]
    article = {"content": TEXT, "info": {"date": "2018_09_4"}}
    document = only(
        {"a.json": json.dumps(article | {"cyberevent": {"hopper": [{"events": [event]}]}})}
    )
    assert document.mentions[0].arguments == [filled("Victim", "Lee")]
    assert document.date == date(2018, 9, 4)
    assert "skipped the argument 'Kim'" in caplog.text


def test_rich_ere(caplog):
    annotation = """<deft_ere doc_id="d"><entities><entity id="e">
     <entity_mention id="m1" noun_type="NAM" offset="14" length="3">
      <mention_text>kim</mention_text></entity_mention>
     <entity_mention id="m2" noun_type="PRO" offset="19" length="1">
      <mention_text>I</mention_text></entity_mention></entity></entities>
     <fillers><filler id="f" offset="26" length="5" nom_time="2015-01-02">today</filler></fillers>
     <hoppers><hopper><event_mention id="em"><trigger offset="21" length="4">quit</trigger>
      <em_arg entity_mention_id="m2" role="person"/><em_arg filler_id="f" role="time"/>
      <em_arg entity_mention_id="m1" role="entity" realis="false"/>
      <em_arg entity_mention_id="gone" role="place"/>
     </event_mention></hopper></hoppers></deft_ere>"""
    document = only({"d.rich_ere.xml": annotation, "d.txt": '<post author="kim">I quit today.'})
    assert document.mentions[0].arguments == [
        Argument("person", 19, 20, "I", "kim"),
        Argument("time", 26, 31, "today", "2015-01-02"),
        Argument("entity", 14, 17, "   ", "kim", extra={"realis": "false"}),
    ]
    assert "argument gone" in caplog.text


def test_ace():
    def words(start, text):
        return f'<charseq START="{start}" END="{start + len(text) - 1}">{text}</charseq>'

    entity = (
        f'<entity><entity_mention ID="m1" TYPE="NAM"><head>{words(12, "Lee")}</head>'
        '</entity_mention><entity_mention ID="m2" TYPE="PRO"/></entity><event '
        'MODALITY="Other" POLARITY="Positive" GENERICITY="Specific" '
    )
    argument = (
        f'</anchor><event_mention_argument REFID="m2" ROLE="Person"><extent>{words(35, "He")}'
    )
    annotation = apf("d", (45, 49, "freed")).replace("<event ", entity)
    annotation = annotation.replace("</anchor>", f"{argument}</extent></event_mention_argument>")
    (mention,) = only({"d.apf.xml": annotation, "d.sgm": f"<DOC>{TEXT}</DOC>"}).mentions
    assert (mention.realis, mention.arguments) == ("Other", [filled("Person", "He", "Lee")])


@pytest.mark.parametrize(
    ("corpus", "mentions", "arguments"), [("news", 3785, 5464), ("gvc", 977, 0)]
)
def test_the_corpora_of_whole_articles(shared, corpus, mentions, arguments, caplog):
    with tarfile.open(shared / "corpora" / f"{corpus}.tar.xz") as archive:
        Path("dev.jsonl").write_bytes(archive.extractfile(f"{corpus}/dev.jsonl").read())
    documents = list(read("dev.jsonl"))
    found = [mention for document in documents for mention in document.mentions]
    assert (len(found), sum(len(m.arguments or ()) for m in found)) == (mentions, arguments)
    assert all(document.extra.keys() <= {"topic"} for document in documents)
    assert not any(mention.extra for mention in found) and not caplog.messages
    write(documents, "again.jsonl")
    assert list(read("again.jsonl")) == documents
