"""Who did it, as far as the sources go, and whether it was meant."""

import re
from collections.abc import Iterator, Sequence

from evgraph.across.incidents.accounts import Account
from evgraph.across.incidents.kinds import ACCUSATIONS, CASUALTIES, CRIMES
from evgraph.across.incidents.questions import Offer
from evgraph.document import Mention

_CONVICTED = re.compile(r"convict|guilty|sentenc", re.IGNORECASE)
_CLEARED = re.compile(
    r"\bacquit|\bfound (?:\w+ ){0,3}not guilty|\boverturn|\bquash|\bexonerat|\bcleared of",
    re.IGNORECASE,
)
_DENIED = re.compile(r"\bnot guilty|\bif\b|\bprevious|\bprior\b", re.IGNORECASE)
_UNMEANT = re.compile(
    r"\b(?:accident(?:al(?:ly)?)?|unintention\w+|inadvertent\w*|by mistake)\b", re.IGNORECASE
)
_DOUBTED = re.compile(r"\b(?:not?|n[’']t|whether|if|claim\w*|ruled out)\b", re.IGNORECASE)
_MEANT = re.compile(
    r"\b(?:murder\w*|(?<!un)intention\w+|deliberate\w*|targeted|on purpose)\b", re.IGNORECASE
)


def doers(
    people: Sequence[Offer], victims: Sequence[Offer], core: str
) -> Iterator[tuple[Offer, str | None]]:
    """Each person named as the doer, with a standing if the deed is a crime or they are accused."""
    for person in people:
        roles = [
            (role, mention, account)
            for account, span in person.found
            for role, mention in account.roles_of(account.prose.tokens(*span))
            if mention.attributes.get("status") != "generic"
        ]
        cases = [
            (mention, account)
            for role, mention, account in roles
            if mention.type in ACCUSATIONS
            and (role == "patient" or mention.text.lower() == "guilty")
        ]
        deeds = [
            one for role, one, _ in roles if role == "agent" and one.type in {core, *CASUALTIES}
        ]
        deeds = [one for one in deeds if one.attributes.get("status") != "negated"]
        is_person = "entity PERSON" in person.features or "has an age" in person.features
        if (
            is_person
            and (cases or deeds)
            and not (person in victims and len(cases) + len(deeds) < 2)
        ):
            is_crime = core in CRIMES | CASUALTIES or core == "fire"
            yield person, _standing(cases) if cases or is_crime else None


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
