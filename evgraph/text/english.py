"""Cleaning English, and other text that has spaces between its words."""

import re
from itertools import pairwise

from evgraph.text.pieces import CHARACTER_RULES, LINE_END, Piece, Rule, rewrite

PIECE = re.compile(r"\S(?:[^\n]*\S)?")
"""A paragraph."""

CUTS = (re.compile(r'[a-z]{3}[.?!]"?(?= "?[A-Z])'), re.compile(r"\S(?= )"))
"""Where a long piece may end, best first: a likely end of a sentence, or a space."""

# Corpora such as ECB+ come with their tokens spaced out: "the U . S . 's 5 . 9 quake ( AP ) ."
_SPACING_RULES: list[Rule] = [
    (re.compile(r" \. (?:(?<=\d \. )(?=\d)|(?<=\b[A-Za-z] \. )(?=[A-Za-z] \.))"), "."),
    (re.compile(r" (?=[,.;:?!)%](?:\s|$)|'s\b|n't\b)| (?<=[($] )"), ""),
]


def clean(region: Piece) -> Piece:
    region = rewrite(region, CHARACTER_RULES)
    return rewrite(Piece(_unwrap(region.text), region.starts, region.ends), _SPACING_RULES)


def _unwrap(text: str) -> str:
    """Turn each single line break into a space if it only wraps, or else into a paragraph's end.

    A line was wrapped if the next word would hardly have fitted on it, or is in lower case.
    """
    width = max((len(line) for line in re.split("[\r\n]", text) if " " in line), default=0)
    lines = text.split(LINE_END)
    joined = [lines[0]]
    for line, following in pairwise(lines):
        length = len(line.rpartition("\n")[2]) + 1 + len(following.partition(" ")[0])
        wraps = length >= 0.8 * width or following[:1].islower()
        joined += [" " if wraps else "\n", following]
    return "".join(joined)
