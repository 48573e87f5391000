"""Giving English in CAPITALS or in Title Case the case of ordinary prose.

A tagger takes capitalised words for names, and names are seldom events. A logistic regression
says which words keep a capital, from each word, its neighbours, and its case elsewhere in the text.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from evgraph.document import Span
from evgraph.text import wordnet
from evgraph.text.pieces import Piece
from evgraph.text.spelling import CAPITALS, read_table, usage

_TOKEN = re.compile(r"""(?<=\w)'[^\W\d_]{1,2}\b|\w+|(?P<opening>["'](?=\w))|\S""")
_STOP = re.compile(r"""(?:[.?!:]"? "?|, ")$""")  # after which any word may have a capital
_WORD = re.compile(r"(?<![\w'])[^\W\d_]+(?!\w)")
_ADDRESS = re.compile(r"(?<!\S)[^\s/@]*+[/@]\S*+")
_SENTENCE = re.compile(r"\S.*?(?:(?<=\w{4})[.?!]+\"?(?= )|$)")
_WITHIN_SENTENCE = re.compile(r"(?<=[\w,] )\w+")
_MINOR = re.compile(
    "a|an|and|as|at|but|by|de|for|from|in|into|is|nor|of|off|on|onto|or|out|over|per|than|the|to"
    "|up|v|via|vs|with"
)
_SHORTEST_SENTENCE = 4  # words; a shorter one within a paragraph may be the end of a name
_OWN_EVIDENCE = 2.5  # in log-odds, for a word's case in the rest of the text


def in_ordinary_case(pieces: Sequence[Piece]) -> list[Piece]:
    styled = [list(styled_spans(piece.text)) for piece in pieces]
    if not any(styled):
        return list(pieces)
    seen = _spellings(piece.text for piece, spans in zip(pieces, styled, strict=True) if not spans)
    return [
        Piece(_recased(piece.text, spans, seen), piece.starts, piece.ends) if spans else piece
        for piece, spans in zip(pieces, styled, strict=True)
    ]


def styled_spans(text: str) -> Iterator[Span]:
    """The parts of a paragraph whose capitals are a style, and say nothing of names."""
    text = _ADDRESS.sub(lambda address: "/" * len(address[0]), text)
    if _is_styled(_WORD.findall(text), 2):
        yield 0, len(text)
        return
    for sentence in _SENTENCE.finditer(text):
        words = list(_WORD.finditer(text, *sentence.span()))
        if _is_styled([word[0] for word in words], _SHORTEST_SENTENCE):
            yield sentence.span()
            continue
        for shouted, group in groupby(words, lambda word: word[0].isupper()):
            run = list(group)
            ordinary = [word for word in run if shouted and _is_ordinary(word[0])]
            if ordinary and sum(not _is_acronym(word[0]) for word in run) > 2:
                yield run[0].start(), run[-1].end()
            else:
                yield from (word.span() for word in ordinary if _is_stressed(text, word))


def _is_styled(words: list[str], fewest: int) -> bool:
    major = [word for word in words if not _MINOR.fullmatch(word)]
    if all(map(str.isupper, words)):
        return any(len(word) > 3 and not _is_acronym(word) for word in words)
    if len(major) < fewest or any(map(str.islower, major)):
        return False
    return any(word[0].isupper() and _capital_odds(word) < -0.5 for word in major[1:])


def _is_acronym(word: str) -> bool:
    found = usage(word.lower())
    return not found or found.capitalised.isupper()


def _is_ordinary(word: str) -> bool:
    return len(word) > 3 and _capital_odds(word) < -1.5


def _is_stressed(text: str, word: re.Match[str]) -> bool:
    """As in "Man KILLED", and not a name such as CERT, or a label that opens a paragraph."""
    entry, (start, end) = wordnet.look_up(word[0].lower()), word.span()
    if not start or text[start - 1] == "-" or text[end : end + 1] in (":", "-"):
        return False
    return entry.eventness not in ("", "0") or bool(entry.stem and not entry.sense)


def _capital_odds(word: str) -> float:
    found = usage(word.lower())
    return found.capital_odds if found else 0


def _spellings(texts: Iterable[str]) -> dict[str, str]:
    """How each word is most often written within a sentence."""
    counts = Counter(word for text in texts for word in _WITHIN_SENTENCE.findall(text))
    plain = (word for word, _ in counts.most_common() if not word.isupper() or _is_acronym(word))
    return {word.lower(): word for word in reversed(list(plain))}


def _recased(text: str, spans: list[Span], seen: dict[str, str]) -> str:
    weights, characters = read_table(CAPITALS), list(text)
    styles = [""] * len(text)
    for start, end in spans:
        part = text[start:end]
        in_capitals = sum(map(str.isupper, part)) > 2 * sum(map(str.islower, part))
        styles[start:end] = ["capitals" if in_capitals else "title"] * len(part)
    for number, (token, names) in enumerate(features(text)):
        written, word, style = token[0], token[0].lower(), styles[token.start()]
        if not style or written == word:
            continue
        odds = sum(float(weights.get(name, 0)) for name in names)
        if word in seen and not _STOP.search(text[max(token.start() - 4, 0) : token.start()]):
            odds += _OWN_EVIDENCE if seen[word] != word else -_OWN_EVIDENCE
        if not word[0].isalpha():  # 'S, 21St
            new = word
        elif style == "title" and not written.istitle() and not _is_ordinary(written):
            new = written  # WHO and iPhone are as the writer meant them
        else:
            new = _capitalised(word, seen) if odds > 0 or number == 0 else word
        if len(new) == len(written):
            characters[token.start() : token.end()] = new
    return "".join(characters)


def _capitalised(word: str, seen: dict[str, str]) -> str:
    if seen.get(word, word) != word:
        return seen[word]
    if found := usage(word):
        return found.capitalised
    return word.capitalize() if word.isalpha() and len(word) > 3 else word.upper()


def features(text: str) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each token of a paragraph with its features, none of which depends on case."""
    tokens = list(_TOKEN.finditer(text))
    plain = ("“" if own["opening"] else re.sub(r"\d", "0", own[0].lower()) for own in tokens)
    words = ["<", "<", *plain, ">", ">"]
    kinds = [_kind(word) for word in words]
    for place, token in enumerate(tokens, 2):
        a, b, word, c, d = words[place - 2 : place + 3]
        ka, kb, kind, kc, kd = kinds[place - 2 : place + 3]
        found = usage(word)
        yield (
            token,
            [
                "bias",
                f"odds {round(2 * found.capital_odds) if found else ''}",
                f"rarity {kind} {round(found.log_frequency / 2) if found else ''}",
                f"ending {kind} {word[-2:]}",
                f"word {word}",
                f"before {b}",
                f"after {c}",
                f"two-before {a} {b}",
                f"two-after {c} {d}",
                f"with-before {b} {word}",
                f"with-after {word} {c}",
                f"word,kind-before {kb} {word}",
                f"word,kind-after {word} {kc}",
                f"kind,before {b} {kind}",
                f"kind,after {kind} {c}",
                f"kinds-before {kb} {kind}",
                f"kinds-after {kind} {kc}",
                f"kinds-around {kb} {kind} {kc}",
                f"further-before {ka} {b}",
                f"further-after {c} {kd}",
                f"short-before {min(len(a), 4)} {b}",
            ],
        )


def _kind(word: str) -> str:
    if not word.isalpha():
        return word[:2]
    found = usage(word)
    return f"{min(max(round(found.capital_odds), -4), 2):+}" if found else "new"
