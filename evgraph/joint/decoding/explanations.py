"""Why the joint model believes what it does.

A variable's log-belief is its unary log-potential plus the messages that it was sent. So the
log-odds of two of its states split exactly into features, a prior, and a message a factor group.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import jax
import numpy as np
from jax import Array

from evgraph.arrays import Floats
from evgraph.document import Document, Mention, Span, name_of
from evgraph.graph.inference.numerics import is_zero
from evgraph.graph.inference.packing import PackedGraph
from evgraph.graph.inference.stages import Messages
from evgraph.joint.candidates.antecedents import pruning_rule
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.candidates.proposer import single_words
from evgraph.joint.decoding.marginals import CandidateMarginals, run_sweeps
from evgraph.joint.document_graph import TASKS, DocumentGraph
from evgraph.joint.features.columns import Rows, View
from evgraph.joint.features.spans import Spans
from evgraph.joint.features.table import KeyTable
from evgraph.model.analysis import Explanation, Term
from evgraph.model.corrections import checked_span, quoted

_NEGLIGIBLE = 1e-6

_MESSAGES = {
    ("subtype", "overlap"): "from spans that overlap it",
    ("subtype", "subtype_antecedent"): "from coreference: links to and from other mentions",
    ("subtype", "subtype_anaphoricity"): "from anaphoricity",
    ("antecedent", "subtype_antecedent"): "from the two mentions' subtypes",
    ("antecedent", "anaphoricity_antecedent"): "from anaphoricity",
}


class Explainer:
    """Answers questions about one resolved document.

    Args:
        cells: The flat log-potentials with the stated links as evidence, and without. The second
            explain the further links of a mention whose antecedent was stated.
    """

    def __init__(
        self,
        output: Document,
        finder: CandidateFinder,
        weights: KeyTable,
        blueprint: DocumentGraph,
        packed: PackedGraph,
        cells: tuple[Floats, Floats],
        verdicts: list[CandidateMarginals],
    ) -> None:
        self._output, self._finder, self._weights = output, finder, weights
        self._blueprint, self._packed, self._cells = blueprint, packed, cells
        self._verdicts, self._candidates = verdicts, blueprint.candidates
        self._rows = {own.span: row for row, own in reversed(list(enumerate(verdicts)))}
        self._runs: dict[bool, tuple[np.ndarray, dict[str, Floats]]] = {}
        self._mentions = {(own.start, own.end): own for own in reversed(output.mentions or [])}

    def __call__(self, span: Span, antecedent: Span | None = None) -> Explanation:
        span = checked_span(self._output, span, name_of(self._output))
        if antecedent is None:
            return self._trigger(span)
        return self._link(*sorted([span, checked_span(self._output, antecedent, "The antecedent")]))

    def _trigger(self, span: Span) -> Explanation:
        span, row = self._find(span)
        name, mention = quoted(self._output.text, span), self._mentions.get(span)
        outcome = f"The output leaves it out.{self._instead(span)}"
        if mention:
            outcome = (
                f"The output has it as {mention.type}, with probability {mention.probability}."
            )
        if isinstance(row, str):
            return Explanation(f"{name} is an event", pruned=row, outcome=outcome)
        blueprint, kind = self._blueprint, self._verdicts[row].type
        number, none = blueprint.types.index(kind), int(blueprint.none_states[row])
        state = none + 1 + int(self._candidates.domains[row, :number].sum())
        terms = self._terms("subtype", state, none, list(self._proposer_terms(row, number)))
        return Explanation(f"{name} is {kind}, against no event", terms, outcome=outcome)

    def _link(self, first: Span, second: Span) -> Explanation:
        (first, earlier), (second, later) = self._find(first), self._find(second)
        names = [quoted(self._output.text, span) for span in (first, second)]
        claim = f"{names[0]} is the antecedent of {names[1]}"
        outcome = _link_outcome(self._mentions.get(first), self._mentions.get(second))
        outcome += self._instead(first) + self._instead(second)
        if isinstance(earlier, int) and isinstance(later, int) and self._stated(earlier, later):
            stated = Term("correction", "your corrections", math.inf)
            return Explanation(f"{names[0]} and {names[1]} are one event", (stated,), None, outcome)
        if isinstance(earlier, str) or isinstance(later, str):
            name, rule = (names[0], earlier) if isinstance(earlier, str) else (names[1], later)
            return Explanation(claim, pruned=f"{name} has no variables: {rule}", outcome=outcome)
        antecedents = list(self._verdicts[later].antecedents)
        if earlier not in antecedents:
            options = self._blueprint.recipe.antecedents
            rule = pruning_rule(self._candidates, options, earlier, later)
            return Explanation(claim, pruned=rule, outcome=outcome)
        new = int(self._blueprint.new_states[later])
        state = new + 1 + antecedents.index(earlier)
        terms = self._terms("antecedent", state, new, [], links=later not in self._antecedents)
        return Explanation(f"{claim}, against none", terms, outcome=outcome)

    def _stated(self, earlier: int, later: int) -> bool:
        while later in self._antecedents:
            if (later := self._antecedents[later]) == earlier:
                return True
        return False

    def _instead(self, span: Span) -> str:
        """A pointer to the mention that the user may have meant."""
        if span in self._mentions:
            return ""
        others = (own for own in self._mentions if own[0] < span[1] and span[0] < own[1])
        return "".join(f" It has {quoted(self._output.text, own)}." for own in others)

    def _find(self, span: Span) -> tuple[Span, int | str]:
        """The candidate on the span's words, with its own span; or the rule that pruned it."""
        if span in self._rows:
            return span, self._rows[span]
        spans = self._candidates.spans
        first, last = spans.syntax.parse.covering(np.array([span[0]]), np.array([span[1]]))
        if first > last:
            return span, "it touches no word that the model reads, or lies outside the regions"
        if len(same := np.flatnonzero((spans.first == first) & (spans.last == last))):
            return self._verdicts[same[0]].span, int(same[0])
        if self._candidates.given:
            return span, "it is not among the given mentions"
        return span, self._finder.pruning_rule(Spans.between(spans.passage, first, last))

    def _terms(
        self, task: str, state: int, rival: int, prior: list[Term], *, links: bool = True
    ) -> tuple[Term, ...]:
        """The parts of log b(state) − log b(rival). `prior` has known parts of the base."""
        groups = self._blueprint.groups
        start = sum(len(groups[name].base) for name in TASKS[: TASKS.index(task)])
        group, cells = groups[task], np.array([state, rival]) - start
        forbidden, messages = self._run(links)
        stated = forbidden[[state, rival]]
        if stated.any():
            return (Term("correction", "your corrections", -math.inf if stated[0] else math.inf),)
        if np.isinf(group.base[cells[1]]):
            return (Term("prior", "it is one of the given mentions", math.inf),)
        terms = list(prior)
        rest = float(group.base[cells] @ [1, -1]) - sum(term.value for term in prior)
        name = (
            "proposer: vectors, boundaries and rival types" if task == "subtype" else "link costs"
        )
        terms.append(Term("prior", name, rest))
        if dense := group.dense:
            score = dense.scores(self._weights)[dense.cells == cells[0]].sum()
            terms.append(Term("encoder", "the two mentions in their contexts", float(score)))
        for firing in group.firings:
            for cell, sign in zip(cells, (1, -1), strict=True):
                if len(place := np.flatnonzero(firing.cells == cell)):
                    terms += self._features(firing.kind, firing.view(place), self._weights, sign)
        for name, delivered in messages.items():
            if (task, name) in _MESSAGES:
                own, other = (-math.inf if is_zero(x) else x for x in delivered[[state, rival]])
                value = -math.inf if own == -math.inf else float(own - other)
                terms.append(Term("message", _MESSAGES[task, name], value))
        kept = (term for term in terms if abs(term.value) > _NEGLIGIBLE)
        return tuple(sorted(kept, key=lambda term: -abs(term.value)))

    def _proposer_terms(self, row: int, type_number: int) -> Iterator[Term]:
        if (proposer := self._finder.proposer) and row not in self._blueprint.evidence.events:
            word = Rows(self._head_words, np.array([row]), {})
            scale = self._blueprint.recipe.proposer.weight
            if encoding := self._candidates.encoding:
                evidence = scale * float(encoding.evidence[row, type_number])
                yield Term("encoder", "the span in its context", evidence)
                scale *= 1 - self._blueprint.recipe.encoder.share
            yield from self._features("word", word, proposer.words, scale, type_number)

    def _features(
        self, kind: str, view: View, table: KeyTable, scale: float, column: int | None = None
    ) -> Iterator[Term]:
        """The features that fire in a view of one row."""
        templates = self._blueprint.recipe.templates[kind]
        values = table[templates.keys(view)][0]
        values = scale * (values if column is None else values[:, column])
        places = np.flatnonzero(values)
        totals: dict[str, float] = defaultdict(float)  # a bag may hold a value twice
        names = templates.describe(view, places, self._candidates.spans.syntax.parse.vocab.strings)
        for name, value in zip(names, values[places].tolist(), strict=True):
            totals[name] += value
        return (Term("feature", name, value) for name, value in totals.items())

    @cached_property
    def _head_words(self) -> Spans:
        return single_words(self._candidates.spans.passage, self._candidates.spans.head)

    @cached_property
    def _antecedents(self) -> dict[int, int]:
        """Those that the user stated."""
        return {later: earlier for earlier, later in self._blueprint.evidence.links}

    def _run(self, links: bool) -> tuple[np.ndarray, dict[str, Floats]]:
        """`[state]`: what is forbidden and, by group, what its factors sent in the last sweep."""
        if links not in self._runs:
            packed = self._packed
            sweeps = run_sweeps(self._blueprint, packed, self._cells[not links])
            groups = (packed.sections[own][0] or ("overlap",) for own in packed.stage_sections)
            delivered = jax.device_get(_deliver(packed, sweeps.messages))
            messages = {name: own for (name,), own in zip(groups, delivered, strict=True)}
            self._runs[links] = self._blueprint.forbidden(links=links), messages
        return self._runs[links]


@jax.jit
def _deliver(packed: PackedGraph, messages: tuple[Messages, ...]) -> list[Array]:
    return [
        stage.deliver(own, packed.states)
        for stage, own in zip(packed.stages, messages, strict=True)
    ]


def _link_outcome(earlier: Mention | None, later: Mention | None) -> str:
    if earlier is None or later is None:
        return "The output does not have both as mentions."
    if earlier.chain != later.chain:
        return "The output has them in different chains."
    if later.antecedent == earlier.id:
        return f"The output links them, with probability {later.link_probability}."
    return "The output has them in one chain, through other links."
