"""Who did it and to whom, as far as the sources go, and whether it was meant."""

import re
from collections.abc import Container, Iterator, Sequence

from evgraph.across.incidents.accounts import Account
from evgraph.across.incidents.kinds import ACCUSATIONS, CASUALTIES, CAUSES, CRIMES, took_place
from evgraph.across.incidents.questions import Offer
from evgraph.document import Mention
from evgraph.text import wordnet

_CONVICTED = re.compile(r"convict|guilty|sentenc", re.IGNORECASE)
_CLEARED = {
    "acquitted": re.compile(r"\bacquit|\bfound (?:\w+ ){0,3}not guilty|\boverturn|\bquash", re.I),
    "cleared": re.compile(
        r"\bexonerat|\bcleared\b|\bwrong(?:ful)?ly\b|\bno longer a suspect|"
        r"\b(?:drop|dismiss|withdr)\w+ (?:all |the )*charges against|"
        r"\bcharges against .{0,40}\b(?:dropped|dismissed|withdrawn)",
        re.IGNORECASE,
    ),
}
_CLAUSE_END = re.compile(r";|,? (?:but|while|whereas) |, and ")
_SURE = 0.9  # the least belief in a role, since a wrong name here does harm
_YEAR = re.compile(r"\bin ((?:19|20)\d\d)\b")
_EARLIER = re.compile(
    r"\b(?:previous|prior\b|unrelated|had been|on parole|felon\b|last year|ago\b)", re.I
)
_PLEA = re.compile(r"\bple[ad]", re.IGNORECASE)
_DENIED = re.compile(r"\bnot guilty|\bif\b", re.IGNORECASE)
_UNMEANT = re.compile(
    r"\b(?:accident(?:al(?:ly)?)?|unintention\w+|inadvertent\w*|by mistake|drunk(?:en)? driver|"
    r"hit.and.run (?:crash|driver)|(?:hit|struck) by an? (?:car|truck|bus|van|vehicle|train))\b",
    re.IGNORECASE,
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
            yield person, _standing(person, cases, kind) if cases or is_crime else None


def has_suffered(person: Offer, kinds: Container[str | None]) -> bool:
    """Whether a sentence says that an event of such a type befell them, beyond much doubt."""
    harms = (one for role, one, _ in _roles(person) if role == "patient" and took_place(one))
    return _is_named(person) and any(one.type in kinds for one in harms)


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
    prose = account.prose
    is_plea = _PLEA.search(prose.text[max(mention.start - 12, 0) : mention.end])
    if mention.type not in ACCUSATIONS or not (role == "patient" or is_plea):
        return False
    if mention.type == "arrest" and not _EARLIER.search(
        prose.text[max(mention.start - 20, 0) : mention.start]
    ):
        return not _is_long_ago(account, mention)
    is_epithet = prose.relations[prose.head_of(mention)] == "amod" and mention.type == "verdict"
    is_earlier = _EARLIER.search(_clause(account, mention.start))
    return not (is_epithet or is_earlier or _is_long_ago(account, mention))


def _is_long_ago(account: Account, mention: Mention) -> bool:
    years = map(int, _YEAR.findall(_clause(account, mention.start)))
    return any(not account.published or year < account.published.year for year in years)


def _clause(account: Account, offset: int) -> str:
    """The part of a sentence that speaks of one person's fate."""
    text, (start, end) = account.prose.text, account.prose.notes.sentence_around(offset)
    cuts = [start, *(cut.start() for cut in _CLAUSE_END.finditer(text, start, end)), end]
    return text[max(at for at in cuts if at <= offset) : min(at for at in cuts if at > offset)]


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


def _standing(person: Offer, cases: list[tuple[Mention, Account]], kind: str) -> str:
    """No more than a sentence states as a fact."""
    clauses = [_clause(account, start) for account, (start, _) in person.found]
    for standing, words in _CLEARED.items():
        if any(map(words.search, clauses)):
            return standing
    facts = [(one, account) for one, account in cases if one.attributes.get("status") == "happened"]
    if any(_convicts(one, account, kind) for one, account in facts):
        return "convicted"
    charges = (one.text.lower() for one, _ in facts if one.type == "charge")
    return "charged" if any(not word.startswith("accus") for word in charges) else "suspected"


def _convicts(mention: Mention, account: Account, kind: str) -> bool:
    """Of this incident's offence, if it names any."""
    if not _CONVICTED.search(mention.text) or _DENIED.search(_clause(account, mention.start)):
        return False
    after = (one.type for one in account.mentions if 0 < one.start - mention.end < 30)
    offence = next((name for name in after if name in CAUSES | CASUALTIES), kind)
    return offence in {kind, *CASUALTIES} or kind in ACCUSATIONS
