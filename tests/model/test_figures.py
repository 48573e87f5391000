import re
from dataclasses import replace

import pytest

from evgraph import Document, Mention, score
from evgraph.model.figures import figures, overlap
from evgraph.text.parser import Parser

TEXT = "Rebels attacked. They attack at night, and fled. The raid failed."
WORDS = {"attacked": "war", "attack": "war", "fled": "move", "The raid": "war"}


def linked(chains):
    mentions = []
    for (words, kind), chain in zip(WORDS.items(), chains, strict=True):
        start, end = re.search(rf"\b{words}\b", TEXT).span()
        head = (end - len(words.split()[-1]), end)
        mentions.append(Mention(start, end, words, kind, chain, head=head))
    return Document(TEXT, mentions)


@pytest.mark.parametrize("scoring", [{}, {"singletons": False, "match": "head", "typed": False}])
def test_the_baselines_relink_the_models_own_mentions(scoring):
    gold, output = linked("0120"), linked("0123")
    output.mentions[2].type = "war"
    parse = Parser("en_core_web_md").parse_cached(gold)

    def expected(chains):
        mentions = [replace(m, chain=c) for m, c in zip(output.mentions, chains, strict=True)]
        return score([gold], [Document(TEXT, mentions)], **scoring).to_dict()

    # The two documents have no ids.
    found = figures("dev", [gold, Document("", [])], [output, Document("")], [parse] * 2, **scoring)
    assert {name: scores["coref"] for name, scores in found.items()} == {
        "dev": expected("0123")["coref"],
        "dev, same lemma": expected("0012")["coref"],
        "dev, one chain a type": expected("0000")["coref"],
    }
    assert [mention.chain for mention in output.mentions] == list("0123")


def test_the_overlap_counts_only_what_training_saw():
    seen, fresh = Document("A ship sank. Nobody drowned."), Document("The mill burnt down.")
    reprint = Document("A SHIP SANK! Nobody drowned. Ends.")
    assert [*overlap([seen], [fresh], [fresh, reprint]).values()] == [
        "0 of 1 in dev, 1 of 2 in test"
    ]
    assert overlap([seen], [], []) == {}
