"""Rewriting clean prose as it is found elsewhere, while keeping track of each character.

A form takes a text and a random generator, and gives what each character becomes, as
`(before, character, after)`.
"""

import random
import re

WORD = re.compile(r"(?<!\S)[A-Za-z]{3,}(?=[,.]?(?:\s|$))")
SHARE = 0.2  # of the words


def dress(form, text, seed=0):
    """The new text, and for each old offset the new one, as a start and as an end."""
    cells = FORMS[form](text, random.Random(seed))
    starts, ends, length = [], [0], 0
    for before, character, after in cells:
        starts.append(length + len(before))
        ends.append(starts[-1] + len(character))
        length = ends[-1] + len(after)
    return "".join(map("".join, cells)), starts, ends


def _cells(text):
    return [["", character, ""] for character in text]


def _around_words(text, chance, *pairs):
    cells = _cells(text)
    for word in WORD.finditer(text):
        if chance.random() < SHARE:
            cells[word.start()][0], cells[word.end() - 1][2] = chance.choice(pairs)
    return cells


def html(text, chance):
    link = '<a href="https://example.org/a?b=1&amp;c=2" title="Read more">', "</a>"
    pairs = ("<b>", "</b>"), ("<EM>", "</EM>"), ("<span class=name>", "</span>"), link
    cells = _around_words(text, chance, *pairs)
    for gap in re.finditer("\n\n", text):
        cells[gap.start()][1], cells[gap.start() + 1][1] = "</p>", "<p>"
    cells[0][0] = f"<div><p>{cells[0][0]}"
    cells[-1][2] += "</p></div>"
    return cells


def markdown(text, chance):
    links = ("[", "](https://example.org/wiki/Page_(topic))"), ("[", '](/a "Title")'), ("[", "][2]")
    return _around_words(text, chance, *links, ("**", "**"), ("_", "_"), ("[*", "*](#b)"))


def footnotes(text, chance):
    marks = "[1]", "[12][13]", "[a]", "[^4]", "²", "†", "[citation needed]", "<sup>7</sup>"
    cells = _around_words(text, chance, *(("", mark) for mark in marks))
    for stop in re.finditer(r"[a-z]{4}\.(?=\s)", text):
        cells[stop.end() - 1][2] = chance.choice(["", "[3]", "¹⁴"])
    return cells


def entities(text, chance):
    names = {"&": "&amp;", '"': "&quot;", "'": "&#39;", "’": "&rsquo;", "“": "&#x201C;"}
    names |= {"”": "&rdquo;", "—": "&mdash;", "é": "&eacute;", "<": "&lt;", ">": "&gt;"}
    cells = _cells(text)
    for cell in cells:
        spaced = cell[1] == " " and chance.random() < SHARE
        cell[1] = chance.choice(["&nbsp;", "&#160;"]) if spaced else names.get(cell[1], cell[1])
    return cells


def hyphens(text, chance, width=45):
    """Narrow columns, in which a word that does not fit is broken wherever the line ends."""
    cells, column = _cells(text), 0
    for word in re.finditer(r"(\s*)(\S+)", text):
        start, end = word.span(2)
        column = 0 if "\n" in word[1] else column + len(word[1])
        room = width - column - 1
        if end - start <= room + 1 or not column:
            column += end - start
        elif 2 <= room <= end - start - 3 and text[start : start + room + 3].isalpha():
            cells[start + room][0], column = "-\n", end - start - room
        elif 0 < (cut := word[2].rfind("-", 0, max(room + 1, 0))) < end - start - 1:
            cells[start + cut][2], column = "\n", end - start - cut - 1
        else:
            cells[start - 1][1], column = "\n", end - start
    return cells


def capitals(text, chance):
    return _cells([own.upper() for own in text])


def title_case(text, chance):
    """As `str.title` has it, which also makes Fbi and Didn'T."""
    return _cells(
        [(before + own).title()[-1] for before, own in zip(f" {text}", text, strict=False)]
    )


def invisible(text, chance):
    """Within some words, and in place of some spaces."""
    cells = _cells(text)
    for word in WORD.finditer(text):
        if chance.random() < SHARE / 2:
            place = chance.randrange(word.start() + 1, word.end())
            cells[place][0] = chance.choice("\xad\u200b\u200c\u200d\u2060\ufeff")
        elif chance.random() < SHARE / 2 and text[word.end() : word.end() + 1] == " ":
            cells[word.end()][1] = chance.choice("\u200b\u200e\ufeff")
    return cells


def invisible_spaces(text, chance):
    return _cells(text.replace(" ", "\u200b"))


FORMS = {
    form.__name__: form
    for form in (
        *(html, markdown, footnotes, entities, hyphens),
        *(capitals, title_case, invisible, invisible_spaces),
    )
}
