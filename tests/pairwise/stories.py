"""Mentions and a small corpus, invented for the tests of the pairwise system."""

import re

import numpy as np

import evgraph
from evgraph.pairwise.mentions.table import Mentions
from evgraph.text.parser import Parser
from tests.invented import marked

_EVENTS = [
    ("Rebels", "attacked", "a village", "attack"),
    ("The army", "invaded", "an island", "invasion"),
    ("Police", "arrested", "a banker", "arrest"),
    ("Workers", "demolished", "a tower", "demolition"),
]
_FILLERS = ["Prices rose in May.", "Tourists like the beach.", "A clerk opened the door."]


def mentions_of(source, **options):
    document = evgraph.Document(source) if isinstance(source, str) else source
    _, parse = next(Parser("en_core_web_md").parse([document]))
    return Mentions(document, parse, **{"gold_trees": False} | options)


def span_of(text, words, occurrence=0):
    return list(re.finditer(rf"\b{re.escape(words)}\b", text))[occurrence].span()


def corpus(size, seed=0):
    """Each document has an event chain of a verb, a pronoun and a noun, and an object chain."""
    random = np.random.default_rng(seed)
    documents = []
    for number in range(size):
        subject, verb, target, noun = _EVENTS[random.integers(len(_EVENTS))]
        thing = random.choice(["lamp", "car", "boat"])
        parts = [
            f"{subject} [{verb}|event|e] {target}. [It|event|e] shocked the nation. "
            f"The [{noun}|event|e] lasted an hour.",
            f"Lee bought a [{thing}|object|o]. [It|object|o] is red. "
            f"The [{thing}|object|o] was cheap.",
            str(random.choice(_FILLERS)),
        ]
        documents.append(marked(" ".join(random.permutation(parts)), id=f"{seed}-{number}"))
    return documents
