"""What a feature is about, in words that need no manual. Many features share one phrase."""

import re

# The first pattern to match any attribute decides. Three phrases are for the values 0, none
# and any other.
_PHRASES: list[tuple[str, str | tuple[str, str, str]]] = [
    (r"(earlier|later)\.(head|span)\.(lemma|word)", "how these words are usually linked"),
    (
        r"(same|shared)\.(subject)\.\w+",
        ("different subjects", "no subjects to compare", "same subject"),
    ),
    (
        r"(same|shared)\.(object)\.\w+",
        ("different objects", "no objects to compare", "same object"),
    ),
    (
        r"same\.(near_entity|linked_entity)\.\w+",
        ("different names nearby", "no names nearby", "same name nearby"),
    ),
    (r"(sentence|word|mention)_distance|mentions_between|arc", "how far apart they are"),
    (r"type_between", "what else is told between them"),
    (r"cosine\.(head|inside)\.vector", "how alike the words are"),
    (r"same\.(head|span)\.(lemma|word)", ("different words", "different words", "same word")),
    (
        r"same\.head\.(stem|cluster|subcategory)",
        ("unrelated words", "unrelated words", "related words"),
    ),
    (r"(same|shared|cosine)\.(?!type|best_type|head).+", "how alike the words around them are"),
    (r"(same|earlier|later)\.(best_)?type", "their types"),
    (
        r"(earlier|later)\.(determiner|modal|root|head|subject|object)\..+|same\.head\..+",
        "their grammar",
    ),
    (
        r"(earlier\.)?(sentence|mention)_number|earlier\.type_count_before",
        "where it stands in the article",
    ),
    (r".*linked|anaphoric_rate", "how often such mentions are repeated"),
    (r".*generic", "whether it is meant in general"),
    (
        r"(lemma|type)_(count.*|share|in_antecedents)|topic\..+|antecedent_words",
        "what else the article tells",
    ),
    (r"filler\.(path|distance|marker)", "how the sentence ties the words to the event"),
    (r"filler\..+", "what kind of words they are"),
    (r"(head|span)\.(lemma|word|stem|characters)|idiom|user\..+", "the word itself"),
    (
        r"head\.(cue\d?|sense\d?|eventness|(sub)?category|cluster)|type_cued",
        "what the word can mean",
    ),
    (
        r"(subject|object|children|parent|grandparent|modifier|oblique)\..+",
        "the words that it goes with",
    ),
    (
        r"(before|after)\d?\..+|(nearby|sentence|near_entity|linked_entity)\..+",
        "the words around it",
    ),
    (r"(determiner|modal|auxiliary|root|head|span|first|last|inside)\..+", "its grammar"),
    (r"(earlier\.|type_)?prior", "how likely it looked on its own"),
]
_PATTERNS = [(re.compile(pattern), phrase) for pattern, phrase in _PHRASES]

USUAL = "what is usual"


def phrase_of(feature: str) -> str:
    """From a name such as `link: same.head.lemma=1 & given=0`."""
    parts = [part.partition("=") for part in feature.partition(": ")[2].split(" & ")]
    for pattern, phrase in _PATTERNS:
        for attribute, _, value in parts:
            if pattern.fullmatch(attribute):
                return phrase if isinstance(phrase, str) else phrase[_outcome(value)]
    return USUAL


def _outcome(value: str) -> int:
    return {"0": 0, "<none>": 1}.get(value, 2)
