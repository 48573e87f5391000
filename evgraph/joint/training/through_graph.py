"""The encoder's last stage: it learns from the graph's own loss, through belief propagation.

The other weights stay fixed. They were learnt from networks that had not seen the documents, and
here they would learn to trust this one too much.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import jax
import numpy as np
import optax
from rich.progress import Progress

from evgraph.encoder.differences import compress
from evgraph.errors import EvgraphError
from evgraph.joint.candidates.annotation import Annotation
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.document_graph import DocumentGraph
from evgraph.joint.features.table import KeyTable
from evgraph.joint.neural.span_encoder import SpanEncoder
from evgraph.joint.scorers.examples import Example, whole_example
from evgraph.joint.scorers.parameters import params_of
from evgraph.joint.scorers.potentials import Objective, Params
from evgraph.learn.checkpoints import Arrays, Checkpoints
from evgraph.learn.trainer import Trainer, shuffled_batches

_BATCH = 4  # documents


def tuned_through_graph(
    finder: CandidateFinder,
    weights: KeyTable,
    annotations: Sequence[Annotation],
    *,
    epoch: int,
    seed: int,
    progress: Progress,
    checkpoints: Checkpoints,
) -> CandidateFinder:
    """After one more epoch, whose candidates are those that `finder` finds."""
    encoder = finder.encoder
    assert encoder

    def example(gold: Annotation) -> Example:
        graph = DocumentGraph(finder.find(gold.spans.passage, gold), finder)
        return whole_example(graph, gold, finder, weights)

    def learn() -> Arrays:
        fixed = params_of(finder, weights)
        batches = shuffled_batches(len(annotations), _BATCH, seed, epoch)
        rate = finder.recipe.encoder.fine_tuning.graph_learning_rate
        optimiser = optax.chain(
            optax.clip_by_global_norm(1.0), optax.adam(optax.linear_schedule(rate, 0, len(batches)))
        )
        loss = _EncoderLoss(Objective.of(finder))
        trainer = Trainer(loss, fixed.pop("encoder"), optimiser, Checkpoints(), "")
        for batch in progress.track(batches, description="Fine-tuning through the graph"):
            if not np.isfinite(trainer.step([(fixed, example(annotations[at])) for at in batch])):
                raise EvgraphError("Fine-tuning diverged. Lower graph_learning_rate.")
        return compress(trainer.params, encoder.base.weights)

    stored = checkpoints.kept(f"encoder-through-graph-{epoch}", learn)
    return finder.with_encoder(SpanEncoder(encoder.network, encoder.base, stored, encoder.options))


@dataclass(frozen=True)
class _EncoderLoss:
    objective: Objective

    def __call__(self, encoder: Params, data: tuple[Params, Example]) -> jax.Array:
        fixed, example = data
        return self.objective(fixed | {"encoder": encoder}, example)
