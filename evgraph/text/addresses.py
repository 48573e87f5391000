"""Street addresses in English text."""

import re

_STREETS = (
    "Street|St|Avenue|Ave|Road|Rd|Drive|Dr|Boulevard|Blvd|Lane|Ln|Court|Ct|Circle|Way|Place|Pl|"
    "Terrace|Parkway|Pkwy|Highway|Hwy|Trail|Loop|Pike|Square|Expressway|Freeway|Crescent|Close"
)
_ADDRESS_WORDS = {*_STREETS.lower().split("|"), "block", "of", "north", "south", "east", "west"}
_NAME = r"(?:[A-Z][\w'’-]*\.?|\d+(?:st|nd|rd|th))"
_WITHIN = r"(?<![a-z]{3}\.)"  # no sentence has ended here
_COURTS = (
    "The Circuit County Criminal Crown District Federal High Municipal Provincial Superior Supreme"
)
_NO_COURT = "".join(f"(?<!{kind} Court)" for kind in _COURTS.split())  # of law
ADDRESS = re.compile(
    rf"\b\d+[- ](?:[Bb]lock|section) (?:of |on )?{_NAME}(?:{_WITHIN} {_NAME}){{0,4}}(?<!\.)|"
    rf"\b(?P<number>\d{{1,6}} )?(?:{_NAME}{_WITHIN} ){{1,4}}(?:{_STREETS})\b"
    rf"(?(number)|{_NO_COURT})(?: \d{{1,5}}\b)?"
    r"(?!\.? [A-Z][a-z]+ [A-Z]| Journal)|\b(?:Highway|Interstate|Route) \d+"
)


def street_words(address: str) -> set[str]:
    """Those that tell it from another street."""
    return set(re.findall(r"\w*[a-z]\w+", address.casefold())) - _ADDRESS_WORDS
