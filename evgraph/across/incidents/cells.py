"""An incident's row: each cell is chosen among what its accounts offer."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from itertools import product

import numpy as np

from evgraph.across.incidents import names
from evgraph.across.incidents.accounts import Account
from evgraph.across.incidents.accused import doers, was_unmeant
from evgraph.across.incidents.days import days
from evgraph.across.incidents.kinds import CASUALTIES, CAUSES, CRIMES, core_type
from evgraph.across.incidents.questions import Form, Offer, Question, Weights
from evgraph.across.incidents.tolls import settled, toll_form
from evgraph.tables.events import Report, event_row, quoted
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
}

MOST_ACCOUNTS = 60
"""That an incident's cells are read from: its earliest and its latest."""

_VICTIM_BELIEF = 0.4
_MOST_LOSERS = 8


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
        pairs = product([None, *offers["town"]], [None, *places])
        clash = [
            ["one place is town and region"] * (town is region is not None)
            for town, region in pairs
        ]
        questions = {kind: Question(kind, found) for kind, found in offers.items()}
        return Form(questions, {("town", "region"): clash})

    def victims(self, weights: Weights) -> list[Offer]:
        """Only where someone came to harm."""
        if (
            not any(mention.type in CASUALTIES | CRIMES for mention in self.mentions)
            or self.type not in CAUSES | CASUALTIES
        ):
            return []
        beliefs = self.people_form.beliefs(weights).values()
        return [
            one
            for one, (_, belief) in zip(self.people, beliefs, strict=True)
            if belief >= _VICTIM_BELIEF
        ]


def incident_row(name: str, incident: Incident, weights: Weights) -> Row:
    """The cells that tell who reports it are left to the caller."""
    victims = incident.victims(weights)
    values = {
        "victims": [
            _value(one, one in victims)
            for one in [*victims, *(p for p in incident.people[:_MOST_LOSERS] if p not in victims)]
        ]
    }
    for form in (incident.setting_form, toll_form(incident.accounts, victims)):
        for column, beliefs in form.beliefs(weights).items():
            offers, order = (
                form.questions[column].offers,
                np.argsort(-np.array(beliefs[1:]), kind="stable"),
            )
            chosen = offers[order[0]] if np.argmax(beliefs) else None
            if column in ("killed", "injured"):
                chosen = settled([offers[at] for at in order], chosen)
            losers = [offers[at] for at in order if offers[at] is not chosen][:_MOST_LOSERS]
            values[column] = [
                _value(offer, offer is chosen) for offer in filter(None, [chosen, *losers])
            ]
    core = _core(name, incident)
    values |= {column: core.values[column] for column in ("type", "status")}
    if incident.type == "attack" and (unmeant := was_unmeant(incident.accounts)):
        quotes = first_quotes(
            at.prose.quote(at.prose.notes.sentences[sentence]) for at, sentence in unmeant
        )
        values["type"] = [
            Value("accident", True, quotes),
            Value("attack", False, values["type"][0].quotes),
        ]
    kind = str(values["type"][0].value)
    values["agents"] = [
        Value(
            f"{person.value} ({standing})" if standing else person.value,
            True,
            first_quotes(person.quotes),
        )
        for person, standing in doers(incident.people, victims, kind)
    ]
    if not values["agents"] and incident.type not in CAUSES | CASUALTIES:
        values["agents"] = core.values["agent"][:1]
    chosen_values = {
        column: [one.value for one in found if one.chosen] for column, found in values.items()
    }
    cells: dict[str, Cell] = dict.fromkeys(COLUMNS)
    for column, found in chosen_values.items():
        cells[column] = (
            list(map(str, found)) if COLUMNS[column] is list else next(iter(found), None)
        )
    cells |= {
        "incident": name,
        "label": _label(incident, core, cells),
        "sentence": core["sentence"],
    }
    return Row(
        cells, {column: values[column] for column in COLUMNS if column in values}, core.mentions
    )


def _core(name: str, incident: Incident) -> Row:
    """The mentions of its type as one event: those of its main chains, if it has any."""
    reports = []
    for account in incident.accounts:
        prose = account.prose
        own = [
            one
            for one in account.mentions
            if one.type == incident.type and one.attributes.get("status") != "generic"
        ]
        main = {one.chain for one in own if (one.salience or 0) >= 0.5}
        mentions = [
            quoted(one, prose.article.document, prose.name, prose.notes.sentence_around(one.start))
            for one in own
            if one.chain in main or not main
        ]
        reports.append((not main, Report(prose.name, account.published, account.source, mentions)))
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
    word = max(words, key=words.__getitem__, default=incident.type)
    if cells["type"] != incident.type:
        word = f"accidental {word}" if words else "accident"
    who = None if core["type"] in CAUSES | CASUALTIES else core["patient"] or core["agent"]
    return ", ".join(map(str, filter(None, (word, who, cells["town"] or cells["region"]))))


def _value(offer: Offer, chosen: bool) -> Value:
    return Value(offer.value, chosen, first_quotes(offer.quotes))
