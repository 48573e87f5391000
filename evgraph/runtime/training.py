"""`train`: a model from a recipe and annotated documents."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import optax
from rich.console import Console
from rich.progress import Progress

from evgraph.document import Document
from evgraph.joint.features.spans import UserAttribute
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.training import JointTrainer
from evgraph.model.interface import Model
from evgraph.model.recipes import read_recipe
from evgraph.runtime.compilation import keep_compilations


def train(
    recipe: str | Path,
    documents: Iterable[Document],
    *,
    dev: Iterable[Document] = (),
    test: Iterable[Document] = (),
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    optimiser: optax.GradientTransformation | None = None,
    attributes: Mapping[str, UserAttribute] | None = None,
    quiet: bool = False,
) -> Model:
    """Train a model. The same documents, settings and seed give the same weights.

    Args:
        recipe: A shipped name, or a TOML file.
        dev: Chooses the epoch and the thresholds. Without it the last epoch is kept.
        test: Scored once, at the end, for the model's card.
        settings: Changes to the recipe by dotted key, such as `{"training.epochs": 5}`.
        optimiser: Any optax optimiser, in place of the recipe's.
        attributes: Functions of `(text, start, end)` that templates may name as `user.NAME`.
        quiet: Show no progress or scores on standard error.
    """
    checked = read_recipe(JointRecipe, recipe, settings)
    keep_compilations()
    console = Console(stderr=True, quiet=quiet)
    progress = Progress(console=console, transient=True, disable=quiet or not console.is_terminal)
    trainer = JointTrainer(checked, seed, optimiser, attributes or {}, progress)
    parts = list(documents), list(dev), list(test)
    with progress:
        return trainer.run(*parts)
