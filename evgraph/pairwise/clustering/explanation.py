"""A pairwise model's result on one document, and why it links two mentions or does not."""

import math
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from evgraph.document import Span, free_id
from evgraph.errors import EvgraphError
from evgraph.model.analysis import Analysis, Candidate, Decision, Explanation, Term
from evgraph.model.corrections import checked_span, quoted
from evgraph.pairwise.clustering.decoding import ChainDecoder
from evgraph.pairwise.clustering.graph import variable_name
from evgraph.pairwise.features.pairs import MOST_NEAR, pair_keys
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.mentions.instance import TYPE, Instance
from evgraph.pairwise.resolvers.resolver import ScoredPairs
from evgraph.pairwise.resolvers.system import System

_SUREST = 1e-7  # beliefs are single-precision


class Resolution:
    """The output for one document, and all that led to it.

    Args:
        threshold, least_mention: The least probabilities for a link and for a mention.
    """

    def __init__(
        self, system: System, instance: Instance, threshold: float, least_mention: float
    ) -> None:
        self._recipe, self._instance, self._threshold = system.recipe, instance, threshold
        self._pruned = system.prune(instance)
        self._decoder = ChainDecoder(instance, system.score(self._pruned), system.recipe.chains)
        self._mentions = self._decoder.mentions(threshold, least_mention)
        self.document = self._decoder.document(self._mentions)

    def analysis(self) -> Analysis:
        graph, believed, span = self._decoder.graph, self._decoder.believed, self._instance.span
        links = dict(believed[believed.find(graph.links.pairs.keys())].items())
        numbers = {*self._mentions, *(number for pair in links for number in pair)}
        taken = {mention.id for mention in self._mentions.values()}
        ids = {number: free_id(f"m{number}", taken) for number in numbers}
        ids |= {number: str(mention.id) for number, mention in self._mentions.items()}

        antecedents: dict[int, dict[str, float]] = {number: {} for number in numbers}
        variables: dict[int, dict[str, str]] = {number: {} for number in numbers}
        for pair, belief in links.items():
            earlier, later = sorted(pair, key=span)
            antecedents[later][ids[earlier]] = belief
            variables[later][ids[earlier]] = variable_name(*pair)

        candidates = []
        for number in sorted(numbers, key=lambda number: (span(number), number)):
            mention = self._mentions.get(number)
            belief = (mention.probability or 0.0) if mention else self._strongest[number][0]
            types = {mention.type if mention and mention.type else TYPE: belief}
            anaphoric = max(antecedents[number].values(), default=0.0)
            links_back = antecedents[number], variables[number]
            candidates.append(
                Candidate(ids[number], span(number), belief, types, anaphoric, *links_back)
            )
        return Analysis(self.document, graph.factors, graph.beliefs, candidates, self.explain)

    def explain(
        self, span: Span, antecedent: Span | None = None, task: str | None = None
    ) -> Explanation:
        if task is not None:
            raise EvgraphError("A pairwise model has no tasks. Leave that out.")
        span = checked_span(self.document, span, "The span")
        if antecedent is None:
            return self._mention(span)
        return self._link(span, checked_span(self.document, antecedent, "The antecedent"))

    def _mention(self, span: Span) -> Explanation:
        claim, number = f"{self._quoted(span)} is in an event chain", self._locate(span)
        outcome = f"It is {'' if number in self._mentions else 'not '}in the output."
        if number in self._instance.stated:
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
        claim += f", by its strongest link, to {self._quoted(self._instance.span(partner))}"
        terms = self._terms(number, partner)
        return self._weighed(claim, terms, number in self._mentions, outcome)

    def _link(self, span: Span, antecedent: Span) -> Explanation:
        claim = f"{self._quoted(span)} and {self._quoted(antecedent)} are the same event"
        one, other = self._locate(span), self._locate(antecedent)
        chains = [self._mentions[end].chain for end in (one, other) if end in self._mentions]
        together = len(chains) == 2 and chains[0] == chains[1]
        outcome = f"They are {'' if together else 'not '}in one chain."
        if one is not None and other is not None and (terms := self._terms(one, other)):
            return self._weighed(claim, terms, together, outcome)
        rule = self._left_out(span) or self._left_out(antecedent)
        if rule is None and one is not None and other is not None:
            rule = self._unpaired(one, other)
        return Explanation(claim, pruned=rule, outcome=outcome)

    def _weighed(
        self, claim: str, terms: tuple[Term, ...], holds: bool, outcome: str
    ) -> Explanation:
        """With the confidence, and how it stands to the threshold."""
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
        if holds != enough:
            return Explanation(claim, terms, None, f"{outcome} {line}.")
        return Explanation(
            claim, terms, None, outcome, Decision(confidence, self._threshold, f"{line}.")
        )

    def _terms(self, one: int, other: int) -> tuple[Term, ...]:
        """Empty if the pair was neither judged nor stated."""
        key = int(pair_keys(np.array(one), np.array(other)))
        for pair in ((one, other), (other, one)):
            if (same := self._instance.stated_pairs.get(pair)) is not None:
                name = f"stated to be {'the same event' if same else 'different events'}"
                return (Term("correction", name, math.inf if same else -math.inf),)
        if key not in self._places:
            return ()
        (resolver, _, rows, log_odds), place = self._places[key]
        constant, shares = resolver.shares(rows[place])
        terms = [Term("prior", f"the {resolver.encoder.pair_type.name} resolver's bias", constant)]
        terms += [Term("feature", name, value) for name, value in shares.items()]
        if len(resolver.keys):
            rest = float(log_odds[place]) - constant - sum(shares.values())
            terms.append(Term("feature", "the path between them in the tree", rest))
        if self._recipe.chains.method == "bp":
            links = self._decoder.believed
            after = logit(links.confidences[links.find(np.array(key))].clip(_SUREST, 1 - _SUREST))
            terms.append(Term("message", "transitivity", float(after - log_odds[place])))
        return tuple(sorted(terms, key=lambda term: -abs(term.value)))

    def _left_out(self, span: Span) -> str | None:
        """The rule that keeps a span out of every pair."""
        number, name = self._locate(span), self._quoted(span)
        if number is None:
            return f"{name} is not headed by a main verb, a noun or a third-person pronoun"
        if number >= len(self._instance.mentions):
            return (
                f"{name} is not an event, touches no word, or shares its head with another mention"
            )
        if self._pruned.active[number]:
            return None
        if self._instance.given:
            return f"{name} is not among the given events"
        if not self._instance.allowed[number]:
            return f"a correction rules out {name}"
        least = self._recipe.screen.least_probability
        return f"the pruner gives {name} less than {least:g} of being in an event chain"

    def _unpaired(self, one: int, other: int) -> str:
        pronouns = self._instance.mentions.kinds[[one, other]] == Kind.PRONOUN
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
        return self._instance.numbers.get(span, self._instance.mentions.locate(span))

    def _quoted(self, span: Span) -> str:
        return quoted(self.document.text, span)

    @cached_property
    def _places(self) -> dict[int, tuple[ScoredPairs, int]]:
        return {
            key: (scored, place)
            for scored in self._decoder.scored
            for place, key in enumerate(scored.pairs.keys().tolist())
        }

    @cached_property
    def _strongest(self) -> dict[int, tuple[float, int]]:
        """Each mention's highest confidence, and its partner in that link."""
        links = self._decoder.believed
        return {
            number: (confidence, partner)
            for pair, confidence in links[np.argsort(links.confidences, kind="stable")].items()
            for number, partner in (pair, pair[::-1])
        }
