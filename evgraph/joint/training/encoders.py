"""The readers that training needs: the model's own, and for each document one that never saw it."""

from collections.abc import Sequence

import numpy as np
from rich.progress import Progress

from evgraph.encoder.pretrained import Pretrained
from evgraph.errors import EvgraphError
from evgraph.joint.candidates.annotation import Annotation
from evgraph.joint.neural.network import Network
from evgraph.joint.neural.span_encoder import SpanEncoder
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.training.encoder_batches import EncoderExample
from evgraph.joint.training.fine_tuning import FineTuner
from evgraph.learn.checkpoints import Checkpoints


def train_readers(
    network: Network,
    base: Pretrained,
    annotations: Sequence[Annotation],
    recipe: JointRecipe,
    seed: int,
    checkpoints: Checkpoints,
    progress: Progress,
) -> list[SpanEncoder]:
    count = len(annotations)
    if count < 2:
        raise EvgraphError("Training an encoder takes at least two documents. Add more.")
    digest = np.frombuffer(base.digest, np.uint8)
    if (checkpoints.kept("encoder-base", lambda: {"digest": digest})["digest"] != digest).any():
        raise EvgraphError(
            f"{base.name} has changed since this run began. Restore it, or train from the start."
        )
    traits = list(recipe.proposer.traits.values())
    lessons = [
        EncoderExample.of(gold, number, traits, network.longest_span, base)
        for number, gold in enumerate(annotations)
    ]
    # Neighbours often tell the same story, so a half is a run of them.
    middle = (count + 1) // 2
    tuner = FineTuner(network, base, recipe.encoder, seed, checkpoints, progress)
    of_first, of_second, of_all = (
        SpanEncoder(network, base, stored, recipe.encoder)
        for stored in tuner.run(lessons[:middle], lessons[middle:])
    )
    return [of_all] + [of_second] * middle + [of_first] * (count - middle)
