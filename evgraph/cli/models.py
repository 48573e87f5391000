"""The commands about models: train, experiment and info."""

import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

import evgraph
from evgraph.cli import options
from evgraph.cli.display import show
from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.wording import plain


@dataclass(frozen=True)
class TrainingOptions:
    recipe: Annotated[
        str, Argument(metavar="RECIPE", help="A shipped recipe, such as joint, or a TOML file.")
    ]
    train: Annotated[list[str], Option(metavar="PATH", help="Annotated documents. May repeat.")]
    dev: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="Documents on which choices are made. May repeat."),
    ] = None
    test: Annotated[
        list[str] | None, Option(metavar="PATH", help="Documents that are only scored. May repeat.")
    ] = None
    seed: Annotated[int, Option(min=0, metavar="N", help="Fixes all random choices.")] = 0
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change the recipe: training.epochs=5."),
    ] = None
    types: options.KeptTypes = None

    def changes(self) -> dict[str, Any]:
        return dict(map(_setting, self.settings or []))

    def data(self, reading: options.InputOptions) -> list[Iterator[Document]]:
        parts = self.train, self.dev, self.test
        return [_read(paths or [], reading, self.types) for paths in parts]


def train(
    *,
    run: TrainingOptions,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="Where the model is written.")
    ] = None,
    check: Annotated[
        bool, Option("--check", help="Print the summary of the data, and stop.")
    ] = False,
    resume: Annotated[
        bool, Option("--resume", help="Go on with a run that was stopped, if there is one.")
    ] = False,
    reading: options.InputOptions,
) -> None:
    """Train a model on annotated documents."""
    from evgraph.learn.checkpoints import discard_checkpoints
    from evgraph.model.storage import check_writable
    from evgraph.runtime.training import read_any_recipe, summary

    if output is None and not check:
        raise BadParameter("Say where the model is to be written.", param_hint="--output")
    recipe, seed, changes, data = run.recipe, run.seed, run.changes(), run.data(reading)
    if check or output is None:
        show("\n".join(summary(read_any_recipe(recipe, changes), *map(list, data))))
        return
    check_writable(output)
    checkpoints = Path(f"{output.resolve()}.unfinished")
    if checkpoints.exists() and not resume:
        raise EvgraphError(
            f"{checkpoints} holds a run that was stopped. Finish it with --resume, or delete it."
        )
    try:
        model = evgraph.train(
            recipe,
            data[0],
            dev=data[1],
            test=data[2],
            seed=seed,
            settings=changes,
            checkpoints=checkpoints,
        )
    except EvgraphError:
        if not resume:  # the data or the settings must change, so this run cannot go on
            discard_checkpoints(checkpoints)
        raise
    model.save(output)
    discard_checkpoints(checkpoints)
    print(f"Saved the model in {plain(str(output))}", file=sys.stderr)


def experiment(
    *,
    run: TrainingOptions,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FOLDER",
            help="Keeps the results. Run the command again to go on after a stop.",
        ),
    ],
    ablations: Annotated[
        bool, Option("--ablations/--no-ablations", help="Lu and Ng: whether to run Table 3.")
    ] = True,
    splits: Annotated[
        int, Option(min=2, metavar="N", help="Chen et al.: the random splits of train and test.")
    ] = 20,
    reading: options.InputOptions,
) -> None:
    """Run the experiments of a recipe's paper, and print its tables."""
    from evgraph.experiments.running import run_experiment

    recipe, seed, changes, data = run.recipe, run.seed, run.changes(), run.data(reading)
    show(
        run_experiment(
            recipe, data, output, seed=seed, settings=changes, ablations=ablations, splits=splits
        )
    )


def info(
    model: Annotated[
        str | None,
        Argument(
            metavar="[MODEL]", help="A shipped model, or a model's folder.", show_default=False
        ),
    ] = None,
) -> None:
    """Show a model's card, or list the shipped models and recipes."""
    from evgraph.files import cache_folder
    from evgraph.model import shipped, storage

    if model is not None:
        card = storage.read_card(storage.find_model(model))
        show("\n".join(map(plain, card.splitlines())))
        return
    show("Models")
    for name, folder in shipped.shipped_models().items():
        show(f"  {name:17}{', '.join(storage.read_metadata(folder).types)}")
    show(f"\nRecipes: {', '.join(shipped.shipped_recipes())}")
    show(f"Recipes and split lists are in {shipped.FOLDER}")
    show(f"The cache is {cache_folder('')}")


def _read(paths: list[str], reading: options.InputOptions, types: str | None) -> Iterator[Document]:
    """Lazy, so that a mistake in the recipe is reported before a corpus is read."""
    from evgraph.formats.event_types import keep_types, named_types

    documents = list(reading.read(paths))
    if paths and not documents:
        raise EvgraphError(f"{', '.join(paths)}: there are no documents here. Check the path.")
    yield from keep_types(documents, named_types(types)) if types else documents


def _setting(assignment: str) -> tuple[str, Any]:
    key, equals, value = assignment.partition("=")
    if not equals:
        raise BadParameter(f"{assignment!r} is not KEY=VALUE.", param_hint="--set")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value  # a bare word is a string
