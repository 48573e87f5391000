"""What is known of one mention: classes with a few values each, and bags of words or synsets."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from spacy.lang.en.stop_words import STOP_WORDS

from evgraph.pairwise.mentions.finding import DEMONSTRATIVES, THIRD_PERSON
from evgraph.pairwise.mentions.words import Words
from evgraph.text.wordnet import Entry, Senses, look_up, senses

_CONTEXT = 6  # words on each side
_PRONOUN_OF = {form: name for name, forms in THIRD_PERSON.items() for form in forms}
_MODIFIERS = ("amod", "compound", "nmod", "nummod", "appos", "flat")
_ARGUMENTS = (*_MODIFIERS, "nsubj", "obj", "iobj", "obl")
_CLAUSES = ("csubj", "ccomp", "xcomp", "advcl", "acl", "parataxis")
_DETERMINERS = {"the": "definite", "a": "indefinite", "an": "indefinite"}
_DETERMINERS |= dict.fromkeys(DEMONSTRATIVES, "demonstrative")
_NP_TYPES = ("definite", "indefinite", "demonstrative", "possessed", "proper name", "quantified")
_LENGTHS = ("1-3", "4-7", "8-15", "16+")
_PLACES = ("first", "early", "later")
_VERB_FORMS = {"VBD": "past", "VBZ": "present", "VBP": "present", "VBG": "-ing", "VBN": "-ed"}
_NAMES = {"PERSON": "person", "PER": "person", "ORG": "organisation", "EVENT": "event"}
_NAMES |= {"ORGANIZATION": "organisation", "DATE": "time", "TIME": "time"}
_NAMES |= dict.fromkeys(["GPE", "LOC", "FAC", "PLACE"], "place")


class Trait(NamedTuple):
    """A class of mentions. Any value that is not listed counts as the last."""

    values: Sequence[str]
    of: Callable[[Words, int], str]


def entry(words: Words, token: int) -> Entry:
    return look_up(words.lemmas[token])


def _senses(words: Words, token: int) -> Senses:
    return senses(words.lemmas[token], verb=words.tags[token].startswith("VB"))


def verb_of(words: Words, token: int) -> str:
    """The verb that a word is or comes from, if any."""
    return _senses(words, token).stem


def _relation(words: Words, token: int) -> str:
    return words.relations[token].partition(":")[0]


def _role(words: Words, token: int) -> str:
    if words.relations[token] in ("acl:relcl", "nmod:poss"):
        return words.relations[token]
    predicative = words.tags[token].startswith("NN") and words.has_child(token, "cop")
    return "predicate" if predicative else _relation(words, token)


def _clause(words: Words, token: int) -> str:
    for _ in range(10):
        if words.parents[token] == token:
            return "main"
        if words.relations[token].startswith(_CLAUSES):
            break
        token = words.parents[token]
    return "subordinate"


def _np_type(words: Words, token: int) -> str:
    if words.tags[token].startswith("NNP"):
        return "proper name"
    if (determiner := words.first_child(token, "det")) is not None:
        return _DETERMINERS.get(words.forms[determiner], "quantified")
    if words.has_child(token, "nmod:poss"):
        return "possessed"
    return "quantified" if words.has_child(token, "nummod") else "bare"


def _pronoun(words: Words, token: int) -> str:
    return _PRONOUN_OF.get(words.forms[token], words.forms[token])


def _number(words: Words, token: int) -> str:
    form = _pronoun(words, token)
    plural = words.tags[token] in ("NNS", "NNPS") or form in ("they", "these", "those")
    return "plural" if plural else "singular"


def _verb_type(words: Words, token: int) -> str:
    if words.has_child(token, "cop") or words.lemmas[token] == "be":
        return "predicative"
    if any(words.tags[child] == "MD" for child in words.children[token]):
        return "modal"
    return "passive" if words.has_child(token, "aux:pass") else "common"


def _verb_form(words: Words, token: int) -> str:
    if any(words.tags[child] == "TO" for child in words.children[token]):
        return "infinitive"
    return _VERB_FORMS.get(words.tags[token], "")


def _pronoun_type(words: Words, token: int) -> str:
    if words.forms[token].endswith(("self", "selves")):
        return "reflexive"
    return "possessive" if words.tags[token] == "PRP$" else "common"


def _name(words: Words, token: int) -> str:
    return _NAMES.get(words.entities[token].upper(), "other") if words.entities[token] else "none"


def _predicate(words: Words, token: int) -> str:
    """What is said of a mention: `it is a shame`, `it happened`, `do that`."""
    parent = words.parents[token]
    if parent == token:
        return "none"
    if words.has_child(parent, "cop"):
        return "be + noun" if words.tags[parent].startswith("NN") else "be + adjective"
    if words.lemmas[parent] in ("happen", "occur", "begin", "start", "end", "last", "take"):
        return "happen"
    if words.lemmas[parent] in ("cause", "lead", "make", "mean", "allow", "help", "result"):
        return "cause"
    return words.lemmas[parent]


def _sibling_clause(words: Words, token: int) -> str:
    """The clause that an `it` may stand in for: `it is hard to say`."""
    clause = words.first_child(words.parents[token], "csubj", "xcomp", "ccomp", "advcl")
    return "none" if clause is None or clause <= token else _relation(words, clause)


def _opener(words: Words, token: int) -> str:
    mark = words.first_child(token, "mark", "case")
    return "none" if mark is None else words.forms[mark]


def _length(words: Words, token: int) -> str:
    firsts, lasts = words.extents
    return _LENGTHS[bisect_right((3, 7, 15), lasts[token] - firsts[token])]


def _place(words: Words, token: int) -> str:
    return _PLACES[bisect_right((1, 4), token - words.sentence_start[token])]


def _subject(words: Words, token: int) -> str:
    subject = words.first_child(token, "nsubj", "nsubj:pass", "expl")
    if subject is None:
        return "none"
    form = words.forms[subject]
    return "I, we or you" if form in ("i", "we", "you") else form


def _modified(words: Words, token: int) -> str:
    after = any(
        child > token and words.relations[child].startswith(("nmod", "acl"))
        for child in words.children[token]
    )
    before = words.has_child(token, "amod", "compound")
    return ("no", "before", "after", "both")[before + 2 * after]


_OBJECT_CLASSES = "person group location artifact time quantity animal plant food body substance "
_OBJECT_CLASSES += "object possession attribute cognition communication state act event other"
_ROLES = "root nsubj obj obl nmod nmod:poss compound appos conj predicate expl csubj ccomp xcomp "
_ROLES += "advcl acl acl:relcl parataxis other"

TRAITS = {
    "role": Trait(_ROLES.split(), _role),
    "clause": Trait(["main", "subordinate"], _clause),
    "NP type": Trait([*_NP_TYPES, "bare"], _np_type),
    "number": Trait(["singular", "plural"], _number),
    "verb type": Trait(["predicative", "modal", "passive", "common"], _verb_type),
    "verb form": Trait(["past", "present", "-ing", "-ed", "infinitive", "other"], _verb_form),
    "pronoun type": Trait(["possessive", "reflexive", "common"], _pronoun_type),
    "pronoun": Trait([*THIRD_PERSON, "this", "that", "these or those"], _pronoun),
    "name": Trait(["none", "person", "organisation", "place", "time", "event", "other"], _name),
    "object class": Trait(_OBJECT_CLASSES.split(), lambda *at: entry(*at).sense),
    "event class": Trait(
        ["act", "event", "process", "phenomenon", "state", "communication", "cognition", "other"],
        lambda *at: entry(*at).sense,
    ),
    "event senses": Trait(
        ["4/4", "3/4", "2/4", "1/4", "0/4"], lambda *at: f"{entry(*at).eventness}/4"
    ),
    "predicate": Trait(
        ["none", "be + noun", "be + adjective", "be", "do", "happen", "cause", "other"], _predicate
    ),
    "sibling clause": Trait(["csubj", "xcomp", "ccomp", "advcl", "none"], _sibling_clause),
    "opener": Trait(["none", "to", "that", "if", "when", "of", "other"], _opener),
    "length": Trait(_LENGTHS, _length),
    "place in its sentence": Trait(_PLACES, _place),
    "subject": Trait(["none", "I, we or you", "it", "this", "that", "other"], _subject),
    "modified": Trait(["no", "before", "after", "both"], _modified),
}


def _phrase(words: Words, token: int) -> list[str]:
    """The head and its modifiers or, for a verb, its particle."""
    parts = [child for child in words.children[token] if _relation(words, child) in _MODIFIERS]
    return [words.lemmas[part] for part in (token, *parts)]


def _arguments(words: Words, token: int) -> list[tuple[str, str]]:
    """Roles and their fillers. A prepositional phrase's role is its preposition."""
    return [
        (_opener(words, child) if role in ("nmod", "obl") else role, words.lemmas[child])
        for child in words.children[token]
        if (role := _relation(words, child)) in _ARGUMENTS
        and not words.tags[child].startswith("PRP")
    ]


def _context(words: Words, token: int) -> list[str]:
    near = words.lemmas[max(token - _CONTEXT, 0) : token + _CONTEXT + 1]
    content = (lemma for lemma in near if lemma.isalpha() and lemma not in STOP_WORDS)
    return [lemma for lemma in content if lemma != words.lemmas[token]]


BAGS: dict[str, Callable[[Words, int], Iterable[Hashable]]] = {
    "lemma": lambda words, token: [words.lemmas[token]],
    "form": lambda words, token: [words.forms[token]],
    "stem": lambda words, token: [verb_of(words, token) or words.lemmas[token]],
    "governor": lambda words, token: [words.lemmas[words.parents[token]]],
    "phrase": _phrase,
    "fillers": lambda *at: [filler for _, filler in _arguments(*at)],
    "roles": lambda *at: [role for role, _ in _arguments(*at)],
    "arguments": _arguments,
    "context": _context,
    "category": lambda *at: filter(None, [entry(*at).category, entry(*at).subcategory]),
    "synsets": lambda *at: _senses(*at).synsets,
    "verb synsets": lambda *at: _senses(*at).verbs,
    "hypernyms": lambda *at: _senses(*at).ancestors,
}
"""For a mention, the items that it may share with another."""
