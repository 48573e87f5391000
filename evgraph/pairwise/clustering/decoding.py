"""From the confidences of pairs to a Document's mentions and chains."""

from dataclasses import replace

import numpy as np

from evgraph.document import Document, Mention, free_id
from evgraph.formats.core.offsets import pieces_of, words_at
from evgraph.model.corrections import Chains
from evgraph.pairwise.clustering.graph import pair_graph
from evgraph.pairwise.clustering.instance import TYPE, Instance
from evgraph.pairwise.clustering.links import Links
from evgraph.pairwise.clustering.partition import chosen_links
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.recipe import ChainOptions


def believed(links: Links, options: ChainOptions) -> Links:
    """The links as the chains are formed from them: after BP, if that is the method."""
    if options.method != "bp":
        return links
    return Links.join([pair_graph(links, options.transitivity).infer()[1], links])


def decode(
    case: Instance,
    links: Links,
    options: ChainOptions,
    threshold: float,
    least_mention: float = 0.0,
) -> dict[int, Mention]:
    """The output's mentions by number: those that are stated, and those that have a link."""
    kinds = np.append(case.passage.mentions.kinds, np.full(len(case.stated), Kind.NP))
    strengths = strongest(links, len(kinds))
    strengths[list(case.stated)] = 1
    weaker_end = np.minimum(strengths[links.pairs.antecedents], strengths[links.pairs.anaphors])
    links = chosen_links(links[weaker_end >= least_mention], kinds, threshold, options)
    stated = case.stated_links()
    links = Links.join([stated[stated.confidences == 1], links])
    links = links[np.argsort(-links.confidences, kind="stable")]

    mentions = {number: _stated(case, number) for number in case.stated}
    chains = Chains(case.constraints, case.numbers())
    joined = []
    ends = zip(links.pairs.antecedents.tolist(), links.pairs.anaphors.tolist(), strict=True)
    for pair, confidence in zip(ends, links.confidences.tolist(), strict=True):
        if chains.may_join(*pair):
            chains.join(*pair)
            joined.append((pair, confidence))
            for number in pair:
                if number not in mentions:
                    mentions[number] = _found(case, number, float(strengths[number]))

    in_order = sorted(mentions, key=lambda number: (case.span(number), number))
    labels: dict[int, str] = {}
    taken = {mention.id for mention in mentions.values()}
    for number in in_order:
        mention = mentions[number]
        mention.chain = labels.setdefault(chains.first(number), str(len(labels)))
        if mention.id is None:
            mention.id = free_id(f"m{number}", taken)
    for pair, confidence in joined:
        earlier, later = (mentions[own] for own in sorted(pair, key=case.span))
        if later.antecedent is None:
            later.antecedent, later.link_probability = earlier.id, round(confidence, 4)
    return mentions if case.given else {number: mentions[number] for number in in_order}


def with_mentions(case: Instance, mentions: dict[int, Mention]) -> Document:
    return replace(case.document, mentions=[*mentions.values()], extra=dict(case.document.extra))


def strongest(links: Links, count: int) -> np.ndarray:
    """The confidence of each mention's strongest link."""
    strengths = np.zeros(count)
    for ends in (links.pairs.antecedents, links.pairs.anaphors):
        np.maximum.at(strengths, ends, links.confidences)
    return strengths


def _found(case: Instance, number: int, probability: float) -> Mention:
    (start, end), head = case.span(number), case.passage.mentions.head_span(number)
    words = case.document.text[start:end]
    return Mention(start, end, words, TYPE, probability=round(probability, 4), head=head)


def _stated(case: Instance, number: int) -> Mention:
    mention, words = case.stated[number], case.passage.words
    head = mention.head
    if head is None and (token := words.head((mention.start, mention.end))) is not None:
        head = max(words.starts[token], mention.start), min(words.ends[token], mention.end)
    return replace(
        mention,
        text=mention.text or words_at(case.document.text, pieces_of(mention)),
        type=mention.type or TYPE,
        probability=1.0 if mention.probability is None else mention.probability,
        head=head,
        antecedent=None,
        link_probability=None,
    )
