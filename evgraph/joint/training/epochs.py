"""The epochs in which the graph's weights learn, of which the best is kept."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import optax
from rich.progress import Progress

from evgraph.arrays import Floats
from evgraph.errors import EvgraphError
from evgraph.joint.decoding.decoder import Decoder
from evgraph.joint.scorers.examples import FeaturisedGraph
from evgraph.joint.scorers.potentials import Objective, compiled_expectation
from evgraph.joint.scorers.sparse import capacity
from evgraph.joint.settings import JointSettings, Thresholds
from evgraph.learn.checkpoints import Checkpoints
from evgraph.learn.optimisers import anchored, named_optimiser
from evgraph.learn.trainer import Trainer, shuffled_batches

_LARGEST_WEIGHT, _DAMPING = 1e6, 5.0
_FEWEST_WEIGHTS = 2**14  # tables are padded, so that runs share their compiled code

Judge = Callable[[Floats, Decoder], tuple[float, Decoder, str]]
"""Gives the dev score of weights, the decoder as tuned for them, and a line for the report."""


class Epoch(NamedTuple):
    """The weights are padded beyond their table."""

    number: int
    dev_score: float
    weights: Floats
    decoder: Decoder


def optimiser_of(recipe: JointSettings, *, is_little: bool = False) -> optax.GradientTransformation:
    options = recipe.training
    # AdaGrad's first steps are its largest, and with little data there are no others.
    damping = {"delta": _DAMPING} if is_little and options.optimiser == "adagrad_l1" else {}
    return named_optimiser(
        options.optimiser, options.learning_rate, options.l1, damping | options.optimiser_options
    )


def best_epoch(
    graphs: Sequence[FeaturisedGraph],
    start: Floats,
    recipe: JointSettings,
    optimiser: optax.GradientTransformation,
    decoder: Decoder,
    judge: Judge | None,
    *,
    seed: int,
    progress: Progress,
    checkpoints: Checkpoints,
    report: Callable[[str], None],
    without: Collection[str] = (),
) -> Epoch:
    """With no `judge`, the last epoch is the best. The factors in `without` are switched off."""
    epochs, size = recipe.training.epochs, recipe.training.batch_size
    params = {"graph": np.pad(start, (0, capacity(len(start), _FEWEST_WEIGHTS) - len(start)))}
    objective = Objective(recipe.inference.iterations)
    for graph in graphs:
        if not graph.is_annotated:  # all that corrections leave open is to stay as it was
            example = graph.example(recipe.loss, without)
            graph.expected = np.asarray(compiled_expectation(objective, params, example))
    trainer = Trainer(objective, params, anchored(optimiser, params), checkpoints, "epochs")
    done, best = trainer.steps // -(-len(graphs) // size), Epoch(0, -np.inf, start, decoder)
    if saved := trainer.notes:
        thresholds = Thresholds.model_validate_json(str(saved["thresholds"]))
        decoder = replace(decoder, thresholds=thresholds)
        best = Epoch(int(saved["number"]), float(saved["dev_score"]), saved["weights"], decoder)
        report(f"going on after epoch {done}")
    task = progress.add_task("Training", total=(epochs - done) * len(graphs))
    for number in range(done + 1, epochs + 1):
        loss = 0.0
        for batch in shuffled_batches(len(graphs), size, seed, number):
            loss += trainer.step([graphs[place].example(recipe.loss, without) for place in batch])
            progress.advance(task, len(batch))
        weights = trainer.params["graph"]
        if not (np.isfinite(loss) and np.abs(weights).max() < _LARGEST_WEIGHT):
            raise EvgraphError("Training diverged. Lower training.learning_rate.")
        dev_score, decoder, line = judge(weights, best.decoder) if judge else (number, decoder, "")
        if dev_score > best.dev_score:
            best = Epoch(number, dev_score, weights, decoder)
        trainer.save(
            number=best.number,
            dev_score=best.dev_score,
            weights=best.weights,
            thresholds=best.decoder.thresholds.model_dump_json(),
        )
        report(f"epoch {number}/{epochs}: loss {loss / len(graphs):.2f}{line}")
    progress.remove_task(task)
    return best
