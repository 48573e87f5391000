import pytest

from evgraph.text.wordnet import Entry, look_up, look_up_phrase


@pytest.mark.parametrize(
    ("word", "field", "value"),
    [
        ("iodine", "sense", "substance"),
        ("iodine", "eventness", "0"),
        ("robberies", "eventness", "4"),
        ("explosion", "sense", "event"),
        ("acquisition", "stem", "acquire"),
        ("convicted", "stem", "convict"),
    ],
)
def test_words(word, field, value):
    assert getattr(look_up(word), field) == value


def test_phrases_and_unknown_words():
    assert look_up_phrase(["carries", "out"]).stem == "carry out"
    assert look_up_phrase(["heart", "attacks"]).sense == "state"
    assert look_up_phrase(["big", "attack"]) == look_up("zzyzx") == look_up("") == Entry()
