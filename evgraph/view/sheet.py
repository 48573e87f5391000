"""One document of a report, as the data that the page's scripts read.

A *mark* is a stretch of text that can be selected: a mention, a near miss, or a gold mention that
the model lacks. Marks refer to one another by their number.
"""

from typing import Any

from evgraph.digests import digests
from evgraph.document import Document, Mention, name_of
from evgraph.formats.core.offsets import check_spans, pieces_of
from evgraph.model.analysis import Analysis, Candidate
from evgraph.view.mistakes import GoldComparison, Place
from evgraph.view.trace import NEAR_MISS, Trace

Mark = dict[str, Any]


class Sheet:
    """Attributes:
    data: All but the workings, which are slow to make and large.

    Args:
        brief: The workings have no drawings, no near misses and no names of features.
    """

    def __init__(
        self,
        document: Document,
        analysis: Analysis | None = None,
        comparison: GoldComparison | None = None,
        *,
        brief: bool = False,
    ) -> None:
        self.document, mentions = document, document.mentions or []
        for mention in mentions:
            check_spans(pieces_of(mention), len(document.text), name_of(document))
        numbers = {id(mention): number for number, mention in enumerate(mentions)}
        by_id = {one.id: number for number, one in enumerate(mentions) if one.id is not None}
        self._marks = [
            _mark(mention, "mention") | {"antecedent": by_id.get(mention.antecedent or "")}
            for mention in mentions
        ]
        chains = [event.mentions for event in digests(document)]
        self.data: dict[str, Any] = {
            "text": document.text,
            "language": document.language,
            "regions": document.regions,
            "annotated": document.mentions is not None,
            "checked": document.mentions_checked,
            "marks": self._marks,
            "chains": [[numbers[id(one)] for one in chain] for chain in chains if len(chain) > 1],
        }
        if comparison:
            self.data |= _add_gold(self._marks, comparison)
        self._candidates: dict[int, Candidate] = {}
        if analysis:
            self._match_candidates(analysis, by_id, brief)

    def workings(self, number: int) -> dict[str, Any] | None:
        if not (candidate := self._candidates.get(number)):
            return None
        mistakes = self.data.get("mistakes") or []
        links = (at["other"] for at in mistakes if at["mark"] == number and at["kind"] != "extent")
        earlier = self._marks[number].get("antecedent"), *links
        wanted = (self._candidates[at].id for at in earlier if at in self._candidates)
        return self._trace.of(candidate, dict.fromkeys(at for at in wanted if at != candidate.id))

    def _match_candidates(self, analysis: Analysis, by_id: dict[str, int], brief: bool) -> None:
        """Give each mark its candidate, and mark the near misses."""
        marks = self._marks
        missed = {mark["pieces"]: n for n, mark in enumerate(marks) if mark["kind"] == "missed"}
        marked: dict[str, int] = {}
        for candidate in analysis.candidates:
            number = by_id.get(candidate.id, missed.pop((candidate.span,), None))
            if number is None and candidate.probability >= NEAR_MISS and not brief:
                number = len(marks)
                marks.append({"kind": "near", "pieces": (candidate.span,)})
            if number is not None:
                marked[candidate.id], self._candidates[number] = number, candidate
                marks[number].setdefault("probability", round(candidate.probability, 4))
        # One candidate stands behind all the marks on its span, as when a word has two types.
        by_span = {marks[at]["pieces"]: candidate for at, candidate in self._candidates.items()}
        for number, mark in enumerate(marks):
            if behind := by_span.get(mark["pieces"]):
                self._candidates.setdefault(number, behind)
                mark["explained"] = True
        self._trace = Trace(analysis, marked, brief=brief)


def _mark(mention: Mention, kind: str) -> Mark:
    return {
        "kind": kind,
        "pieces": pieces_of(mention),
        "type": mention.type,
        "probability": mention.probability,
        "link": mention.link_probability,
        "attributes": mention.attributes,
        "salience": mention.salience,
        "arguments": [
            [one.role, one.start, one.end, one.value, one.probability]
            for one in mention.arguments or ()
        ],
    }


def _add_gold(marks: list[Mark], comparison: GoldComparison) -> dict[str, Any]:
    numbers = {Place(False, number): number for number in range(len(marks))}
    gold_chains: list[list[int]] = []
    for chain in comparison.gold_chains:
        members = []
        for gold_number in chain:
            mention, place = comparison.gold_mentions[gold_number], comparison.places[gold_number]
            if place.gold:
                numbers[place] = len(marks)
                marks.append({"kind": "missed", "pieces": pieces_of(mention)})
            members.append(numbers[place])
            marks[numbers[place]]["gold"] = {"type": mention.type, "chain": len(gold_chains)}
        gold_chains.append(members)
    mistakes = [
        {
            "kind": mistake.kind,
            "mark": numbers[mistake.at],
            "other": None if mistake.other is None else numbers[mistake.other],
            "pruned": mistake.pruned,
        }
        for mistake in comparison.mistakes
    ]
    return {"goldChains": gold_chains, "mistakes": mistakes}
