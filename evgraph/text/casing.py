"""Giving English in CAPITALS or in Title Case the case of ordinary prose.

A tagger takes capitalised words for names, and names are seldom events. A logistic regression
says which words keep a capital, from each word, its neighbours, and its case elsewhere in the text.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from evgraph.document import Span
from evgraph.text.pieces import Piece
from evgraph.text.spelling import CAPITALS, read_table, usage

TOKEN = re.compile(r"(?<=\w)'[^\W\d_]{1,2}\b|\w+|\S")

_WORD = re.compile(r"(?<![\w'])[^\W\d_]+(?!\w)")
_ADDRESS = re.compile(r"(?<!\S)[^\s/@]*+[/@]\S*+")
_SENTENCE = re.compile(r"\S.*?(?:(?<=\w{4})[.?!]+\"?(?= )|$)")
_WITHIN_SENTENCE = re.compile(r"(?<=[\w,] )\w+")
_MINOR = frozenset(
    "a an and as at but by de for from in into is nor of off on onto or out over per than the to up "
    "v via vs with".split()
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
            is_label = run[0] is words[0] and not text[run[-1].end() :][:2].strip().isalpha()
            stressed = [word for word in run if shouted and _is_stressed(word[0])]
            if stressed and len(run) > 2:
                yield run[0].start(), run[-1].end()
            elif not is_label:  # such as UPDATE:
                yield from (word.span() for word in stressed)


def _is_styled(words: list[str], fewest: int) -> bool:
    major = [word for word in words if word not in _MINOR]
    lower = sum(word.islower() for word in major)
    if len(major) < fewest or lower > len(major) / 8:
        return False
    return any(word[0].isupper() and _capital_odds(word) < -0.5 for word in major[1:])


def _is_stressed(word: str) -> bool:
    return len(word) > 3 and _capital_odds(word) < -1.5


def _capital_odds(word: str) -> float:
    found = usage(word.lower())
    return found.capital_odds if found else 0


def _spellings(texts: Iterable[str]) -> dict[str, str]:
    """How each word is most often written within a sentence."""
    counts = Counter(word for text in texts for word in _WITHIN_SENTENCE.findall(text))
    return {word.lower(): word for word, _ in reversed(counts.most_common())}


def _recased(text: str, spans: list[Span], seen: dict[str, str]) -> str:
    tokens, weights = list(TOKEN.finditer(text)), read_table(CAPITALS)
    characters = list(text)
    for token, names in zip(tokens, features([token[0] for token in tokens]), strict=True):
        written, word = token[0], token[0].lower()
        span = next((span for span in spans if span[0] <= token.start() < span[1]), None)
        if span is None or written == word:
            continue
        odds = sum(float(weights.get(name, 0)) for name in names)
        if word in seen:
            odds += _OWN_EVIDENCE if seen[word] != word else -_OWN_EVIDENCE
        if not word[0].isalpha():  # 'S, 21St
            new = word
        elif not written.istitle() and not _is_in_capitals(text, span, token):
            new = written  # in Title Case, WHO and iPhone are as the writer meant them
        else:
            new = _capitalised(word, seen) if odds > 0 else word
        if len(new) == len(written):
            characters[token.start() : token.end()] = new
    return "".join(characters)


def _is_in_capitals(text: str, span: Span, token: re.Match[str]) -> bool:
    near = text[max(span[0], token.start() - 30) : min(span[1], token.end() + 30)]
    return sum(map(str.isupper, near)) > 2 * sum(map(str.islower, near)) or _is_stressed(token[0])


def _capitalised(word: str, seen: dict[str, str]) -> str:
    if seen.get(word, word) != word:
        return seen[word]
    if found := usage(word):
        return found.capitalised
    return word.capitalize() if word.isalpha() and len(word) > 3 else word.upper()


def features(tokens: Sequence[str]) -> Iterator[list[str]]:
    """For each token of a paragraph. None depends on a token's case."""
    words = ["<", "<", *(re.sub(r"\d", "0", token.lower()) for token in tokens), ">", ">"]
    kinds = [_kind(word) for word in words]
    for place in range(2, len(words) - 2):
        a, b, word, c, d = words[place - 2 : place + 3]
        ka, kb, kind, kc, kd = kinds[place - 2 : place + 3]
        found = usage(word)
        yield [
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
        ]


def _kind(word: str) -> str:
    if not word.isalpha():
        return word[:2]
    found = usage(word)
    return f"{min(max(round(found.capital_odds), -4), 2):+}" if found else "new"
