"""Graphs whose log-potentials are sums of feature weights, and the loop that trains them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
import optax
from numpy.typing import NDArray
from scipy import sparse

from evgraph.graph.packing import PackedGraph
from evgraph.graph.ragged import Ints
from evgraph.learn.loss import softmax_margin

Floats = NDArray[np.floating]

_loss_and_gradient = jax.jit(jax.value_and_grad(softmax_margin, 1), static_argnames="iterations")


@dataclass(frozen=True)
class Example:
    """One graph. Its flat log-potentials are `base + counts @ weights[features]`.

    That product stays outside JAX, where its size would be one more length to compile for.
    `observed` and `costs` are as in `softmax_margin`, padded to the graph's size class.
    """

    packed: PackedGraph
    base: Floats
    counts: sparse.csr_array
    features: Ints
    observed: NDArray[np.bool_]
    costs: Floats

    def log_potentials(self, weights: Floats) -> Floats:
        return self.base + self.counts @ weights[self.features]


def descend(
    examples: Sequence[Example],
    weight_count: int,
    optimiser: optax.GradientTransformation,
    *,
    iterations: int,
    seed: int,
    after_step: Callable[[], None],
) -> Iterator[tuple[Floats, float]]:
    """Take a step for each example, in a new order each epoch, for as long as the caller asks.

    Yields the weights and the mean loss of each epoch.
    """

    @jax.jit
    def update(weights: Any, state: Any, gradient: Any) -> tuple[Any, Any]:
        updates, state = optimiser.update(gradient, state, weights)
        return optax.apply_updates(weights, updates), state

    rng = np.random.default_rng(seed)
    weights = np.zeros(weight_count, np.float32)
    state = optimiser.init(weights)
    while True:
        total = 0.0
        for number in rng.permutation(len(examples)):
            example = examples[number]
            cells = example.log_potentials(np.asarray(weights))
            loss, by_cell = _loss_and_gradient(
                example.packed, cells, example.observed, example.costs, iterations=iterations
            )
            gradient = np.zeros(weight_count, np.float32)
            gradient[example.features] = example.counts.T @ np.asarray(by_cell)
            weights, state = update(weights, state, gradient)
            total += float(loss)
            after_step()
        yield np.array(weights), total / len(examples)
