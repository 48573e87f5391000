"""Training the graph across documents, with the loss and the trainer of a document's graph."""

import sqlite3
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import optax
from jax import Array
from scipy.cluster.hierarchy import DisjointSet

from evgraph.across.article_graph import ArticleGraph
from evgraph.across.choices import Neighbours
from evgraph.across.incidents.kinds import CAUSES
from evgraph.across.index import SCHEMA, Index
from evgraph.across.linker import Linking, Placement, turn_of
from evgraph.across.profiles import Profile
from evgraph.across.terms import BUCKETS, Frequencies
from evgraph.across.weights import LinkWeights, Params, terms
from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.graph.inference.packed_graph import PackedGraph
from evgraph.learn.checkpoints import Checkpoints
from evgraph.learn.loss import softmax_margin
from evgraph.learn.trainer import Trainer, shuffled_batches

_EPOCHS, _BATCH, _RATE, _LABEL_RATE, _DECAY = 4, 8, 0.01, 0.08, 0.05
# How often an example is varied: see `_steps` and `_example`.
_RESTARTS, _WITH_ONE, _LAST_OF_A_RUN, _WITHOUT_VECTORS = 0.7, 0.4, 0.25, 0.06
_WRONG_LINK, _FALSE_NEW = 1.0, 0.4  # a wrong link draws the later reports after it
_SWEEPS = 3  # enough for a star
_LEAST_STORIES = 3  # a term in fewer may be one story's own name
_SHARES = {"variables": 1 / 8, "story_event": 2.0}


@dataclass(frozen=True)
class Pile:
    """The articles of one corpus as a model read them, in the order in which they are linked.

    Attributes:
        events: For each chain of each, the annotated event of most of its mentions, if any.
        stories: Articles that share annotated events share this number.
    """

    articles: list[Profile]
    events: list[list[str | None]]
    stories: list[int]

    @classmethod
    def of(cls, annotated: Sequence[Document], articles: Sequence[Profile]) -> "Pile":
        """From each annotated document and the model's reading of it."""
        read = sorted(zip(annotated, articles, strict=True), key=lambda pair: turn_of(pair[1]))
        stories = DisjointSet(range(len(read)))
        first: dict[str, int] = {}
        for number, (gold, _) in enumerate(read):
            for mention in gold.mentions or []:
                if mention.event:
                    stories.merge(number, first.setdefault(mention.event, number))
        events = [_annotated(gold, article, number) for number, (gold, article) in enumerate(read)]
        for number, (gold, article) in enumerate(read):
            if not (article.given or any(mention.type for mention in gold.mentions or [])):
                # Its scheme may cut finer than the model's, which has one cause to a story.
                for chain, (_, kind, _) in enumerate(article.labels):
                    if kind in CAUSES and events[number][chain]:
                        events[number][chain] = f"{stories[number]} {kind}"
        return cls(
            [article for _, article in read], events, [stories[at] for at in range(len(read))]
        )


class LinkExample(NamedTuple):
    """Padded to a size class. A padding row's cell lies past the end."""

    packed: PackedGraph
    of_stories: Any
    story_cells: Any
    of_links: Any
    keys: Any
    link_cells: Any
    agreements: Any
    observed: Any
    costs: Any


class Step(NamedTuple):
    """An article's graph, and the states that the annotation allows."""

    graph: ArticleGraph
    observed: list[bool]


def train_scorer(piles: Sequence[Pile], seed: int, report: Callable[[str], None]) -> LinkWeights:
    prior = _prior(piles)
    steps = [step for pile in piles for step in _steps(pile, prior, seed)]
    full = next(
        (step.graph.choices for step in steps if step.graph.choices.stories and step.graph.rows),
        None,
    )
    if full is None:
        raise EvgraphError(
            "No two of these documents are alike, so there is nothing to learn from."
        )
    blank = LinkWeights.untrained(
        {"story": list(full.of_stories), "link": list(full.of_links)}, prior, seed
    )
    examples = [_example(step, blank) for step in steps]
    first = _fitted(blank, examples, seed, report)
    # In use, the earlier articles are not linked as the annotation says (Ross et al. 2011).
    report("again, with the articles also as those weights link them")
    examples += [_example(step, blank) for pile in piles for step in _own_steps(pile, first)]
    return _fitted(blank, examples, seed, report)


def with_events(articles: Sequence[Profile], scorer: LinkWeights) -> list[Document]:
    """Their documents, linked as a store would link them."""
    order = sorted(range(len(articles)), key=lambda at: turn_of(articles[at]))
    index = _index(articles, order, scorer.prior)
    for number in order:
        Linking(number, index).link(scorer)
    return [article.with_events(index.earlier(at).events) for at, article in enumerate(articles)]


def _index(articles: Sequence[Profile], order: Iterable[int], prior: Frequencies) -> Index:
    database = sqlite3.connect(":memory:")
    database.executescript(SCHEMA)
    index = Index(database, articles.__getitem__, Frequencies(prior.counts, prior.stories))
    index.expect(order)
    return index


def _annotated(gold: Document, article: Profile, number: int) -> list[str | None]:
    by_character = {
        place: mention.event or f"{number} {mention.chain or mention.start}"
        for mention in gold.mentions or []
        for place in range(mention.start, mention.end)
    }
    by_span = {(one.start, one.end): by_character.get(one.start) for one in gold.mentions or []}
    found = [
        by_span.get((one.start, one.end)) or by_character.get(one.end - 1)
        for one in article.mentions
    ]
    votes = [Counter(filter(None, (found[at] for at in chain))) for chain in article.chains]
    return [max(counts, key=counts.__getitem__, default=None) for counts in votes]


def _prior(piles: Sequence[Pile]) -> Frequencies:
    counts, stories = np.zeros(BUCKETS, np.int32), 0
    for pile in piles:
        for article in dict(zip(pile.stories, pile.articles, strict=True)).values():
            counts[article.counted_terms] += 1
            stories += 1
    return Frequencies(counts * (counts >= _LEAST_STORIES), stories)


def _step(pile: Pile, linking: Linking) -> Iterator[Step]:
    graph, choices, wanted = linking.graph, linking.graph.choices, pile.events[linking.number]
    stories: dict[int, Counter[int]] = defaultdict(Counter)
    events: dict[object, Counter[str | None]] = defaultdict(Counter)
    for one in linking.earlier:
        stories[one.story][pile.stories[one.number]] += 1
        for event, annotated in zip(one.events, pile.events[one.number], strict=True):
            events[event][annotated] += annotated is not None
    events |= {chain: Counter([annotated]) for chain, annotated in enumerate(wanted)}
    observed = _allowed([stories[story] for story in choices.stories], pile.stories[linking.number])
    for chain, rows in graph.rows.items():
        observed += _allowed([events[target] for target in choices.targets[rows]], wanted[chain])
    if choices.stories or graph.rows:
        yield Step(graph, observed)


def _steps(pile: Pile, prior: Frequencies, seed: int) -> Iterator[Step]:
    """Each article is then linked as the annotation says."""
    index, rng = (
        _index(pile.articles, range(len(pile.articles)), prior),
        np.random.default_rng(seed),
    )
    story_ids: dict[int, int] = {}
    event_ids: dict[str | None, str] = {}
    for number, wanted in enumerate(pile.events):
        earlier, ahead = index.around(number)
        ahead = ahead[: rng.integers(2)] if rng.random() < _LAST_OF_A_RUN else ahead
        yield from _step(pile, linking := Linking(number, index, around=Neighbours(earlier, ahead)))
        # The hard choices come at a story's start, which is seldom seen. So more are made.
        own = [one for one in linking.earlier if pile.stories[one.number] == pile.stories[number]]
        if len(own) > 1 and rng.random() < _RESTARTS:
            others = [one for one in linking.earlier if one not in own]
            others += [own[rng.integers(len(own))]] * (rng.random() < _WITH_ONE)
            yield from _step(pile, Linking(number, index, around=Neighbours(others, ahead)))
        targets = [
            event
            and event_ids.get(event, wanted.index(event) if wanted.index(event) < chain else None)
            for chain, event in enumerate(wanted)
        ]
        known = story_ids.get(pile.stories[number])
        linking.record(Placement([known] if known else [], targets, {}))
        story_ids[pile.stories[number]] = (recorded := index.earlier(number)).story
        event_ids |= dict(zip(wanted, recorded.events, strict=True))


def _own_steps(pile: Pile, scorer: LinkWeights) -> Iterator[Step]:
    """Each article is then linked by the scorer, mistakes and all."""
    index = _index(pile.articles, range(len(pile.articles)), scorer.prior)
    for number in range(len(pile.articles)):
        yield from _step(pile, linking := Linking(number, index))
        linking.link(scorer)


def _allowed(candidates: list[Counter], wanted: object) -> list[bool]:
    """New, then each candidate. One is right if the wanted annotation is its commonest."""
    right = [
        wanted is not None and 0 < votes[wanted] == max(votes.values()) for votes in candidates
    ]
    return [not any(right), *right] if wanted is not None else [True] * (1 + len(right))


def _example(step: Step, scorer: LinkWeights) -> LinkExample:
    graph = step.graph
    factor_graph = graph.factor_graph(scorer)
    packed = factor_graph.pack(_SHARES, method="bp")
    size, slices = len(packed.flatten(factor_graph.log_potentials)), packed.group_slices()
    of_stories, of_links = graph.tables(scorer)
    if zlib.crc32(of_links.tobytes()) % 100 < 100 * _WITHOUT_VECTORS:  # for models that borrow this
        of_links[:, ["vectors" in name for name in scorer.names["link"]]] = np.nan
    rows = 4 ** int(np.ceil(np.log2(max(len(of_links), 32) / 2) / 2)) * 2

    def padded(values: Any, length: int, filler: int = 0) -> Any:
        widths = [(0, length - len(values)), *[(0, 0)] * (values.ndim - 1)]
        return np.pad(values, widths, constant_values=filler)

    agreements = np.zeros(size, np.int8)
    agreements[slices["story_event"]] = graph.agreements
    observed = padded(np.array(step.observed), packed.states.capacity, True)
    costs = np.full(len(observed), _FALSE_NEW, np.float32)
    costs[1 : 1 + len(of_stories)] = costs[1 + len(of_stories) + graph.link_cells] = _WRONG_LINK
    return LinkExample(
        packed,
        padded(of_stories, 8),
        padded(slices["story"].start + 1 + np.arange(len(of_stories)), 8, size),
        padded(of_links, rows),
        padded(graph.keys, rows),
        padded(slices["event"].start + graph.link_cells, rows, size),
        agreements,
        observed,
        costs * ~observed,
    )


def _loss(params: Params, example: LinkExample) -> Array:
    cells = params["agreements"].at[0].set(0)[example.agreements]
    stories = terms(params, "story", example.of_stories).sum(axis=1)
    links = terms(params, "link", example.of_links).sum(axis=1) + params["labels"][
        example.keys
    ].sum(axis=1)
    cells = (
        cells.at[example.story_cells]
        .add(stories, mode="drop")
        .at[example.link_cells]
        .add(links, mode="drop")
    )
    known = example.observed, example.costs
    return softmax_margin(example.packed, cells, *known, iterations=_SWEEPS)


def _fitted(
    blank: LinkWeights, examples: list[LinkExample], seed: int, report: Callable[[str], None]
) -> LinkWeights:
    schedule = optax.linear_schedule(_RATE, 0, _EPOCHS * -(-len(examples) // _BATCH))
    optimiser = optax.partition(
        {
            "dense": optax.adamw(schedule, weight_decay=_DECAY),
            "sparse": optax.adagrad(_LABEL_RATE, 1.0),
        },
        {name: "sparse" if name == "labels" else "dense" for name in blank.params},
    )
    trainer = Trainer(_loss, blank.params, optimiser, Checkpoints(), "across")
    for epoch in range(1, _EPOCHS + 1):
        batches = shuffled_batches(len(examples), _BATCH, seed, epoch)
        loss = sum(trainer.step([examples[at] for at in batch]) for batch in batches)
        report(f"epoch {epoch} of {_EPOCHS}: loss {loss / len(examples):.3f} an article")
    return replace(blank, params=trainer.params)
