"""A model's workings on one document: what explanations, drawings and the report are made from."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from evgraph.document import Document, Span
from evgraph.graph.build.columns import VariableColumn
from evgraph.wording import counted

if TYPE_CHECKING:
    from evgraph.graph.factor_graph import FactorGraph
    from evgraph.graph.inference.beliefs import Beliefs

TermKind = Literal["feature", "prior", "encoder", "message", "correction", "others"]

_NOTHING = 1e-6
_SUMMED_UP = ("subtype", "anaphoricity", "antecedent")


@dataclass(frozen=True)
class Term:
    """One part of a log-odds. A positive value speaks for the claim.

    Attributes:
        phrase: What it is about in plain words, if its name does not say.
    """

    kind: TermKind
    name: str
    value: float
    phrase: str = ""


@dataclass(frozen=True)
class Reason:
    """The terms that share a phrase, and their sum."""

    phrase: str
    value: float
    terms: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Decision:
    """How the output decided: yes if `probability` reaches `least`.

    Attributes:
        rule: That, as a sentence.
        adjustments: What leads from the graph's log-odds to those of `probability`.
    """

    probability: float
    least: float
    rule: str
    adjustments: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Explanation:
    """The log-odds of a claim against its rival, in parts. `str` gives them in plain words.

    Attributes:
        claim: Such as `'quit' is an End-Position, against no event`.
        terms: Strongest first. They add up to `log_odds`.
        pruned: If the graph never considered the claim, the rule that left it out.
        outcome: What the output says of it.
    """

    claim: str
    terms: tuple[Term, ...] = ()
    pruned: str | None = None
    outcome: str = ""
    decision: Decision | None = None

    @property
    def log_odds(self) -> float:
        return -math.inf if self.pruned else sum(term.value for term in self.terms)

    @property
    def reasons(self) -> tuple[Reason, ...]:
        """Strongest first. With a `decision`, their sum is positive only if that was yes."""
        groups = defaultdict(list)
        for term in self.terms:
            groups[term.phrase or term.name].append(term)
        reasons = [
            Reason(phrase, sum(term.value for term in terms), tuple(terms))
            for phrase, terms in groups.items()
        ]
        if decision := self.decision:
            reasons += (Reason(term.name, term.value) for term in decision.adjustments)
            needed = f"it needs a probability of {decision.least:.2f}"
            reasons.append(Reason(needed, -log_odds_of(decision.least)))
        kept = (reason for reason in reasons if reason.terms or abs(reason.value) > _NOTHING)
        return tuple(sorted(kept, key=lambda reason: -abs(reason.value)))

    def strongest(self, count: int) -> tuple[Term, ...]:
        """That many terms, and one that sums the rest."""
        if not (rest := self.terms[count:]):
            return self.terms
        others = Term("others", counted(len(rest), "weaker term"), sum(term.value for term in rest))
        return *self.terms[:count], others

    def lines(self, count: int | None = None, *, raw: bool = False) -> list[str]:
        """The strongest reasons or, if `raw`, terms. One more line sums the rest."""
        rule = self.decision.rule if self.decision else ""
        if self.pruned:
            rows = [f"Never a candidate: {self.pruned}"]
        elif raw:
            terms = self.strongest(count or len(self.terms))
            rows = [f"{term.value:+8.2f}  {term.kind:10}  {term.name}" for term in terms]
            rows += [f"{self.log_odds:+8.2f}  log-odds of the graph, before the output's rule"]
        else:
            reasons = list(self.reasons)
            total = sum(reason.value for reason in reasons)
            if count and len(rest := reasons[count:]) > 1:
                weaker = counted(len(rest), "weaker reason")
                reasons[count:] = [Reason(weaker, sum(reason.value for reason in rest))]
            rows = [f"{reason.value:+8.2f}  {reason.phrase}" for reason in reasons]
            rows += [f"{total:+8.2f}  in all, {'for' if total >= 0 else 'against'}"]
        return [self.claim, *rows, *filter(None, [f"{self.outcome} {rule}".strip()])]

    def __str__(self) -> str:
        return "\n".join(self.lines())


def log_odds_of(probability: float) -> float:
    """Finite, and rising all the way."""
    return math.log((probability + _NOTHING) / (1 - probability + _NOTHING))


@dataclass(frozen=True)
class Candidate:
    """A span that has a place in the graph, whether or not it became a mention.

    Attributes:
        id: The same as its mention's, if it became one.
        probability: That it is an event, on the scale of `Mention.probability`.
        types: The graph's belief in each type. What is left is its belief in no event.
        anaphoric: The belief that it has an antecedent, if the model has one.
        antecedents: The belief in a link to each earlier candidate that was considered, by id.
        variables: The names of its variables in the graph, by task. A link that has a variable to
            itself is under its antecedent's id.
    """

    id: str
    span: Span
    probability: float
    types: dict[str, float]
    anaphoric: float | None
    antecedents: dict[str, float]
    variables: dict[str, str]


class Explain(Protocol):
    def __call__(
        self, span: Span, antecedent: Span | None = None, task: str | None = None
    ) -> Explanation: ...


@dataclass(frozen=True)
class Analysis:
    """Attributes:
    document: The model's output.
    candidates: In text order.
    explain: As `Model.explain`: takes a span, and optionally an antecedent's span and a task.
    """

    document: Document
    graph: "FactorGraph"
    beliefs: "Beliefs"
    candidates: list[Candidate]
    explain: Explain

    def __post_init__(self) -> None:
        self.graph.columns = tuple(
            VariableColumn(
                candidate.id, self.document.text[slice(*candidate.span)], candidate.variables
            )
            for candidate in self.candidates
        )

    def further_beliefs(self, candidate: Candidate) -> dict[str, dict[str, float]]:
        """By task and state, for each task that the candidate's attributes do not sum up."""
        return {
            task: {
                str(state): float(belief)
                for state, belief in zip(self.graph.states(name), self.beliefs[name], strict=True)
            }
            for task, name in candidate.variables.items()
            if task not in _SUMMED_UP and task not in candidate.antecedents
        }


def analysis_of(document: Document) -> Analysis | None:
    """The workings behind a Document that `model(...)` returned, unless it has been changed."""
    analysis = document._analyse() if hasattr(document, "_analyse") else None
    return analysis if analysis and analysis.document == document else None
