"""Faults that have been reported in public against other coreference and annotation tools."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from evgraph import score
from evgraph.errors import EvgraphError
from evgraph.formats import read, write
from tests.formats.samples import apf, conll, conllu, ere, only, save, spans
from tests.invented import chain_words, marked, trained

pytestmark = pytest.mark.usefixtures("scratch")


def brat(text, offsets, words):
    return only({"a.ann": f"T1\tEvent {offsets}\t{words}\n", "a.txt": text})


def test_crlf_is_two_characters():
    assert spans(brat("Lee quit.\r\nHe left.", "14 18", "left")) == [(14, 18, "left")]
    with pytest.raises(EvgraphError, match="count each CRLF line end as one"):
        brat("Lee quit.\r\nHe left.", "13 17", "left")


@pytest.mark.parametrize("wide", ["😀", "𠮷"])
def test_a_wide_character_counts_once(wide):
    assert spans(brat(f"{wide} Lee quit.", "6 10", "quit")) == [(6, 10, "quit")]
    with pytest.raises(EvgraphError, match="UTF-16"):
        brat(f"{wide} Lee quit.", "7 11", "quit")
    assert spans(trained()(f"{wide} A pilot from Rome died in May.")) == [(20, 24, "died")]


def test_a_byte_order_mark_loses_and_shifts_nothing():
    sentence = ["1 \ufeffLee PROPN 2 _", "2 quit VERB 0 Entity=(e1--1)"]
    document = only({"a.conllu": "\ufeff" + conllu(sentence, sentence)})
    assert document.text == "Lee quit Lee quit"
    assert spans(document) == [(4, 8, "quit"), (13, 17, "quit")]
    tbf = "\ufeff#BeginOfDocument d\nr\td\tE1\t4,8\tquit\tEnd\tActual\n#EndOfDocument\n"
    assert spans(only({"a.tbf": tbf, "d.txt": "Lee quit."})) == [(4, 8, "quit")]


def test_an_ace_span_with_an_accent_in_any_locale():
    words = "Aid/Santé Unie (ASU"
    save({"in/A.apf.xml": "<source_file", "in/A.sgm": "", "in/B.apf.xml": apf("B", (0, 18, words))})
    save({"in/B.sgm": f"<TEXT>{words}) left.</TEXT>"})
    script = "import evgraph; evgraph.write(evgraph.read('in', on_error=print), 'out.jsonl')"
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    locale["PYTHONPATH"] = str(Path(__file__).parents[2])
    run = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | locale, capture_output=True
    )
    assert b"A.apf.xml: broken XML" in run.stdout, run.stderr
    assert [spans(found) for found in read("out.jsonl")] == [[(0, 19, words)]]


def test_ace_offsets_do_not_drift_after_tags_and_escapes():
    source = "<DOC>\n<DOCID> X </DOCID>\n<TEXT>\nA&amp;B\nThe war ended.\n</TEXT>\n</DOC>"
    document = only({"X.apf.xml": apf("X", (18, 20, "war")), "X.sgm": source})
    assert spans(document) == [(18, 21, "war")]


def test_a_chinese_trigger_over_a_line_break():
    anchors = [(2, 4, "袭\n击"), (12, 12, "捕")]
    document = only({"X.apf.xml": apf("X", *anchors), "X.sgm": "军队袭\n击了村庄。三人被捕。"})
    assert spans(document) == [(2, 5, "袭\n击"), (12, 13, "捕")]
    write([document], "out.ann")
    assert spans(next(read("out.ann"))) == spans(document)


def test_the_end_of_a_conll_span_is_inclusive():
    document = only({"a.conll": conll("The (1", "raid 1)", "ended (2)")})
    assert spans(document) == [(0, 8, "The raid"), (9, 14, "ended")]


def test_repeated_spans_are_named_and_written_once(caplog):
    document = only({"a.conll": conll(*(f"{word} (1)|(2)" for word in "abcdefghijk"))})
    assert len(document.mentions) == 22
    write([document], "b.conll")
    reading, writing = caplog.messages
    assert all(
        "'a' at 0,1" in message and "'k' at 20,21" in message for message in (reading, writing)
    )
    assert chain_words(next(read("b.conll"))) == [list("abcdefghijk")]


def test_a_perfect_answer_without_links_gets_the_official_figures():
    document = marked("Lee [quit|End|a] and [died|Die|b].", id="d")
    figures = score([document], [document]).to_dict()["coref"]
    assert figures == {
        "muc": 0,
        "bcub": 100,
        "ceafe": 100,
        "ceafm": 100,
        "blanc": 100,
        "average": 75,
    }


def test_forty_double_tags_are_scored_against_themselves():
    words = (f"[killed|conflict.attack.a{n // 2}|life.die.d{n // 2}]" for n in range(40))
    source, annotation = ere("d", " ".join(words))
    document = only({"d.rich_ere.xml": annotation, "d.txt": source})
    assert len(document.mentions) == 80
    assert score([document], [document]).average == 100


def test_hoppers_nuggets_and_source_are_one_document(caplog):
    source, hoppers = ere("d1", "We [met|contact.meet.a] to [talk|contact.meet.a].")
    nuggets = hoppers.replace('<hoppers><hopper id="h-a">', "").replace("</hopper></hoppers>", "")
    save({"event_hopper/d1.event_hoppers.xml": hoppers, "source/d1.txt": source})
    save({"event_nugget/d1.event_nuggets.xml": nuggets})
    assert [(found.id, chain_words(found)) for found in read(".")] == [("d1", [["met", "talk"]])]
    assert [mention.chain for mention in next(read("event_nugget")).mentions] == [None, None]
    assert not caplog.messages


def test_a_long_document_is_handled_to_its_end():
    filler = "Prices are high in the city. " * 1000
    text = f"A pilot from Rome died in May. {filler}Rebels attacked a village near Oslo."
    assert [mention.text for mention in trained()(text).mentions] == ["died", "attacked"]


def test_tiny_documents():
    save({"a.txt": "Hello", "b.txt": ""})
    write(trained().pipe(read(".")), "out.tbf")
    assert Path("out.tbf").read_text() == "".join(
        f"#BeginOfDocument {name}\n#EndOfDocument\n" for name in "ab"
    )


def test_mentions_in_pieces_and_in_themselves():
    def mentions(*marks):
        rows = [f"{n} {'abcd'[n - 1]} X 0 Entity={mark}" for n, mark in enumerate(marks, 1)]
        return only({"a.conllu": conllu(rows)}).mentions

    (gapped,) = mentions("(e1[1/2]--1)", "", "(e1[2/2]--1", "e1[2/2])")
    assert (gapped.text, gapped.pieces) == ("a c d", ((0, 1), (4, 7)))
    assert [mention.text for mention in mentions("(e1--1", "(e1--1", "e1)", "e1)")] == [
        "a b c d",
        "b c",
    ]
