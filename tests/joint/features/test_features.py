import numpy as np
import pytest
from spacy.tokens import Doc

from evgraph.joint.features.spans import SPAN_ATTRIBUTES, Passage, Spans
from evgraph.joint.features.syntax import Syntax
from evgraph.joint.features.table import KeyTable
from evgraph.joint.features.templates import Templates
from evgraph.text.parser import Parser
from evgraph.text.pipelines import load_pipeline

# word, part of speech, parent, relation, entity
TREE = """
Lee PROPN 2 nsubjpass B-PERSON | was AUX 2 auxpass O | fired VERB 2 ROOT O | by ADP 2 agent O
| the DET 6 det O | big ADJ 6 amod O | Acme PROPN 3 pobj B-ORG | . PUNCT 2 punct O
| Kim PROPN 10 poss B-PERSON | 's PART 8 case O | sale NOUN 13 nsubj O | of ADP 10 prep O
| shares NOUN 11 pobj O | failed VERB 13 ROOT O
"""


@pytest.fixture(scope="module")
def passage():
    words, pos, heads, deps, ents = map(list, zip(*map(str.split, TREE.split("|")), strict=True))
    vocab = load_pipeline("en_core_web_md").vocab
    columns = {"pos": pos, "tags": pos, "lemmas": words, "deps": deps, "ents": ents}
    doc = Doc(vocab, words, heads=list(map(int, heads)), **columns)
    _, parse = next(Parser("en_core_web_md").parse([doc]))
    return Passage(doc.text, Syntax(parse), {"size": lambda text, start, end: end - start})


def fired(passage, first, last, template):
    spans, templates = (
        Spans.between(passage, np.array([first]), np.array([last])),
        Templates("x", [template]),
    )
    places = np.flatnonzero(templates.keys(spans))
    names = templates.describe(spans, places, passage.syntax.parse.vocab.strings)
    return [name.removeprefix("x: ") for name in names]


@pytest.mark.parametrize(
    ("first", "last", "attribute", "values"),
    [
        (1, 2, "span.word", ["was fired"]),
        (1, 2, "head.word", ["fired"]),
        (1, 2, "subject.word", ["acme"]),
        (1, 2, "subject.entity", ["ORG"]),
        (1, 2, "object.word", ["lee"]),
        (10, 10, "subject.word", ["kim"]),
        (10, 10, "object.word", ["shares"]),
        (13, 13, "object.word", ["<none>"]),
        (3, 3, "linked_entity.word", ["acme"]),
        (2, 2, "linked_entity.word", ["lee"]),
        (4, 4, "near_entity.word", ["acme"]),
        (8, 8, "near_entity.word", ["<none>"]),
        (8, 8, "before.word", ["<none>"]),
        (1, 2, "after2.word", ["the"]),
        (1, 2, "cut.dep", ["nsubjpass", "agent"]),
        (2, 4, "loose.word", ["the"]),
        (10, 10, "nearby.word", ["kim", "shares", "failed"]),
        (12, 12, "root.word", ["failed"]),
        (10, 10, "sentence_number", ["1"]),
        (10, 10, "head.sense", ["act"]),
        (13, 13, "head.stem", ["fail"]),
        (5, 6, "idiom", ["unlisted"]),
        (1, 2, "user.size", ["9"]),
    ],
)
def test_attributes(passage, first, last, attribute, values):
    assert fired(passage, first, last, attribute) == [f"{attribute}={value}" for value in values]


def test_a_template_fires_once_for_each_item_of_a_bag(passage):
    assert fired(passage, 1, 2, "head.pos & inside.word") == [
        "head.pos=VERB & inside.word=was",
        "head.pos=VERB & inside.word=fired",
    ]


def test_keys_are_equal_exactly_where_names_are(passage):
    first = np.array([0, 1, 2, 2, 4, 10, 13])
    spans = Spans.between(passage, first, first + np.array([0, 1, 0, 1, 2, 2, 0]))
    templates = Templates("x", [*sorted(SPAN_ATTRIBUTES), "before.pos & after.pos"])
    keys = templates.keys(spans).ravel()
    places = np.flatnonzero(keys)
    names = list(templates.describe(spans, places, passage.syntax.parse.vocab.strings))
    assert (
        len(set(names)) == len(set(keys[places])) == len(set(zip(names, keys[places], strict=True)))
    )


def test_a_key_does_not_depend_on_the_other_spans(passage):
    templates = Templates("x", ["span.word"])
    alone = Spans.between(passage, np.array([2]), np.array([2]))
    with_longer = Spans.between(passage, np.array([2, 8]), np.array([2, 12]))
    assert templates.keys(alone)[0] == templates.keys(with_longer)[0]


@pytest.mark.parametrize("size", [0, 1, 1000])
def test_a_table_is_a_dictionary(size):
    rng = np.random.default_rng(size)
    pool = np.append(rng.integers(0, 2**64, 2000, np.uint64), np.arange(1, 9, dtype=np.uint64))
    keys = np.unique(pool[len(pool) - size :])
    values = rng.normal(size=len(keys)).astype(np.float32)
    wanted = np.append(pool, np.array([0, 2**64 - 1], np.uint64))
    truth = dict(zip(keys.tolist(), values, strict=True))
    assert KeyTable(keys, values)[wanted].tolist() == [truth.get(key, 0) for key in wanted.tolist()]
