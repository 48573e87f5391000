"""Why the joint model believes what it does.

A variable's log-belief is its unary log-potential plus the messages that it was sent. So the
log-odds of two of its states split exactly into features, a prior, and a message a factor group.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import jax
import numpy as np
from jax import Array

from evgraph.arrays import Floats
from evgraph.document import Mention, Span, name_of
from evgraph.errors import EvgraphError
from evgraph.graph.inference.numerics import is_zero
from evgraph.graph.inference.packed_graph import PackedGraph
from evgraph.graph.inference.stages import Messages
from evgraph.joint.candidates.antecedents import pruning_rule
from evgraph.joint.candidates.proposer import single_words
from evgraph.joint.decoding.decisions import decision
from evgraph.joint.decoding.solution import SolvedDocument
from evgraph.joint.features.columns import Rows, View
from evgraph.joint.features.phrases import phrase_of
from evgraph.joint.features.spans import Spans
from evgraph.joint.features.table import KeyTable
from evgraph.model.analysis import Decision, Explanation, Term
from evgraph.model.corrections import checked_span, quoted
from evgraph.model.recipes import suggest

_NEGLIGIBLE = 1e-6
_OTHER_CHOICES = "the other choices that it is tied to"
_ENCODER_TERMS = {
    "link": "how the two read in their sentences",
    "label": "how it reads in its sentence",
    "argument": "how the sentence reads",
}


class Explainer:
    """Answers questions about one resolved document."""

    def __init__(self, solution: SolvedDocument) -> None:
        self._solution, self._output, self._graph = solution, solution.output, solution.graph
        self._finder, self._weights = solution.finder, solution.weights
        self._candidates, self._marginals = self._graph.candidates, solution.run.marginals
        self._rows = {
            span: row for row, span in reversed(list(enumerate(self._candidates.offsets)))
        }
        self._mentions = {
            (mention.start, mention.end): mention
            for mention in reversed(self._output.mentions or [])
        }
        self._parts = {
            part: name for name, task in self._graph.tasks.items() for part in task.parts
        }
        self._delivered: dict[bool, dict[str, Floats]] = {}

    def __call__(
        self, span: Span, antecedent: Span | None = None, task: str | None = None
    ) -> Explanation:
        span = checked_span(self._output, span, name_of(self._output))
        if task is not None and task not in self._parts:
            raise EvgraphError(f"The model has no task {task!r}. {suggest(task, self._parts)}")
        if antecedent is None:
            return (
                self._trigger(span) if task in (None, "subtype") else self._choice(span, str(task))
            )
        if task not in (None, "antecedent"):
            raise EvgraphError(f"{task} is about one span. Leave out the second.")
        return self._link(*sorted([span, checked_span(self._output, antecedent, "The antecedent")]))

    def _trigger(self, span: Span) -> Explanation:
        span, row = self._find(span)
        name, mention = quoted(self._output.text, span), self._mentions.get(span)
        outcome = f"The output leaves it out.{self._instead(span)}"
        if mention:
            outcome = f"The output has it as {mention.type}."
        if isinstance(row, str):
            return Explanation(f"{name} is an event", pruned=row, outcome=outcome)
        kind = self._marginals.candidates[row].type
        place = self._graph.tasks["subtype"].states[row].index(kind)
        prior = list(self._proposer_terms(row, self._finder.types.index(kind)))
        terms = self._terms("subtype", row, (place, 0), prior)
        decided = self._trigger_decision(row, terms, taken=mention is not None)
        return Explanation(f"{name} is {kind}, against no event", terms, None, outcome, decided)

    def _trigger_decision(self, row: int, terms: Sequence[Term], *, taken: bool) -> Decision | None:
        decoder, candidate = self._solution.decoder, self._marginals.candidates[row]
        if (least := decoder.least_probability()) is None:
            return None
        probability = decoder.probability(candidate)
        return decision(
            terms,
            candidate.probability,
            probability,
            least,
            taken=taken,
            phrases=("its other possible types", "calibration: how often such beliefs come true"),
            rule=f"Its probability is {probability:.2f}, and a mention needs {{least}}.",
        )

    def _choice(self, span: Span, task: str) -> Explanation:
        """A variable's likeliest state, against the next."""
        span, row = self._find(span)
        claim = f"the {task} of {quoted(self._output.text, span)}"
        if isinstance(row, str):
            return Explanation(claim, pruned=row)
        name = self._parts[task]
        variable = self._graph.tasks[name].variables_of(row).get(task)
        if variable is None:
            return Explanation(claim, pruned="the encoder finds no likely span for it")
        states = self._graph.tasks[name].states[variable]
        if len(states) < 2:
            return Explanation(claim, pruned=f"pruning left it no choice but {states[0]}")
        best, rival = np.argsort(-self._marginals.of(name, variable), kind="stable")[:2].tolist()
        terms = self._terms(name, variable, (best, rival))
        return Explanation(f"{claim} is {states[best]}, against {states[rival]}", terms)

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
        antecedents = list(self._marginals.candidates[later].antecedents)
        if earlier not in antecedents:
            options = self._graph.recipe.antecedents
            rule = pruning_rule(self._candidates, options, earlier, later)
            return Explanation(claim, pruned=rule, outcome=outcome)
        places = 1 + antecedents.index(earlier), 0
        terms = self._terms("antecedent", later, places, links=later not in self._antecedents)
        terms = self._with_comparisons(terms, earlier, later)
        mentions = self._mentions.get(first), self._mentions.get(second)
        is_linked = bool(mentions[0] and mentions[1] and mentions[0].chain == mentions[1].chain)
        ends = self._marginals.candidates[earlier], self._marginals.candidates[later]
        if not is_linked and self._solution.decoder.parts_by_type(*ends):
            rule = f"their types are {ends[0].type} and {ends[1].type} (inference.one_type_a_chain)"
            return Explanation(claim, pruned=rule, outcome=outcome)
        decided = self._link_decision(earlier, later, terms, taken=is_linked)
        return Explanation(f"{claim}, against none", terms, None, outcome, decided)

    def _link_decision(
        self, earlier: int, later: int, terms: Sequence[Term], *, taken: bool
    ) -> Decision | None:
        if not (odds := self._solution.link_odds.get((earlier, later))):
            return None
        needs = "a link needs {least}" if odds.rival is None else "another chain has {least}"
        return decision(
            terms,
            odds.share,
            odds.probability,
            odds.least,
            taken=taken,
            phrases=(
                "the rest of that chain, and rival chains",
                "calibration, and the chance that either is no event",
            ),
            rule=f"The probability is {odds.probability:.2f}, and {needs}.",
        )

    def _with_comparisons(
        self, terms: tuple[Term, ...], earlier: int, later: int
    ) -> tuple[Term, ...]:
        """The message from a link's gated factors, divided among those that can be put in words.

        Each one's part is estimated from the beliefs, and the sum stays exact.
        """
        pairs = self._graph.pairs
        (pair,) = np.flatnonzero((pairs.earlier == earlier) & (pairs.later == later))
        gated = [
            term for term in terms if term.kind == "message" and "subtype_antecedent" in term.name
        ]
        if not (gated and math.isfinite(gated[0].value)):
            return terms
        parts = []
        for family in (family for family in self._graph.families if family.gate):
            task = self._graph.tasks[family.tasks[0]]
            for *variables, cells in self._graph.gated(family, int(pair)):
                beliefs = [self._marginals.of(task.name, variable) for variable in variables]
                likeliest = task.starts[variables] + [int(one.argmax()) for one in beliefs]
                if phrase := task.compared_in_words(*likeliest.tolist()):
                    odds = np.exp(self._solution.potentials[family.name][cells])
                    value = math.log(odds @ np.outer(*beliefs).ravel())
                    parts.append(Term("message", f"from {family.name}", value, phrase))
        rest = replace(gated[0], value=gated[0].value - sum(part.value for part in parts))
        return _strongest_first([*(term for term in terms if term is not gated[0]), rest, *parts])

    def _stated(self, earlier: int, later: int) -> bool:
        while later in self._antecedents:
            if (later := self._antecedents[later]) == earlier:
                return True
        return False

    def _instead(self, span: Span) -> str:
        """A pointer to the mention that the user may have meant."""
        if span in self._mentions:
            return ""
        others = (other for other in self._mentions if other[0] < span[1] and span[0] < other[1])
        return "".join(f" It has {quoted(self._output.text, other)}." for other in others)

    def _find(self, span: Span) -> tuple[Span, int | str]:
        """The candidate on the span's words, with its own span; or the rule that pruned it."""
        if span in self._rows:
            return span, self._rows[span]
        spans = self._candidates.spans
        first, last = spans.syntax.parse.covering(np.array([span[0]]), np.array([span[1]]))
        if first > last:
            return span, "it touches no word that the model reads, or lies outside the regions"
        if len(same := np.flatnonzero((spans.first == first) & (spans.last == last))):
            return self._marginals.candidates[same[0]].span, int(same[0])
        if self._candidates.given:
            return span, "it is not among the given mentions"
        return span, self._finder.pruning_rule(Spans.between(spans.passage, first, last))

    def _terms(
        self,
        name: str,
        variable: int,
        places: tuple[int, int],
        prior: Sequence[Term] = (),
        *,
        links: bool = True,
    ) -> tuple[Term, ...]:
        """The parts of the log-odds of two states of a variable.

        Args:
            prior: The known parts of its base.
            links: Whether the stated links count as evidence.
        """
        task, tables = self._graph.tasks[name], self._graph.groups[name]
        cells = task.starts[variable] + np.array(places)
        run = self._solution.run if links else self._solution.unlinked
        if (stated := task.forbidden(run.evidence)[cells]).any():
            return (Term("correction", "your corrections", -math.inf if stated[0] else math.inf),)
        if np.isinf(tables.base[cells[1]]):
            return (Term("prior", "it is one of the given mentions", math.inf),)
        rest = float(tables.base[cells] @ [1, -1]) - sum(term.value for term in prior)
        terms = [*prior, Term("prior", task.base_name, rest)]
        if dense := tables.dense:
            scores = dense.scores(self._weights)
            score = scores[dense.cells == cells[0]].sum() - scores[dense.cells == cells[1]].sum()
            terms.append(Term("encoder", _ENCODER_TERMS[dense.kind], float(score)))
        for block in tables.blocks:
            for cell, sign in zip(cells, (1, -1), strict=True):
                if len(place := np.flatnonzero(block.cells == cell)):
                    terms += self._features(block.kind, block.view(place), self._weights, sign)
        for group, delivered in self._messages(links).items():
            sent = delivered[self._graph.states[name]][cells]
            of_state, of_rival = (-math.inf if is_zero(value) else float(value) for value in sent)
            value = -math.inf if of_state == -math.inf else of_state - of_rival
            phrases = (task.messages[at] for at in group.split(" and ") if at in task.messages)
            terms.append(Term("message", f"from {group}", value, next(phrases, _OTHER_CHOICES)))
        return _strongest_first(terms)

    def _proposer_terms(self, row: int, type_number: int) -> Iterator[Term]:
        if (proposer := self._finder.proposer) and row not in self._graph.evidence.events:
            word = Rows(self._head_words, np.array([row]), {})
            scale = self._graph.recipe.proposer.weight
            if encoding := self._candidates.encoding:
                evidence = scale * float(encoding.evidence[row, type_number])
                yield Term("encoder", "how it reads in its sentence", evidence)
                scale *= 1 - self._graph.recipe.encoder.share
            yield from self._features("word", word, proposer.words, scale, type_number)

    def _features(
        self, kind: str, view: View, table: KeyTable, scale: float, column: int | None = None
    ) -> Iterator[Term]:
        """The features that fire in a view of one row."""
        templates = self._graph.recipe.templates[kind]
        values = table[templates.keys(view)][0]
        values = scale * (values if column is None else values[:, column])
        places = np.flatnonzero(values)
        totals: dict[str, float] = defaultdict(float)  # a bag may hold a value twice
        names = templates.describe(view, places, self._candidates.spans.syntax.parse.vocab.strings)
        for name, value in zip(names, values[places].tolist(), strict=True):
            totals[name] += value
        return (Term("feature", name, value, phrase_of(name)) for name, value in totals.items())

    @cached_property
    def _head_words(self) -> Spans:
        return single_words(self._candidates.spans.passage, self._candidates.spans.head)

    @cached_property
    def _antecedents(self) -> dict[int, int]:
        """Those that the user stated."""
        return {later: earlier for earlier, later in self._graph.evidence.links}

    def _messages(self, links: bool) -> dict[str, Floats]:
        """By group, `[state]`, what its factors sent in the last sweep."""
        if links not in self._delivered:
            solution, packed = self._solution, self._solution.packed
            sweeps = (solution.run if links else solution.unlinked).sweeps
            exclusions = (group for _, group, _ in self._graph.exclusions)  # these have no tables
            sections = (packed.sections[section][0] for section in packed.stage_sections)
            names = [" and ".join(groups) or next(exclusions) for groups in sections]
            delivered = jax.device_get(_deliver(packed, sweeps.messages))
            self._delivered[links] = dict(zip(names, delivered, strict=True))
        return self._delivered[links]


@jax.jit
def _deliver(packed: PackedGraph, messages: tuple[Messages, ...]) -> list[Array]:
    return [
        stage.deliver(sent, packed.states)
        for stage, sent in zip(packed.stages, messages, strict=True)
    ]


def _strongest_first(terms: Sequence[Term]) -> tuple[Term, ...]:
    kept = (term for term in terms if abs(term.value) > _NEGLIGIBLE)
    return tuple(sorted(kept, key=lambda term: -abs(term.value)))


def _link_outcome(earlier: Mention | None, later: Mention | None) -> str:
    if earlier is None or later is None:
        return "The output does not have both as mentions."
    if earlier.chain != later.chain:
        return "The output has them in different chains."
    if later.antecedent == earlier.id:
        return "The output links them."
    return "The output has them in one chain, through other links."
