"""How many were killed and injured: what each sentence claims, and the totals that follow."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from evgraph.across.incidents.accounts import Account, binned, class_of
from evgraph.across.incidents.kinds import took_place
from evgraph.across.incidents.prose import Prose
from evgraph.across.incidents.questions import Form, Offer, Question
from evgraph.document import Span
from evgraph.text import wordnet
from evgraph.text.numbers import number_in

_KINDS = {"death": "killed", "injury": "injured", "treatment": "treated", "cause": "struck"}
_WORDS = {
    **dict.fromkeys(("dead", "deceased", "bodies", "toll", "fatalities", "lives"), "killed"),
    **dict.fromkeys(("wounded", "injured", "hurt", "injuries"), "injured"),
    **dict.fromkeys(
        ("hospital", "hospitals", "hospitalized", "critical", "stable", "survived"), "treated"
    ),
    **dict.fromkeys(("victims", "casualties"), "struck"),
}
_GROUPS = {"both": 2, "couple": 2, "pair": 2, "twins": 2, "parents": 2, "trio": 3}
_ONE = {"he", "she", "him", "her", "himself", "herself", "another", "one", "someone"}
_PEOPLE = {
    "people",
    "others",
    "more",
    "dead",
    "bodies",
    "lives",
    "deaths",
    "fatalities",
    "injuries",
    "casualties",
}
_NOT_COUNTS = ("DATE", "TIME", "MONEY", "QUANTITY", "PERCENT", "ORDINAL", "FAC")
_SELF = re.compile(r"\b(?:suicide|(?:him|her)self|own life|self-inflicted)\b", re.IGNORECASE)
_REVISED = re.compile(r"\b(?:toll|revis\w+|lower\w+|corrected)\b", re.IGNORECASE)
_REACH = 9  # tokens from a number to the word that it counts


class Claim(NamedTuple):
    """`how` is `number` for one that is written out, and `list` for people counted one by one."""

    account: Account
    sentence: int
    span: Span
    kind: str
    count: int
    how: str


def toll_form(accounts: Sequence[Account], victims: Sequence[Offer]) -> Form:
    claims = list(dict.fromkeys(claim for account in accounts for claim in _claims(account)))
    named = {kind: [one for one in victims if _fate(one) == kind] for kind in ("killed", "injured")}
    is_suicide = any(
        _SELF.search(one.prose.spelling((at.start, at.stop)))
        for one in accounts
        for at in one.sentences[:4]
    )
    questions = {kind: _question(kind, claims, accounts, named[kind], is_suicide) for kind in named}
    struck = {claim.count for claim in claims if claim.kind == "struck"} or {0}
    most = max((claim.count for claim in claims), default=0)
    pairs = []
    for killed in (0, *(offer.value for offer in questions["killed"].offers)):
        for injured in (0, *(offer.value for offer in questions["injured"].offers)):
            total, both = killed + injured, f"{'both' if killed and injured else 'one kind'}"
            features = [
                f"all is {_beside(total, len(victims))} the named, who are {min(len(victims), 3)}",
                f"all is {_beside(total, max(struck))} the most struck, who are {min(max(struck), 2)}",
                f"all is {_beside(total, most)} the highest claim, which is {min(most, 2)}; {both}",
                *["all were claimed to be struck"] * (total > 1 and total in struck),
                *["no one"] * (not total),
            ]
            pairs.append([f"tolls: {name}" for name in features])
    return Form(questions, {("killed", "injured"): pairs})


def superseded(offers: Sequence[Offer], chosen: Offer) -> Offer:
    """The figure of a later article, if that one updates the chosen figure."""

    def latest(offer: Offer) -> date:
        return max((account.published or date.min for account, _ in offer.found), default=date.min)

    def updates(offer: Offer) -> bool:
        is_revised = any(_REVISED.search(quote.sentence) for quote in offer.quotes)
        is_firm = "an article's highest number" in offer.features
        return (
            is_firm
            and latest(offer) > latest(chosen) > date.min
            and (is_revised or chosen.value < offer.value)
        )

    return max(filter(updates, offers), key=latest, default=chosen)


def _question(
    kind: str,
    claims: list[Claim],
    accounts: Sequence[Account],
    named: list[Offer],
    is_suicide: bool,
) -> Question:
    kinds = (kind, "treated") if kind == "injured" else (kind,)
    own = [claim for claim in claims if claim.kind in kinds]
    offers: dict[int, Offer] = {}

    def offer(count: int, grounds: Sequence[Claim], *features: str) -> None:
        if count > 0 and grounds:
            found = offers.setdefault(count, Offer(count))
            found.features.update(
                f"{name}, {'one' if count == 1 else 'several'}" for name in features
            )
            found.found += [
                at for claim in grounds if (at := (claim.account, claim.span)) not in found.found
            ]

    last = max((claim.account.published or date.min for claim in own), default=None)
    by_account: dict[Account, list[Claim]] = defaultdict(list)
    for claim in own:
        by_account[claim.account].append(claim)
        how = f"{claim.kind} by {claim.how}"
        offer(claim.count, [claim], how, f"{how} in sentence {binned(claim.sentence, (0, 1, 3))}")
    for account, stated in by_account.items():
        highest = max(stated, key=lambda claim: (claim.count, claim.how == "number"))
        offer(
            highest.count,
            [highest],
            "an article's highest",
            *["the latest highest"] * ((account.published or date.min) == last),
        )
        if highest.how == "number" and highest.kind == kind and highest.count > 1:
            offers[highest.count].features.add("an article's highest number")
        by_sentence = defaultdict(dict)  # type: ignore[var-annotated]
        for claim in stated:
            by_sentence[claim.sentence][claim.span] = claim
        for together in (list(at.values()) for at in by_sentence.values() if len(at) > 1):
            offer(sum(claim.count for claim in together), together, "a sentence's sum")
    most = max((claim.count for claim in own), default=0)
    if kind == "killed" and is_suicide:
        offer(most + 1, [claim for claim in own if claim.count == most], "the most, and a suicide")
    dead = {claim.count for claim in claims if claim.kind == "killed"}
    for claim in (claim for claim in claims if claim.kind == "struck"):
        if kind == "injured" or own:
            offer(claim.count, [claim], f"struck by {claim.how}")
        if kind == "injured" and dead:
            offer(claim.count - max(dead), [claim], "the struck less the dead")
    if named:
        found = offers.setdefault(len(named), Offer(len(named)))
        found.found += [] if found.found else [person.found[0] for person in named]
    for count, found in offers.items():
        share = sum(
            any(claim.count == count for claim in stated) for stated in by_account.values()
        ) / len(accounts)
        found.features |= {
            f"{_beside(count, most)} the highest claim, which is {min(most, 3)}",
            f"{_beside(count, len(named))} the named, who are {min(len(named), 2)}",
            f"claimed in {binned(share, (0, 0.01, 0.5, 1))} of the articles, {count > 1}",
            f"{_beside(count, most)} the highest claim, suicide {is_suicide}",
        }
    firm = [claim for claim in own if claim.kind == kind]
    opening = [claim for claim in firm if claim.sentence < 2]
    beside_deaths = any(
        other.kind == "killed"
        and (other.account, other.sentence) == (claim.account, claim.sentence)
        and other.span != claim.span
        for claim in firm[:50]
        for other in claims
    )
    of_none = {
        f"none, of {binned(len(firm) / len(accounts), (0, 0.01, 1, 2, 4))} claims an article",
        f"none, though the opening claims {min(max((claim.count for claim in opening), default=0), 2)}",
        f"none, of {min(most, 2)} at most, with {min(max(dead, default=0), 2)} dead",
        f"none, with {min(len(named), 2)} named",
        f"none, though others are claimed beside the dead: {beside_deaths}",
        *(
            "none, though a death is mentioned"
            for _ in range(
                any(
                    one.type == "death" and took_place(one)
                    for at in accounts
                    for one in at.mentions
                )
            )
        ),
    }
    return Question(kind, sorted(offers.values(), key=lambda one: -len(one.found))[:16], of_none)


def _beside(count: int, other: int) -> str:
    return (
        "equal to"
        if count == other
        else "below"
        if count < other
        else "one above"
        if count == other + 1
        else "above"
    )


def _fate(person: Offer) -> str | None:
    dead = ("patient of death", "a pronoun is patient of death", "poss of <death>")
    hurt = (
        f"{who}patient of {what}"
        for who in ("", "a pronoun is ")
        for what in ("injury", "treatment")
    )
    return (
        "killed"
        if person.features.intersection(dead)
        else "injured"
        if person.features.intersection(hurt)
        else None
    )


def _claims(account: Account) -> Iterator[Claim]:
    prose = account.prose
    for place, sentence in enumerate(account.sentences):
        kinds = {at: _WORDS[prose.words[at]] for at in sentence if prose.words[at] in _WORDS}
        for at in sentence:
            if mention := account.at_token.get(at):
                kinds.pop(at, None)
                if took_place(mention) and (
                    kind := _KINDS.get(class_of(mention)) or _WORDS.get(prose.words[at])
                ):
                    kinds[at] = kind
        numbers, counted = dict(_numbers(prose, sentence)), set()
        for at, kind in kinds.items():
            for argument in getattr(account.at_token.get(at), "arguments", None) or ():
                if argument.role != "patient":
                    continue
                members = list(_members(prose, prose.head_of(argument), numbers))
                counted |= {(token, kind) for token, _ in members}
                if members:
                    how = "number" if len(members) == 1 and members[0][0] in numbers else "list"
                    span = prose.span((members[0][0], members[-1][0] + 1))
                    yield Claim(account, place, span, kind, sum(count for _, count in members), how)
        for at, count in numbers.items():
            if (kind := _kind_beside(prose, at, kinds, numbers)) and (at, kind) not in counted:
                yield Claim(account, place, prose.span((at, at + 1)), kind, count, "number")


def _numbers(prose: Prose, sentence: range) -> Iterator[tuple[int, int]]:
    """The last token of each number that may count people, and its value."""
    for at in sentence:
        if prose.tags[at] != "CD" and not prose.words[at].isdigit():
            continue
        if at + 1 in sentence and (
            prose.tags[at + 1] == "CD" or (prose.words[at + 1] == "-" and at + 2 in sentence)
        ):
            continue  # the number goes on, or is part of a word such as `5-year-old`
        first = at
        while first - 1 in sentence and (
            prose.tags[first - 1] == "CD"
            or (
                prose.words[first - 1] == "-"
                and prose.word(first - 2).isalpha()
                and prose.tags[first - 2] == "CD"
            )
        ):
            first -= 1
        is_age = prose.word(first - 1) in ("age", "aged", "ages") or (
            prose.word(first - 1) in (",", "and")
            and prose.word(at + 1) in (",", ".", ";")
            and prose.words[at].isdigit()
        )
        noun = (
            prose.parents[at]
            if prose.relations[at] == "nummod" and prose.parents[at] > at
            else None
        )
        is_people = noun is not None and _are_people(prose, noun)
        is_other = (noun is not None and not is_people) or (
            prose.entities.get(at) in _NOT_COUNTS and not is_people
        )
        count = number_in(prose.spelling((first, at + 1)))
        if count and count == int(count) and not (is_age or is_other):
            yield at, int(count)


def _are_people(prose: Prose, token: int) -> bool:
    word = prose.words[token]
    entry = wordnet.look_up(word)
    return (
        word in _PEOPLE
        or word in _WORDS
        or "person" in (entry.sense, entry.sense2)
        or word in ("crew", "staff", "police")
    )


def _members(prose: Prose, head: int, numbers: dict[int, int]) -> Iterator[tuple[int, int]]:
    """A token and a count for each item of `a man and his two sons`."""
    while prose.relations[head] in ("conj", "appos") and prose.tags[prose.parents[head]].startswith(
        "N"
    ):
        head = prose.parents[head]
    for token in (queue := [head]):
        queue += [
            at
            for at in prose.children[token]
            if prose.relations[at] == "conj" and prose.tags[at][:1] in "NPCD"
        ]
        counts = [at for at in (token, *prose.children[token]) if at in numbers and at <= token]
        word = prose.words[token]
        if counts:
            yield counts[-1], numbers[counts[-1]]
        elif word in _GROUPS:
            yield token, _GROUPS[word]
        elif (
            word in _ONE
            or (prose.tags[token] == "NN" and _are_people(prose, token))
            or (
                prose.tags[token] == "NNP"
                and (prose.entities.get(token) == "PERSON" or _are_people(prose, token))
            )
            or word == "old"
        ):
            yield token, 1


def _kind_beside(
    prose: Prose, number: int, kinds: dict[int, str], numbers: dict[int, int]
) -> str | None:
    """That of `killing three`, of `three are dead`, or of `the toll rose to three`."""
    before = [at for at in kinds if number - _REACH <= at < number]
    if (
        before
        and number - before[-1] <= 3
        and prose.tags[before[-1]][:1] == "V"
        and "," not in prose.words[before[-1] : number]
        and "and" not in prose.words[before[-1] : number]
    ):
        return kinds[before[-1]]
    for at in range(number + 1, number + _REACH):
        if at in numbers:
            break
        if at in kinds:
            return kinds[at]
    tolls = [at for at in before if prose.words[at] == "toll" or prose.word(number - 1) == "to"]
    return kinds[tolls[-1]] if tolls else None
