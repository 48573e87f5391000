"""From beliefs to mentions and chains, by minimum Bayes risk with a consistent result."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from evgraph.document import Document, Mention, free_id
from evgraph.formats.core.offsets import pieces_of, words_at
from evgraph.joint.candidates.combined_types import Combined, merged, split, unmerged
from evgraph.joint.candidates.evidence import Evidence
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.decoding.marginals import CandidateMarginals
from evgraph.joint.settings import Inference, Thresholds
from evgraph.model.calibration import calibrated

_UNCORRECTED = Evidence()
_MEMBERS = 8  # of a chain, the latest, that a mention is compared with


class LinkChance(NamedTuple):
    """A mention's prospects of joining one chain.

    Attributes:
        share: The belief in that chain, given that the mention is one.
        least: The probability that it would need.
        rival: The member of another chain, if it is that one's which it would need.
    """

    share: float
    probability: float
    least: float
    rival: int | None = None


Odds = dict[tuple[int, int], LinkChance]
"""By the candidates of an earlier and a later mention."""


class _Option(NamedTuple):
    """A chain that a mention may join, with the `beliefs` in its members as antecedents."""

    share: float
    beliefs: Mapping[int, float]

    @property
    def antecedent(self) -> int:
        return max(self.beliefs, key=self.beliefs.__getitem__)


@dataclass(frozen=True)
class Decoder:
    """Attributes:
    thresholds: The least beliefs, as tuned on dev.
    by_variable: Take each variable's likeliest state, as the paper does, and use no thresholds.
    calibrate: Gives a probability for a kind of decision and the beliefs behind it.
    chain_weight, one_type_a_chain: As in the recipe.
    least_link, least_share: The recipe's floors for a link, beside its threshold.
    least: The user's least probabilities, which replace all these rules.
    """

    thresholds: Thresholds
    by_variable: bool = False
    calibrate: Callable[..., float] = lambda kind, belief, *others: belief
    combined: Combined = field(default_factory=dict)
    chain_weight: float = 0.0
    one_type_a_chain: bool = False
    least_link: float = 0.0
    least_share: float = 0.0
    least: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, finder: CandidateFinder) -> "Decoder":
        options = finder.recipe.inference
        return cls(
            finder.recipe.thresholds,
            options.decoding == "variables",
            combined=finder.combined,
            chain_weight=options.chain_weight,
            one_type_a_chain=options.one_type_a_chain,
        )

    def calibrated(self, coefficients: Mapping[str, list[float]], options: Inference) -> "Decoder":
        return replace(
            self,
            calibrate=partial(_calibrated, coefficients),
            least_link=options.least_link_probability,
            least_share=options.least_link_share,
        )

    def probability(self, candidate: CandidateMarginals) -> float:
        return round(self.calibrate("trigger", candidate.probability), 4)

    def decode(
        self,
        document: Document,
        candidates: list[CandidateMarginals],
        evidence: Evidence = _UNCORRECTED,
        odds: Odds | None = None,
    ) -> list[Mention]:
        """The stated events and the likely triggers, none overlapping another, each in a chain.

        `odds` is filled with those of every link that was weighed.
        """
        mentions: dict[int, Mention] = {}
        stands_for: dict[int, int] = {}
        owners: dict[int, int] = {}  # the chosen candidate that covers each character
        for row in sorted(
            range(len(candidates)),
            key=lambda row: (row not in evidence.events, -candidates[row].probability),
        ):
            candidate = candidates[row]
            start, end = candidate.span
            is_stated = row in evidence.events
            rival = next((owners[place] for place in range(start, end) if place in owners), None)
            if rival is not None and not is_stated:
                stands_for[row] = rival
            elif is_stated or self._is_trigger(candidate):
                stands_for[row] = row
                owners |= dict.fromkeys(range(start, end), row)
                mentions[row] = Mention(
                    start,
                    end,
                    document.text[start:end],
                    evidence.events.get(row) or candidate.type,
                    probability=1.0 if is_stated else self.probability(candidate),
                    id=f"m{row}",
                    head=candidate.head,
                )
        self._link(mentions, candidates, stands_for, "link", evidence, odds)
        return split([mentions[row] for row in sorted(mentions)], self.combined)

    def link_given(
        self,
        document: Document,
        candidates: list[CandidateMarginals],
        evidence: Evidence = _UNCORRECTED,
        odds: Odds | None = None,
    ) -> list[Mention]:
        """Copies of the document's mentions, in their order, with chains and any missing types.

        The candidates are the mentions of `merged(document)`.
        """
        mentions = [
            replace(mention, chain=None, antecedent=None, link_probability=None)
            for mention in merged(document, self.combined).mentions or []
        ]
        by_row = {
            row: mentions[candidate.source]
            for row, candidate in enumerate(candidates)
            if candidate.source is not None
        }
        taken = {mention.id for mention in mentions}
        for row, mention in by_row.items():
            kind = candidates[row].type
            mention.type = mention.type or self.combined.get(kind, [kind])[0]
            mention.head = mention.head or candidates[row].head
            mention.id = mention.id or free_id(f"m{row}", taken)
        self._link(by_row, candidates, {row: row for row in by_row}, "given_link", evidence, odds)

        chains = len({mention.chain for mention in by_row.values()})
        for mention in mentions:
            mention.text = mention.text or words_at(document.text, pieces_of(mention))
            mention.probability = 1.0 if mention.probability is None else mention.probability
            if mention.chain is None:  # it touches no token, or lies outside the regions
                mention.chain, chains = str(chains), chains + 1
        return unmerged(document, mentions, self.combined)

    def least_probability(self) -> float | None:
        """That a mention needs, if that is the rule."""
        if "trigger" in self.least or self.by_variable:
            return self.least.get("trigger")
        return self.calibrate("trigger", self.thresholds.trigger)

    def parts_by_type(self, one: CandidateMarginals, other: CandidateMarginals) -> bool:
        return self.one_type_a_chain and one.type != other.type

    def _is_trigger(self, candidate: CandidateMarginals) -> bool:
        if "trigger" in self.least:
            return (
                candidate.probability > 0 and self.probability(candidate) >= self.least["trigger"]
            )
        if self.by_variable:
            return candidate.type_probability > 1 - candidate.probability
        return candidate.probability >= self.thresholds.trigger

    def _link(
        self,
        mentions: dict[int, Mention],
        candidates: list[CandidateMarginals],
        stands_for: dict[int, int],
        kind: str,
        evidence: Evidence,
        odds: Odds | None,
    ) -> None:
        """Put each mention in the earlier chain that holds most of its belief, or in a new one.

        Args:
            mentions: By candidate.
            stands_for: For a candidate, the mention that gets its share: itself, or one that it
                overlaps.
        """
        tags = defaultdict(list)
        for row, mention in mentions.items():
            tags[mention.start, mention.end].append(row)
        chains = evidence.chains(tags)
        stated = {later: earlier for earlier, later in evidence.same}
        members: dict[int, list[int]] = defaultdict(list)  # by a chain's first
        for row in sorted(mentions):
            mention, candidate = mentions[row], candidates[row]
            if row in stated:
                mention.antecedent, mention.link_probability = mentions[stated[row]].id, 1.0
            by_chain: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
            for antecedent, belief in self._antecedents(candidate).items():
                earlier = stands_for.get(antecedent, row)
                is_open = belief > 0 and earlier < row and chains.may_join(earlier, row)
                if is_open and not self.parts_by_type(candidates[earlier], candidate):
                    by_chain[chains.first(earlier)][earlier] += belief
            if options := [
                _Option(self._share(candidate, beliefs, members[first]), beliefs)
                for first, beliefs in by_chain.items()
            ]:
                best, probability = self._choose(kind, candidates, row, options, odds)
                if probability is not None:
                    both = (members.pop(chains.first(at), []) for at in (best, row))
                    latest = sorted(chain.from_iterable(both))[-_MEMBERS:]
                    chains.join(best, row)
                    members[chains.first(row)] = latest
                    if mention.antecedent is None:
                        mention.antecedent = mentions[best].id
                        mention.link_probability = probability
            members[chains.first(row)].append(row)
        labels: dict[int, int] = {}
        for row in sorted(mentions):
            mentions[row].chain = str(labels.setdefault(chains.first(row), len(labels)))

    def _share(
        self, candidate: CandidateMarginals, beliefs: Mapping[int, float], members: list[int]
    ) -> float:
        """The belief in a chain, given that the candidate is a trigger.

        An antecedent is only one member, so the encoder is asked about the others too.
        """
        share = min(sum(beliefs.values()) / _whole(candidate), 1.0)
        if not (self.chain_weight and candidate.likeness):
            return share
        likeness = candidate.likeness(members[-_MEMBERS:] or list(beliefs))
        return calibrated([self.chain_weight * likeness, 1 - self.chain_weight], share)

    def _choose(
        self,
        kind: str,
        candidates: list[CandidateMarginals],
        row: int,
        options: list[_Option],
        odds: Odds | None,
    ) -> tuple[int, float | None]:
        """The likeliest antecedent in the best chain and, if that link is made, its probability."""

        def chance(option: _Option, share: float) -> float:
            ends = candidates[row].probability, candidates[option.antecedent].probability
            return round(self.calibrate(kind, min(max(share, 0), 1), *ends), 4)

        best = max(options, key=lambda option: option.share)
        least_share, least = self._bar(kind, candidates[row])
        probability = chance(best, best.share)
        linked = best.share > least_share and probability >= least
        if odds is not None:
            for option in options:
                rival = best.antecedent if linked and option is not best else None
                needed = max(chance(option, least_share if rival is None else best.share), least)
                weighed = LinkChance(option.share, chance(option, option.share), needed, rival)
                odds.update({(member, row): weighed for member in option.beliefs})
        return best.antecedent, probability if linked else None

    def _bar(self, kind: str, candidate: CandidateMarginals) -> tuple[float, float]:
        """The share that a link must exceed, and the probability that it must reach."""
        if (threshold := getattr(self.thresholds, kind)) == 1:  # the model has never seen a link
            return 1, 1
        if "link" in self.least:
            return -1, self.least["link"]
        if self.by_variable:
            return (1 - sum(candidate.antecedents.values())) / _whole(candidate), 0
        return max(threshold, self.least_share * (kind == "link")), self.least_link

    def _antecedents(self, candidate: CandidateMarginals) -> dict[int, float]:
        if self.by_variable and candidate.antecedents:
            return dict([max(candidate.antecedents.items(), key=lambda item: item[1])])
        return candidate.antecedents


def _whole(candidate: CandidateMarginals) -> float:
    """Its belief in being a trigger. On cycles the two marginals that tell this can disagree."""
    return max(candidate.probability, sum(candidate.antecedents.values()))


def _calibrated(coefficients: Mapping[str, list[float]], kind: str, *beliefs: float) -> float:
    return calibrated(coefficients.get(kind), *beliefs)
