"""The commands about models: train, experiment and info."""

import re
import sys
import tomllib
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

_RECIPE = "A shipped recipe, such as joint, or a TOML file."


@dataclass(frozen=True)
class TrainingOptions:
    train: Annotated[
        list[str],
        Option(metavar="PATH", help="Annotated documents. May repeat. NAME=PATH names a corpus."),
    ]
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

    def data(self, reading: options.InputOptions) -> list[dict[str, list[Document]]]:
        parts = self.train, self.dev, self.test
        return [_corpora(paths or [], reading, self.types) for paths in parts]


def train(
    recipe: Annotated[
        str | None,
        Argument(
            metavar="[RECIPE]", help=f"{_RECIPE} Default: that of --init.", show_default=False
        ),
    ] = None,
    *,
    run: TrainingOptions,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="Where the model is written.")
    ] = None,
    init: Annotated[
        str | None, Option(metavar="MODEL", help="A model whose weights training starts from.")
    ] = None,
    cross_validate: Annotated[
        int | None,
        Option(min=2, metavar="N", help="Print the scores of N folds. Needs no --output."),
    ] = None,
    across: Annotated[
        bool, Option("--across", help="Train only the graph across documents, for --init.")
    ] = False,
    records: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            dir_okay=False,
            exists=True,
            help="With --across: incident records. May repeat.",
        ),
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
    from evgraph.model.lessons import sources_of
    from evgraph.model.storage import check_writable
    from evgraph.runtime.training import TrainingPlan, usable

    if output is None and not (check or cross_validate):
        raise BadParameter("Say where the model is to be written.", param_hint="--output")
    if records and not across:
        raise BadParameter("--records needs --across.")
    if across:
        if not (init and output) or recipe or check or cross_validate or run.settings:
            raise BadParameter("--across takes --init, --output and documents, and no recipe.")
        check_writable(output)
        documents, dev, test = run.data(reading)
        evgraph.train_across(
            init, documents, dev=dev, test=test, records=records or (), seed=run.seed
        ).save(output)
        return
    start, changes = evgraph.load(init) if init else None, run.changes()
    # A mistake shows before a corpus is read.
    plan = TrainingPlan.of(recipe, start, settings=changes)
    if check:
        (kept, *_), lines = usable(plan.recipe, run.data(reading), adding=bool(start))
        show("\n".join(filter(None, [sources_of(kept), *lines])))
        return
    if output is not None:
        check_writable(output)
        checkpoints = Path(f"{output.resolve()}.unfinished")
        if checkpoints.exists() and not resume:
            raise EvgraphError(
                f"{checkpoints} holds a run that was stopped. Finish it with --resume, or "
                "delete it."
            )
    documents, dev, test = run.data(reading)
    common: dict[str, Any] = {"dev": dev, "init": start, "seed": run.seed, "settings": changes}
    if cross_validate:
        show(str(evgraph.cross_validate(recipe, documents, folds=cross_validate, **common)))
    if output is None:
        return
    model = evgraph.train(recipe, documents, test=test, checkpoints=checkpoints, **common)
    model.save(output)
    discard_checkpoints(checkpoints)
    print(f"Saved the model in {plain(str(output))}", file=sys.stderr)


def experiment(
    recipe: Annotated[str, Argument(metavar="RECIPE", help=_RECIPE)],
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

    seed, changes, data = run.seed, run.changes(), run.data(reading)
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


def _corpora(
    paths: list[str], reading: options.InputOptions, types: str | None
) -> dict[str, list[Document]]:
    """By name, which is empty for the paths that have none."""
    from evgraph.formats.event_types import keep_types, named_types
    from evgraph.formats.exchange.store_file import is_store

    by_name: dict[str, list[str]] = {}
    for path in paths:
        named = None if Path(path).exists() else re.fullmatch(r"([\w+-]+)=(.+)", path)
        by_name.setdefault(named[1] if named else "", []).append(named[2] if named else path)
    corpora = {}
    for name, inputs in by_name.items():
        if not (documents := list(reading.read(inputs))):
            raise EvgraphError(f"{', '.join(inputs)}: there are no documents here. Check the path.")
        is_reviewed = any(one.corrections or one.mentions_checked for one in documents)
        if not is_reviewed and (stores := [path for path in inputs if is_store(Path(path))]):
            raise EvgraphError(
                f"{stores[0]}: no article in this store is checked or corrected, so there is "
                "nothing to learn from. Do that with `evgraph review`."
            )
        corpora[name] = list(keep_types(documents, named_types(types))) if types else documents
    return corpora


def _setting(assignment: str) -> tuple[str, Any]:
    key, equals, value = assignment.partition("=")
    if not equals:
        raise BadParameter(f"{assignment!r} is not KEY=VALUE.", param_hint="--set")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value  # a bare word is a string
