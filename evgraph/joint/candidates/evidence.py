"""The part of a user's corrections that is local, as evidence on the graph's variables."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise, product

from evgraph.document import Span
from evgraph.joint.candidates.pairs import Candidates
from evgraph.model.corrections import Chains, Constraints


@dataclass(frozen=True)
class Evidence:
    """By candidate.

    Attributes:
        events, non_events: Those that are triggers, and those that are not.
        links: The `stated_links` that are not between overlapping spans.
        non_links: Pairs, earlier first, that are different events, directly or through links.
    """

    events: list[int] = field(default_factory=list)
    non_events: list[int] = field(default_factory=list)
    links: list[tuple[int, int]] = field(default_factory=list)
    non_links: list[tuple[int, int]] = field(default_factory=list)


def local_evidence(candidates: Candidates, constraints: Constraints) -> Evidence:
    if not constraints:
        return Evidence()
    offsets, spans = candidates.offsets, candidates.spans
    rows = {span: row for row, span in reversed(list(enumerate(offsets)))}
    events = sorted(rows[span] for span in constraints.events)
    links = [
        (earlier, later)
        for earlier, later in stated_links(constraints, rows)
        if spans.last[earlier] < spans.first[later]
    ]
    chains = _stated_chains(constraints, rows)
    non_links = [
        (min(one, other), max(one, other))
        for left, right in constraints.different
        for one, other in product(chains[rows[left]], chains[rows[right]])
    ]
    denied = [] if candidates.given else map(constraints.denies, offsets, candidates.heads)
    return Evidence(events, [row for row, own in enumerate(denied) if own], links, non_links)


def stated_links(constraints: Constraints, rows: Mapping[Span, int]) -> list[tuple[int, int]]:
    """Each stated mention of an event, after the one before it."""
    chains = _stated_chains(constraints, rows)
    return [link for row, chain in chains.items() if row == chain[0] for link in pairwise(chain)]


def _stated_chains(constraints: Constraints, rows: Mapping[Span, int]) -> dict[int, list[int]]:
    """For each stated event, all that are stated to be the same, in text order."""
    chains, events = Chains(constraints, rows), sorted(rows[span] for span in constraints.events)
    members = defaultdict(list)
    for row in events:
        members[chains.first(row)].append(row)
    return {row: members[chains.first(row)] for row in events}
