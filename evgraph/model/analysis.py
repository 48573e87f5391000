"""A model's workings on one document: what explanations, drawings and the report are made from."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from evgraph.document import Document, Span
from evgraph.graph.build.columns import VariableColumn
from evgraph.wording import counted

if TYPE_CHECKING:
    from evgraph.graph.factor_graph import FactorGraph
    from evgraph.graph.inference.beliefs import Beliefs

TermKind = Literal["feature", "prior", "encoder", "message", "correction", "others"]

_SUMMED_UP = ("subtype", "anaphoricity", "antecedent")


@dataclass(frozen=True)
class Term:
    """One part of a log-odds. A positive value speaks for the claim."""

    kind: TermKind
    name: str
    value: float


@dataclass(frozen=True)
class Explanation:
    """The log-odds of a claim against its rival, in parts.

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

    @property
    def log_odds(self) -> float:
        return -math.inf if self.pruned else sum(term.value for term in self.terms)

    def strongest(self, count: int) -> tuple[Term, ...]:
        """That many terms, and one that sums the rest."""
        if not (rest := self.terms[count:]):
            return self.terms
        others = Term("others", counted(len(rest), "weaker term"), sum(term.value for term in rest))
        return *self.terms[:count], others

    def __str__(self) -> str:
        if self.pruned:
            lines = [f"Never a candidate: {self.pruned}"]
        else:
            lines = [f"{term.value:+8.2f}  {term.kind:10}  {term.name}" for term in self.terms]
            lines += [f"{self.log_odds:+8.2f}  log-odds"]
        return "\n".join([self.claim, *lines, self.outcome]).rstrip()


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
