"""Noticing a text that is not in a model's language."""

import re

from evgraph.text.chinese import HAN

_SAMPLE = 5000  # characters
_FEWEST = 4  # characters or words; a name or two says nothing of the language
_CHINESE = re.compile(f"[{HAN}]")
_KANA = re.compile("[\u3041-\u30fa]")
_WORD = re.compile("[A-Za-z]{2,}")


def mismatch(text: str, language: str) -> str | None:
    """If a pipeline for `language` cannot read the text, the rest of a sentence that says so."""
    characters, kana, words = (
        len(pattern.findall(text, 0, _SAMPLE)) for pattern in (_CHINESE, _KANA, _WORD)
    )
    if language == "zh":
        if words >= max(_FEWEST, 2 * characters):
            return (
                "is not in Chinese, which this model reads. For English, use the model en-news or "
                "en-cyber, or train from the recipe joint."
            )
    elif characters >= max(_FEWEST, 2 * words, 10 * kana):
        return (
            "is in Chinese, which this model does not read. Use the model zh-news, or train from "
            "the recipe zh-news."
        )
    return None
