"""Fine-tuning the encoder, in a way that also gives each document a network that never saw it.

The graph's weights must learn from scores like those of new text, and a network flatters its own
documents. So one network learns from each half of the documents, and reads the other half for the
graph. Their mean then goes on learning from all, so that their work is not thrown away.
"""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import numpy as np
import optax
from rich.progress import Progress

from evgraph.encoder.differences import compress, restore
from evgraph.encoder.pretrained import Pretrained
from evgraph.encoder.transformer import Arithmetic, Weights
from evgraph.errors import EvgraphError
from evgraph.joint.neural.network import Network
from evgraph.joint.neural.recipe import EncoderOptions, FineTuning
from evgraph.joint.training.encoder_batches import Batch, Batches, EncoderExample
from evgraph.joint.training.encoder_objective import total_loss
from evgraph.learn.checkpoints import Arrays, Checkpoints

_STAGES = ("first half", "second half", "all documents")
_WEIGHTS_SAVED_A_SECOND = 400_000  # on average: the state of MiniLM every half minute
_WARM_UP = 0.1  # of a stage's steps; the pace then falls in a straight line to nothing

_DIRECTION = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam(b2=0.99))


class FineTuner:
    def __init__(
        self,
        network: Network,
        base: Pretrained,
        options: EncoderOptions,
        seed: int,
        checkpoints: Checkpoints,
        progress: Progress,
    ) -> None:
        self._network, self._base, self._options, self._seed = network, base, options, seed
        self._checkpoints, self._progress = checkpoints, progress

    def run(
        self, first: Sequence[EncoderExample], second: Sequence[EncoderExample]
    ) -> list[Arrays]:
        """The compressed weights that learnt from the first half, the second, and both."""
        base, options = self._base.weights, self._options.fine_tuning
        layers = reversed(range(self._network.architecture.layers))
        tuned = tuple(f"encoder.layer.{number}." for number in layers)[: options.layers]
        start = {name: values for name, values in base.items() if name.startswith(tuned)}
        start |= self._network.initial_weights(np.random.default_rng(self._seed))

        rates = [options.sample_rate] * options.half_epochs
        halves = [self._stage(0, start, first, rates), self._stage(1, start, second, rates)]
        mean = jax.tree.map(lambda a, b: (a + b) / 2, *(restore(own, base) for own in halves))
        # The last epoch has every sentence among its true neighbours.
        rates = [options.sample_rate] * (options.epochs - 1) + [1.0]
        return [*halves, self._stage(2, mean, [*first, *second], rates)]

    def _stage(
        self, stage: int, start: Arrays, lessons: Sequence[EncoderExample], rates: Sequence[float]
    ) -> Arrays:
        def learn() -> Arrays:
            batches = Batches(lessons, rates, self._base, self._options, [self._seed, stage])
            return compress(self._descend(stage, start, batches), self._base.weights)

        return self._checkpoints.kept(f"encoder-{stage}", learn)

    def _descend(self, stage: int, start: Arrays, batches: Batches) -> Arrays:
        base, steps = self._base.weights, len(batches)
        frozen = jax.device_put({name: base[name] for name in base if name not in start})
        leaves, structure = jax.tree.flatten((start, _DIRECTION.init(start)))
        done, saved = 0, self._checkpoints.load("encoder-state")
        if saved and saved["stage"] == stage:
            done, leaves = int(saved["done"]), [saved[str(place)] for place in range(len(leaves))]
        weights, state = jax.tree.unflatten(structure, map(jax.numpy.array, leaves))

        task = self._progress.add_task(
            f"Fine-tuning, {_STAGES[stage]}", total=steps, completed=done
        )
        interval = sum(own.size for own in start.values()) / _WEIGHTS_SAVED_A_SECOND
        last_save = time.monotonic()
        for step in range(done, steps):
            batch, seed = batches.make(step)
            rising, falling = (step + 1) / _WARM_UP, (steps - step) / (1 - _WARM_UP)
            lr_scale = min(rising, falling, steps) / steps
            weights, state, loss = _step(
                self._network,
                self._options.fine_tuning,
                weights,
                state,
                frozen,
                batch,
                seed,
                lr_scale,
            )
            if not np.isfinite(loss):
                raise EvgraphError("Fine-tuning diverged. Lower the encoder's learning rates.")
            self._progress.advance(task)
            if time.monotonic() - last_save >= interval:
                arrays = {str(n): own for n, own in enumerate(jax.tree.leaves((weights, state)))}
                self._checkpoints.save("encoder-state", arrays | {"stage": stage, "done": step + 1})
                last_save = time.monotonic()
        return jax.device_get(weights)


@partial(jax.jit, static_argnames=("network", "options"), donate_argnames=("weights", "state"))
def _step(
    network: Network,
    options: FineTuning,
    weights: Weights,
    state: Any,
    frozen: Weights,
    batch: Batch,
    seed: int,
    lr_scale: float,
) -> tuple[Weights, Any, jax.Array]:
    rows, labels, targets = batch
    arithmetic = Arithmetic(options.precision == "bfloat16", options.dropout)

    def loss_of(weights: Weights) -> jax.Array:
        key = jax.random.key(seed)
        reading = network.read({**frozen, **weights}, rows, labels, arithmetic, key)
        return total_loss(reading, targets, options) / len(labels)

    loss, gradient = jax.value_and_grad(loss_of)(weights)
    direction, state = _DIRECTION.update(gradient, state)
    rates = {
        name: options.head_learning_rate if name.startswith("top.") else options.learning_rate
        for name in weights
    }
    moved = {
        name: weights[name] - lr_scale * rate * direction[name] for name, rate in rates.items()
    }
    return moved, state, loss
