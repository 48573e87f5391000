"""A pairwise model's workings on one document, and why it links two mentions or does not."""

import math
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from evgraph.document import Mention, Span, free_id
from evgraph.model.analysis import Analysis, Candidate, Explanation, Term
from evgraph.model.corrections import checked_span, quoted
from evgraph.pairwise.clustering.decoding import with_mentions
from evgraph.pairwise.clustering.graph import pair_graph, variable_name
from evgraph.pairwise.clustering.instance import TYPE, Instance
from evgraph.pairwise.clustering.links import Links
from evgraph.pairwise.features.pairs import MOST_NEAR, pair_keys
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.resolvers.system import Reading, Verdicts

_SUREST = 1e-7  # beliefs are single-precision


class Workings:
    """The output for one document, and all that led to it.

    Args:
        links: Every pair that was judged or stated.
        believed: The same, after BP if that forms the chains.
        mentions: The output, by number.
    """

    def __init__(
        self,
        recipe: PairwiseRecipe,
        case: Instance,
        reading: Reading,
        verdicts: list[Verdicts],
        links: Links,
        believed: Links,
        threshold: float,
        mentions: dict[int, Mention],
    ) -> None:
        self._recipe, self._case, self._reading, self._verdicts = recipe, case, reading, verdicts
        self._links, self._believed, self._mentions = links, believed, mentions
        self._threshold, self._numbers = threshold, case.numbers()
        self.document = with_mentions(case, mentions)

    def analysis(self) -> Analysis:
        shown = pair_graph(self._links, self._recipe.chains.transitivity)
        pairs = shown.links.pairs
        numbers = {*self._mentions, *pairs.antecedents.tolist(), *pairs.anaphors.tolist()}
        taken = {own.id for own in self._mentions.values()}
        ids = {number: free_id(f"m{number}", taken) for number in numbers}
        ids |= {number: str(own.id) for number, own in self._mentions.items()}

        antecedents: dict[int, dict[str, float]] = {number: {} for number in numbers}
        variables: dict[int, dict[str, str]] = {number: {} for number in numbers}
        beliefs = self._believed.confidences[self._believed.find(pairs.keys())].tolist()
        ends = zip(pairs.antecedents.tolist(), pairs.anaphors.tolist(), strict=True)
        for pair, belief in zip(ends, beliefs, strict=True):
            earlier, later = sorted(pair, key=self._case.span)
            antecedents[later][ids[earlier]] = belief
            variables[later][ids[earlier]] = variable_name(*pair)

        candidates = []
        for number in sorted(numbers, key=lambda own: (self._case.span(own), own)):
            own = self._mentions.get(number)
            belief = (own.probability or 0.0) if own else self._strongest[number][0]
            kind = own.type if own and own.type else TYPE
            anaphoric = max(antecedents[number].values(), default=0.0)
            candidates.append(
                Candidate(
                    ids[number],
                    self._case.span(number),
                    belief,
                    {kind: belief},
                    anaphoric,
                    antecedents[number],
                    variables[number],
                )
            )
        return Analysis(self.document, shown.graph, shown.infer()[0], candidates, self.explain)

    def explain(self, span: Span, antecedent: Span | None = None) -> Explanation:
        span = checked_span(self._case.document, span, "The span")
        if antecedent is None:
            return self._mention(span)
        return self._link(span, checked_span(self._case.document, antecedent, "The antecedent"))

    def _mention(self, span: Span) -> Explanation:
        claim, number = f"{self._quoted(span)} is in an event chain", self._locate(span)
        outcome = f"It is {'' if number in self._mentions else 'not '}in the output."
        if number in self._case.stated:
            return Explanation(
                claim, (Term("correction", "stated by the user", math.inf),), None, outcome
            )
        if (rule := self._left_out(span)) or number is None:
            return Explanation(claim, pruned=rule, outcome=outcome)
        if number not in self._strongest:
            return Explanation(
                claim, pruned="no mention that it could join is near it", outcome=outcome
            )
        partner = self._strongest[number][1]
        claim += f", by its strongest link, to {self._quoted(self._case.span(partner))}"
        terms = self._terms(number, partner)
        return Explanation(
            claim, terms, None, self._weighed(terms, number in self._mentions, outcome)
        )

    def _link(self, span: Span, antecedent: Span) -> Explanation:
        claim = f"{self._quoted(span)} and {self._quoted(antecedent)} are the same event"
        one, other = self._locate(span), self._locate(antecedent)
        chains = [self._mentions[own].chain for own in (one, other) if own in self._mentions]
        together = len(chains) == 2 and chains[0] == chains[1]
        outcome = f"They are {'' if together else 'not '}in one chain."
        if one is not None and other is not None and (terms := self._terms(one, other)):
            return Explanation(claim, terms, None, self._weighed(terms, together, outcome))
        rule = self._left_out(span) or self._left_out(antecedent)
        if rule is None and one is not None and other is not None:
            rule = self._unpaired(one, other)
        return Explanation(claim, pruned=rule, outcome=outcome)

    def _weighed(self, terms: tuple[Term, ...], holds: bool, outcome: str) -> str:
        """The outcome, after the confidence and how it stands to the threshold."""
        confidence = float(expit(sum(term.value for term in terms)))
        enough = confidence >= self._threshold
        line = (
            f"The confidence, {confidence:.2f}, {'reaches' if enough else 'is below'} the link "
            f"threshold, {self._threshold:g}"
        )
        if enough and not holds:
            line += ", but the link gave way to stronger ones, a correction or another threshold"
        elif holds and not enough:
            line += ", but other links join them"
        return f"{line}. {outcome}"

    def _terms(self, one: int, other: int) -> tuple[Term, ...]:
        """Empty if the pair was neither judged nor stated."""
        key = int(pair_keys(np.array(one), np.array(other)))
        spans = tuple(sorted(map(self._case.span, (one, other))))
        if spans in self._case.constraints.same:
            return (Term("correction", "stated to be the same event", math.inf),)
        if spans in self._case.constraints.different:
            return (Term("correction", "stated to be different events", -math.inf),)
        if key not in self._places:
            return ()
        (resolver, _, rows, log_odds), place = self._places[key]
        constant, shares = resolver.shares(rows[place])
        terms = [Term("prior", f"the {resolver.encoding.task.name} resolver's bias", constant)]
        terms += [Term("feature", name, value) for name, value in shares.items()]
        if len(resolver.keys):
            rest = float(log_odds[place]) - constant - sum(shares.values())
            terms.append(Term("feature", "the path between them in the tree", rest))
        if self._recipe.chains.method == "bp" and (at := self._believed.find(np.array(key))) >= 0:
            after = logit(self._believed.confidences[at].clip(_SUREST, 1 - _SUREST))
            terms.append(Term("message", "transitivity", float(after - log_odds[place])))
        return tuple(sorted(terms, key=lambda term: -abs(term.value)))

    def _left_out(self, span: Span) -> str | None:
        """The rule that keeps a span out of every pair."""
        number, name = self._locate(span), self._quoted(span)
        if number is None:
            return f"{name} is not headed by a main verb, a noun or a third-person pronoun"
        if number >= len(self._case.passage):
            return (
                f"{name} is not an event, touches no word, or shares its head with another mention"
            )
        if self._reading.active[number]:
            return None
        if self._case.given:
            return f"{name} is not among the given events"
        if self._case.denies(number):
            return f"a correction rules out {name}"
        least = self._recipe.screen.least_probability
        return f"the screen gives {name} less than {least:g} of being in an event chain"

    def _unpaired(self, one: int, other: int) -> str:
        pronouns = [self._case.passage.mentions.kinds[own] == Kind.PRONOUN for own in (one, other)]
        windows = self._recipe.windows
        if one == other:
            return "they have the same head word"
        if all(pronouns) and not self._recipe.pronoun_pairs:
            return "no resolver judges two pronouns"
        reach = f"{windows.pronouns} sentences"
        if not any(pronouns):
            reach = f"{windows.others} sentences, or {windows.repeats} for the same stem"
        ahead = ", and ahead in its own sentence" if windows.look_ahead else ""
        return (
            f"they are outside the window. An anaphor looks back {reach}{ahead}, at up to "
            f"{MOST_NEAR} mentions of a kind. A verb is never the anaphor of a noun or a pronoun"
        )

    def _locate(self, span: Span) -> int | None:
        return self._numbers[span] if span in self._numbers else self._case.passage.locate(span)

    def _quoted(self, span: Span) -> str:
        return quoted(self._case.document.text, span)

    @cached_property
    def _places(self) -> dict[int, tuple[Verdicts, int]]:
        return {
            key: (own, place)
            for own in self._verdicts
            for place, key in enumerate(own.pairs.keys().tolist())
        }

    @cached_property
    def _strongest(self) -> dict[int, tuple[float, int]]:
        """Each mention's highest confidence, and its partner in that link."""
        links = self._believed[np.argsort(self._believed.confidences, kind="stable")]
        ends = zip(links.pairs.antecedents.tolist(), links.pairs.anaphors.tolist(), strict=True)
        return {
            own: (confidence, partner)
            for pair, confidence in zip(ends, links.confidences.tolist(), strict=True)
            for own, partner in (pair, pair[::-1])
        }
