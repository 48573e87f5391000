"""The dates that the accounts offer for an incident."""

from collections.abc import Iterator, Sequence
from datetime import date

from evgraph.across.incidents.accounts import Account, binned
from evgraph.across.incidents.prose import Tokens
from evgraph.across.incidents.questions import Offer, with_support
from evgraph.text.dates import calendar_value, is_calendar_word, is_clock_time, weekday_in

_NEAR_DAYS = ("today", "yesterday", "tonight")


def days(accounts: Sequence[Account]) -> list[Offer]:
    offers: dict[str, Offer] = {}
    for account in accounts:
        for number, (tokens, value) in enumerate(_dated(account)):
            features = [*_of_words(account, tokens), *["an article's first"] * (not number)]
            offer = offers.setdefault(value, Offer(value))
            offer.add(account, account.prose.span(tokens), features)
    first = min((account.published for account in accounts if account.published), default=None)
    exact = {value: date.fromisoformat(value) for value in offers if len(value) == 10}
    for value, offer in offers.items():
        offer.features.add(f"of {len(value)} characters, with {'other' if exact else 'no'} days")
        if day := exact.get(value):
            offer.features.update(_of_day(day, list(exact.values()), first))
    return with_support(offers.values(), accounts)


def _of_words(account: Account, tokens: Tokens) -> Iterator[str]:
    prose, words = account.prose, account.prose.spelling(tokens)
    form = "weekday" if weekday_in(words) else "date" if any(map(str.isdigit, words)) else "word"
    yield from account.context(tokens)
    yield f"written as a {form}"
    yield f"with a time of day {is_clock_time(prose.quote(prose.span(tokens)).sentence)}"


def _of_day(day: date, others: list[date], first_article: date | None) -> Iterator[str]:
    later = [(day - other).days for other in others]
    yield f"days on offer in the week before: {min(sum(0 < gap < 8 for gap in later), 2)}"
    yield f"the next day is on offer: {-1 in later}"
    yield f"the earliest: {max(later) == 0}"
    if first_article:
        gap = binned((first_article - day).days, (0, 1, 2, 3, 5, 8, 60))
        yield f"days before the first article: {gap}"


def _dated(account: Account) -> Iterator[tuple[Tokens, str]]:
    """Words of time, read as lying in the past unless they belong to what is planned."""
    prose = account.prose
    values = {
        at: argument.value
        for mention in account.mentions
        for argument in mention.arguments or ()
        if argument.role == "time" and argument.value
        for at in range(*prose.tokens(argument.start, argument.end))
    }
    for sentence in account.sentences:
        first = None
        for at in (*sentence, sentence.stop):
            is_time = at in sentence and (
                prose.entities.get(at) in ("DATE", "TIME")
                or at in values
                or prose.words[at] in _NEAR_DAYS
                or (
                    is_calendar_word(prose.words[at])
                    and prose.entities.get(at) != "PERSON"
                    and prose.tags[at] == "NNP"
                )
            )
            if is_time:
                first = at if first is None else first
            elif first is not None:
                roles = account.roles_of((first, at))
                is_planned = any(one.attributes.get("status") == "planned" for _, one in roles)
                past = calendar_value(prose.spelling((first, at)), account.published, ahead=False)
                if value := (None if is_planned else past) or values.get(prose.head((first, at))):
                    yield (first, at), value
                first = None
