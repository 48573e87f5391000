from pathlib import Path

import conllu as library
import pytest

from evgraph import score
from evgraph.errors import EvgraphError
from evgraph.formats import read, write
from tests.formats.samples import conllu, only, save
from tests.invented import marked

pytestmark = pytest.mark.usefixtures("scratch")

STORY = conllu(
    [
        "# newdoc id = d1",
        "# global.Entity = GRP-etype-infstat",
        "1 Kim's PROPN 2 Entity=(1-event-new(2-person-new)",
        "2 raid NOUN 3 Entity=1)",
        "3 failed VERB 0 Entity=(3-abstract)|SpaceAfter=No",
        "4 . PUNCT 3 _",
    ],
    [
        "# newpar",
        "1 That PRON 4 Entity=(3-abstract)",
        "2-3 didn't _ _ _",
        "2 did AUX 4 _",
        "3 n't PART 4 _",
        "4 stop VERB 0 _",
        "4.1 _ _ _ Entity=(2-person)",
        "5 her PRON 4 Entity=(2-person)",
    ],
)
TREES = (
    "(ROOT\n  (S (NP (NNP Kim's) (NN raid))\n (VBD failed) (. .)))\n\n(ROOT (S"
    + " (X x)" * 5
    + "))"
)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_words_syntax_and_mentions(caplog, line_end):
    save({"d.conllu": STORY.replace("\n", line_end), "d.ptb": TREES.replace("\n", "\r\n")})
    (document,) = read(".")
    text, parse = document.text, document.gold_parse
    assert (document.id, text) == ("d1", "Kim's raid failed.\n\nThat didn't stop her")
    assert [text[a:b] for a, b in parse.tokens[4:]] == ["That", "did", "n't", "stop", "her"]
    assert (parse.sentences, parse.parents) == ((0, 4), (1, 2, 2, 2, 7, 7, 7, 7, 7))
    assert parse.trees[0] == "(ROOT (S (NP (NNP Kim's) (NN raid)) (VBD failed) (. .)))"
    assert [(m.text, text[slice(*m.head)], m.type, m.chain) for m in document.mentions] == [
        ("Kim's", "Kim's", "object", "2"),
        ("Kim's raid", "raid", "object", "1"),  # typed `event`, but alone
        ("failed", "failed", "event", "3"),
        ("That", "That", "event", "3"),
        ("her", "her", "object", "2"),
    ]
    assert document.mentions[1].attributes == {"entity_type": "event", "infstat": "new"}
    assert caplog.messages == ["d.conllu: skipped mentions with no text on line 14"]


def test_event_chains_are_scored_by_head_word():
    gold = only({"d.conllu": STORY})
    system = marked(
        "Kim's raid [failed|event|a].\n\n[That|event|a] didn't stop [her|event|b]", id="d1"
    )
    scores = score([gold], [system], match="head", singletons=False, types=["event"])
    assert scores.conll == 100
    assert scores.trigger.f1 == 100


def test_a_stated_head_counts_empty_nodes():
    rows = [
        "1 the DET 2 Entity=(e1--3",
        "1.1 _ _ _ _",
        "2 war NOUN 3 _",
        "3 ended VERB 0 Entity=e1)",
    ]
    assert only({"d.conllu": conllu(rows)}).mentions[0].head == (4, 7)


def test_a_fused_token_keeps_its_spelling_there_and_back():
    rows = ["1-2 du _ _ _", "1 de ADP 3 _", "2 le DET 3 _", "3 vol NOUN 0 Entity=(e1--1)"]
    document = only({"d.conllu": conllu(rows)})
    assert (document.text, document.gold_parse.tokens) == ("du vol", ((0, 2), (0, 2), (3, 6)))
    write([document], "out.conllu")
    assert next(read("out.conllu")).gold_parse == document.gold_parse


def test_a_treebank_with_no_entities_is_not_annotated():
    assert only({"d.conllu": conllu(["1 Rain NOUN 0 _"])}).mentions is None


def test_every_mention_is_written_with_a_head():
    parsed = only({"d.conllu": STORY})
    parsed.mentions[1].head = None
    write([parsed, marked("Lee [gave up||].")], "out.conllu")
    assert "(d1.e2-event-2-" in Path("out.conllu").read_text()
    assert "(document%2D2.e1-event-1-" in Path("out.conllu").read_text()


def test_the_library_reads_what_is_written():
    write([marked("The [raid|Attack|a] ended. [It|Attack|a] was\nshort.", id="d 1")], "out.conllu")
    first, second = library.parse(Path("out.conllu").read_text())
    assert first.metadata["global.Entity"] == "eid-etype-head-other"
    assert [word["form"] for word in first] == ["The", "raid", "ended", "."]
    assert first[1]["misc"] == {"Entity": "(d%201.e1-event-1-evgraph_type:Attack)"}
    assert second[1]["misc"] == {"SpacesAfter": r"\n"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Entity=1)", "_", "line 3: the mention 1 opens here"),
        ("Entity=1)", "Entity=7)", "line 4: the mention 7 closes"),
        ("(1-event", "(1[2/2]-event", r"line 3: the piece 1\[2/2\] follows no"),
        ("\tPUNCT\t", " PUNCT ", "line 6: this is not a row"),
        ("PUNCT\t_\t_\t3", "PUNCT\t_\t_\t9", "line 3: the head of word 4"),
        ("\n# newpar\n", "", "line 3: this sentence's words are not numbered"),
    ],
)
def test_a_bad_document_is_named_and_the_next_read(old, new, message):
    save({"d.conllu": STORY.replace(old, new) + STORY.replace("d1", "d2")})
    errors = []
    assert [found.id for found in read("d.conllu", on_error=errors.append)] == ["d2"]
    with pytest.raises(EvgraphError, match=message):
        raise errors[0]


@pytest.mark.parametrize(
    ("trees", "message"),
    [
        (TREES.replace(" (X x)", "", 1), "5 words, but its tree has 4"),
        (TREES.split("\n\n")[0], "fewer trees"),
        (TREES + "\n(X x)", "more trees"),
        (TREES.replace("(X x)", "(X x) y", 1), "bare word"),
        (TREES[:-1], "never closes"),
    ],
)
def test_trees_must_fit_the_sentences(trees, message):
    with pytest.raises(EvgraphError, match=message):
        only({"d.conllu": STORY, "d.ptb": trees})


def rows(*words):
    """Words and their last columns, as one sentence."""
    return (
        "".join(
            f"{n}\t{form}" + "\t_" * 7 + f"\t{misc}\n" for n, (form, misc) in enumerate(words, 1)
        )
        + "\n"
    )


@pytest.mark.parametrize("space", ["\xa0", "\u3000", "\u2009", "\x85", " "])
def test_white_space_written_as_itself_parts_words(space):
    document = only({"a.conllu": rows(("Ten", f"SpacesAfter={space}"), ("left", "_"))})
    assert document.text == f"Ten{space}left"


def test_sentences_that_were_parsed_apart_are_not_glued():
    content = "".join(rows((word, "SpaceAfter=No")) for word in ("Fire", "Rain", "火", "雨"))
    assert only({"a.conll": content}).text == "Fire Rain火雨"


@pytest.mark.parametrize("header", ["", "# global.Entity = entity-GRP-identity\n"])
def test_older_gum(header):
    marks = ["(event-1-Big_fire", "event-1-Big_fire)", "(event-2)", "(event-1-Big_fire)"]
    words = zip(["The", "fire", "rain", "it"], (f"Entity={mark}" for mark in marks), strict=True)
    document = only({"a.conllu": f"# newdoc_id = g\n{header}{rows(*words)}"})
    assert [[(m.text, m.type) for m in chain] for chain in document.chains] == [
        [("The fire", "event"), ("it", "event")],
        [("rain", "object")],
    ]
    assert document.id == "g"


def test_corefuds_first_notation_is_named():
    with pytest.raises(EvgraphError, match="CorefUD 0"):
        only({"a.conllu": rows(("It", "ClusterId=c1|MentionSpan=1"))})


def test_what_the_scorer_aligns_by_survives_json_lines():
    key = conllu(
        ["# sent_id = p1-s9", "1-2 zum _ _ _", "1 zu ADP 3 _", "2 dem DET 3 _", "3 Tor X 0 _"]
    )
    write([only({"key.conllu": key.replace("dem\tdem", "dem\tder")})], "a.jsonl")
    write([*read("a.jsonl"), marked("A.", id="x/1"), marked("A.", id="x_1")], "b.conllu")
    first, *others = library.parse(Path("b.conllu").read_text())
    assert first.metadata["sent_id"] == "p1-s9"
    assert [word["form"] for word in first] == ["zum", "zu", "dem", "Tor"]
    assert [sentence.metadata["sent_id"] for sentence in others] == ["x%2F1-1", "x_1-1"]
