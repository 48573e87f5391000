"""One document's tallies for finding mentions: triggers, anaphors and nuggets."""

from collections import Counter
from collections.abc import Iterable

from evgraph.document import Span
from evgraph.scoring.pairing import Pair
from evgraph.scoring.protocol import NOT_ANNOTATED, Nugget
from evgraph.scoring.tally import Tally


def trigger_tally(gold: list[Nugget], system: list[Nugget], *, typed: bool) -> Tally:
    """Exact outer spans. A gold mention with no type takes any system mention left on its span."""
    wanted = Counter((nugget.span, nugget.type if typed else NOT_ANNOTATED) for nugget in gold)
    correct = 0
    for nugget in system:
        for key in (nugget.span, nugget.type), (nugget.span, NOT_ANNOTATED):
            if wanted[key]:
                wanted[key] -= 1
                correct += 1
                break
    return Tally(correct, len(system), correct, len(gold))


def anaphoricity_tally(
    gold: list[Nugget], system: list[Nugget], anaphors: Iterable[Span] | None = None
) -> Tally:
    """Mentions that are not first in their chains, matched by span (Lu and Ng 2017, §4.1).

    `anaphors` are the system's own verdicts, which then count in place of its chains.
    """
    wanted = _anaphors(gold)
    found = _anaphors(system) if anaphors is None else Counter(anaphors)
    correct = (wanted & found).total()
    return Tally(correct, found.total(), correct, wanted.total())


def nugget_tallies(
    gold: list[Nugget], system: list[Nugget], pairings: dict[str, list[Pair]]
) -> dict[str, Tally]:
    """Micro and macro tallies, with credit in percent. Without gold mentions they are empty."""
    tallies = {}
    for setting, pairs in pairings.items():
        micro = macro = Tally()
        if gold:
            credit = 100 * sum(pair.dice for pair in pairs)
            micro = Tally(credit, len(system), credit, len(gold))
            macro = Tally(credit / len(system) if system else 0, 1, credit / len(gold), 1)
        tallies[f"micro {setting}"], tallies[f"macro {setting}"] = micro, macro
    return tallies


def _anaphors(nuggets: list[Nugget]) -> Counter[Span]:
    anaphors: Counter[Span] = Counter()
    begun = set()
    for nugget in sorted(nuggets, key=lambda nugget: nugget.span):
        if nugget.chain in begun:
            anaphors[nugget.span] += 1
        begun.add(nugget.chain)
    return anaphors
