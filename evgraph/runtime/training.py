"""`train`: a model from a recipe and annotated documents."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import optax
from rich.console import Console
from rich.progress import Progress

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.joint.features.spans import UserAttribute
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.training.run import JointTrainer
from evgraph.learn.checkpoints import Checkpoints
from evgraph.model.evaluation import require_mentions
from evgraph.model.interface import Model
from evgraph.model.progress import report
from evgraph.model.recipes import read_recipe, system_of
from evgraph.model.summary import summarise
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.training.run import train_pairwise
from evgraph.version import __version__

Recipe = JointRecipe | PairwiseRecipe
Parts = tuple[list[Document], list[Document], list[Document]]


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
    checkpoints: str | Path | None = None,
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
        checkpoints: A folder in which the run keeps its state. Called again with it, a run that
            was stopped goes on, and ends with the weights of an unbroken one.
        quiet: Show no progress or scores on standard error.
    """
    checked = read_any_recipe(recipe, settings)
    if isinstance(checked, PairwiseRecipe) and (optimiser or attributes):
        raise EvgraphError("A pairwise recipe takes no optimiser or attributes. Leave them out.")
    parts, progress = prepared(checked, (documents, dev, test), quiet=quiet)
    with progress:
        if isinstance(checked, PairwiseRecipe):
            return train_pairwise(checked, *parts, seed, progress)
        kept = run_checkpoints(checkpoints, checked, seed, parts[:2])
        return JointTrainer(checked, seed, optimiser, attributes or {}, progress, kept).run(*parts)


def read_any_recipe(source: str | Path, settings: Mapping[str, Any] | None) -> Recipe:
    if system_of(source) == "pairwise":
        return read_recipe(PairwiseRecipe, source, settings)
    return read_recipe(JointRecipe, source, settings)


def summary(recipe: Recipe, *parts: list[Document]) -> list[str]:
    if isinstance(recipe, PairwiseRecipe):
        return summarise(*parts, triggers=False)
    return summarise(*parts, longest_span=recipe.candidates.longest_span)


def prepared(
    recipe: Recipe, data: Sequence[Iterable[Document]], *, quiet: bool
) -> tuple[Parts, Progress]:
    """The train, dev and test documents, once summarised and checked, and the run's bars."""
    train, dev, test = map(list, data)
    console = Console(stderr=True, quiet=quiet)
    progress = Progress(console=console, transient=True, disable=quiet or not console.is_terminal)
    if not quiet:
        for line in summary(recipe, train, dev, test):
            report(progress, line)
    for document in (*train, *dev, *test):
        require_mentions(document, "training")
    return (train, dev, test), progress


def run_checkpoints(
    folder: str | Path | None, recipe: Recipe, seed: int, parts: Sequence[list[Document]]
) -> Checkpoints:
    """Checkpoints that belong to this recipe, seed and data, and to this version of evgraph."""
    if folder is None:
        return Checkpoints()
    digest = hashlib.sha256(f"{__version__} {seed} {recipe.model_dump_json()}".encode())
    for number, part in enumerate(parts):
        for own in part:
            digest.update(
                ascii((number, own.text, own.mentions, own.regions, own.gold_parse)).encode()
            )
    return Checkpoints(Path(folder), digest.hexdigest())
