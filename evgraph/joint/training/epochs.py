"""The epochs of one run, of which the best is kept."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import optax
from rich.progress import Progress

from evgraph.arrays import Floats
from evgraph.errors import EvgraphError
from evgraph.joint.decoding.decoder import Decoder
from evgraph.joint.recipe import JointRecipe, Thresholds
from evgraph.learn.checkpoints import Checkpoints
from evgraph.learn.linear import Descent, Example

_LARGEST_WEIGHT = 1e6

Judge = Callable[[Floats, Decoder], tuple[float, Decoder, str]]
"""Gives the dev score of weights, the decoder as tuned for them, and a line for the report."""


class Epoch(NamedTuple):
    number: int
    dev_score: float
    weights: Floats
    decoder: Decoder


def best_epoch(
    examples: Sequence[Example],
    weight_count: int,
    recipe: JointRecipe,
    optimiser: optax.GradientTransformation,
    decoder: Decoder,
    judge: Judge | None,
    *,
    seed: int,
    progress: Progress,
    checkpoints: Checkpoints,
    report: Callable[[str], None],
) -> Epoch:
    """With no `judge`, the last epoch is the best."""
    epochs = recipe.training.epochs
    descent = Descent(
        examples,
        weight_count,
        optimiser,
        iterations=recipe.inference.iterations,
        seed=seed,
        batch_size=recipe.training.batch_size,
    )
    best = Epoch(0, -np.inf, descent.weights, decoder)
    if saved := checkpoints.load("epochs"):
        descent.restore(saved)
        thresholds = Thresholds.model_validate_json(str(saved["thresholds"]))
        decoder = replace(decoder, thresholds=thresholds)
        best = Epoch(int(saved["number"]), float(saved["dev_score"]), saved["weights"], decoder)
        report(f"going on after epoch {descent.epochs}")
    task = progress.add_task("Training", total=(epochs - descent.epochs) * len(examples))
    while descent.epochs < epochs:
        loss = descent.run_epoch(partial(progress.advance, task))
        weights = descent.weights
        if not (np.isfinite(loss) and np.abs(weights).max(initial=0) < _LARGEST_WEIGHT):
            raise EvgraphError("Training diverged. Lower training.learning_rate.")
        dev_score, decoder, line = (
            judge(weights, best.decoder) if judge else (descent.epochs, decoder, "")
        )
        if dev_score > best.dev_score:
            best = Epoch(descent.epochs, dev_score, weights, decoder)
        of_best = {"number": best.number, "dev_score": best.dev_score, "weights": best.weights}
        tuned = {"thresholds": best.decoder.thresholds.model_dump_json()}
        checkpoints.save("epochs", descent.to_arrays() | of_best | tuned)
        report(f"epoch {descent.epochs}/{epochs}: loss {loss:.2f}{line}")
    progress.remove_task(task)
    return best
