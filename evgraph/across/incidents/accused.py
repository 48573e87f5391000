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
_PLEA = re.compile(r"\bple[ad]", re.IGNORECASE)
_DENIED = re.compile(r"\bnot guilty|\bif\b|\bprevious|\bprior\b", re.IGNORECASE)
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
        cases = [
            (mention, account)
            for role, mention, account in roles
            if mention.type in ACCUSATIONS
            and (
                role == "patient"
                or _PLEA.search(account.prose.text[max(mention.start - 12, 0) : mention.end])
            )
        ]
        deeds = [
            mention
            for role, mention, _ in roles
            if role == "agent" and mention.type in {kind, *CASUALTIES} and took_place(mention)
        ]
        is_crime = kind in CRIMES | CASUALTIES | {"fire"}
        # Judges, lawyers and victims stand near these words too, so one sign is not enough.
        is_doubtful = "has a title" in person.features or person in victims
        signs = len(cases) + len(deeds) * (kind != "accident")
        if signs > is_doubtful and (cases or person not in victims or len(victims) > 1):
            yield person, _standing(cases) if cases or is_crime else None


def _is_named(person: Offer) -> bool:
    last = wordnet.look_up(person.value.lower().split()[-1])
    is_person = "entity PERSON" in person.features or "has an age" in person.features
    is_common = last.sense in ("artifact", "group") and "has an age" not in person.features
    return is_person and not is_common and (" " in person.value or not last.sense)


def _roles(person: Offer) -> Iterator[tuple[str, Mention, Account]]:
    """Those that the name itself fills, or a list of names that it is in."""
    for account, span in person.found:
        prose = account.prose
        head = prose.head(prose.tokens(*span))
        while (
            prose.relations[head] == "conj" and prose.entities.get(prose.parents[head]) == "PERSON"
        ):
            head = prose.parents[head]
        for mention in account.mentions:
            for argument in mention.arguments or ():
                if (
                    prose.head_of(argument) == head
                    and mention.attributes.get("status") != "generic"
                ):
                    yield argument.role, mention, account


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
