import pytest

from evgraph import Document, load
from evgraph.text.parser import Parser
from evgraph.text.referents import Referents
from evgraph.text.tree import DependencyTree


@pytest.fixture(scope="module")
def vectors():
    return load().finder.encoder.word_vectors


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Peter Walsh resigned. Walsh gave no reason. He left town.", "Peter Walsh"),
        ("Maria Lopez met Peter Walsh. Later he resigned.", "Peter Walsh"),
        ("Peter Walsh met Maria Lopez. Later she resigned.", "Maria Lopez"),
        ("Peter Walsh spoke and John Carter spoke. Later he resigned.", None),
        ("Peter Walsh said that a man fell. He died.", None),
        ("He resigned.", None),
    ],
)
def test_a_pronoun_has_a_name_only_where_that_is_clear(vectors, text, name):
    tree = DependencyTree(Parser("en_core_web_md").parse_cached(Document(text)))
    last = max(at for at, word in enumerate(tree.strings("word")) if word in ("he", "she"))
    assert Referents(tree, text, vectors).name(last) == name
