"""A cell as a choice among the values on offer and none: its graph, its beliefs, its weights."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from jax import Array
from scipy import sparse

from evgraph.across.incidents.accounts import Account, binned
from evgraph.arrays import Floats
from evgraph.document import Span
from evgraph.graph.factor_graph import FactorGraph
from evgraph.graph.inference.marginals import marginals
from evgraph.learn.convex import fit_linear
from evgraph.learn.loss import softmax_margin
from evgraph.tables.rows import Quote

Weights = Mapping[str, float]

MOST_OFFERS = 40

_LEAST_COUNT = 2  # of the incidents in which a feature must fire


@dataclass(eq=False)
class Offer:
    """A value, where it was found, and the features of all those places."""

    value: Any
    found: list[tuple[Account, Span]] = field(default_factory=list)
    features: set[str] = field(default_factory=set)

    def add(self, account: Account, span: Span, features: Iterable[str]) -> None:
        self.found.append((account, span))
        self.features.update(features)

    @property
    def quotes(self) -> list[Quote]:
        return [account.prose.quote(span) for account, span in self.found]


@dataclass(frozen=True)
class Question:
    """`kind` sets its features apart from those of other questions. None is its first state."""

    kind: str
    offers: list[Offer]
    of_none: set[str] = field(default_factory=set)

    def cells(self) -> Iterator[list[str]]:
        for features in ({"none", *self.of_none}, *(offer.features for offer in self.offers)):
            yield [f"{self.kind}: {name}" for name in sorted(features)]


@dataclass(frozen=True)
class Form:
    """Questions that are answered together. `pairs` has the features of each two answers."""

    questions: dict[str, Question]
    pairs: dict[tuple[str, str], list[list[str]]] = field(default_factory=dict)

    def cells(self) -> list[list[str]]:
        """In the order of `add_to`: those of the questions, then those of the pairs."""
        alone = (cell for question in self.questions.values() for cell in question.cells())
        return [*alone, *(cell for cells in self.pairs.values() for cell in cells)]

    def add_to(self, graph: FactorGraph, values: Floats, prefix: str = "") -> None:
        sizes = {name: 1 + len(question.offers) for name, question in self.questions.items()}
        variables = graph.add_variables(
            [prefix + name for name in sizes], np.array(list(sizes.values()))
        )
        alone = sum(sizes.values())
        graph.add_factors(variables[:, None], values[:alone], group="cell")
        if self.pairs:
            scopes = [[prefix + name for name in pair] for pair in self.pairs]
            graph.add_factors(scopes, values[alone:], group="cells")

    def beliefs(self, weights: Weights) -> dict[str, list[float]]:
        if not self.questions:
            return {}
        graph = FactorGraph()
        self.add_to(
            graph,
            np.array([sum(weights.get(name, 0) for name in cell) for cell in self.cells()], float),
        )
        found = marginals(graph)
        return {name: found[name].tolist() for name in self.questions}


def with_support(offers: Iterable[Offer], accounts: Sequence[Account]) -> list[Offer]:
    """The most often found, each with features of how often and how widely. Reprints count once."""
    ranked = sorted(offers, key=lambda offer: -len(offer.found))[:MOST_OFFERS]
    sources = len({account.source for account in accounts})
    for rank, offer in enumerate(ranked):
        holders = {account.source for account, _ in offer.found}
        share = binned(len(holders) / sources, (0, 0.5, 1))
        offer.features |= {
            f"found {binned(len(offer.found) / sources, (0, 0.6, 1, 2, 4))} times an article",
            f"in {share} of {'several' if sources > 1 else 'one'}",
            f"rank {binned(rank, (0, 1, 2, 4))}",
        }
    return ranked


def fit(
    answered: Sequence[tuple[Form, Mapping[str, Sequence[bool]]]], l2: float
) -> dict[str, float]:
    """The weights, from forms and the states that are right for each question."""
    graph, alone, paired, observed = FactorGraph(), [], [], []
    counts: Counter[str] = Counter()
    for number, (form, right) in enumerate(answered):
        if not form.questions:
            continue
        form.add_to(graph, np.zeros(len(cells := form.cells())), f"{number} ")
        states = [allowed for name in form.questions for allowed in right[name]]
        alone += cells[: len(states)]
        paired += cells[len(states) :]
        observed += states
        counts.update({name for cell in cells for name in cell})
    names = sorted(name for name, count in counts.items() if count >= _LEAST_COUNT)
    columns = {name: column for column, name in enumerate(names)}
    rows = [[columns[name] for name in cell if name in columns] for cell in alone + paired]
    ends, indices = (
        np.cumsum([0, *map(len, rows)]),
        np.array([at for row in rows for at in row], int),
    )
    matrix = sparse.csr_array(
        (np.ones(len(indices), np.float32), indices, ends), (len(rows), len(names))
    )
    packed = graph.pack(method="bp")
    slices = packed.group_slices()
    places = np.concatenate(
        [np.arange(at.start, at.stop) for name in ("cell", "cells") if (at := slices.get(name))]
    )
    data = packed, packed.flatten(graph.log_potentials), places, np.array(observed)
    (weights,) = fit_linear([matrix], _loss, data, l2=l2, importance=np.ones(len(rows), np.float32))
    return dict(zip(names, weights.tolist(), strict=True))


def _loss(scores: Array, packed: Any, blank: Array, places: Array, observed: Array) -> Array:
    return softmax_margin(packed, blank.at[places].set(scores), observed, iterations=2)
