"""The part of a user's corrections that is local, as evidence on the graph's variables."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from evgraph.joint.features.pairs import Candidates
from evgraph.model.corrections import Chains, Constraints


@dataclass(frozen=True)
class Evidence:
    """By candidate.

    Attributes:
        events, non_events: Those that are triggers, and those that are not.
        links: Each stated mention of an event, after the stated mention before it.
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
    chains = Chains(constraints, rows)
    members = defaultdict(list)
    for row in events:
        members[chains.first(row)].append(row)
    links = [
        (earlier, later)
        for chain in members.values()
        for earlier, later in pairwise(chain)
        if spans.last[earlier] < spans.first[later]
    ]
    non_links = [
        (min(one, other), max(one, other))
        for left, right in constraints.different
        for one in members[chains.first(rows[left])]
        for other in members[chains.first(rows[right])]
    ]
    denied = [] if candidates.given else map(constraints.denies, offsets, candidates.heads)
    return Evidence(events, [row for row, own in enumerate(denied) if own], links, non_links)
