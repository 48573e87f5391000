"""Who did it, as far as the sources go, and whether it was meant."""

import re
from collections.abc import Iterator, Sequence

from evgraph.across.incidents.accounts import Account
from evgraph.across.incidents.kinds import ACCUSATIONS, CASUALTIES, CRIMES, took_place
from evgraph.across.incidents.questions import Offer
from evgraph.document import Mention
from evgraph.text import wordnet

_CONVICTED = re.compile(r"convict|guilty|sentenc", re.IGNORECASE)
_CLEARED = re.compile(
    r"\bacquit|\bfound (?:\w+ ){0,3}not guilty|\boverturn|\bquash|\bexonerat|\bcleared of",
    re.IGNORECASE,
)
_SURE = 0.9  # the least belief in a role, since a wrong name here does harm
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_EARLIER = re.compile(r"\b(?:previous|prior\b|unrelated)", re.IGNORECASE)
_PLEA = re.compile(r"\bple[ad]", re.IGNORECASE)
_DENIED = re.compile(r"\bnot guilty|\bif\b", re.IGNORECASE)
_UNMEANT = re.compile(
    r"\b(?:accident(?:al(?:ly)?)?|unintention\w+|inadvertent\w*|by mistake)\b", re.IGNORECASE
)
_DOUBTED = re.compile(r"\b(?:not?|n[’']t|whether|if|claim\w*|ruled out)\b", re.IGNORECASE)
_MEANT = re.compile(
    r"\b(?:murder\w*|(?<!un)intention\w+|deliberate\w*|targeted|on purpose)\b", re.IGNORECASE
)


def doers(
    people: Sequence[Offer], victims: Sequence[Offer], kind: str
) -> Iterator[tuple[Offer, str | None]]:
    """Each person named as the doer, with a standing if the deed is a crime or they are accused."""
    for person in filter(_is_named, people):
        roles = list(_roles(person))
        cases = [(one, account) for role, one, account in roles if _accuses(role, one, account)]
        deeds = [
            one
            for role, one, _ in roles
            if role == "agent" and one.type in {kind, *CASUALTIES} and took_place(one)
        ]
        # Judges, lawyers and victims stand near these words too, so one sign is not enough.
        is_doubtful = "has a title" in person.features or person in victims
        signs = len(cases) + len(deeds) * (kind != "accident")
        if signs > is_doubtful and (cases or victims != [person]):
            is_crime = kind in CRIMES | CASUALTIES | {"fire"}
            yield person, _standing(cases) if cases or is_crime else None


def _is_named(person: Offer) -> bool:
    last = wordnet.look_up(person.value.lower().split()[-1])
    has_age = "has an age" in person.features
    is_person = "entity PERSON" in person.features and last.sense not in ("artifact", "group")
    return (is_person or has_age) and (" " in person.value or not last.sense)


def _roles(person: Offer) -> Iterator[tuple[str, Mention, Account]]:
    """Those that the name, or a list of names that it is in, fills beyond much doubt."""
    for account, span in person.found:
        prose = account.prose
        head = prose.head(prose.tokens(*span))
        while prose.relations[head] == "conj":
            if prose.entities.get(prose.parents[head]) != "PERSON":
                break
            head = prose.parents[head]
        for mention in account.mentions:
            if (mention.probability or 1) > 0.5 and mention.attributes.get("status") != "generic":
                sure = (one for one in mention.arguments or () if (one.probability or 1) >= _SURE)
                yield from (
                    (one.role, mention, account) for one in sure if prose.head_of(one) == head
                )


def _accuses(role: str, mention: Mention, account: Account) -> bool:
    """Whether it is a step in a case against whoever has the role, and not in an earlier case."""
    sentence = account.prose.quote((mention.start, mention.end)).sentence
    is_plea = _PLEA.search(account.prose.text[max(mention.start - 12, 0) : mention.end])
    years = map(int, _YEAR.findall(sentence))
    is_old = account.published and any(year < account.published.year - 1 for year in years)
    is_record = is_old or _EARLIER.search(sentence)
    return mention.type in ACCUSATIONS and bool(role == "patient" or is_plea) and not is_record


def was_unmeant(accounts: Sequence[Account]) -> list[tuple[Account, int]]:
    """The sentences that call it an accident, if they outnumber those that call it meant."""
    unmeant, meant = [], 0
    for account in accounts:
        for sentence in account.part.sentences:
            words = account.prose.text[slice(*account.prose.notes.sentences[sentence])]
            meant += bool(_MEANT.search(words) and not _DOUBTED.search(words))
            if (found := _UNMEANT.search(words)) and not _DOUBTED.search(words[: found.start()]):
                unmeant.append((account, sentence))
    return unmeant if len(unmeant) > meant else []


def _standing(cases: list[tuple[Mention, Account]]) -> str:
    """No more than a sentence states as a fact."""
    found = set()
    for mention, account in cases:
        sentence = account.prose.quote((mention.start, mention.end)).sentence
        if mention.type == "verdict" and _CLEARED.search(sentence):
            found.add("acquitted")
        elif mention.attributes.get("status", "happened") == "happened":
            if _CONVICTED.search(mention.text) and not _DENIED.search(sentence):
                found.add("convicted")
            elif mention.type == "charge" and not re.match("accus", mention.text, re.IGNORECASE):
                found.add("charged")
    return next((one for one in ("acquitted", "convicted", "charged") if one in found), "suspected")
