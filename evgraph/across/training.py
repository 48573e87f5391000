"""Training the graph across documents, with the loss and the trainer of a document's graph."""

import sqlite3
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import optax
from jax import Array

from evgraph.across.annotated_pile import Pile
from evgraph.across.article_graph import ArticleGraph
from evgraph.across.choices import Neighbours
from evgraph.across.event_vectors import EventNetwork
from evgraph.across.index import SCHEMA, Index
from evgraph.across.linker import Linking, Placement, turn_of
from evgraph.across.profile_cache import ProfileCache
from evgraph.across.profiles import Profile
from evgraph.across.terms import BUCKETS, Frequencies
from evgraph.across.vector_training import train_networks
from evgraph.across.weights import LinkWeights, Params, link_terms, story_inputs
from evgraph.arrays import Floats
from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.graph.inference.packed_graph import PackedGraph
from evgraph.learn.checkpoints import Checkpoints
from evgraph.learn.convex import fit_linear, logistic_losses
from evgraph.learn.loss import softmax_margin
from evgraph.learn.trainer import Trainer, shuffled_batches

_EPOCHS, _BATCH, _RATE, _LABEL_RATE, _DECAY = 4, 8, 0.01, 0.015, 0.05
# How often an example is varied: see `_steps` and `_example`.
_RESTARTS, _WITH_ONE, _LAST_OF_A_RUN, _WITHOUT_VECTORS = 0.7, 0.4, 0.25, 0.06
_WRONG_LINK, _FALSE_NEW = 2.0, 1.3  # a wrong link draws the later reports after it
# The chains' messages repeat one another, and would outvote a story's plain odds.
_STORY_L2, _STORY_SCALE, _WRONG_STORY = 0.5, 3.0, 1.0
_SWEEPS = 3  # enough for a star
_LEAST_STORIES = 3  # a term in fewer may be one story's own name
_SHARES = {"variables": 1 / 8, "story_event": 2.0}


class LinkExample(NamedTuple):
    """Padded to a size class. A padding row's cell lies past the end.

    Attributes:
        of_stories: The cells' log-potentials that are the stories' scores, which are fixed.
    """

    packed: PackedGraph
    of_stories: Any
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
    report("training the network of event vectors")
    network, *held_out = train_networks(piles, seed)
    steps = [step for pile in piles for step in _steps(pile, prior, held_out, seed)]
    full = next(
        (step.graph.choices for step in steps if step.graph.choices.stories and step.graph.rows),
        None,
    )
    if full is None:
        raise EvgraphError(
            "No two of these documents are alike, so there is nothing to learn from."
        )
    blank = LinkWeights.untrained(
        {"story": list(full.of_stories), "link": list(full.of_links)}, prior, network, seed
    )
    first = _fitted(blank, steps, seed, report)
    # In use, the earlier articles are not linked as the annotation says (Ross et al. 2011).
    report("again, with the articles also as those weights link them")
    steps += [step for pile in piles for step in _own_steps(pile, first, held_out)]
    return _fitted(blank, steps, seed, report)


def with_events(articles: Sequence[Profile], scorer: LinkWeights) -> list[Document]:
    """Their documents, linked as a store would link them."""
    order = sorted(range(len(articles)), key=lambda at: turn_of(articles[at]))
    index = _index(articles, order, scorer.prior)
    for number in order:
        Linking(number, index, scorer.network).link(scorer)
    return [article.with_events(index.earlier(at).events) for at, article in enumerate(articles)]


def _index(articles: Sequence[Profile], order: Iterable[int], prior: Frequencies) -> Index:
    database = sqlite3.connect(":memory:")
    database.executescript(SCHEMA)
    index = Index(
        database, ProfileCache(articles.__getitem__), Frequencies(prior.counts, prior.stories)
    )
    index.expect(order)
    return index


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


def _steps(
    pile: Pile, prior: Frequencies, networks: Sequence[EventNetwork], seed: int
) -> Iterator[Step]:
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
        network = networks[pile.folds[number]]
        linking = Linking(number, index, network, around=Neighbours(earlier, ahead))
        yield from _step(pile, linking)
        # The hard choices come at a story's start, which is seldom seen. So more are made.
        own = [one for one in linking.earlier if pile.stories[one.number] == pile.stories[number]]
        if len(own) > 1 and rng.random() < _RESTARTS:
            others = [one for one in linking.earlier if one not in own]
            others += [own[rng.integers(len(own))]] * (rng.random() < _WITH_ONE)
            yield from _step(
                pile, Linking(number, index, network, around=Neighbours(others, ahead))
            )
        targets = [
            event
            and event_ids.get(event, wanted.index(event) if wanted.index(event) < chain else None)
            for chain, event in enumerate(wanted)
        ]
        known = story_ids.get(pile.stories[number])
        linking.record(Placement([known] if known else [], targets, {}))
        story_ids[pile.stories[number]] = (recorded := index.earlier(number)).story
        event_ids |= dict(zip(wanted, recorded.events, strict=True))


def _own_steps(pile: Pile, scorer: LinkWeights, networks: Sequence[EventNetwork]) -> Iterator[Step]:
    """Each article is then linked by the scorer, mistakes and all."""
    index = _index(pile.articles, range(len(pile.articles)), scorer.prior)
    for number in range(len(pile.articles)):
        linking = Linking(number, index, networks[pile.folds[number]])
        yield from _step(pile, linking)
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
    potentials, slices = packed.flatten(factor_graph.log_potentials), packed.group_slices()
    size = len(potentials)
    of_stories, of_links = graph.tables(scorer)
    if zlib.crc32(of_links.tobytes()) % 100 < 100 * _WITHOUT_VECTORS:  # for models that borrow this
        of_links[:, ["vectors" in name for name in scorer.names["link"]]] = np.nan
    rows = 4 ** int(np.ceil(np.log2(max(len(of_links), 32) / 2) / 2)) * 2

    def padded(values: Any, length: int, filler: int = 0) -> Any:
        widths = [(0, length - len(values)), *[(0, 0)] * (values.ndim - 1)]
        return np.pad(values, widths, constant_values=filler)

    agreements = np.zeros(size, np.int8)
    agreements[slices["story_event"]] = graph.agreements
    story_cells = np.zeros(size, np.float32)
    story_cells[slices["story"]] = np.asarray(potentials)[slices["story"]]
    observed = padded(np.array(step.observed), packed.states.capacity, True)
    costs = np.full(len(observed), _FALSE_NEW, np.float32)
    costs[1 : 1 + len(of_stories)] = costs[1 + len(of_stories) + graph.link_cells] = _WRONG_LINK
    return LinkExample(
        packed,
        story_cells,
        padded(of_links, rows),
        padded(graph.keys, rows),
        padded(slices["event"].start + graph.link_cells, rows, size),
        agreements,
        observed,
        costs * ~observed,
    )


def _loss(params: Params, example: LinkExample) -> Array:
    cells = example.of_stories + params["agreements"].at[0].set(0)[example.agreements]
    links = link_terms(params, example.of_links).sum(1) + params["labels"][example.keys].sum(1)
    cells = cells.at[example.link_cells].add(links, mode="drop")
    known = example.observed, example.costs
    return softmax_margin(example.packed, cells, *known, iterations=_SWEEPS)


def _story_weights(steps: list[Step], scorer: LinkWeights) -> Floats:
    """Linear, since a network learns by heart the few pairs of alike stories that corpora hold."""
    inputs = story_inputs(np.vstack([step.graph.tables(scorer)[0] for step in steps]))
    are_right = np.concatenate(
        [step.observed[1 : 1 + len(step.graph.choices.stories)] for step in steps], dtype=np.float32
    )
    (weights,) = fit_linear(
        [inputs],
        logistic_losses,
        [are_right, _WRONG_STORY],
        l2=_STORY_L2,
        importance=np.ones(len(inputs), np.float32),
        steps=400,
        tolerance=1e-7,
    )
    return _STORY_SCALE * weights


def _fitted(
    blank: LinkWeights, steps: list[Step], seed: int, report: Callable[[str], None]
) -> LinkWeights:
    fixed = {"story": _story_weights(steps, blank)}
    examples = [_example(step, replace(blank, params=blank.params | fixed)) for step in steps]
    params = {name: values for name, values in blank.params.items() if name not in fixed}
    schedule = optax.linear_schedule(_RATE, 0, _EPOCHS * -(-len(examples) // _BATCH))
    optimiser = optax.partition(
        {
            "dense": optax.adamw(schedule, weight_decay=_DECAY),
            "sparse": optax.adagrad(_LABEL_RATE, 1.0),
        },
        {name: "sparse" if name == "labels" else "dense" for name in params},
    )
    trainer = Trainer(_loss, params, optimiser, Checkpoints(), "across")
    for epoch in range(1, _EPOCHS + 1):
        batches = shuffled_batches(len(examples), _BATCH, seed, epoch)
        loss = sum(trainer.step([examples[at] for at in batch]) for batch in batches)
        report(f"epoch {epoch} of {_EPOCHS}: loss {loss / len(examples):.3f} an article")
    return replace(blank, params=trainer.params | fixed)
