"""Telling where words end: across a hyphen at a line's end, and across invisible characters."""

import re
from collections.abc import Iterator
from itertools import pairwise

from evgraph.text.pieces import INVISIBLE, LINE_END, Edit, Piece, edited, rewrite
from evgraph.text.spelling import UNLISTED, log_frequency, usage

HYPHEN_AT_END = re.compile(r"\w-\w")
"""The last two characters of a line and the first of the next, where a word may go on."""

_SOFT_HYPHEN = re.compile(r"\xad[ \t]*+(?=[\r\n])")
_BROKEN = re.compile(rf"(?<!\w)(\w++)(-[{LINE_END} \n])(?=(\w++)(-\w)?)")
_SUSPENDED = ("and", "or", "to", "nor")  # pre- and post-war
_COMMON = -13.0  # the log-frequency above which a string is surely a word, not a syllable
_LONGEST_WORD = 30
_IN_DOUBT, _AMONG_SPACES = -2, 8  # the log-odds, before its words are seen, that a gap is a space

# Soft hyphens and variation selectors belong to a word by definition.
_GAP = re.compile(rf"(?<=[^\s{INVISIBLE}])[{INVISIBLE}]++(?=\S)")
_OF_A_WORD = re.compile("[\xad\ufe00-\ufe0f\u20e3]+")
_LETTERS = re.compile(r"[^\W\d_]+")
_PAUSE = re.compile(r"""(?:\w\w[.,;:!?]["'”’)]?|[.,;:!?]["”’)]|\w[,;%)]|\w['’]s)$""")
_CLITIC = re.compile(r"\w['’]s")
_OPENING = re.compile(r"""[(“‘$£€]|"\w""")


def with_whole_words(piece: Piece) -> Piece:
    """Join the words that were broken after a hyphen, where `LINE_END` marks a line's end."""
    piece = edited(piece, _joins(piece.text))
    return Piece(piece.text.replace(LINE_END, " "), piece.starts, piece.ends)


def _joins(text: str) -> Iterator[Edit]:
    for match in _BROKEN.finditer(text):
        left, gap, right, goes_on = match.groups()
        start, end = match.span(2)
        if gap[1] == LINE_END:
            if right in _SUSPENDED and not goes_on and log_frequency(left + right) == UNLISTED:
                continue
            yield (start, end, "") if _is_one_word(left, right) else (start + 1, end, "")
        elif right not in _SUSPENDED and _is_surely_one_word(left, right):
            yield start, end, ""  # a page's end, or lines that some program has run together


def _is_one_word(left: str, right: str) -> bool:
    """As against a compound that has a hyphen of its own."""
    if not (left + right).isalpha():
        return False
    whole = log_frequency(left + right)
    if right[0].isupper() and not left.isupper() and whole == UNLISTED:
        return False
    halves = log_frequency(left), log_frequency(right)
    return min(halves) < _COMMON if whole == UNLISTED else whole > sum(halves) - 1


def _is_surely_one_word(left: str, right: str) -> bool:
    whole = log_frequency(left + right)
    same_case = right.islower() or (left + right).isupper()
    return same_case and whole > UNLISTED and whole > log_frequency(left) + log_frequency(right) + 4


def with_words_apart(piece: Piece) -> Piece:
    """Put a space for each invisible character that is all that stands between two words."""
    piece = rewrite(piece, [(_SOFT_HYPHEN, "-")])
    gaps = [gap for gap in _GAP.finditer(piece.text) if not _OF_A_WORD.fullmatch(gap[0])]
    if not gaps:
        return piece
    text = piece.text
    runs = list(_runs(text, gaps))
    # A text that has them in place of its spaces shows that, which settles the doubtful ones.
    apart = [own for _, parts in runs for own in _ends_of_words(parts, _IN_DOUBT)]
    are_spaces = sum(apart) > max(0.85 * len(apart), 3)
    splits = {
        gap.start(): ends
        for run, parts in runs
        for gap, ends in zip(
            run, _ends_of_words(parts, _AMONG_SPACES if are_spaces else _IN_DOUBT), strict=True
        )
    }
    spaces = (
        gap
        for gap in gaps
        if splits.get(gap.start(), are_spaces or _is_at_punctuation(text, *gap.span()))
    )
    return edited(piece, ((*gap.span(), " ") for gap in spaces))


def _runs(text: str, gaps: list[re.Match[str]]) -> Iterator[tuple[list[re.Match[str]], list[str]]]:
    """Each series of gaps with only letters between them, and the letters around each gap."""
    run: list[re.Match[str]] = []
    parts: list[str] = []
    for gap in gaps:
        before = _LETTERS.match(text[max(gap.start() - _LONGEST_WORD, 0) : gap.start()][::-1])
        after = _LETTERS.match(text, gap.end())
        if not (before and after) or _CLITIC.fullmatch(text, gap.start() - 3, gap.start()):
            continue
        if run and run[-1].end() + len(parts[-1]) != gap.start():
            yield run, parts
            run, parts = [], []
        run.append(gap)
        parts += [after[0]] if parts else [before[0][::-1], after[0]]
    if run:
        yield run, parts


def _ends_of_words(parts: list[str], bonus: float) -> list[bool]:
    """Whether a word ends at each gap, in the likeliest reading. Each word adds `bonus` to that."""
    best = [(0.0, 0)]
    for end in range(1, len(parts) + 1):
        readings: list[tuple[float, int]] = []
        word = ""
        for start in reversed(range(end)):
            if len(word := parts[start] + word) > _LONGEST_WORD and readings:
                break
            readings.append((best[start][0] + _log_likelihood(word) + bonus, start))
        best.append(max(readings))
    cuts, end = set(), len(parts)
    while end := best[end][1]:
        cuts.add(end)
    return [place in cuts for place in range(1, len(parts))]


def _log_likelihood(word: str) -> float:
    """One that is not listed is less likely the longer it is. Few have a capital within."""
    found = usage(word.lower())
    humps = sum(one.islower() and other.isupper() for one, other in pairwise(word))
    if found is None:
        return min(UNLISTED, -8 - 2.5 * len(word)) - 8 * humps
    is_letter = len(word) == 1 and word not in "aAI"
    return found.log_frequency - 4 * is_letter - 8 * humps * (word != found.capitalised)


def _is_at_punctuation(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 4, 0) : start], text[end : end + 2]
    if _PAUSE.search(before):
        return after[0].isupper() or (after[0].isalpha() and before[-1] != ".")
    if before[-1].isalpha():
        return bool(_OPENING.match(after)) or (before[-2:].islower() and after[0].isdigit())
    return before[-1].isdigit() and after.isalpha() and after not in ("st", "nd", "rd", "th")
