"""The count in an English phrase such as `twenty-two people` or `$4.5 million`."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_WORD = re.compile(r"[0-9]{1,12}(?:,[0-9]{3}){0,4}(?:\.[0-9]{1,6})?|[a-z]+")
_AGE = re.compile(r"\w+[- ](?:year|month)s?[- ]old")


def number_in(phrase: str) -> float | None:
    """The first number, unless that is an age."""
    total = current = 0.0
    found = False
    for word in _WORD.findall(_AGE.sub("", phrase.lower())):
        if word in _SCALES:
            current = (current or 1) * _SCALES[word]
            if _SCALES[word] >= 1000:
                total, current = total + current, 0
        elif word[0].isdigit() and not found:
            current = float(word.replace(",", ""))
        elif word in _VALUES and current % 10 == 0:
            current += _VALUES[word]
        elif found and word != "and":
            break
        else:
            continue
        found = True
    return total + current if found else None
