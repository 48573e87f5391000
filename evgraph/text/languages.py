"""Leaving out the text that is not in a model's language."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from evgraph.text.chinese import HAN
from evgraph.text.pieces import Piece
from evgraph.text.spelling import log_frequency

_SAMPLE = 2000  # characters
# In bytes of letters. A name or two says nothing of the language, and a text may quote a title.
_SHORTEST_TEXT, _SHORTEST_PIECE = 18, 50
_RULED_OUT, _LIKELY = 0.002, 0.4  # the probabilities of the model's language, and of the other

_WORD = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"(?<!\S)[^\s/@\\]*+[/@\\][!-~]*+")
_CHINESE = re.compile(f"[{HAN}]")
_KANA = re.compile("[\u3041-\u30fa]")
_ENGLISH = -13.5  # the log-frequency above which few words of other languages are listed
_SHIPPED = {"en": ("English", "en-events", "joint"), "zh": ("Chinese", "zh-news", "zh-news")}


def readable(pieces: Sequence[Piece], language: str) -> tuple[list[Piece], str | None]:
    """The pieces that may be in a language and, if others are not, the rest of a warning."""
    texts = [_ADDRESS.sub("", piece.text[:_SAMPLE]) for piece in pieces]
    sizes = [len("".join(_WORD.findall(text)).encode()) for text in texts]
    doubtful = [place for place, text in enumerate(texts) if not _is_plainly(text, language)]
    doubtful_size = sum(sizes[place] for place in doubtful)
    others: dict[int, str] = {}
    if doubtful_size >= max(_SHORTEST_TEXT, sum(sizes) / 2):
        sample = " ".join(texts[place] for place in doubtful)[:_SAMPLE]
        if other := _other_language(sample, language):
            short = [place for place, size in enumerate(sizes) if size < _SHORTEST_TEXT]
            others = dict.fromkeys(doubtful + short, other)
    for place in doubtful:
        long = place not in others and sizes[place] >= _SHORTEST_PIECE
        if long and (other := _other_language(texts[place], language)):
            others[place] = other
    kept = [piece for place, piece in enumerate(pieces) if place not in others]
    if not others:
        return kept, None
    other = Counter(others.values()).most_common(1)[0][0]
    start = pieces[min(others)].starts[0]
    where = f"has passages, the first at character {start:,}, that seem" if kept else "seems"
    problem = f"{where} to be in {_name(other)}, not {_name(language)}. No events are sought there."
    if other in _SHIPPED:
        _, model, recipe = _SHIPPED[other]
        return kept, f"{problem} Use the model {model}, or train from the recipe {recipe}."
    return kept, f'{problem} If that is wrong, set the document\'s "language" to "{language}".'


def _name(code: str) -> str:
    return _SHIPPED[code][0] if code in _SHIPPED else f"the language {code!r}"


def _is_plainly(text: str, language: str) -> bool:
    """Most text passes, and is spared the second that the identifier takes to load."""
    if language == "zh":
        characters = len(_CHINESE.findall(text))
        words = len(re.findall("[A-Za-z]+", text))
        return 2 * characters > words and characters >= 10 * len(_KANA.findall(text))
    words_of_text = _WORD.findall(text)
    common = sum(len(word) for word in words_of_text if log_frequency(word) > _ENGLISH)
    return language == "en" and common >= 0.55 * sum(map(len, words_of_text))


def _other_language(text: str, language: str) -> str | None:
    if language == "zh" and not _KANA.search(text):  # a few characters outweigh a whole sentence
        text = _CHINESE.sub("", text)
    ranking = _identifier().rank(text.lower())
    other, probability = ranking[0]
    if other == "zxx" or probability < _LIKELY:  # zxx is code, numbers and the like
        return None
    return other if dict(ranking).get(language, 1) < _RULED_OUT else None


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
