"""One document of a report, as the data that the page's scripts read.

A *mark* is a stretch of text that can be selected: a mention, a near miss, or a gold mention that
the model lacks. Marks refer to one another by their number.
"""

from collections import defaultdict
from typing import Any

from evgraph.digests import digests
from evgraph.document import Document, Mention, name_of
from evgraph.formats.core.offsets import check_spans, pieces_of
from evgraph.model.analysis import Analysis
from evgraph.view.mistakes import GoldComparison, Place
from evgraph.view.trace import NEAR_MISS, Trace

Mark = dict[str, Any]


def sheet(
    document: Document,
    analysis: Analysis | None,
    comparison: GoldComparison | None,
    *,
    brief: bool = False,
) -> dict[str, Any]:
    """With `brief`, the workings have no drawings and no near misses."""
    mentions = document.mentions or []
    for mention in mentions:
        check_spans(pieces_of(mention), len(document.text), name_of(document))
    numbers = {id(mention): number for number, mention in enumerate(mentions)}
    by_id = {
        mention.id: number for number, mention in enumerate(mentions) if mention.id is not None
    }
    marks = [
        _mark(mention, "mention") | {"antecedent": by_id.get(mention.antecedent or "")}
        for mention in mentions
    ]
    chains = [event.mentions for event in digests(document)]
    data: dict[str, Any] = {
        "text": document.text,
        "language": document.language,
        "regions": document.regions,
        "annotated": document.mentions is not None,
        "marks": marks,
        "chains": [
            [numbers[id(mention)] for mention in chain] for chain in chains if len(chain) > 1
        ],
    }
    if comparison:
        data |= _add_gold(marks, comparison)
    if analysis:
        _add_workings(marks, analysis, by_id, data.get("mistakes") or [], brief)
    return data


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


def _add_workings(
    marks: list[Mark],
    analysis: Analysis,
    by_id: dict[str, int],
    mistakes: list[dict[str, Any]],
    brief: bool,
) -> None:
    """Give each mark its candidate's workings, and mark the near misses."""
    missed = {mark["pieces"]: n for n, mark in enumerate(marks) if mark["kind"] == "missed"}
    marked: dict[str, int] = {}
    for candidate in analysis.candidates:
        number = by_id.get(candidate.id, missed.pop((candidate.span,), None))
        if number is None and candidate.probability >= NEAR_MISS and not brief:
            number = len(marks)
            marks.append({"kind": "near", "pieces": (candidate.span,)})
        if number is not None:
            marked[candidate.id] = number
            marks[number].setdefault("probability", round(candidate.probability, 4))

    ids = {number: candidate_id for candidate_id, number in marked.items()}
    links = defaultdict(list)
    for mistake in mistakes:
        if mistake["kind"] != "extent":
            links[mistake["mark"]].append(mistake["other"])
    workings = Trace(analysis, marked, draws=not brief)
    for candidate in analysis.candidates:
        if (number := marked.get(candidate.id)) is not None:
            earlier = marks[number].get("antecedent"), *links[number]
            wanted = dict.fromkeys(ids[other] for other in earlier if other in ids)
            marks[number]["workings"] = workings.of(candidate, wanted)

    # One candidate stands behind all the marks on its span, as when a word has two types.
    by_span = {mark["pieces"]: mark["workings"] for mark in marks if "workings" in mark}
    for mark in marks:
        mark.setdefault("workings", by_span.get(mark["pieces"]))
