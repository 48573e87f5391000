"""From the confidences of pairs to a Document's mentions and chains."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from evgraph.arrays import Floats
from evgraph.document import Document, Mention, free_id
from evgraph.pairwise.clustering.graph import PairGraph
from evgraph.pairwise.clustering.links import Links
from evgraph.pairwise.clustering.partition import chosen_links
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.mentions.instance import Instance
from evgraph.pairwise.recipe import ChainOptions
from evgraph.pairwise.resolvers.resolver import ScoredPairs


class ChainDecoder:
    """One document's links, from which chains can be formed at any threshold.

    Attributes:
        links: Every pair that was judged or stated. A stated one has a confidence of 1 or 0.
    """

    def __init__(
        self, instance: Instance, scored: Sequence[ScoredPairs], options: ChainOptions
    ) -> None:
        self.instance, self.scored, self._options = instance, scored, options
        self._judged = Links.join([Links(one.pairs, one.confidences) for one in scored])
        self._stated = Links.of(instance.stated_pairs)
        self.links = Links.join([self._stated, self._judged])

    @cached_property
    def graph(self) -> PairGraph:
        return PairGraph(self.links, self._options.transitivity)

    @cached_property
    def believed(self) -> Links:
        """The links after BP, if that forms the chains."""
        by_bp = self._options.method == "bp"
        return Links.join([self.graph.believed, self.links]) if by_bp else self.links

    def mentions(self, threshold: float, least_mention: float = 0.0) -> dict[int, Mention]:
        """The output's mentions by number: those that are stated, and those that have a link."""
        instance, chains = self.instance, self.instance.chains()
        links, strengths = self._chosen(threshold, least_mention)
        joined = {}
        for pair, confidence in links.items():
            if chains.may_join(*pair):
                chains.join(*pair)
                joined[pair] = confidence

        numbers = {*instance.stated, *(number for pair in joined for number in pair)}
        labels: dict[int, str] = {}
        taken = {mention.id for mention in instance.stated.values()}
        mentions = {}
        for number in sorted(numbers, key=lambda number: (instance.span(number), number)):
            mention = instance.mention(number, round(float(strengths[number]), 4))
            mention.chain = labels.setdefault(chains.first(number), str(len(labels)))
            if mention.id is None:
                mention.id = free_id(f"m{number}", taken)
            mentions[number] = mention
        for pair, confidence in joined.items():
            earlier, later = (mentions[number] for number in sorted(pair, key=instance.span))
            if later.antecedent is None:
                later.antecedent, later.link_probability = earlier.id, round(confidence, 4)
        return (
            {number: mentions[number] for number in instance.stated} if instance.given else mentions
        )

    def document(self, mentions: dict[int, Mention]) -> Document:
        document = self.instance.document
        return replace(document, mentions=[*mentions.values()], extra=dict(document.extra))

    def _chosen(self, threshold: float, least_mention: float) -> tuple[Links, Floats]:
        """The links that make chains, the strongest first, and each mention's strongest of all."""
        stated, links = self._stated, self.believed
        if self._options.method != "bp":  # a stated link must not displace an anaphor's best
            links = Links.join([stated[stated.confidences == 0], self._judged])
        kinds = np.append(self.instance.mentions.kinds, np.full(len(self.instance.stated), Kind.NP))
        strengths = np.zeros(len(kinds))
        for ends in (links.pairs.antecedents, links.pairs.anaphors):
            np.maximum.at(strengths, ends, links.confidences)
        strengths[list(self.instance.stated)] = 1
        links = links[np.minimum(*links.pairs.both(strengths)) >= least_mention]
        links = chosen_links(links, kinds, threshold, self._options)
        links = Links.join([stated[stated.confidences == 1], links])
        return links[np.argsort(-links.confidences, kind="stable")], strengths
