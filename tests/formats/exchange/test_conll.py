from pathlib import Path

import pytest

from evgraph.document import Document, Mention
from evgraph.errors import EvgraphError
from evgraph.formats import read, write
from tests.formats.samples import conll, only, save
from tests.invented import chain_words, marked

pytestmark = pytest.mark.usefixtures("scratch")

PART = """#begin document (nw/x/01); part 000
nw/x/01  0  0  Ana    NNP  (TOP(S(NP*  -     -   -  -  (PERSON*  (ARG0*  (1
nw/x/01  0  1  Lee    NNP  *)          -     -   -  -  *)        *)      1)
nw/x/01  0  2  quit   VBD  (VP*)))     quit  01  -  -  *         (V*)    (2)

nw/x/01  0  0  Lee    NNP  (TOP(NP(NP(NP*  -  -  -  -  (PERSON)  (2|(1
nw/x/01  0  1  's     POS  *)              -  -  -  -  *         1)
nw/x/01  0  2  move   NN   *)              -  -  -  -  *         -
nw/x/01  0  3  to     IN   (PP*            -  -  -  -  *         -
nw/x/01  0  4  Oslo   NNP  (NP*))          -  -  -  -  (GPE)     (3)|2)
nw/x/01  0  5  -RRB-  -RRB-  *))           -  -  -  -  *         -

#end document
"""


def test_trees_named_entities_heads_and_event_chains():
    document = only({"a.v4_gold_conll": PART})
    text, parse = document.text, document.gold_parse
    assert text == "Ana Lee quit\nLee 's move to Oslo )"
    assert parse.trees[0] == "(TOP (S (NP (NNP Ana) (NNP Lee)) (VP (VBD quit))))"
    assert parse.entities == ((0, 7, "PERSON"), (13, 16, "PERSON"), (28, 32, "GPE"))
    assert [
        (mention.text, text[slice(*mention.head)], mention.type) for mention in document.mentions
    ] == [
        ("Ana Lee", "Lee", "object"),
        ("quit", "quit", "event"),
        ("Lee 's", "Lee", "object"),
        ("Lee 's move to Oslo", "move", "event"),
        ("Oslo", "Oslo", "object"),
    ]


def test_parts_are_documents_and_survive_writing():
    save({"a.conll": PART + PART.replace("part 000", "part 001")})
    documents = list(read("a.conll"))
    assert [found.id for found in documents] == ["nw/x/01", "nw/x/01_part_001"]
    write(documents, "b.conll")
    assert "#begin document (nw/x/01); part 001\n" in Path("b.conll").read_text()
    assert list(read("b.conll")) == documents


def test_a_file_with_three_columns():
    rows = (
        "# begin document \n0\tThe\t(event-1\n1\traid\tevent-1)\n2\tit\t(event-1)\n# end document"
    )
    document = only({"a.conll": rows})
    assert (document.id, chain_words(document)) == ("a", [["The raid", "it"]])


def test_a_trigger_that_is_part_of_a_word_becomes_a_token():
    write([marked("A counter[attack||a]! 军[袭击||a]。")], "a.conll")
    (back,) = read("a.conll")
    assert (back.text, chain_words(back)) == (
        "A counter attack !\n军 袭 击 。",
        [["attack", "袭 击"]],
    )


def test_what_the_format_cannot_hold_is_named(caplog):
    mentions = [Mention(0, 3, "a b", chain="x"), Mention(2, 5, "b c", chain="x")]
    mentions.append(Mention(4, 9, "c e", pieces=((4, 5), (8, 9))))
    write([Document("a b c d e", mentions)], "a.conll")
    assert chain_words(next(read("a.conll"))) == [["a b"], ["c d e"]]
    assert "no pieces: 'c e' at 4,9" in caplog.messages[0]
    assert "same chain: 'b c' at 2,5" in caplog.messages[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (conll("The (1", "raid -"), "line 2: the mention 1 opens"),
        (conll("The -", "raid 1)"), "line 3: the mention 1 closes"),
        (conll("The -", "raid 1"), "line 3: '1' is not coreference"),
        (conll("The -", "raid"), "line 3: this row has 4 columns"),
        (conll("[WORD] -"), "skeleton"),
        (PART.replace("#end document", ""), "never ends"),
        (PART.replace("(VP*)))", "(VP*))"), "line 2: the tree's brackets"),
        (PART.replace("(GPE)", "(GPE*"), "line 10: a named entity opens"),
    ],
)
def test_a_bad_document_is_named_and_the_next_read(content, message):
    save({"a.conll": content + conll("Rain -", name="next")})
    with pytest.raises(EvgraphError, match=message):
        list(read("a.conll"))
    assert [found.id for found in read("a.conll", on_error=print)] == ["next"]


WORDS = [("A", "(4"), ("#big", ""), ("fire", "4)"), ("hit", ""), ("it", "(4)"), ("#", "")]


@pytest.mark.parametrize(
    "layout",
    [
        "d\t0\t{n}\t{word}" + "\t_" * 8 + "\t{mark}",  # LitBank
        "d\t0\t{n}\t{word}\t{mark}",
        "{word}\t{mark}",
        "{word} {dash}",
        "{n}\t{word}\t{dash}\t",
        "d\t{n}\t{word}\tX\t{dash}",
        "{n}\t{word}" + "\t_" * 14 + "\t{dash}",  # SemEval-2010
        "d 0 {n} {word} - * - - - - *\t{dash}",  # a system's column added to the key's
    ],
)
def test_layouts_keep_every_word(layout):
    rows = [
        layout.format(n=number, word=word, mark=mark, dash=mark or "-")
        for number, (word, mark) in enumerate(WORDS, 1)
    ]
    plain = [layout.format(n=n, word=word, mark="", dash="-") for n, word in enumerate(["So", "."])]
    lines = ["#begin document d", "# a comment", *rows, "", *plain, "", "#end document"]
    document = only({"a.conll": "\r\n".join(lines)})
    assert document.text == "A #big fire hit it #\nSo ."
    assert chain_words(document) == [["A #big fire", "it"]]


def test_a_word_with_a_space_and_a_number_inside_a_mention():
    rows = "#begin document\n0\tThe\t(12\n1\t10 000\t12|(3)\n2\tdead\t12)\n#end document"
    assert chain_words(only({"a.conll": rows})) == [["The 10 000 dead"], ["10 000"]]


@pytest.mark.parametrize(
    "heading",
    [
        "#begin document (d); part 1",
        "# begin document ",
        "#begin document d.txt",
        "#begin document (d);",
    ],
)
def test_the_line_by_which_the_scorer_pairs_documents_is_kept(heading):
    write([only({"a.conll": f"{heading}\nIt (1)\n#end document"})], "a.jsonl")
    write(documents := list(read("a.jsonl")), "b.conll")
    assert Path("b.conll").read_text().startswith(f"{heading}\n")
    documents[0].id = "other"
    write(documents, "c.conll")
    assert "(other)" in Path("c.conll").read_text() or not heading.split()[-1].strip("document")


def test_a_chinese_head_follows_its_clause():
    words = [("警方", "NN", "(1"), ("调查", "VV", "-"), ("的", "DEC", "-"), ("火灾", "NN", "1)")]
    document = only({"a.conll": conll(*(f"{w} {tag} * - - - - * {m}" for w, tag, m in words))})
    assert document.text[slice(*document.mentions[0].head)] == "火灾"
