"""An incident's row: each cell is chosen among what its accounts offer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from itertools import chain, product

import numpy as np

from evgraph.across.incidents import names
from evgraph.across.incidents.accounts import Account
from evgraph.across.incidents.accused import doers, has_suffered, was_unmeant
from evgraph.across.incidents.days import days
from evgraph.across.incidents.kinds import BLOODLESS, CASUALTIES, DEALS, HARMS, core_type
from evgraph.across.incidents.questions import Form, Offer, Question, Weights
from evgraph.across.incidents.tolls import settled, toll_form
from evgraph.document import MAIN_SALIENCE
from evgraph.tables.events import ChainReport, detached, event_row
from evgraph.tables.rows import Cell, Columns, Row, Value, first_quotes

COLUMNS: Columns = {
    **dict.fromkeys(
        ("incident", "label", "type", "status", "date", "address", "town", "region"), str
    ),
    **dict.fromkeys(("killed", "injured"), int),
    **dict.fromkeys(("victims", "agents"), list),
    **dict.fromkeys(("documents", "independent"), int),
    **dict.fromkeys(("first_reported", "last_reported", "sentence"), str),
    **dict.fromkeys(("sources", "main_sources", "may_be_same_as"), list),
    "review": str,
    "disputes": list,
}

MOST_ACCOUNTS = 60
"""That an incident's cells are read from: its earliest and its latest."""

# Most victims in the records are named many times, so the weights doubt one who is named once.
_VICTIM_BELIEF, _PLAIN_VICTIM_BELIEF = 0.4, 0.15
_MOST_LOSERS = 8
_WITH_TOLLS = HARMS - {"cyberattack"} | {"illness"}  # what hackers kill or hurt is no person


class Incident:
    """The questions about one, before any is answered."""

    def __init__(self, accounts: Sequence[Account]) -> None:
        self.accounts = sorted(
            accounts, key=lambda one: (one.published or date.max, one.prose.name)
        )
        self.mentions = [mention for account in self.accounts for mention in account.mentions]
        self.type = core_type(self.mentions) or "other"

    @cached_property
    def people(self) -> list[Offer]:
        return names.people(self.accounts)

    @cached_property
    def people_form(self) -> Form:
        return Form(
            {f"person {at}": Question("victim", [one]) for at, one in enumerate(self.people)}
        )

    @cached_property
    def setting_form(self) -> Form:
        places = names.places(self.accounts)
        offers = {
            "date": days(self.accounts),
            "address": names.addresses(self.accounts),
            "town": names.towns(places),
            "region": places,
        }
        if self.type not in HARMS:  # the weights know only harms, and would guess
            offers = {kind: list(filter(self._is_of_core, found)) for kind, found in offers.items()}
        if self.type in BLOODLESS:
            offers["address"] = list(filter(_is_a_place, offers["address"]))
            offers["town"] = [
                at for at in offers["town"] if names.is_named_as_town(at) and _is_a_place(at)
            ]
        pairs = product([None, *offers["town"]], [None, *offers["region"]])
        questions = {kind: Question(kind, found) for kind, found in offers.items()}
        return Form(questions, {("town", "region"): [_of_places(*pair) for pair in pairs]})

    def victims(self, weights: Weights) -> list[Offer]:
        return _victims_among(self.harmed(weights))

    def harmed(self, weights: Weights) -> dict[Offer, float]:
        """The belief in each possible victim. Only where someone came to harm."""
        is_harmed = any(one.type in CASUALTIES | {"attack", "abduction"} for one in self.mentions)
        if not (is_harmed and self.type in HARMS):
            return {}
        beliefs = zip(self.people, self.people_form.beliefs(weights).values(), strict=True)
        is_hurt = partial(has_suffered, kinds=CASUALTIES | {"attack", "treatment"})
        may_be = is_hurt if self.type in BLOODLESS else names.is_near_harm
        return {person: belief for person, (_, belief) in beliefs if may_be(person)}

    def _is_of_core(self, offer: Offer) -> bool:
        roles = (at.roles_of(at.prose.tokens(*span)) for at, span in offer.found)
        return any(
            role in ("place", "time") and mention.type == self.type
            for role, mention in chain.from_iterable(roles)
        )


def incident_row(name: str, incident: Incident, weights: Weights) -> Row:
    """The cells that tell who reports it are left to the caller."""
    harmed, core = incident.harmed(weights), _core(name, incident, incident.type)
    types, victims = _types(incident, core), _victims_among(harmed)
    kind = str(types[0].value)
    named = dict(doers(incident.people, victims, kind)) if kind in HARMS else {}
    tolls = _tolls(incident, victims, weights)
    # Whoever is charged stands in many sentences about the harm, and is no victim of it.
    victims = [person for person in victims if named.get(person) in (None, "suspected")]
    others = [person for person in incident.people if person not in victims][:_MOST_LOSERS]
    values = {
        "victims": [_value(one, one in victims, harmed.get(one)) for one in (*victims, *others)]
    }
    values |= _setting(incident, core, weights) | tolls
    values |= {"type": types, "status": core.values["status"]}
    values["agents"] = _agents(named) if kind in HARMS else core.values["agent"][:1]
    cells: dict[str, Cell] = dict.fromkeys(COLUMNS)
    for column, found in values.items():
        chosen = [one.value for one in found if one.chosen]
        cells[column] = (
            list(map(str, chosen)) if COLUMNS[column] is list else next(iter(chosen), None)
        )
    cells |= {
        "incident": name,
        "label": _label(incident, core, cells),
        "sentence": core["sentence"],
        "disputes": [],
    }
    return Row(
        cells, {column: values[column] for column in COLUMNS if column in values}, core.mentions
    )


def _is_a_place(offer: Offer) -> bool:
    """Whether some event is said to be there, or the article is filed from there."""
    return any(feature.startswith(("place of", "a dateline")) for feature in offer.features)


def _victims_among(harmed: dict[Offer, float]) -> list[Offer]:
    return [
        person
        for person, belief in harmed.items()
        if belief >= _VICTIM_BELIEF
        or (belief >= _PLAIN_VICTIM_BELIEF and has_suffered(person, CASUALTIES))
    ]


def _of_places(town: Offer | None, region: Offer | None) -> list[str]:
    if region is None:
        return []
    return ["one place is both" if town is region else f"its region {names.follows(region, town)}"]


def _ranked(form: Form, weights: Weights) -> dict[str, tuple[Offer | None, dict[Offer, float]]]:
    """For each question: the likeliest answer, and the belief in each offer, the highest first."""
    ranked = {}
    for column, (none, *beliefs) in form.beliefs(weights).items():
        offers = {
            form.questions[column].offers[at]: beliefs[at]
            for at in np.argsort(np.negative(beliefs), kind="stable")
        }
        ranked[column] = next(iter(offers)) if offers and max(beliefs) > none else None, offers
    return ranked


def _setting(incident: Incident, core: Row, weights: Weights) -> dict[str, list[Value]]:
    ranked = _ranked(incident.setting_form, weights)
    (town, _), (region, places) = ranked["town"], ranked["region"]
    after_town = next((place for place in places if names.follows(place, town)), None)
    is_sound = region and region is not town and names.is_scene(region)
    ranked["region"] = after_town or (region if is_sound else None), places
    values = {column: _values(*answer) for column, answer in ranked.items()}
    if incident.type in HARMS:
        return values
    dates = core.values["date"]
    agreements = (mention for mention in incident.mentions if mention.type == "agreement")
    if not dates and incident.type in DEALS and core_type(agreements):
        dates = _core("", incident, "agreement").values["date"]
    return values | {"date": dates}


def _tolls(incident: Incident, victims: list[Offer], weights: Weights) -> dict[str, list[Value]]:
    if incident.type not in _WITH_TOLLS:
        return {"killed": [], "injured": []}
    ranked = _ranked(toll_form(incident.accounts, victims, incident.type), weights)
    return {
        column: _values(settled(list(offers), at), offers)
        for column, (at, offers) in ranked.items()
    }


def _types(incident: Incident, core: Row) -> list[Value]:
    if incident.type != "attack" or not (unmeant := was_unmeant(incident.accounts)):
        return core.values["type"]
    quotes = (at.prose.quote(at.prose.notes.sentences[sentence]) for at, sentence in unmeant)
    return [
        Value("accident", True, first_quotes(quotes)),
        replace(core.values["type"][0], chosen=False),
    ]


def _agents(standings: dict[Offer, str | None]) -> list[Value]:
    return [
        Value(
            f"{one.value} ({standing})" if standing else one.value, True, first_quotes(one.quotes)
        )
        for one, standing in standings.items()
    ]


def _values(chosen: Offer | None, offers: dict[Offer, float]) -> list[Value]:
    losers = [offer for offer in offers if offer is not chosen][:_MOST_LOSERS]
    return [
        _value(offer, offer is chosen, offers.get(offer))
        for offer in filter(None, [chosen, *losers])
    ]


def _core(name: str, incident: Incident, kind: str) -> Row:
    """The mentions of one type as one event: those of its main chains, if it has any."""
    reports = []
    for account in incident.accounts:
        prose = account.prose
        own = [
            one
            for one in account.mentions
            if one.type == kind and one.attributes.get("status") != "generic"
        ]
        main = {one.chain for one in own if (one.salience or 0) >= MAIN_SALIENCE}
        mentions = [
            detached(
                one, prose.article.document, prose.name, prose.notes.sentence_around(one.start)
            )
            for one in own
            if one.chain in main or not main
        ]
        reports.append(
            (not main, ChainReport(prose.name, account.published, account.source, mentions))
        )
    chief = [report for is_minor, report in reports if not is_minor]
    return event_row(name, chief or [report for _, report in reports if report.mentions])


def _label(incident: Incident, core: Row, cells: dict[str, Cell]) -> str:
    """It names no doer of a crime, as a label has no room for their standing."""
    words = Counter(
        mention.text.lower()
        for account in incident.accounts
        for token, mention in account.at_token.items()
        if mention.type == incident.type and account.prose.tags[token] == "NN"
    )
    plain = incident.type if incident.type != "other" else core["label"].split(",")[0]
    word = max(words, key=words.__getitem__, default=plain)
    if cells["type"] != incident.type:
        word = f"accidental {word}" if words else "accident"
    who = None if core["type"] in HARMS else core["patient"] or core["agent"]
    return ", ".join(map(str, filter(None, (word, who, cells["town"] or cells["region"]))))


def _value(offer: Offer, chosen: bool, belief: float | None) -> Value:
    return Value(offer.value, chosen, first_quotes(offer.quotes), belief and round(belief, 3))
