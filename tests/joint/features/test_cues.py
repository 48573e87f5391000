from evgraph import Document
from evgraph.joint.features.cues import Cues
from evgraph.joint.features.syntax import Syntax
from evgraph.text.parser import Parser


def test_the_longest_listed_spelling_gives_a_word_its_cues():
    lists = {
        "Departure": "step_down fire",
        "attack": "fire attack hit",
        "illness": "heart_attack",
        "accident": "hit-and-run",
    }
    document = Document("Lee stepped down after a heart attack and a hit-and-run. They fired him.")
    syntax = Syntax(Parser("en_core_web_md").parse_cached(document), cues=Cues(lists))
    strings = syntax.parse.vocab.strings
    cues = {
        word: [strings[key] for key in keys if key]
        for word, keys in zip(syntax.words, syntax.cues.tolist(), strict=True)
    }
    assert cues["stepped"] == ["departure"]
    assert cues["attack"] == ["illness"]
    assert cues["hit"] == cues["run"] == ["accident"]
    assert cues["fired"] == ["departure", "attack"]
    assert cues["lee"] == []
