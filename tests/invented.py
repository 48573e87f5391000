"""Small annotated documents, invented for the tests."""

import re
from functools import cache

import numpy as np

import evgraph
from evgraph.joint.features.spans import Passage
from evgraph.joint.features.syntax import Syntax
from evgraph.text.parser import Parser

QUICK = {"training.epochs": 3, "training.folds": 2}

_PLACES = ["Oslo", "Lima", "Cairo", "Perth", "Quebec", "Dakar"]
_STORIES = [
    [
        "Rebels [attacked|Attack|a] a village near {}.",
        "The [attack|Attack|a] lasted an hour.",
        "Witnesses described the [raid|Attack|a] on Monday.",
    ],
    [
        "The mayor of {} [stepped down|Quit|q] on Friday.",
        "Her [resignation|Quit|q] surprised the council.",
    ],
    ["A pilot from {} [died|Die|d] in May.", "His [death|Die|d] was sudden."],
]
_FILLERS = ["The weather is mild.", "Prices are high in the city.", "He has a heart attack fund."]


def marked(markup, **fields):
    """A Document from text in which `[words|type|chain]` marks a mention."""
    text, mentions = "", []
    for number, part in enumerate(re.split(r"\[(.*?)\]", markup)):
        if number % 2:
            part, kind, chain = part.split("|")
            end = len(text) + len(part)
            mentions.append(evgraph.Mention(len(text), end, part, kind or None, chain or None))
        text += part
    return evgraph.Document(text, mentions, **fields)


def corpus(size, seed=0):
    rng = np.random.default_rng(seed)
    documents = []
    for number in range(size):
        sentences = []
        for story in rng.permutation(len(_STORIES))[:2]:
            sentences += [line.format(rng.choice(_PLACES)) for line in _STORIES[story]]
            sentences.append(rng.choice(_FILLERS))
        documents.append(marked(" ".join(sentences), id=f"d{seed}-{number}"))
    return documents


@cache
def trained(recipe="joint"):
    return evgraph.train(recipe, corpus(24), dev=corpus(6, 1), settings=QUICK, quiet=True)


def passage_of(document):
    _, parse = next(Parser("en_core_web_md").parse([document]))
    return Passage(document.text, Syntax(parse), {})


def chain_words(document):
    return [[mention.text for mention in chain] for chain in document.chains]
