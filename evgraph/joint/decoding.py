"""From beliefs to mentions and chains, by minimum Bayes risk with a consistent result."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from evgraph.document import Document, Mention, Span
from evgraph.formats.offsets import pieces_of
from evgraph.graph.numerics import SUM
from evgraph.graph.packing import PackedGraph
from evgraph.graph.propagation import sweep
from evgraph.joint.blueprint import Blueprint
from evgraph.joint.features.pairs import Floats
from evgraph.joint.recipe import Thresholds


@dataclass(frozen=True)
class Verdict:
    """What the beliefs say of one candidate.

    Attributes:
        probability: That it is a trigger.
        antecedents: The belief in each candidate antecedent.
        source: If the user brought the mention, its place in the user's list.
    """

    span: Span
    head: Span
    type: str
    probability: float
    antecedents: dict[int, float]
    source: int | None


def infer(blueprint: Blueprint, packed: PackedGraph, cells: Floats) -> list[Verdict]:
    """Run belief propagation on a document's graph, and read off each candidate's marginals."""
    candidates, pairs = blueprint.candidates, blueprint.pairs
    if not len(candidates):
        return []
    no_evidence = np.zeros(packed.states.capacity, np.float32)
    iterations = blueprint.recipe.inference.iterations
    beliefs = np.asarray(sweep(packed, cells, no_evidence, iterations, None, None, SUM).states)

    spans = candidates.spans
    sources = [None] * len(spans) if candidates.sources is None else candidates.sources.tolist()
    by_type = np.full(candidates.domains.shape, -1.0)
    by_type[blueprint.type_owners, blueprint.type_numbers] = beliefs[blueprint.type_states]
    probabilities = np.clip(1 - beliefs[blueprint.none_states], 0, 1).tolist()
    parse = spans.syntax.parse
    heads = zip(parse.starts[spans.head].tolist(), parse.ends[spans.head].tolist(), strict=True)
    verdicts = [
        Verdict(span, head, blueprint.types[best], probability, {}, source)
        for span, head, best, probability, source in zip(
            spans.offsets,
            heads,
            by_type.argmax(axis=1).tolist(),
            probabilities,
            sources,
            strict=True,
        )
    ]
    links = beliefs[blueprint.link_states].tolist()
    for earlier, later, belief in zip(
        pairs.earlier.tolist(), pairs.later.tolist(), links, strict=True
    ):
        verdicts[later].antecedents[earlier] = belief
    return verdicts


def decode(text: str, verdicts: list[Verdict], thresholds: Thresholds) -> list[Mention]:
    """The likely triggers, none overlapping another, each in a chain."""
    mentions: dict[int, Mention] = {}
    stands_for: dict[int, int] = {}
    owners: dict[int, int] = {}  # the chosen candidate that covers each character
    for row in sorted(range(len(verdicts)), key=lambda row: -verdicts[row].probability):
        verdict = verdicts[row]
        start, end = verdict.span
        rival = next((owners[place] for place in range(start, end) if place in owners), None)
        if rival is not None:
            stands_for[row] = rival
        elif verdict.probability >= thresholds.trigger:
            stands_for[row] = row
            owners |= dict.fromkeys(range(start, end), row)
            probability = round(verdict.probability, 4)
            mentions[row] = Mention(
                start,
                end,
                text[start:end],
                verdict.type,
                probability=probability,
                head=verdict.head,
            )
    for row, mention in mentions.items():
        mention.id = f"m{row}"
    _link(mentions, verdicts, stands_for, thresholds.link)
    return [mentions[row] for row in sorted(mentions)]


def link_given(
    document: Document, verdicts: list[Verdict], thresholds: Thresholds
) -> list[Mention]:
    """Copies of the document's mentions, in their order, with chains and any missing types."""
    mentions = [
        replace(own, chain=None, antecedent=None, link_probability=None)
        for own in document.mentions or []
    ]
    by_row = {
        row: mentions[own.source] for row, own in enumerate(verdicts) if own.source is not None
    }
    taken = {mention.id for mention in mentions}
    for row, mention in by_row.items():
        mention.type = mention.type or verdicts[row].type
        start, end = verdicts[row].head  # a token, which a mention may be part of
        mention.head = mention.head or (max(start, mention.start), min(end, mention.end))
        if mention.id is None:
            mention.id = f"m{row}"
            while mention.id in taken:
                mention.id += "'"
    _link(by_row, verdicts, {row: row for row in by_row}, thresholds.given_link)

    chains = len({mention.chain for mention in by_row.values()})
    for mention in mentions:
        pieces = pieces_of(mention)
        mention.text = mention.text or " ".join(document.text[start:end] for start, end in pieces)
        mention.probability = 1.0 if mention.probability is None else mention.probability
        if mention.chain is None:  # it touches no token, or lies outside the document's regions
            mention.chain, chains = str(chains), chains + 1
    return mentions


def _link(
    mentions: dict[int, Mention],
    verdicts: list[Verdict],
    stands_for: dict[int, int],
    threshold: float,
) -> None:
    """Put each mention in the earlier chain that holds most of its belief, or in a new one.

    Args:
        mentions: By candidate.
        stands_for: For a candidate, the mention that gets its share: itself, or one it overlaps.
    """
    chains = 0
    for row in sorted(mentions):
        mention, verdict = mentions[row], verdicts[row]
        by_chain: dict[str | None, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for antecedent, belief in verdict.antecedents.items():
            if (earlier := stands_for.get(antecedent, row)) < row:
                by_chain[mentions[earlier].chain][earlier] += belief
        best = max(by_chain.values(), key=lambda members: sum(members.values()), default={})
        # The belief given that this is a trigger. On cycles the two marginals can disagree.
        whole = max(verdict.probability, sum(verdict.antecedents.values()), 1e-9)
        share = sum(best.values()) / whole
        if best and share > threshold:
            antecedent_mention = mentions[max(best, key=best.__getitem__)]
            mention.chain, mention.antecedent = antecedent_mention.chain, antecedent_mention.id
            mention.link_probability = round(share, 4)
        else:
            mention.chain = str(chains)
            chains += 1
