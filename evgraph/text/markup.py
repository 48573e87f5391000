"""Taking HTML, Markdown and footnote marks out of a text.

Parsers of those languages do not say where each character came from, and most text here is a
fragment or no markup at all. So these are patterns, each of which takes linear time.
"""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from evgraph.text.pieces import Edit, Piece, Rule, edited, rewrite

_PARAGRAPH = "\n\n"

_INLINE = re.compile(
    "a|abbr|acronym|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|i|ins|kbd|mark|nobr|q|s|samp|small"
    "|span|strike|strong|sub|sup|time|tt|u|var|wbr"
)
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|button|caption|center|dd|details|div|dl|dt|figcaption"
    "|figure|footer|form|h[1-6]|head|header|hr|html|li|main|nav|ol|option|p|pre|section|summary"
    "|table|td|th|title|tr|ul|dateline|description|doc|headline|item|post|quote|text"
)
_TAG = re.compile(
    r"""</?(?P<name>[A-Za-z][\w-]*+(?::[\w-]++)?)(?:\s(?:=\s*+(?:"[^"<]*+"|'[^'<]*+')|[^<>])*+|/)?>"""
)
# A lone <form> or <name> is a word of the text, as in an article about the web.
_SURE_TAG = re.compile(r"</|<[^=]*+=|.*/>|<(?:br|hr|p|li|b|i|wbr)>", re.IGNORECASE | re.DOTALL)
_UNSEEN = re.compile(
    r"<!--(?:(?!<!--|-->).)*+-->|<(script|style)\b(?:(?!</?\1).)*+</\1\s*+>"
    r"|<!\[CDATA\[|<!DOCTYPE[^<>]*+>|<\?xml[^<>]*+>",
    re.IGNORECASE | re.DOTALL,
)
_RAISED_MARK = re.compile(
    r"<sup\b[^<>]*+>(?:</?(?:a|span)\b[^<>]*+>|&#\d++;|[\d\s,*†‡\[\]()–-]|\b[a-z]\b)++</sup>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:amp;){0,2}(?:#\d{1,7};|#[xX][\da-fA-F]{1,6};|[A-Za-z]\w{1,30};|nbsp)")

_LINK_TEXT = r"(?:[^\[\]]|\[[^\[\]]*+\])*+"
_TARGET = r"""\((?:[^()\s]|\([^()\s]*+\))*+(?:\s++(?:"[^"\n]*+"|'[^'\n]*+'))?\)"""
_LINE = r"(?<![^\r\n\ufeff])[ \t]*+"
_END = r"[ \t]*+(?![^\r\n])"


def _between(mark: str, sign: str) -> str:
    """Emphasis: marks that touch the words between them, within one paragraph."""
    inside = rf"(?:[^{sign}\n]|\n(?!\s*+\n))++"
    return (
        rf"(?<![A-Za-z0-9{sign}/\\])(?P<mark>{mark})(?=\S)(?P<kept>{inside})(?<=\S)(?P=mark)"
        rf"(?![A-Za-z0-9{sign}])"
    )


_EMPHASIS = [_between(r"\*{1,3}+", "*"), _between("_{1,3}+", "_")]
_WRAPPERS = [
    re.compile(pattern)
    for pattern in (
        r"\[\[(?:[^\[\]|\n]*+\|)?(?P<kept>[^\[\]|\n]++)\]\]",  # a wiki's link
        rf"\[(?P<kept>{_LINK_TEXT})\]{_TARGET}",
        r"\[(?![\d^])(?P<kept>[^\[\]]{2,}+)\]\[[^\[\]\n]*+\]",
        *_EMPHASIS,
        *_EMPHASIS,  # again, for one within another
        _between("~~", "~"),
        _between("`", "`'’"),  # `These' are quotes
        r"\\(?P<kept>[*_\[\]#])",
    )
]
_MARKDOWN_RULES: list[Rule] = [
    (re.compile(rf"!\[{_LINK_TEXT}\]{_TARGET}"), ""),
    (re.compile(rf"{_LINE}\[[^\[\]\n^]++\]:[ \t]++<?(?:https?:|[/#])[^\r\n]*+"), ""),
    (re.compile(rf"{_LINE}(?:>[ \t]?)+(?<=[ \t])|{_LINE}>++{_END}"), ""),
    (re.compile(rf"{_LINE}(?:```\w*+|={{3,}}+|-{{3,}}+){_END}"), _PARAGRAPH),
    (re.compile(rf"{_LINE}(?:[*+]|\[\^[^\[\]\s]++\]:)[ \t]++(?=[^\s*])"), _PARAGRAPH),
    (re.compile(r"(?i)\[/?(?:url|quote|color|size)(?:=[^\[\]]*+)?\]"), ""),
]
_FORUM_EMPHASIS = re.compile(r"(?i)\[([biu])\](?P<kept>[^\[\]]++)\[/\1\]")
_HEADING = re.compile(rf"{_LINE}#{{1,6}}[ \t]++(?P<kept>[^\r\n]*[^\s#])[ \t#]*+")
# A wrapped line may begin with a dash too, so an item follows a pause or has a fellow.
_ITEM = re.compile(rf"{_LINE}(?:-|\d{{1,2}}[.)])[ \t]++(?=\S)")
_TABLE_ROW = re.compile(rf"{_LINE}\|[^\r\n]*\|{_END}")

_NUMBERS = r"\d{1,3}(?:[,–-] ?\d{1,3}){0,9}"
_NOTE = rf"\[(?:{_NUMBERS}|\^[^\[\]\s]++|(?:note|nb|n) ?\d++|[a-z ]{{1,20}} needed|edit|[*†‡])\]"
_FOOTNOTE_RULES: list[Rule] = [
    (re.compile(rf"(?<=\S) ?{_NOTE}(?:,? ?{_NOTE}){{0,9}}(?![A-Za-z])"), ""),
    (re.compile(rf"(?<=\S){_NOTE}"), " "),
    (re.compile(r"(?<=[\w.,;:!?\]])\[[a-z]\](?!\w)"), ""),
    # Not 10² or km², and no more after a full stop than a PDF makes of a raised number.
    (re.compile(r"(?:(?<=[^\W\d]{3})|(?<=[^\w\s]))[⁰¹²³⁴-⁹†‡][⁰¹²³⁴-⁹†‡˒]*+"), ""),
    (re.compile(r"(?<=[a-z]{3})\*{1,3}+(?=[\s.,;:]|$)"), ""),
    (re.compile(r"(?<=[a-z]{4}[.,])\d{1,2}(?= [A-Z][a-z]|[\r\n]|$)"), ""),
]


def without_markup(piece: Piece) -> Piece:
    piece = _without_tags(piece)
    for _ in range(2):  # feeds escape their HTML, and so its entities too
        decoded = rewrite(piece, [(_ENTITY, html.unescape)])
        if decoded is piece:
            break
        piece = _without_tags(decoded)
    return rewrite(_without_markdown(piece), _FOOTNOTE_RULES)


def _without_tags(piece: Piece) -> Piece:
    if "<" not in piece.text:
        return piece
    piece = rewrite(piece, [(_UNSEEN, ""), (_RAISED_MARK, "")])
    if not any(_SURE_TAG.match(tag[0]) for tag in _TAG.finditer(piece.text)):
        return piece
    text = piece.text.lower()
    if "</p>" in text and "<pre" not in text:  # a browser ignores the source's line breaks
        piece = rewrite(piece, [(re.compile(r"(?<![\r\n])(?:\r\n|\r|\n)(?![\r\n])"), " ")])
    return edited(piece, ((*tag.span(), _gap(tag["name"])) for tag in _TAG.finditer(piece.text)))


def _gap(name: str) -> str:
    """What a tag puts between the words around it."""
    name = name.lower()
    if _BLOCK.fullmatch(name):
        return _PARAGRAPH
    return "" if _INLINE.fullmatch(name) else "\n" if name == "br" else " "


def _without_markdown(piece: Piece) -> Piece:
    piece = rewrite(piece, _MARKDOWN_RULES)
    piece = edited(piece, _around_kept(piece.text, _HEADING, before=_PARAGRAPH))
    piece = edited(piece, _items(piece.text))
    piece = edited(piece, _cell_walls(piece.text))
    for pattern in (_FORUM_EMPHASIS, *_WRAPPERS):
        piece = edited(piece, _around_kept(piece.text, pattern))
    return piece


def _around_kept(text: str, pattern: re.Pattern[str], before: str = "") -> Iterator[Edit]:
    """Delete each match but for its group `kept`. With `before`, that is a paragraph."""
    for match in pattern.finditer(text):
        yield match.start(), match.start("kept"), before
        end = min(match.end() + bool(before), len(text))  # a paragraph takes its line's end
        if match.end("kept") < end:
            yield match.end("kept"), end, before


def _items(text: str) -> Iterator[Edit]:
    items = list(_ITEM.finditer(text))
    for number, item in enumerate(items):
        pause = text[max(item.start() - 4, 0) : item.start()].replace("\r", "")
        near = items[max(number - 1, 0) : number + 2]
        gaps = (text.count("\n", a.end(), b.start()) for a, b in pairwise(near))
        if not pause or pause.endswith(("\n\n", ":\n")) or 1 in gaps:
            yield *item.span(), _PARAGRAPH


def _cell_walls(text: str) -> Iterator[Edit]:
    for row in _TABLE_ROW.finditer(text):
        for wall in re.finditer(r"\|(?: ?:?-{3,}+:?)?", row[0]):
            yield row.start() + wall.start(), row.start() + wall.end(), _PARAGRAPH
