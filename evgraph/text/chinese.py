"""Cleaning Chinese, which has no spaces between words and two widths of most punctuation."""

import re
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from evgraph.formats.core.extras import library
from evgraph.text.markup import without_markup
from evgraph.text.pieces import CHARACTER_RULES, LINE_END, Piece, Rule, compose, rewrite

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
"""The Chinese characters, for use in a character class."""

PIECE = re.compile(r"[^\s。！？](?:[^\n。！？]*[^\s。！？])?[。！？]*")
"""A sentence.

spaCy's parser misses many ends of sentences. Cutting at each also means that a line break there
need not be told from a paragraph's end.
"""

CUTS = (re.compile("[；：]"), re.compile("[，、]"), re.compile(r"\S(?= )"))
"""Where a long piece may end, best first."""

_WIDE = f"{HAN}\u3001-\u303f\uff01-\uff5e"
_WIDEN = str.maketrans(",;:?!().", "，；：？！（）。")
_NARROW = re.compile("[ -~]")

_FORM_RULES: list[Rule] = [
    (re.compile("\n(?=\u3000\u3000)|\r(?=\u3000\u3000)"), "\n\n"),  # an indented paragraph
    # Full-width letters, digits and marks, and the look-alikes of characters that PDFs give.
    (re.compile("[\uff01-\uff65\u2f00-\u2fd5\uf900-\ufaff]"), compose),
    (re.compile("[「」﹁﹂〝〞]"), '"'),
    (re.compile("[『』﹃﹄]"), "'"),
    *CHARACTER_RULES,
]
# The segmenter takes "(图" for a word, so marks are wide except within numbers and addresses.
_MARK_RULES: list[Rule] = [
    (re.compile(f" (?![A-Za-z0-9])|(?<=[{_WIDE},;:?!()\"']) "), ""),
    (re.compile(r"\.{3,}"), "……"),
    (
        re.compile(rf"[;?!()]|(?<!\d)[,:](?!//)|,(?!\d{{3}})|:(?!\d\d|//)|(?<=[{HAN}])\.(?![a-z])"),
        lambda mark: mark.translate(_WIDEN),
    ),
    # Between two sentences, a straight quote could belong to either.
    (re.compile("(?<![^\n。！？])[\"'）]+"), ""),
]


def clean(region: Piece) -> Piece:
    region = rewrite(_unwrap(rewrite(without_markup(region), _FORM_RULES)), _MARK_RULES)
    return Piece(_curled(_simplified(region.text)), region.starts, region.ends)


def _simplified(text: str) -> str:
    """spaCy's pipelines know only simplified characters, which are those of GB 2312."""
    return re.sub(f"[{HAN}]", lambda found: _simplified_character(found[0]), text)


@cache
def _simplified_character(character: str) -> str:
    if character.encode("gb2312", "ignore"):
        return character
    converted = _converter().convert(character)
    return converted if len(converted) == 1 else character


@cache
def _converter() -> Any:
    return library("opencc", "chinese", "The text", "reading traditional characters").OpenCC("t2s")


def _curled(text: str) -> str:
    """Curly quotes for straight ones, which the segmenter joins to words."""
    for straight, opening, closing in ('"“”', "'‘’"):
        pair = f"{straight}([^{straight}\n。！？]*){straight}"
        text = re.sub(pair, rf"{opening}\1{closing}", text).replace(straight, opening)
    return text


def _unwrap(region: Piece) -> Piece:
    """Remove each single line break that only wraps, and make the others ends of paragraphs.

    A line was wrapped if it is nearly as long as the longest, or plainly breaks off.
    """
    full = [line for line in re.split("[\r\n]", region.text) if re.search(f"[{HAN}]", line)]
    most_characters = max(map(len, full), default=0)
    most_columns = max(map(_columns, full), default=0)
    lines = region.text.split(LINE_END)
    joined = [lines[0]]
    for line, following in pairwise(lines):
        line = line.rpartition("\n")[2]
        # Some programs count characters and some columns, and most keep a Latin word whole.
        longer = line + re.split("[^!-~]", following, maxsplit=1)[0]
        is_full = len(longer) >= 0.8 * most_characters or _columns(longer) >= 0.8 * most_columns
        breaks_off = line.endswith(tuple(",、;:")) or line.rfind("(") > line.rfind(")")
        if not (is_full or breaks_off):
            joined += ["\n", following]
        elif re.fullmatch("[a-z][A-Za-z]|[A-Z][a-z]", line[-1:] + following[:1]):
            joined += [" ", following]
        else:
            joined += [LINE_END, following]
    text = "".join(joined)
    kept = np.array([character != LINE_END for character in text], bool)
    return Piece(text.replace(LINE_END, ""), region.starts[kept], region.ends[kept])


def _columns(line: str) -> int:
    return 2 * len(line) - len(_NARROW.findall(line))
