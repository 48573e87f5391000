"""A user's corrections as evidence: further candidates, and what is stated of each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, product

from evgraph.document import Document, Span
from evgraph.joint.candidates.annotation import annotate
from evgraph.joint.candidates.combined_types import merged
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.candidates.pairs import Candidates
from evgraph.joint.features.spans import Passage
from evgraph.model.corrections import Chains, Constraints, check_words, read_constraints
from evgraph.model.evaluation import require_mentions


@dataclass(frozen=True)
class Evidence:
    """By candidate. In pairs, the earlier is first.

    Attributes:
        events: Those that are triggers, each with its type if one was stated.
        non_events: Those that are not.
        same: Each stated mention of an event, after the one before it.
        links: Those of `same` that the graph can hold, as their spans do not overlap.
        non_links: Different events, directly or through links.
        attributes, arguments: The labels and the roles that were stated of each.
    """

    events: dict[int, str | None] = field(default_factory=dict)
    non_events: list[int] = field(default_factory=list)
    same: list[tuple[int, int]] = field(default_factory=list)
    links: list[tuple[int, int]] = field(default_factory=list)
    non_links: list[tuple[int, int]] = field(default_factory=list)
    attributes: dict[int, dict[str, str]] = field(default_factory=dict)
    arguments: dict[int, dict[str, Span | None]] = field(default_factory=dict)
    constraints: Constraints = field(default_factory=Constraints)
    _rows: Mapping[Span, int] = field(default_factory=dict)

    def chains(self, tags: Mapping[Span, Sequence[int]]) -> Chains:
        """The stated chains, to which a decoder may add."""
        return Chains(self.constraints, self._rows, tags)


def corrected_candidates(
    finder: CandidateFinder, passage: Passage, document: Document, *, given: bool
) -> tuple[Document, Candidates, Evidence]:
    """The candidates, and the evidence on them. `given` mentions come back as corrected."""
    constraints = read_constraints(document, finder.types)
    check_words(document, constraints, passage.syntax.parse)
    if given:
        require_mentions(document, "linking given mentions")
        document = constraints.applied_to(document)
        mentions = annotate(passage, merged(document, finder.combined), finder.types)
        candidates = finder.given(mentions)
    else:
        candidates = finder.find(passage)
        if constraints.events:
            stated = constraints.applied_to(replace(document, mentions=[]))
            candidates = finder.including(candidates, annotate(passage, stated, finder.types))
    return document, candidates, _evidence(candidates, constraints) if constraints else Evidence()


def _evidence(candidates: Candidates, constraints: Constraints) -> Evidence:
    offsets, spans = candidates.offsets, candidates.spans
    rows = {span: row for row, span in reversed(list(enumerate(offsets)))}
    events = {rows[span]: kind for span, kind in constraints.events.items()}
    chains, members = Chains(constraints, rows), defaultdict(list)
    for row in sorted(events):
        members[chains.first(row)].append(row)
    same = [link for chain in members.values() for link in pairwise(chain)]
    non_links = [
        (min(pair), max(pair))
        for different in constraints.different
        for pair in product(*(members[chains.first(rows[span])] for span in different))
    ]
    denied = [] if candidates.given else map(constraints.denies, offsets, candidates.heads)
    return Evidence(
        events,
        [row for row, is_denied in enumerate(denied) if is_denied],
        same,
        [(earlier, later) for earlier, later in same if spans.last[earlier] < spans.first[later]],
        non_links,
        {rows[span]: stated for span, stated in constraints.attributes.items()},
        {rows[span]: stated for span, stated in constraints.arguments.items()},
        constraints,
        rows,
    )
