"""What the report shows of one candidate: its beliefs, its part of the graph, and the reasons."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

from evgraph.model.analysis import Analysis, Candidate
from evgraph.view.grid import grid_scene
from evgraph.view.neighbourhood import Ties
from evgraph.view.scene import Scene
from evgraph.view.staging import SceneMaker

NEAR_MISS = 0.1
"""The probability from which a span or a link that was not chosen counts as a near miss."""

_MOST_ANTECEDENTS, _MOST_LINKS, _COLUMNS = 3, 3, 3
_NEGLIGIBLE = 0.02
_INFINITE = 1e6  # JSON has no infinity; the page reads this as one


class Trace:
    """Args:
    marks: For each candidate that the page marks in the text, by id, that mark's number.
    """

    def __init__(
        self, analysis: Analysis, marks: Mapping[str, int], *, brief: bool = False
    ) -> None:
        self._analysis, self._marks, self._brief = analysis, marks, brief
        self._candidates = {candidate.id: candidate for candidate in analysis.candidates}

    @cached_property
    def _stage(self) -> SceneMaker:
        return SceneMaker(self._analysis.graph, self._analysis.beliefs, many_scenes=True)

    @cached_property
    def _ties(self) -> Ties:
        return Ties(self._stage)

    def of(self, candidate: Candidate, wanted: Collection[str]) -> dict[str, Any]:
        """`wanted` has the ids of antecedents to show however unlikely: the chosen, the gold."""
        beliefs = candidate.antecedents
        ranked = sorted(beliefs, key=lambda other: -beliefs[other])
        likely = [other for other in ranked[:_MOST_ANTECEDENTS] if beliefs[other] >= _NEGLIGIBLE]
        shown = [other for other in ranked if other in (likely or ranked[:1]) or other in wanted]
        near = [other for other in ranked[:_MOST_LINKS] if beliefs[other] >= NEAR_MISS]
        explained = list(dict.fromkeys([*wanted, *near])) or ranked[:1]
        return {
            "types": [[name, round(belief, 4)] for name, belief in candidate.types.items()],
            "anaphoric": None if candidate.anaphoric is None else round(candidate.anaphoric, 4),
            "antecedents": [
                {**self._reference(other), "belief": round(beliefs[other], 4)} for other in shown
            ],
            "tasks": [
                [task, [[state, round(belief, 4)] for state, belief in states.items()]]
                for task, states in self._analysis.further_beliefs(candidate).items()
            ],
            "exclusive": any(row not in self._candidates for row in candidate.variables),
            "considered": len(beliefs),
            "linked": round(sum(beliefs.values()), 4),
            "reasons": [self._reason(candidate, other) for other in (None, *explained)],
            "graph": self._graph(candidate, [other for other in explained if other in beliefs]),
        }

    def _reference(self, candidate_id: str) -> dict[str, Any]:
        start, end = self._candidates[candidate_id].span
        words = self._analysis.document.text[start:end]
        return {"words": words, "start": start, "mark": self._marks.get(candidate_id)}

    def _reason(self, candidate: Candidate, antecedent: str | None) -> dict[str, Any]:
        earlier = None if antecedent is None else self._candidates[antecedent].span
        explanation = self._analysis.explain(candidate.span, earlier)
        reasons = explanation.reasons
        rows = [
            [
                reason.phrase,
                _figure(reason.value),
                [[one.name, _figure(one.value)] for one in reason.terms if not self._brief],
            ]
            for reason in reasons
        ]
        return {
            "antecedent": None if antecedent is None else self._reference(antecedent),
            "claim": explanation.claim,
            "reasons": rows,
            "total": _figure(sum(reason.value for reason in reasons)),
            "rule": explanation.decision and explanation.decision.rule,
            "pruned": explanation.pruned,
            "outcome": explanation.outcome,
        }

    def _graph(self, candidate: Candidate, antecedents: list[str]) -> dict[str, Any] | None:
        if self._brief or candidate.id not in self._ties.places:
            return None
        columns, places = self._analysis.graph.columns, self._ties.places
        chosen = self._ties.strongest(
            [places[candidate.id]], 1, _COLUMNS, [places[other] for other in antecedents]
        )
        scene = grid_scene(self._stage, [columns[place] for place in chosen], [candidate.id])
        return self._painted(scene) if scene.boxes else None

    def _painted(self, scene: Scene) -> dict[str, Any]:
        """The scene as `graph.js` reads it."""
        return {
            "size": _whole(scene.size or ()),
            "boxes": [
                [
                    box.name,
                    box.remark,
                    box.in_focus,
                    *_whole((*box.centre, box.height)),
                    [[state, round(belief or 0, 4)] for state, belief in box.lines],
                ]
                for box in scene.boxes
            ],
            "knots": [
                [
                    knot.description,
                    knot.factor.kind,
                    knot.colour,
                    round(knot.strength, 1),
                    *_whole(knot.centre),
                    [[edge.selects, *_whole(sum(edge.curve[1:], ()))] for edge in knot.edges],
                ]
                for knot in scene.knots
            ],
            "captions": [
                [
                    caption.text,
                    caption.column is not None,
                    caption.in_focus,
                    self._marks.get(caption.column or ""),
                    *_whole(caption.centre),
                ]
                for caption in scene.captions
            ],
        }


def _whole(lengths: tuple[float, ...]) -> list[int]:
    return [round(length) for length in lengths]


def _figure(value: float) -> float:
    return round(max(-_INFINITE, min(_INFINITE, value)), 2)
