"""`train`: a model from a recipe and annotated documents."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import optax
from rich.console import Console
from rich.progress import Progress

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.joint.features.spans import UserAttribute
from evgraph.joint.model import JointModel, check_attributes
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.training.epochs import optimiser_of
from evgraph.joint.training.run import JointTraining
from evgraph.joint.training.warm_start import extended
from evgraph.learn.checkpoints import Checkpoints
from evgraph.model.corpora import Corpora, corpus_of, flattened
from evgraph.model.evaluation import require_mentions
from evgraph.model.interface import Model
from evgraph.model.lessons import is_partial, lessons, sources_of
from evgraph.model.progress import report
from evgraph.model.recipes import changed, read_recipe, system_of
from evgraph.model.summary import summarise
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.training.run import train_pairwise
from evgraph.runtime.loading import load
from evgraph.version import __version__
from evgraph.wording import counted

Recipe = JointRecipe | PairwiseRecipe
Parts = tuple[list[Document], list[Document], list[Document]]


def train(
    recipe: str | Path | None,
    documents: Corpora,
    *,
    dev: Corpora = (),
    test: Corpora = (),
    init: Model | str | Path | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    optimiser: optax.GradientTransformation | None = None,
    attributes: Mapping[str, UserAttribute] | None = None,
    checkpoints: str | Path | None = None,
    quiet: bool = False,
) -> Model:
    """Train a model. The same documents, settings and seed give the same weights.

    Args:
        recipe: A shipped name, or a TOML file. With `init`, None means that model's own.
        documents: Or, as for `dev` and `test`, those of each corpus by its name. Of reviewed
            documents, the checked ones count as annotated, and the others by their corrections.
        dev: Chooses the epoch and the thresholds. Without it the last epoch is kept.
        test: Scored once, at the end, for the model's card.
        init: A joint model, or its name or folder, whose weights, features and types are kept
            and added to.
        settings: Changes to the recipe by dotted key, such as `{"training.epochs": 5}`.
        optimiser: Any optax optimiser, in place of the recipe's.
        attributes: Functions of `(text, start, end)` that templates may name as `user.NAME`.
        checkpoints: A folder in which the run keeps its state. Called again with it, a run that
            was stopped goes on, and ends with the weights of an unbroken one.
        quiet: Show no progress or scores on standard error.
    """
    plan = TrainingPlan.of(recipe, init, seed, settings, optimiser, attributes)
    parts, progress = prepared(
        plan.recipe, (documents, dev, test), quiet=quiet, adding=bool(plan.init)
    )
    with progress:
        return plan.run(parts, progress, plan.checkpoints(checkpoints, parts[:2]))


@dataclass(frozen=True)
class TrainingPlan:
    """All that a run depends on, but its documents."""

    recipe: Recipe
    init: JointModel | None
    seed: int
    optimiser: optax.GradientTransformation | None
    attributes: Mapping[str, UserAttribute]

    @classmethod
    def of(
        cls,
        source: str | Path | None,
        init: Model | str | Path | None = None,
        seed: int = 0,
        settings: Mapping[str, Any] | None = None,
        optimiser: optax.GradientTransformation | None = None,
        attributes: Mapping[str, UserAttribute] | None = None,
    ) -> "TrainingPlan":
        if isinstance(init, str | Path):
            init = load(init, attributes=attributes)
        if not isinstance(init, JointModel | None):
            raise EvgraphError(f"Training can start only from a joint model, not from {init!r}.")
        if source is not None:
            kind = PairwiseRecipe if system_of(source) == "pairwise" else JointRecipe
            recipe: Any = read_recipe(kind, source, settings)
        elif init:
            recipe = changed(init.finder.recipe, settings or {})
        else:
            raise EvgraphError(
                "Name a recipe, such as joint, or a model to start from with --init."
            )
        if isinstance(recipe, PairwiseRecipe):
            if optimiser or attributes or init:
                raise EvgraphError(
                    "A pairwise recipe takes no optimiser, attributes or init. Leave them out."
                )
            return cls(recipe, None, seed, None, {})
        if init:
            recipe = extended(recipe, init.finder.recipe)
        attributes = {**(init.attributes if init else {}), **(attributes or {})}
        check_attributes(recipe, attributes)
        optimiser_of(recipe)  # a slip in its settings shows at once
        return cls(recipe, init, seed, optimiser, attributes)

    def run(self, parts: Parts, progress: Progress, checkpoints: Checkpoints) -> Model:
        if isinstance(self.recipe, PairwiseRecipe):
            return train_pairwise(self.recipe, *parts, self.seed, progress)
        return JointTraining(
            self.recipe,
            self.init,
            self.seed,
            self.optimiser,
            self.attributes,
            progress,
            checkpoints,
        ).run(*parts)

    def checkpoints(
        self, folder: str | Path | None, parts: Sequence[list[Document]]
    ) -> Checkpoints:
        """Those that belong to this plan and data, and to this version of evgraph."""
        if folder is None:
            return Checkpoints()
        digest = hashlib.sha256(
            f"{__version__} {self.seed} {self.recipe.model_dump_json()}".encode()
        )
        for weights in jax.tree.leaves(self.init and self.init.params):
            digest.update(weights.tobytes())
        for number, part in enumerate(parts):
            for one in part:
                group = number, corpus_of(one), one.extra.get("topic")
                digest.update(
                    ascii((group, one.text, one.mentions, one.regions, one.gold_parse)).encode()
                )
                digest.update(ascii(one.corrections).encode())
        return Checkpoints(Path(folder), digest.hexdigest())


def usable(recipe: Recipe, data: Sequence[Corpora], *, adding: bool) -> tuple[Parts, list[str]]:
    """The train, dev and test documents that say something, and a summary of them.

    Args:
        adding: A trained model is to learn more, which corrections alone can teach it.
    """
    parts, lines = [], []
    for name, corpora in zip(("train", "dev", "test"), data, strict=True):
        documents = flattened(corpora)
        takes_partial = name == "train" and adding
        kept = [one for one in lessons(documents) if takes_partial or not is_partial(one)]
        if documents and not kept:
            raise EvgraphError(
                f"No {name} document is checked. Corrections alone can only teach a trained "
                "model: give them to --train, with --init."
            )
        if unused := len(documents) - len(kept):
            lines.append(f"{name}: left out {counted(unused, 'unchecked document')}")
        parts.append(kept)
    train, dev, test = parts
    if isinstance(recipe, PairwiseRecipe):
        lines += summarise(*parts, triggers=False)
    elif not (adding and sources_of(train)):  # a review is not held to a corpus's standards
        lines += summarise(*parts, longest_span=recipe.candidates.longest_span)
    return (train, dev, test), lines


def prepared(
    recipe: Recipe, data: Sequence[Corpora], *, quiet: bool, adding: bool = False
) -> tuple[Parts, Progress]:
    """The `usable` documents, once summarised and checked, and the run's bars."""
    parts, lines = usable(recipe, data, adding=adding)
    console = Console(stderr=True, quiet=quiet)
    progress = Progress(console=console, transient=True, disable=quiet or not console.is_terminal)
    for line in lines:
        report(progress, line)
    for document in (one for part in parts for one in part if not is_partial(one)):
        require_mentions(document, "training")
    return parts, progress
