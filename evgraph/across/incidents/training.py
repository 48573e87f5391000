"""Learning the cells from incident records, which say what is true but not where a text says it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from evgraph.across.incidents.accounts import Account
from evgraph.across.incidents.cells import Incident
from evgraph.across.incidents.parts import divide
from evgraph.across.incidents.prose import Prose
from evgraph.across.incidents.questions import Form, Question, fit
from evgraph.across.incidents.records import Record, words_of
from evgraph.across.incidents.tolls import toll_form
from evgraph.across.profiles import Profile
from evgraph.text.addresses import street_words

_L2 = {"people": 3.0, "setting": 10.0, "tolls": 3.0}


def train_cells(
    articles: Sequence[tuple[str, Profile]], records: Mapping[str, Record]
) -> dict[str, float]:
    """From articles, each after its topic. Each is also an example on its own."""
    by_topic = defaultdict(list)
    for number, (topic, article) in enumerate(articles):
        if topic in records and (parts := divide(prose := Prose(article))):
            by_topic[topic].append(Account(prose, parts[0], number, is_main=True))
    whole = [(records[topic], Incident(accounts)) for topic, accounts in by_topic.items()]
    alone = [
        (record, Incident([one]))
        for record, at in whole
        if len(at.accounts) > 1
        for one in at.accounts
    ]
    incidents = whole + alone
    weights = fit([_people(record, at.people_form) for record, at in incidents], _L2["people"])
    weights |= fit([_setting(record, at.setting_form) for record, at in incidents], _L2["setting"])
    # Most records have one death. The others count twice, or the weights would expect that.
    incidents += [pair for pair in incidents if (pair[0].killed, pair[0].injured) != (1, 0)]
    forms = [
        _tolls(record, toll_form(at.accounts, at.victims(weights), at.type))
        for record, at in incidents
    ]
    return weights | fit(forms, _L2["tolls"])


def _people(record: Record, form: Form) -> tuple[Form, dict[str, list[bool]]]:
    """A relative shares one name with a victim. A record may also leave a victim out."""
    is_whole = len(record.victims) >= (record.killed or 0) + (record.injured or 0)
    right = {}
    for name, question in form.questions.items():
        words = words_of(question.offers[0].value)
        first = {word[:3] for word in words}
        is_named = any(
            len(words & words_of(victim)) >= min(len(words), 2)
            or (
                words & words_of(victim)
                and victim.casefold()[:3] in first
                and victim.split()[-1].casefold()[:3] in first
            )
            for victim in record.victims
        )
        may_be = not is_whole and any(
            "patient of" in feature for feature in question.offers[0].features
        )
        right[name] = [not is_named, is_named or may_be]
    return form, right


def _setting(record: Record, form: Form) -> tuple[Form, dict[str, list[bool]]]:
    state, street = (record.state or "").casefold(), street_words(record.address or "")
    towns = {part.strip() for part in (record.town or "").casefold().rstrip(")").split("(")}
    dates = [offer.value for offer in form.questions["date"].offers]

    def is_state(name: str) -> bool:
        letters = iter(state)
        is_short = (name.endswith(".") or len(name) == 2) and name[0] == state[:1]
        return name == state or (is_short and all(at in letters for at in name.replace(".", "")))

    def is_date(value: str) -> bool:
        return value == record.date if record.date in dates else str(record.date).startswith(value)

    tests: dict[str, Callable[[str], bool]] = {
        "date": is_date,
        "address": lambda value: bool(street_words(value) & street),
        "town": towns.__contains__,
        "region": is_state,
    }
    right = {}
    for name, test in tests.items():
        offers = form.questions[name].offers
        found = [test(offer.value.casefold()) for offer in offers]
        right[name] = [not any(found), *found]
        # A record may give a postal town or a street that no article does. Theirs is not wrong.
        if name in ("town", "address") and not any(found):
            right[name][1:] = (not is_state(offer.value.casefold()) for offer in offers)
    return form, right


def _tolls(record: Record, form: Form) -> tuple[Form, dict[str, list[bool]]]:
    """A record may be later than any article, so a toll that is not on offer teaches nothing."""

    def right(question: Question, toll: int) -> list[bool]:
        found = [value == toll for value in (0, *(offer.value for offer in question.offers))]
        return found if any(found) else [True] * len(found)

    return form, {
        name: right(at, getattr(record, name) or 0) for name, at in form.questions.items()
    }
