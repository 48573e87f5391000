"""How many were killed and injured: the totals that the claims allow, and their features."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import product

from evgraph.across.incidents.accounts import Account, binned
from evgraph.across.incidents.claims import Claim, claims_of
from evgraph.across.incidents.kinds import BLOODLESS, took_place
from evgraph.across.incidents.questions import Form, Offer, Question

_SELF = re.compile(r"\b(?:suicide|(?:him|her)?self|own life)\b", re.IGNORECASE)
_REVISED = re.compile(
    r"\b(?:toll|revis|lower|corrected|(?:earlier|initially) report)", re.IGNORECASE
)
_FATES = {
    "killed": {"patient of death", "a pronoun is patient of death", "poss of <death>"},
    "injured": {"patient of injury", "a pronoun is patient of injury", "patient of treatment"},
}
_OPENING, _MOST_TOTALS = 4, 16  # sentences, in which a toll is seldom another incident's
_FIRM, _PLAIN = "an article's highest number", "plainly stated"


def toll_form(accounts: Sequence[Account], victims: Sequence[Offer], core: str) -> Form:
    claims = dict.fromkeys(claim for account in accounts for claim in claims_of(account))
    kept = [claim for claim in claims if core not in BLOODLESS or _is_bodily(claim)]
    tolls = _Tolls(accounts, victims, kept)
    questions = {kind: tolls.question(kind) for kind in _FATES}
    totals = [(0, *(offer.value for offer in at.offers)) for at in questions.values()]
    pairs = [[f"tolls: {name}" for name in tolls.of_both(*pair)] for pair in product(*totals)]
    return Form(questions, {("killed", "injured"): pairs})


def settled(offers: Sequence[Offer], chosen: Offer | None) -> Offer | None:
    """What the graph chose, unless the articles plainly state a toll, or a later one updates it.

    `offers` has the likeliest first.
    """
    if not (chosen := chosen or next((one for one in offers if _PLAIN in one.features), None)):
        return None

    def latest(offer: Offer) -> date:
        return max(account.published or date.min for account, _ in offer.found)

    def updates(offer: Offer) -> bool:
        is_revised = any(_opens_with(_REVISED, account) for account, _ in offer.found)
        is_later = latest(offer) > latest(chosen) > date.min
        return _FIRM in offer.features and is_later and (is_revised or chosen.value < offer.value)

    return max(filter(updates, offers), key=latest, default=chosen)


class _Tolls:
    def __init__(
        self, accounts: Sequence[Account], victims: Sequence[Offer], claims: list[Claim]
    ) -> None:
        self._accounts, self._victims, self._claims = accounts, victims, claims
        self._dead = self._most("killed")
        self._is_suicide = any(_opens_with(_SELF, account) for account in accounts)
        harms = (one for account in accounts for one in account.mentions if took_place(one))
        self._deaths = sum(mention.type == "death" for mention in harms) / len(accounts)

    def question(self, kind: str) -> Question:
        kinds = ("injured", "treated") if kind == "injured" else (kind,)
        own = [claim for claim in self._claims if claim.kind in kinds]
        named = [one for one in self._victims if _fate(one) == kind]
        most, opening = _highest(own), self._most(*kinds)
        several = self._most(*kinds, *["struck"] * (kind == "injured")) > 1
        offers: dict[int, Offer] = {}
        for count, grounds, name in self._totals(kind, own):
            if count > 0 and grounds:
                offer = offers.setdefault(count, Offer(count))
                size = "several" if count > 1 else "one, beside more" if several else "one"
                offer.features |= {name} if name in (_FIRM, _PLAIN) else {f"{name}, {size}"}
                found = (*offer.found, *((claim.account, claim.span) for claim in grounds))
                offer.found = list(dict.fromkeys(found))
        if named and len(named) not in offers:
            offers[len(named)] = Offer(len(named), [person.found[0] for person in named])
        for count, offer in offers.items():
            share = len({at.account for at in own if at.count == count}) / len(self._accounts)
            offer.features |= {
                f"{_beside(count, most)} the highest claim, which is {min(most, 3)}",
                f"{_beside(count, opening)} the opening's, which is {min(opening, 2)}",
                f"{_beside(count, opening)} the opening's, suicide {self._is_suicide}",
                f"{_beside(count, len(named))} the named, who are {min(len(named), 2)}",
                f"claimed in {binned(share, (0, 0.01, 0.5, 1))} of the articles, {count > 1}",
            }
        ranked = sorted(offers.values(), key=lambda offer: -len(offer.found))[:_MOST_TOTALS]
        return Question(kind, ranked, set(self._of_none(kind, opening, len(named))))

    def of_both(self, killed: int, injured: int) -> Iterator[str]:
        total, named = killed + injured, len(self._victims)
        struck, most = self._most("struck"), self._most("struck", "killed", "injured", "treated")
        kinds = "both" if killed and injured else "one kind"
        yield f"all is {_beside(total, named)} the named, who are {min(named, 3)}"
        yield f"all is {_beside(total, struck)} the most struck, who are {min(struck, 2)}"
        yield f"all is {_beside(total, most)} the highest claim, which is {min(most, 2)}; {kinds}"
        if total > 1 and any(at.kind == "struck" and at.count == total for at in self._claims):
            yield "all were claimed to be struck"
        if not total:
            yield "no one"

    def _totals(self, kind: str, own: list[Claim]) -> Iterator[tuple[int, list[Claim], str]]:
        """Each count that follows from some claims, with those claims and the name of the way."""
        by_account, by_sentence = defaultdict(list), defaultdict(dict)  # type: ignore[var-annotated]
        for claim in own:
            by_account[claim.account].append(claim)
            by_sentence[claim.account, claim.sentence][claim.span] = claim
            how = f"{claim.kind} by {claim.how}"
            # One person who was hurt may be the one who died.
            is_distinct = kind == "killed" or not self._dead or claim.how == "other"
            is_distinct = is_distinct or claim.count > 1
            if claim.kind == kind and claim.sentence < _OPENING and is_distinct:
                yield claim.count, [claim], _PLAIN
            yield claim.count, [claim], how
            yield claim.count, [claim], f"{how} in sentence {binned(claim.sentence, (0, 1, 3))}"
        last = max((account.published or date.min for account in by_account), default=None)
        for account, stated in by_account.items():
            top = max(stated, key=lambda claim: (claim.count, claim.how == "number"))
            yield top.count, [top], "an article's highest"
            if (account.published or date.min) == last:
                yield top.count, [top], "the latest highest"
            if (
                (top.how, top.kind) == ("number", kind)
                and top.count > 1
                and top.sentence < _OPENING
            ):
                yield top.count, [top], _FIRM
        for together in (list(at.values()) for at in by_sentence.values() if len(at) > 1):
            yield sum(claim.count for claim in together), together, "a sentence's sum"
        if kind == "killed" and self._is_suicide:
            grounds = [claim for claim in own if claim.count == self._dead]
            yield self._dead + 1, grounds, "the dead, and a suicide"
        for claim in (claim for claim in self._claims if claim.kind == "struck"):
            place = "early" if claim.sentence < _OPENING else "late"
            # Those who were struck did not all die, unless nearly that many are said to have.
            if kind == "injured" or (own and claim.count <= self._dead + 1):
                yield claim.count, [claim], f"struck by {claim.how}, {place}, dead {self._dead > 0}"
            if kind == "injured" and self._dead:
                yield claim.count - self._dead, [claim], "the struck less the dead"

    def _of_none(self, kind: str, opening: int, named: int) -> Iterator[str]:
        firm = [claim for claim in self._claims if claim.kind == kind]
        deaths = {(at.account, at.sentence): at.span for at in self._claims if at.kind == "killed"}
        is_beside = any(deaths.get((at.account, at.sentence), at.span) != at.span for at in firm)
        rate = len(firm) / len(self._accounts)
        yield f"none, of {binned(rate, (0, 0.01, 1, 2, 4))} claims an article"
        yield f"none, though the opening claims {min(self._most(kind), 2)}"
        yield f"none, of {min(opening, 2)} at most, with {min(self._dead, 2)} dead"
        yield f"none, with {min(named, 2)} named"
        yield f"none, though others are claimed beside the dead: {is_beside}"
        yield f"none, with {binned(self._deaths, (0, 0.01, 1, 3))} mentions of death an article"

    def _most(self, *kinds: str) -> int:
        """The highest claim in the articles' openings. A later one counts as one."""
        claims = [claim for claim in self._claims if claim.kind in kinds]
        return _highest(at for at in claims if at.sentence < _OPENING) or min(_highest(claims), 1)


def _is_bodily(claim: Claim) -> bool:
    """The `200 victims` of a fraud were not hurt."""
    account = claim.account
    mentions = filter(None, map(account.at_token.get, account.sentences[claim.sentence]))
    return claim.kind != "struck" or any(mention.type == "attack" for mention in mentions)


def _opens_with(words: re.Pattern[str], account: Account) -> bool:
    spans = ((sentence.start, sentence.stop) for sentence in account.sentences[:_OPENING])
    return any(words.search(account.prose.spelling(tokens)) for tokens in spans)


def _highest(claims: Iterable[Claim]) -> int:
    return max((claim.count for claim in claims), default=0)


def _beside(count: int, other: int) -> str:
    gaps = {0: "equal to", 1: "one above"}
    return gaps.get(count - other, "below" if count < other else "above")


def _fate(person: Offer) -> str | None:
    return next((fate for fate, signs in _FATES.items() if signs & person.features), None)
