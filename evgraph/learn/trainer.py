"""The one training loop: gradient steps on any pytree, under any optax optimiser."""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import cycle
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from evgraph.arrays import Ints
from evgraph.learn.checkpoints import Checkpoints

Loss = Callable[[Any, Any], Array]
"""Of parameters and one example. Equal losses share their compiled code, so it is hashable."""


class Trainer:
    """Goes on from the state that `save` left under `name`, if there is one.

    Attributes:
        steps: How many have been taken.
        notes: What was saved beside that state.
    """

    def __init__(
        self,
        loss: Loss,
        params: Any,
        optimiser: optax.GradientTransformation,
        checkpoints: Checkpoints,
        name: str,
    ) -> None:
        self._loss, self._checkpoints, self._name = loss, checkpoints, name
        self._update = jax.jit(partial(_update, optimiser), donate_argnums=(0, 1))
        self.notes = checkpoints.load(name) or {}
        self.steps = int(self.notes.pop("steps", 0))
        leaves, structure = jax.tree.flatten((params, optimiser.init(params)))
        if self.steps:
            leaves = [self.notes.pop(f"state.{place}") for place in range(len(leaves))]
        self._params, self._state = jax.tree.unflatten(structure, map(jnp.array, leaves))

    @property
    def params(self) -> Any:
        """A copy in NumPy."""
        return jax.tree.map(np.array, self._params)

    def step(self, batch: Sequence[Any]) -> float:
        """The batch's summed loss, before the step.

        Examples are dealt out to all of JAX's devices, and gradients are added in a fixed order.
        """
        results = []
        for example, device in zip(batch, cycle(jax.local_devices())):
            with jax.default_device(device):  # the call returns at once, so the devices overlap
                results.append(_value_and_gradient(self._loss, self._params, example))
        loss, gradient = reduce(partial(jax.tree.map, operator.add), results)
        self._params, self._state = self._update(self._params, self._state, gradient)
        self.steps += 1
        return float(loss)

    def save(self, **notes: Any) -> None:
        leaves = jax.tree.leaves((self._params, self._state))
        state = {f"state.{place}": leaf for place, leaf in enumerate(leaves)}
        self._checkpoints.save(self._name, state | notes | {"steps": self.steps})


def shuffled_batches(count: int, size: int, seed: int, epoch: int) -> list[Ints]:
    """The numbers of the examples in each batch of an epoch, which counts from 1."""
    rng = np.random.default_rng(seed)
    order = [rng.permutation(count) for _ in range(epoch)][-1]
    return np.split(order, range(size, count, size))


@partial(jax.jit, static_argnums=0)
def _value_and_gradient(loss: Loss, params: Any, example: Any) -> tuple[Array, Any]:
    return jax.value_and_grad(loss)(params, example)


def _update(
    optimiser: optax.GradientTransformation, params: Any, state: Any, gradient: Any
) -> tuple[Any, Any]:
    updates, state = optimiser.update(gradient, state, params)
    return optax.apply_updates(params, updates), state
