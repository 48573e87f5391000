"""Graphs whose log-potentials are sums of feature weights, and the loop that trains them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import jax
import numpy as np
import optax
from numpy.typing import NDArray
from scipy import sparse

from evgraph.arrays import Floats, Ints
from evgraph.graph.inference.packing import PackedGraph
from evgraph.learn.loss import softmax_margin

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


class Descent:
    """Gradient steps on batches of examples, which come in a new order each epoch.

    A batch is dealt out to all of JAX's devices, and its gradients are added in a fixed order.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        weight_count: int,
        optimiser: optax.GradientTransformation,
        *,
        iterations: int,
        seed: int,
        batch_size: int = 1,
    ) -> None:
        @jax.jit
        def update(weights: Any, state: Any, gradient: Any) -> tuple[Any, Any]:
            updates, state = optimiser.update(gradient, state, weights)
            return optax.apply_updates(weights, updates), state

        self.epochs = 0
        self._examples, self._update = examples, update
        self._iterations, self._seed, self._batch_size = iterations, seed, batch_size
        self._weights = np.zeros(weight_count, np.float32)
        self._state = optimiser.init(self._weights)

    @property
    def weights(self) -> Floats:
        return np.array(self._weights)

    def run_epoch(self, advance: Callable[[int], None]) -> float:
        """Returns the mean loss. `advance` is told the size of each finished batch."""
        self.epochs += 1
        rng = np.random.default_rng(self._seed)
        for _ in range(self.epochs):
            order = rng.permutation(len(self._examples))
        total = 0.0
        for start in range(0, len(order), self._batch_size):
            batch = [self._examples[number] for number in order[start : start + self._batch_size]]
            total += self._step(batch)
            advance(len(batch))
        return total / len(order)

    def to_arrays(self) -> dict[str, NDArray]:
        leaves = jax.tree.leaves((self.epochs, self._weights, self._state))
        return {f"descent.{number}": np.asarray(leaf) for number, leaf in enumerate(leaves)}

    def restore(self, arrays: Mapping[str, NDArray]) -> None:
        present, shape = jax.tree.flatten((self.epochs, self._weights, self._state))
        leaves = [arrays[f"descent.{number}"] for number in range(len(present))]
        epochs, self._weights, self._state = jax.tree.unflatten(shape, leaves)
        self.epochs = int(epochs)

    def _step(self, batch: Sequence[Example]) -> float:
        weights = np.asarray(self._weights)
        running = []
        for example, device in zip(batch, cycle(jax.local_devices())):
            inputs = example.packed, example.log_potentials(weights), example.observed
            with jax.default_device(device):  # the call returns at once, so the devices overlap
                running.append(
                    _loss_and_gradient(*inputs, example.costs, iterations=self._iterations)
                )
        gradient = np.zeros_like(weights)
        for example, (_, by_cell) in zip(batch, running, strict=True):
            gradient[example.features] += example.counts.T @ np.asarray(by_cell)
        self._weights, self._state = self._update(self._weights, self._state, gradient)
        return sum(float(loss) for loss, _ in running)
