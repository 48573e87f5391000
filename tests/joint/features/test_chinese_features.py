import numpy as np
import pytest
from spacy.tokens import Doc

from evgraph.joint.features.spans import Passage, Spans
from evgraph.joint.features.syntax import Syntax
from evgraph.joint.features.templates import Templates
from evgraph.text.parser import Parser
from evgraph.text.pipelines import load_pipeline
from evgraph.text.synonyms import Synonyms

# word, part of speech, parent, relation
TREE = """
司机 NOUN 3 nsubjpass | 被 X 3 auxpass | 警方 NOUN 3 nsubj | 逮捕 VERB 3 ROOT | 了 PART 3 aux:asp
| 消防员 NOUN 8 nsubj | 把 X 8 aux:ba | 大火 NOUN 8 dep | 扑灭 VERB 8 ROOT
| 在 ADP 10 case | 现场 NOUN 11 nmod:prep | 救出 VERB 8 conj | 工人 NOUN 11 dobj
| 政府 NOUN 17 nmod:assmod | 的 PART 13 case | 对 ADP 16 case | 事故 NOUN 17 nmod
| 调查 NOUN 19 nsubj | 可能 VERB 19 aux:modal | 推迟 VERB 19 ROOT
| 受伤 VERB 22 acl | 的 PART 20 mark | 乘客 NOUN 22 ROOT
"""
SYNONYMS = Synonyms({"扑灭": "Xa01A01", "灭": "Yb02B02", "火": "Zc03C03"})


@pytest.fixture(scope="module")
def passage():
    words, pos, heads, deps = map(list, zip(*map(str.split, TREE.split("|")), strict=True))
    vocab, spaces = load_pipeline("zh_core_web_md").vocab, [False] * len(words)
    doc = Doc(vocab, words, spaces, heads=list(map(int, heads)), pos=pos, tags=pos, deps=deps)
    _, parse = next(Parser("zh_core_web_md").parse([doc]))
    return Passage(doc.text, Syntax(parse, SYNONYMS), {})


@pytest.mark.parametrize(
    ("first", "last", "attribute", "values"),
    [
        (3, 3, "subject.word", "警方"),
        (3, 3, "object.lemma", "司机"),
        (3, 3, "auxiliary.word", "了"),
        (8, 8, "object.word", "大火"),
        (11, 11, "subject.word", "消防员"),
        (11, 11, "object.word", "工人"),
        (11, 11, "preposition.word", "在"),
        (11, 11, "oblique.word", "现场"),
        (17, 17, "subject.word", "政府"),
        (17, 17, "object.word", "事故"),
        (19, 19, "modal.word", "可能"),
        (20, 20, "subject.word", "乘客"),
        (7, 8, "span.characters", "大 火 扑 灭"),
        (7, 8, "head.characters", "扑 灭"),
        (8, 8, "subject.characters", "消 防 员"),
        (19, 19, "object.characters", ""),
        (7, 8, "first.first_character", "大"),
        (7, 8, "head.last_character", "灭"),
        (5, 5, "head.length", "3"),
        (7, 8, "span.character_synonyms", "Zc03C03 Yb02B02"),
        (7, 8, "head.synonym", "Xa01A01"),
        (7, 8, "head.synonym_class", "Xa01"),
        (7, 8, "first.synonym", "<none>"),
    ],
)
def test_attributes(passage, first, last, attribute, values):
    spans = Spans.between(passage, np.array([first]), np.array([last]))
    templates = Templates("x", [attribute])
    places = np.flatnonzero(templates.keys(spans))
    names = templates.describe(spans, places, passage.syntax.parse.vocab.strings)
    assert [name.partition("=")[2] for name in names] == values.split()
