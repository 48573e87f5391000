"""Fine-tuning the encoder, in a way that also gives each document a network that never saw it.

The graph's weights must learn from scores like those of new text, and a network flatters its own
documents. So one network learns from each half of the documents, and reads the other half for the
graph. Their mean then goes on learning from all, so that their work is not thrown away.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import jax
import numpy as np
import optax
from numpy.typing import NDArray
from rich.progress import Progress

from evgraph.arrays import Ints
from evgraph.encoder import differences
from evgraph.encoder.pretrained import Pretrained
from evgraph.encoder.transformer import Arithmetic, Weights
from evgraph.errors import EvgraphError
from evgraph.joint.candidates.annotation import Annotation
from evgraph.joint.neural.network import Network
from evgraph.joint.neural.span_encoder import SpanEncoder
from evgraph.joint.settings import FineTuning, JointSettings, Labels
from evgraph.joint.training.encoder_batches import Batch, Batches, EncoderExample
from evgraph.joint.training.encoder_objective import targets_of, total_loss
from evgraph.learn.checkpoints import Arrays, Checkpoints
from evgraph.learn.trainer import Trainer

_STAGES = ("first half", "second half", "all documents")
_WEIGHTS_SAVED_A_SECOND = 400_000  # on average: the state of MiniLM every half minute
_WARM_UP = 0.1  # of a stage's steps; the rate then falls in a straight line to nothing


@dataclass(frozen=True)
class FineTuner:
    network: Network
    base: Pretrained
    recipe: JointSettings
    labels: Labels
    seed: int
    checkpoints: Checkpoints
    progress: Progress

    def run(
        self, annotations: Sequence[Annotation], halves: Ints, learnt: Mapping[str, NDArray]
    ) -> list[SpanEncoder]:
        """The model's encoder, then for each document that of the other half.

        Args:
            learnt: Weights to start from, in place of the base's and random ones.
        """
        if len(annotations) < 2:
            raise EvgraphError("Training an encoder takes at least two documents. Add more.")
        digest = np.frombuffer(self.base.digest, np.uint8)
        if (self.checkpoints.kept("encoder-base", lambda: {"sum": digest})["sum"] != digest).any():
            raise EvgraphError(
                f"{self.base.name} has changed since this run began. Restore it, or train from "
                "the start."
            )
        traits = list(self.recipe.proposer.traits.values())
        examples = [
            EncoderExample.of(
                gold.spans.passage,
                targets_of(gold, number, traits, self.network, self.labels),
                self.network,
                self.base,
            )
            for number, gold in enumerate(annotations)
        ]
        base, options = self.base.weights, self.recipe.encoder.fine_tuning
        layers = reversed(range(self.network.architecture.layers))
        tuned = tuple(f"encoder.layer.{number}." for number in layers)[: options.layers]
        start = {name: values for name, values in base.items() if name.startswith(tuned)}
        start |= self.network.initial_weights(np.random.default_rng(self.seed)) | dict(learnt)

        rates = [options.sample_rate] * options.half_epochs
        stored = [
            self._stage(half, start, list(compress(examples, halves == half)), rates)
            for half in (0, 1)
        ]
        first, second = (differences.restore(weights, base) for weights in stored)
        mean = {name: (first[name] + second[name]) / 2 for name in first}
        # The last epoch has every sentence among its true neighbours.
        rates = [options.sample_rate] * (options.epochs - 1) + [1.0]
        *of_halves, whole = (
            SpanEncoder(self.network, self.base, weights, self.recipe.encoder)
            for weights in (*stored, self._stage(2, mean, examples, rates))
        )
        return [whole, *(of_halves[1 - half] for half in halves)]

    def _stage(
        self, stage: int, start: Arrays, examples: Sequence[EncoderExample], rates: Sequence[float]
    ) -> Arrays:
        def learn() -> Arrays:
            batches = Batches(examples, rates, self.base, self.recipe.encoder, [self.seed, stage])
            return differences.compress(self._descend(stage, start, batches), self.base.weights)

        return self.checkpoints.kept(f"encoder-{stage}", learn)

    def _descend(self, stage: int, start: Arrays, batches: Batches) -> Arrays:
        base, steps, options = self.base.weights, len(batches), self.recipe.encoder.fine_tuning
        frozen = jax.device_put({name: base[name] for name in base if name not in start})
        loss, optimiser = _Loss(self.network, options), _optimiser(options, steps)
        trainer = Trainer(loss, start, optimiser, self.checkpoints, f"encoder-{stage}-state")
        title = f"Fine-tuning, {_STAGES[stage]}"
        task = self.progress.add_task(title, total=steps, completed=trainer.steps)
        interval = sum(values.size for values in start.values()) / _WEIGHTS_SAVED_A_SECOND
        last_save = time.monotonic()
        while trainer.steps < steps:
            if not np.isfinite(trainer.step([(frozen, *batches.make(trainer.steps))])):
                raise EvgraphError("Fine-tuning diverged. Lower the encoder's learning rates.")
            self.progress.advance(task)
            if time.monotonic() - last_save >= interval:
                trainer.save()
                last_save = time.monotonic()
        return trainer.params


@dataclass(frozen=True)
class _Loss:
    network: Network
    options: FineTuning

    def __call__(self, weights: Weights, example: tuple[Weights, Batch, int]) -> jax.Array:
        frozen, (rows, labels, targets), seed = example
        arithmetic = Arithmetic(self.options.precision == "bfloat16", self.options.dropout)
        key = jax.random.key(seed)
        scores = self.network.read({**frozen, **weights}, rows, labels, arithmetic, key)
        return total_loss(self.network, weights, scores, targets, self.options) / len(labels)


def _optimiser(options: FineTuning, steps: int) -> optax.GradientTransformation:
    peak = int(_WARM_UP * steps)
    rise = optax.linear_schedule(1 / (peak + 1), 1.0, peak)
    rates = {"head": options.head_learning_rate, "base": options.learning_rate}
    return optax.chain(
        optax.clip_by_global_norm(1.0),
        optax.scale_by_adam(b2=0.99),
        optax.scale_by_schedule(
            optax.join_schedules([rise, optax.linear_schedule(1.0, 0.0, steps - peak)], [peak])
        ),
        optax.partition(
            {group: optax.scale(-rate) for group, rate in rates.items()},
            lambda weights: {
                name: "head" if name.startswith("top.") else "base" for name in weights
            },
        ),
    )
