"""The official scorer's greedy pairing of gold and system mentions by overlap."""

from bisect import bisect_left
from typing import NamedTuple

from evgraph.scoring.protocol import NOT_ANNOTATED, Nugget

SETTINGS = {
    "plain": (),
    "type": ("type",),
    "realis": ("realis",),
    "type+realis": ("type", "realis"),
}
"""The labels that must agree in each setting."""


class Pair(NamedTuple):
    """The Dice overlap of two mentions, and their places in their documents."""

    dice: float
    system: int
    gold: int


def pair_mentions(gold: list[Nugget], system: list[Nugget]) -> dict[str, list[Pair]]:
    """The accepted pairs in each setting. An optimal assignment would give other figures."""
    overlaps = sorted(
        _overlaps(gold, system), key=lambda pair: (-pair.dice, pair.system, pair.gold)
    )
    pairings = {}
    for setting, labels in SETTINGS.items():
        accepted, taken_gold, taken_system = [], set(), set()
        for pair in overlaps:
            if (
                pair.gold not in taken_gold
                and pair.system not in taken_system
                and _agree(gold[pair.gold], system[pair.system], labels)
            ):
                accepted.append(pair)
                taken_gold.add(pair.gold)
                taken_system.add(pair.system)
        pairings[setting] = accepted
    return pairings


def _overlaps(gold: list[Nugget], system: list[Nugget]) -> list[Pair]:
    # Searching by start keeps a book-length document from costing gold × system.
    order = sorted(range(len(gold)), key=lambda index: gold[index].span)
    starts = [gold[index].span[0] for index in order]
    longest = max((nugget.span[1] - nugget.span[0] for nugget in gold), default=0)
    pairs = []
    for system_index, nugget in enumerate(system):
        start, end = nugget.span
        for gold_index in order[bisect_left(starts, start - longest) : bisect_left(starts, end)]:
            if dice := _dice(gold[gold_index], nugget):
                pairs.append(Pair(dice, system_index, gold_index))
    return pairs


def _dice(gold: Nugget, system: Nugget) -> float:
    shared = sum(max(min(b, d) - max(a, c), 0) for a, b in gold.pieces for c, d in system.pieces)
    return shared and 2 * shared / sum(end - start for start, end in gold.pieces + system.pieces)


def _agree(gold: Nugget, system: Nugget, labels: tuple[str, ...]) -> bool:
    return all(getattr(gold, label) in (NOT_ANNOTATED, getattr(system, label)) for label in labels)
