"""Cleaning English, and other text that has spaces between its words."""

import re
from itertools import pairwise

from evgraph.text.breaks import HYPHEN_AT_END, with_whole_words, with_words_apart
from evgraph.text.markup import without_markup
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
    plain = without_markup(region)
    has_markup = len(plain.text) < len(region.text)
    plain = rewrite(with_words_apart(plain), CHARACTER_RULES)
    return rewrite(with_whole_words(_unwrap(plain, has_markup)), _SPACING_RULES)


def _unwrap(region: Piece, has_markup: bool) -> Piece:
    """Turn each single line break into a space if it only wraps, or else into a paragraph's end.

    A line was wrapped if the next word would hardly have fitted on it, or is in lower case. A break
    after a hyphen is left.
    """
    text = region.text
    width = max((len(line) for line in re.split("[\r\n]", text) if " " in line), default=0)
    lines = text.split(LINE_END)
    joined, end = [lines[0]], -1
    for line, following in pairwise(lines):
        end += len(line) + 1
        length = len(line.rpartition("\n")[2])
        if has_markup:  # which took up room when the lines were wrapped
            length = region.starts[end] - region.ends[max(end - length - 1, 0)]
        length += 1 + len(following.partition(" ")[0])
        wraps = length >= 0.8 * width or following[:1].islower()
        if HYPHEN_AT_END.fullmatch(line[-2:] + following[:1]) and (wraps or line[-2].isupper()):
            joined += [LINE_END, following]
        else:
            joined += [" " if wraps else "\n", following]
    return Piece("".join(joined), region.starts, region.ends)
