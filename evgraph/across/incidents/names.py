"""The names that the accounts offer: of people, towns, regions and streets."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from evgraph.across.incidents.accounts import Account, binned, class_of
from evgraph.across.incidents.prose import Prose, Tokens
from evgraph.across.incidents.questions import Offer, with_support
from evgraph.across.incidents.regions import REGIONS
from evgraph.document import Span
from evgraph.text import wordnet
from evgraph.text.addresses import street_words
from evgraph.text.dates import is_calendar_word

_JOINTS = ("-", "'", "’")
_PLACING = {"in", "near", "of", "outside", "from"}
_COMPASS = {f"{one}{other}" for one in ("north", "south", "") for other in ("east", "west", "")} - {
    ""
}
_BODIES = {"police", "fire", "firefighters", "officials", "mayor", "man", "woman", "teen", "home"}
# After a colon, only a sentence counts: a headline such as `NATO: Talks end` names its source.
_DATELINE = re.compile(
    r"(?m)^\W*([A-Z][A-Z.' -]{2,30}[A-Z])\b(?=, ?[A-Z]|\s*[(—–]|\s+-|:\s*.*[a-z]{2}\.)"
)
_PLACE_ENDINGS = {"county", "township", "parish", "province", "district", "city", "town", "village"}
_INSTITUTIONS = {"hospital", "medical", "court", "jail", "prison"}
_WATERS = {"gulf", "sea", "strait", "ocean"}
_OF_A_SCENE = (
    *("place of cause", "place of death", "place of injury", "a dateline", "sentence from 0"),
    *(f"after {link}, in a sentence of harm True" for link in ("in", "near", "outside")),
)
_OF_A_TOWN = (*_OF_A_SCENE, "place of", "has its own", "just after an address", "after in,")
_OF_A_VICTIM = {
    *(f"in a sentence with {kind}" for kind in ("cause", "death", "injury", "treatment")),
    *(f"a pronoun is patient of {kind}" for kind in ("cause", "death", "injury", "treatment")),
    "has an age",
}
_NAMING = re.compile(r"\b(?:identi[ft]|victim|named|hospital|condition|bod(?:y|ies))", re.I)
_SUFFIXES = {"jr", "jr.", "sr", "sr.", "ii", "iii"}


def people(accounts: Sequence[Account]) -> list[Offer]:
    """A full name stands for the shorter ones that fit no other."""
    found = [(account, tokens) for account in accounts for tokens in _personal_names(account)]
    offers: list[tuple[list[str], Offer]] = []
    for account, tokens in sorted(found, key=lambda at: min(at[1][0] - at[1][1], -1)):
        prose = account.prose
        words = [
            word
            for word in re.findall(r"[\w'’-]{2,}", prose.spelling(tokens).lower())
            if word not in _SUFFIXES
        ]
        fitting = [offer for full, offer in offers if _is_short_for(words, full)]
        if not fitting and words and (len(words) > 1 or prose.entities.get(tokens[0]) == "PERSON"):
            fitting = [Offer(prose.spelling(tokens), features={f"of {min(len(words), 4)} words"})]
            offers.append((words, fitting[0]))
        if len(fitting) == 1:
            fitting[0].add(account, prose.span(tokens), _of_person(account, tokens))
        elif len(words) == 1:
            for offer in fitting:
                offer.features.add("shares a name")
    by_name = {offer.value.lower().split()[-1]: offer for _, offer in offers}
    for account in accounts:
        for mention in account.mentions:
            for argument in mention.arguments or ():
                if argument.role != "time" and (
                    person := by_name.get((argument.value or "-").lower().split()[-1])
                ):
                    person.features.add(f"a pronoun is {argument.role} of {class_of(mention)}")
    for _, offer in offers:  # the commonest full spelling
        spellings = [" ".join(at.prose.text[slice(*span)].split()) for at, span in offer.found]
        offer.value = max(
            spellings,
            key=lambda one: (" " in one, not one.isupper(), spellings.count(one), len(one)),
        )
    return with_support((offer for _, offer in offers), accounts)


def is_near_harm(person: Offer) -> bool:
    """Whether any sentence ties them to it. A victim's father has the same name and town."""
    if not _OF_A_VICTIM.isdisjoint(person.features):
        return True
    return any(_NAMING.search(quote.sentence) for quote in person.quotes)


def places(accounts: Sequence[Account]) -> list[Offer]:
    offers: dict[str, Offer] = {}
    for account in accounts:
        prose = account.prose
        lines = _DATELINE.finditer(prose.text[:800] if account.is_main else "")
        datelines = [at for line in lines if (at := prose.tokens(*line.span(1)))[0] < at[1]]
        for tokens in dict.fromkeys([*datelines, *_place_names(account)]):
            name = prose.spelling(tokens)
            spelling = (
                name.title() if name.isupper() and len(name) > 3 and "." not in name else name
            )
            features = _of_place(account, tokens, is_dateline=tokens in datelines)
            offer = offers.setdefault(name.casefold(), Offer(spelling))
            offer.add(account, prose.span(tokens), features)
    for name, full in list(offers.items()):  # `Salt Lake`, if the article is filed from its City
        is_dateline = any(feature.startswith("a dateline") for feature in full.features)
        short = name.removesuffix(" city")
        if is_dateline and short != name and short in offers and short not in REGIONS:
            full.features |= offers[short].features
            full.found += offers.pop(short).found
    people_words = {
        one.prose.words[at]
        for one in accounts
        for at, kind in one.prose.entities.items()
        if kind == "PERSON"
    }
    for name, offer in offers.items():
        entry, last = wordnet.look_up(name), name.split()[-1]
        longer = {at.removeprefix(f"{name} ") for at in offers if at.startswith(f"{name} ")}
        offer.features |= {
            f"in WordNet {entry.subcategory if entry.sense == 'location' else bool(entry.sense)}",
            f"ends in {last if last in _PLACE_ENDINGS else wordnet.look_up(last).sense}",
            f"short {len(name) < 4 or name.endswith('.')}",
            *(f"is also followed by {ending}" for ending in longer & _PLACE_ENDINGS),
            *["is a state or country"] * (name in REGIONS or entry.category == "district"),
            *["only a dateline"] * all(at.startswith("a dateline") for at in offer.features),
            *["also a person"] * (name in people_words),
        }
    return with_support(offers.values(), accounts)


def towns(offers: Sequence[Offer]) -> list[Offer]:
    """Those that may be one: no state, street or building, nor part of `the Gulf of Aden`."""

    def stands_alone(prose: Prose, span: Span) -> bool:
        first = prose.tokens(*span)[0]
        streets = prose.addresses[prose.sentence_of(first)]
        is_street = any(start <= span[0] and span[1] <= end for start, end in streets)
        is_water = prose.word(first - 1) == "of" and prose.word(first - 2) in _WATERS
        return not (is_street or is_water or prose.entities.get(first) == "FAC")

    return [
        offer
        for offer in offers
        if offer.value.casefold().removeprefix("the ").removesuffix(" state") not in REGIONS
        and not _WATERS & set(offer.value.casefold().split()[:2])
        and any(feature.startswith(_OF_A_TOWN) for feature in offer.features)
        and any(stands_alone(account.prose, span) for account, span in offer.found)
    ]


def is_named_as_town(offer: Offer) -> bool:
    """Whether the parser mostly takes it for one, and not for a firm or a product."""
    kinds = [at.prose.entities.get(at.prose.tokens(*span)[1] - 1) for at, span in offer.found]
    return 2 * kinds.count("GPE") >= len(kinds)


def follows(region: Offer, town: Offer | None) -> bool:
    """As in `Dayton, Ohio`."""
    ends = {(account, end) for account, (_, end) in town.found} if town else set()
    name = region.value.casefold()
    is_region = name in REGIONS or "after a narrower place, as a state True" in region.features
    return is_region and any((at, start - 2) in ends for at, (start, _) in region.found)


def is_scene(region: Offer) -> bool:
    """Whether it is a state or country in which the harm is said to be."""
    is_region = region.value.casefold().removeprefix("the ") in REGIONS
    return is_region and any(feature.startswith(_OF_A_SCENE) for feature in region.features)


def addresses(accounts: Sequence[Account]) -> list[Offer]:
    """One for each street, in its fullest spelling."""
    offers: dict[frozenset[str], Offer] = {}
    for account in accounts:
        prose = account.prose
        for span in (span for at in account.part.sentences for span in prose.addresses[at]):
            name = " ".join(prose.text[slice(*span)].split())
            offer = offers.setdefault(frozenset(street_words(name) or [name]), Offer(name))
            features = [*account.context(prose.tokens(*span)), f"numbered {name[0].isdigit()}"]
            offer.add(account, span, features)
            if len(name) > len(offer.value):
                offer.value = name
                offer.found.insert(0, offer.found.pop())
    return with_support(offers.values(), accounts)


def _runs(account: Account) -> Iterator[Tokens]:
    """Each stretch of capitalised proper nouns."""
    prose = account.prose

    def is_name(at: int) -> bool:
        is_proper = prose.tags[at] in ("NNP", "NNPS") or prose.entities.get(at) in ("PERSON", "GPE")
        is_other = is_calendar_word(prose.words[at]) and prose.entities.get(at) != "PERSON"
        return is_proper and prose.text[prose.starts[at]].isupper() and not is_other

    for sentence in account.sentences:
        first = None
        for at in (*sentence, sentence.stop):
            is_joint = at + 1 in sentence and first is not None and prose.words[at] in _JOINTS
            is_joint = is_joint and prose.starts[at + 1] == prose.ends[at] and is_name(at + 1)
            is_joint = is_joint and prose.ends[at - 1] == prose.starts[at]
            if at in sentence and (is_name(at) or is_joint):
                first = at if first is None else first
            elif first is not None:
                yield first, at
                first = None


def _entities_in(prose: Prose, run: Tokens, kinds: tuple[str, ...]) -> list[Tokens]:
    inside = [at for at in range(*run) if prose.entities.get(at) in kinds]
    firsts = [at for at in inside if at - 1 not in inside]
    return list(zip(firsts, [at + 1 for at in inside if at + 1 not in inside], strict=True))


def _personal_names(account: Account) -> Iterator[Tokens]:
    prose = account.prose
    for run in _runs(account):
        if marked := _entities_in(prose, run, ("PERSON",)):
            yield (
                marked[-1][0],
                run[1] if run[1] - marked[-1][1] < 3 and run[1] - run[0] < 5 else marked[-1][1],
            )
        elif run[1] - run[0] <= 4:
            yield run


def _place_names(account: Account) -> Iterator[Tokens]:
    prose = account.prose
    for first, after in _runs(account):
        if prose.entities.get(first) == "ORG" and prose.spelling((first, after)).isupper():
            continue  # as in `NATO officials`
        yield from _entities_in(prose, (first, after), ("GPE", "LOC"))
        is_placed = prose.word(first - 1) in _PLACING or prose.word(after) in _BODIES
        is_wider = prose.word(first - 1) == "," and prose.entities.get(first - 2) == "GPE"
        is_common = wordnet.look_up(prose.words[after - 1]).sense in ("group", "artifact")
        roles = {(role, one.type) for role, one in account.roles_of((first, after))}
        is_placed = is_placed or any(role == "place" or kind == "disaster" for role, kind in roles)
        is_placed = (is_placed or prose.words[first] in REGIONS) and not is_common
        is_qualified = prose.word(after) == "," and _is_state(prose, after + 1)
        if after - first <= (3 if is_placed else 1 if is_wider or is_qualified else 0):
            yield first, after
        for at in range(first + 1, min(after, first + 4)):
            if prose.words[at] in _BODIES:  # as in `Leeds Police Department`
                yield first, at
                break


def _is_state(prose: Prose, token: int) -> bool:
    """By its name, or as a dateline shortens that."""
    word = prose.word(token)
    is_short = "." in (word[-1:], prose.word(token + 1)) or len(word) == 2
    if not word or not prose.text[prose.starts[token]].isupper():
        return False
    is_named = word in REGIONS or f"{word} {prose.word(token + 1)}" in REGIONS
    return is_named or (is_short and len(word) <= 6 and prose.tags[token] == "NNP")


def _of_person(account: Account, tokens: Tokens) -> Iterator[str]:
    prose, (first, after) = account.prose, tokens
    yield from account.context(tokens)
    if prose.word(first - 1) == "old" or (
        prose.word(after) == "," and prose.word(after + 1).isdigit()
    ):
        yield "has an age"
        yield f"has an age, in sentence {binned(account.place_of(first), (0, 3, 8))}"
    if first and prose.tags[first - 1] == "NNP":
        yield "has a title"
    yield f"ends in a {wordnet.look_up(prose.words[after - 1]).sense or 'name'}"
    head = prose.first_conjunct(prose.head(tokens))
    yield from (
        f"is a {prose.words[at]}"
        for at in (head, *prose.children[head])
        if prose.tags[at] in ("NN", "NNS")
    )
    if prose.word(after) in ("'s", "’s") and (owned := prose.parents[head]) != head:
        yield f"has a {wordnet.look_up(prose.words[owned]).sense}"


def _of_place(account: Account, tokens: Tokens, *, is_dateline: bool) -> Iterator[str]:
    """Few, as records are too few to weigh many."""
    prose, (first, after) = account.prose, tokens
    place, before = account.place_of(first), prose.word(first - 1)
    is_qualified = prose.word(after) == "," and (
        prose.entities.get(after + 1) == "GPE" or _is_state(prose, after + 1)
    )
    if is_dateline:
        yield f"a dateline, with a region {is_qualified}"
        return
    if prose.starts[first] in prose.masthead:
        yield "in the site's name"
        return
    inside = account.sentences[min(place, len(account.sentences) - 1)]
    classes = {class_of(account.at_token[at]) for at in inside if at in account.at_token}
    if _is_of_institution(prose, tokens):
        yield "near a hospital or court"
        if "cause" not in classes:
            return
    is_harm, depth = bool(classes & {"cause", "death", "injury"}), binned(place, (0, 1, 3, 8))
    link = before if before in _PLACING else "a compass point" if before in _COMPASS else "nothing"
    head = prose.head(tokens)
    above = prose.parents[prose.parents[head]] if before in _PLACING else prose.parents[head]
    governor = prose.entities.get(above) or wordnet.look_up(prose.words[above]).sense
    yield f"entity {prose.entities.get(after - 1)}"
    yield f"sentence {depth}"
    yield f"after {link}, in a sentence of harm {is_harm}"
    yield f"after {link}, in sentence {depth}"
    if above in account.at_token:
        governor = class_of(account.at_token[above])
    yield f"after {link}, under {governor}"
    yield from (f"{role} of {class_of(mention)}" for role, mention in account.roles_of(tokens))
    if prose.word(after) in _BODIES:
        yield f"has its own {prose.word(after)}"
    if {"neighborhood", "neighbourhood", "community", "side", "area"} & {
        prose.word(after),
        prose.word(after - 1),
    }:
        yield "is a part of a town"
    if prose.word(after) in ("'s", "’s"):
        yield "has a part"
    if is_qualified:
        yield f"before a wider place, in a sentence of harm {is_harm}"
    if before == "," and first > 1 and prose.text[prose.starts[first - 2]].isupper():
        yield f"after a narrower place, as a state {_is_state(prose, first)}"
    if any(
        0 < prose.starts[first] - end < 40 for _, end in prose.addresses[prose.sentence_of(first)]
    ):
        yield "just after an address"


def _is_of_institution(prose: Prose, tokens: Tokens) -> bool:
    """As in `a Leeds hospital` or `the court in Leeds`: where they were taken is not the scene."""
    first, after = tokens
    before = prose.words[max(first - 3, 0) : first - 1] if prose.word(first - 1) in _PLACING else []
    following = takewhile(str.isalpha, prose.words[after - 1 : after + 2])
    return not _INSTITUTIONS.isdisjoint([*before, *following])


def _is_short_for(words: list[str], full: list[str]) -> bool:
    """A middle name may be left out, and the others shortened or misspelt."""
    if len(words) < 2:
        return bool(words) and words[0] in (full[0], full[-1])
    is_alike = SequenceMatcher(None, words[-1], full[-1]).ratio() > 0.85
    return set(words) <= set(full) or (is_alike and words[0][:3] == full[0][:3])
