"""How well a system's probabilities match how often it is right (Naeini et al. 2015)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from evgraph.document import Document, Span, name_of
from evgraph.errors import EvgraphError
from evgraph.scoring.documents import pair_documents
from evgraph.scoring.protocol import NOT_ANNOTATED, Nugget, Protocol

BINS = 10

Judged = tuple[float, bool]
"""A prediction's probability, and whether it was right."""


class Bin(NamedTuple):
    """One point of a reliability plot: the mean probability, and the share that were right."""

    probability: float
    accuracy: float
    size: int


@dataclass(frozen=True)
class Reliability:
    """The outcomes of one kind of prediction."""

    pairs: list[Judged]

    @property
    def bins(self) -> list[Bin]:
        """Ten bins by rising probability, equal in size to within one; fewer for fewer pairs."""
        if not self.pairs:
            return []
        # Sorting on the outcome too would part the right from the wrong among ties.
        ranked = np.array(sorted(self.pairs, key=lambda pair: pair[0]), float)
        return [
            Bin(float(part[:, 0].mean()), float(part[:, 1].mean()), len(part))
            for part in np.array_split(ranked, min(BINS, len(ranked)))
        ]

    @property
    def error(self) -> float | None:
        """The expected calibration error, from 0 to 1. None if nothing was predicted."""
        if not self.pairs:
            return None
        gaps = (part.size * abs(part.probability - part.accuracy) for part in self.bins)
        return sum(gaps) / len(self.pairs)


class Calibration(NamedTuple):
    """The reliability of predicted triggers, and of predicted links."""

    triggers: Reliability
    links: Reliability

    def to_dict(self) -> dict[str, Any]:
        return {
            kind: {
                "error": reliability.error,
                "bins": [part._asdict() for part in reliability.bins],
            }
            for kind, reliability in self._asdict().items()
        }

    def __str__(self) -> str:
        lines = [f"{'Calibration':20}{'count':>16}{'error':>8}"]
        for kind, reliability in self._asdict().items():
            error = "-" if reliability.error is None else f"{reliability.error:.3f}"
            lines.append(f"{kind.capitalize():20}{len(reliability.pairs):16}{error:>8}")
        return "\n".join(lines)


def calibration(
    gold: Iterable[Document],
    system: Iterable[Document],
    *,
    typed: bool = True,
    match: Literal["span", "head"] = "span",
    types: Iterable[str] | None = None,
) -> Calibration:
    """Judge each prediction that has a probability. The options are those of `score`.

    A trigger is right if gold has its span and, if `typed`, its type. A link is right if one gold
    chain has the spans of both its ends. What lies outside gold's `regions` is not judged.
    """
    protocol = Protocol.of(typed, True, match, types, 1.0)
    triggers: list[Judged] = []
    links: list[Judged] = []
    for wanted, found in pair_documents(gold, system):
        truth: dict[Span, list[Nugget]] = defaultdict(list)
        for nugget in protocol.nuggets(wanted, wanted.regions):
            truth[nugget.span].append(nugget)
        judged = {
            place: protocol.nugget(mention, place, found)
            for place, mention in enumerate(found.mentions or [])
            if protocol.admits(mention, wanted.regions)
        }
        triggers += _triggers(found, judged, truth, typed)
        links += _links(found, judged, truth)
    return Calibration(Reliability(triggers), Reliability(links))


def _triggers(
    found: Document, judged: dict[int, Nugget], truth: dict[Span, list[Nugget]], typed: bool
) -> Iterator[Judged]:
    for place, mention in enumerate(found.mentions or []):
        if place in judged and mention.probability is not None:
            span, accepted = judged[place].span, (judged[place].type, NOT_ANNOTATED)
            right = any(not typed or nugget.type in accepted for nugget in truth[span])
            yield mention.probability, right


def _links(
    found: Document, judged: dict[int, Nugget], truth: dict[Span, list[Nugget]]
) -> Iterator[Judged]:
    places = {mention.id: place for place, mention in enumerate(found.mentions or [])}
    for place, mention in enumerate(found.mentions or []):
        if mention.antecedent is None or mention.link_probability is None:
            continue
        if mention.antecedent not in places:
            raise EvgraphError(
                f"{name_of(found)}: no mention has the id {mention.antecedent!r}, which is the "
                f"antecedent of the one at {mention.start},{mention.end}. Give it that id."
            )
        if place in judged and (earlier := judged.get(places[mention.antecedent])):
            ends = ((a, b) for a in truth[earlier.span] for b in truth[judged[place].span])
            yield mention.link_probability, any(a is not b and a.chain == b.chain for a, b in ends)
