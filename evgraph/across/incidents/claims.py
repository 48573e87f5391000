"""What single sentences say of how many were killed, hurt or struck."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evgraph.across.incidents.accounts import Account, class_of
from evgraph.across.incidents.kinds import took_place
from evgraph.across.incidents.prose import Prose
from evgraph.document import Span
from evgraph.text import wordnet
from evgraph.text.numbers import number_in

_KINDS = {"death": "killed", "injury": "injured", "treatment": "treated", "cause": "struck"}
_WORDS = {
    **dict.fromkeys(("dead", "deceased", "bodies", "toll", "fatalities", "lives"), "killed"),
    **dict.fromkeys(("wounded", "injured", "hurt", "injuries"), "injured"),
    **dict.fromkeys(("hospital", "hospitals", "hospitalized", "critical", "stable"), "treated"),
    **dict.fromkeys(("recovering", "survived"), "treated"),
    **dict.fromkeys(("victim", "victims", "casualties"), "struck"),
}
_GROUPS = {"both": 2, "couple": 2, "pair": 2, "twins": 2, "parents": 2, "trio": 3}
_RANKS = {"second": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8}
_ONE = {"he", "she", "him", "her", "himself", "herself", "self", "another", "one", "someone", "old"}
_BODIES = {"crew", "staff", "police", "toll"}
_PEOPLE = {
    "people",
    "persons",
    "children",
    "wives",
    "teens",
    "troops",
    "others",
    "more",
    "deaths",
    *_BODIES,
    *_WORDS,
}
_WITHDRAWN = re.compile(
    r"\b(?:denie[ds]|false\w*|(?:earlier|initially|previously) (?:report|said|put))", re.I
)
_FURTHER = {"another", "other", *_RANKS}
_PARENTS = {"father", "mother", "dad", "mom", "mum", "grandfather", "grandmother"}
_CARRYING = {"send", "sends", "sent", "put", "puts", "take", "takes", "took", "taken", "rushed"}
_NOT_COUNTS = ("DATE", "TIME", "MONEY", "QUANTITY", "PERCENT", "ORDINAL", "FAC")
_REACH = 9  # tokens from a number to the word that it counts


class Claim(NamedTuple):
    """`how` is `number` if it is written out, and `list` for people counted one by one.

    It is `other` for `another man`, and `rank` for `a fourth victim`.
    """

    account: Account
    sentence: int
    span: Span
    kind: str
    count: int  # type: ignore[assignment]
    how: str


def claims_of(account: Account) -> Iterator[Claim]:
    prose = account.prose
    for place, sentence in enumerate(account.sentences):
        kinds, numbers = _kinds(account, sentence), dict(_numbers(prose, sentence))
        counted = set()
        for at, kind in kinds.items():
            mention = account.at_token.get(at)
            for argument in (mention and mention.arguments) or ():
                head = prose.head_of(argument)
                if argument.role == "patient" and (members := list(_members(prose, head, numbers))):
                    counted |= {(token, kind) for token, _ in members}
                    how = "number" if len(members) == 1 and members[0][0] in numbers else "list"
                    if not _FURTHER.isdisjoint(
                        prose.words[at] for at in (head, *prose.children[head])
                    ):
                        how = "other" if members[0][1] == 1 else how
                    span = prose.span((members[0][0], members[-1][0] + 1))
                    yield Claim(account, place, span, kind, sum(at for _, at in members), how)
        for at, count in numbers.items():
            beside = _kind_beside(account, at, kinds, numbers)
            if beside and (at, beside) not in counted:
                yield Claim(account, place, prose.span((at, at + 1)), beside, count, "number")
        for at in sentence:
            if prose.words[at] in _RANKS and prose.word(at + 1) in ("victim", "person"):
                span = prose.span((at, at + 2))
                yield Claim(account, place, span, "struck", _RANKS[prose.words[at]], "rank")


def _kinds(account: Account, sentence: range) -> dict[int, str]:
    """The tokens that name a harm, each with its kind."""
    kinds, prose = {}, account.prose
    start, end = prose.span((sentence.start, sentence.stop))
    withdrawn = _WITHDRAWN.search(prose.text, start, end)
    for at in sentence:
        if withdrawn and prose.starts[at] > withdrawn.start():
            break
        kind, mention = _WORDS.get(account.prose.words[at]), account.at_token.get(at)
        # Where they were carried says what the harm was.
        is_carrying = prose.words[at] in _CARRYING and any(
            _WORDS.get(word) == "treated" for word in prose.words[at : sentence.stop]
        )
        if mention and not (is_carrying and mention.type == "death"):
            kind = _KINDS.get(class_of(mention), kind) if took_place(mention) else None
        if kind:  # the dead have wounds too
            kinds[at] = "struck" if account.prose.words[at] in ("wound", "wounds") else kind
    return kinds


def _numbers(prose: Prose, sentence: range) -> Iterator[tuple[int, int]]:
    """The last token of each number that may count people, and its value."""

    def is_number(at: int) -> bool:
        return at in sentence and (prose.tags[at] == "CD" or prose.words[at].isdigit())

    for last in filter(is_number, sentence):
        before, after = prose.word(last - 1), prose.word(last + 1)
        if is_number(last + 1) or after == "-":  # it goes on, or is part of `5-year-old`
            continue
        if before == "from" and after == "to":  # the figure that is out of date
            continue
        first = last
        while is_number(first - 1) or (prose.word(first - 1) == "-" and is_number(first - 2)):
            first -= 1
        is_set_off = before in (",", "and") and after in (",", ".", ";")
        is_age = before in ("age", "aged", "ages") or (is_set_off and prose.words[last].isdigit())
        noun = prose.parents[last]
        if prose.relations[last] == "nummod" and noun > last:
            may_count = _are_people(prose, noun)
        else:
            may_count = prose.entities.get(last) not in _NOT_COUNTS and before != "called"
        if before == "of" and prose.word(first - 2) in _PARENTS:
            continue
        count = number_in(prose.spelling((first, last + 1)))
        if count and count.is_integer() and may_count and not is_age:
            yield last, int(count)


def _are_people(prose: Prose, token: int) -> bool:
    entry = wordnet.look_up(re.sub("men$", "man", prose.words[token]))
    is_person = "person" in (entry.sense, entry.sense2) and entry.sense != "animal"
    return is_person or prose.words[token] in _PEOPLE


def _members(prose: Prose, head: int, numbers: dict[int, int]) -> Iterator[tuple[int, int]]:
    """A token and a count for each item of `a man and his two sons`."""
    for token in (queue := [prose.first_conjunct(head)]):
        children, word = prose.children[token], prose.words[token]
        queue += [at for at in children if prose.relations[at] == "conj" and prose.is_nominal(at)]
        is_person = prose.entities.get(token) == "PERSON" or _are_people(prose, token)
        if counts := [at for at in (token, *children) if at in numbers and at <= token]:
            yield counts[-1], numbers[counts[-1]]
        elif word in _GROUPS:
            yield token, _GROUPS[word]
        elif word in _ONE or (
            prose.tags[token] in ("NN", "NNP") and is_person and word not in _BODIES
        ):
            yield token, 1


def _kind_beside(
    account: Account, number: int, kinds: dict[int, str], numbers: dict[int, int]
) -> str | None:
    """That of `killing three`, of `three are dead`, or of `the toll rose to three`."""
    prose = account.prose
    before = [at for at in kinds if number - 2 * _REACH <= at < number]
    follows_verb = before and number - before[-1] <= 3 and prose.tags[before[-1]].startswith("V")
    if follows_verb and {",", "and", "in", "on"}.isdisjoint(prose.words[before[-1] : number]):
        return kinds[before[-1]]
    for at in range(number + 1, number + _REACH):
        if at in kinds:
            return kinds[at]
        if at in numbers or at in account.at_token:
            break
    tolls = [at for at in before if prose.words[at] == "toll"]
    return (
        kinds[tolls[-1]] if tolls and not any(tolls[-1] < at < number for at in numbers) else None
    )
