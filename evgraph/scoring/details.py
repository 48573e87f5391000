"""How well a system knows the rest of the mentions that it has right: labels, arguments, dates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from evgraph.document import MAIN_SALIENCE, Argument, Document, Mention
from evgraph.scoring.protocol import Protocol, reduced
from evgraph.scoring.tally import Tally

_Twins = list[tuple[Mention, Mention]]
_Counts = Iterator[tuple[tuple[str, ...], Tally]]

PAIRS, ARGUMENTS, TYPES = "linked pairs", "arguments", "type"


def detail_tallies(
    pairs: Sequence[tuple[Document, Document]], protocol: Protocol
) -> dict[tuple[str, ...], Tally]:
    """By a figure's name and, if it has classes, by class. What either side lacks is left out."""
    found: dict[tuple[str, ...], list[Tally]] = defaultdict(list)
    for gold, system in pairs:
        twins = _twins(gold, system, protocol)
        counts = (_links(twins), _labels(twins), _arguments(twins, gold.date is not None))
        for key, tally in (*_types(gold, system, protocol), *(one for of in counts for one in of)):
            found[key].append(tally)
    return {key: Tally(*map(sum, zip(*found[key], strict=True))) for key in sorted(found)}


def _twins(gold: Document, system: Document, protocol: Protocol) -> _Twins:
    """Each gold mention with the system's that has its span and, if that counts, its type."""
    sides = [
        {
            (nugget.span, nugget.type if protocol.typed else ""): (document.mentions or [])[
                nugget.place
            ]
            for nugget in protocol.nuggets(document, gold.regions)
        }
        for document in (gold, system)
    ]
    return [(mention, sides[1][key]) for key, mention in sides[0].items() if key in sides[1]]


def _types(gold: Document, system: Document, protocol: Protocol) -> _Counts:
    wanted, found = (
        {
            (nugget.span, nugget.type): (document.mentions or [])[nugget.place].type or ""
            for nugget in protocol.nuggets(document, gold.regions)
        }
        for document in (gold, system)
    )
    for key, name in (found | wanted).items() if protocol.typed else ():
        is_right = key in wanted and key in found
        yield (TYPES, name.lower()), Tally(is_right, key in found, is_right, key in wanted)


def _links(twins: _Twins) -> _Counts:
    sizes: list[dict[object, int]] = [defaultdict(int) for _ in range(3)]
    for gold, system in twins:
        for counts, chains in zip(sizes, ([gold], [system], [gold, system]), strict=True):
            if all(mention.chain is not None for mention in chains):
                counts[tuple(mention.chain for mention in chains)] += 1
    wanted, found, right = (sum(n * (n - 1) // 2 for n in counts.values()) for counts in sizes)
    if wanted or found:
        yield (PAIRS,), Tally(right, found, right, wanted)


def _labels(twins: _Twins) -> _Counts:
    for gold, system in twins:
        for name in gold.attributes.keys() & system.attributes.keys():
            wanted, found = (reduced(side.attributes[name]) for side in (gold, system))
            is_right = wanted == found
            yield (name, wanted), Tally(is_right, 0, is_right, 1)
            yield (name, found), Tally(system_total=1)
        if gold.salience is not None and system.salience is not None:
            is_main, seems_main = (one >= MAIN_SALIENCE for one in (gold.salience, system.salience))
            is_right = is_main and seems_main
            yield ("main events",), Tally(is_right, seems_main, is_right, is_main)


def _arguments(twins: _Twins, is_dated: bool) -> _Counts:
    for gold, system in twins:
        if gold.arguments is None or system.arguments is None:
            continue
        matches, left = [], list(gold.arguments)
        for found in system.arguments:
            if wanted := next((one for one in left if _overlaps(one, found)), None):
                left.remove(wanted)
                matches.append((wanted, found))
        exact = sum((one.start, one.end) == (other.start, other.end) for one, other in matches)
        totals = len(system.arguments), len(gold.arguments)
        yield (ARGUMENTS,), Tally(len(matches), totals[0], len(matches), totals[1])
        yield (f"{ARGUMENTS}, exact",), Tally(exact, totals[0], exact, totals[1])
        for wanted, found in matches:
            is_time = reduced(wanted.role).startswith("time")
            if (wanted.value or found.value) and (is_dated or not is_time):
                agree = wanted.value == found.value if is_time else _same_name(wanted, found)
                name = "calendar values" if is_time else "pronouns' names"
                yield (name,), Tally(agree, bool(found.value), agree, bool(wanted.value))


def _overlaps(one: Argument, other: Argument) -> bool:
    return (
        reduced(one.role) == reduced(other.role) and one.start < other.end and other.start < one.end
    )


def _same_name(one: Argument, other: Argument) -> bool:
    """Either may be the fuller, as `Ana Ruiz` is beside `Ruiz`."""
    first, second = (set((side.value or "").casefold().split()) for side in (one, other))
    return bool(first and second) and (first <= second or second <= first)
