import numpy as np
import pytest
from spacy.tokens import Doc

from evgraph.document import Document, Mention
from evgraph.joint.candidates.annotation import annotate
from evgraph.joint.candidates.subwords import SubwordTriggers
from evgraph.joint.features.spans import Passage, Spans
from evgraph.joint.features.syntax import Syntax
from evgraph.text.parser import Parser
from evgraph.text.pipelines import load_pipeline


def passage_of(words):
    """A passage that is segmented as given."""
    count = len(words)
    layers = {"pos": ["X"] * count, "tags": ["X"] * count, "deps": ["dep"] * count}
    vocab = load_pipeline("zh_core_web_md").vocab
    doc = Doc(vocab, words, [False] * count, heads=[0] * count, **layers)
    return Passage(doc.text, Syntax(next(Parser("zh_core_web_md").parse([doc]))[1]), {})


def learn(examples):
    annotations = []
    for example in examples.split():
        word, _, trigger = example.partition(">")
        start = word.index(trigger or word)
        document = Document(word, [Mention(start, start + len(trigger or word))])
        annotations.append(annotate(passage_of([word]), document, ["event"]))
    return SubwordTriggers.from_arrays(SubwordTriggers.count(annotations).to_arrays())


def trimmed(trimmer, words):
    passage = passage_of(["他", *words])
    ((start, end),) = trimmer.offsets(Spans.between(passage, np.array([1]), np.array([len(words)])))
    return passage.text[start:end]


@pytest.mark.parametrize(
    ("words", "trigger"),
    [
        (["跑到"], "跑"),
        (["撞到"], "撞"),  # a known trigger with a known suffix
        (["报讯"], "讯"),
        (["看到"], "看到"),  # known as a whole
        (["爆炸"], "爆炸"),  # not known at all
        (["北行", "驶到"], "行驶"),
        (["跑", "到"], "跑到"),  # which tokens belong is the graph's choice
        (["北行\r\n驶\u200b到"], "行\r\n驶"),
        (["看🔥\ufe0f到"], "看🔥\ufe0f到"),
        (["🔥"], "🔥"),
    ],
)
def test_a_span_is_narrowed_as_the_annotations_were(words, trigger):
    trimmer = learn("跑到>跑 跑到>跑 撞 撞 看到 看到 看 报讯>讯 北行驶>行驶 死亡 受伤 火灾")
    assert trimmed(trimmer, words) == trigger


def test_nothing_is_narrowed_if_no_annotation_was():
    assert trimmed(learn("撞 撞 撞 到"), ["撞到"]) == "撞到"
