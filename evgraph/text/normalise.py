"""A copy of a text as the parser expects it, with a map back to the user's offsets.

Hard wraps, doubled spaces and curly quotes all change spaCy's analysis, and a headline runs on
into the story even across a blank line. So the parser sees clean paragraphs, one at a time.
"""

import re
from collections.abc import Iterator, Sequence

from evgraph.document import Span
from evgraph.text import chinese, english
from evgraph.text.casing import in_ordinary_case
from evgraph.text.pieces import Piece

LONGEST_PIECE = 4000
"""In characters. The parser's memory grows with the length of what it is given."""


def normalised_pieces(
    text: str, regions: tuple[Span, ...] | None = None, language: str = "en"
) -> list[Piece]:
    """A text, or its regions, cleaned and cut into pieces of at most `LONGEST_PIECE`."""
    rules = chinese if language == "zh" else english
    pieces: list[Piece] = []
    covered = 0
    for start, end in sorted(regions) if regions is not None else [(0, len(text))]:
        start, covered = max(start, covered), max(end, covered)
        region = rules.clean(Piece.verbatim(text[start:end], start))
        for match in rules.PIECE.finditer(region.text):
            pieces += _shortened(region[match.start() : match.end()], rules.CUTS)
    return in_ordinary_case(pieces) if language == "en" else pieces


def _shortened(piece: Piece, cuts: Sequence[re.Pattern[str]]) -> Iterator[Piece]:
    text, start = piece.text, 0
    while len(text) - start > LONGEST_PIECE:
        cut = _last_cut(text, cuts, start + LONGEST_PIECE // 2, start + LONGEST_PIECE)
        yield piece[start:cut]
        start = cut + (text[cut] == " ")
    yield piece[start:]


def _last_cut(text: str, cuts: Sequence[re.Pattern[str]], earliest: int, latest: int) -> int:
    for pattern in cuts:
        if ends := [match.end() for match in pattern.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest
