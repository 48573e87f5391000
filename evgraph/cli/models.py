"""The commands about models: train and info."""

import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

import evgraph
from evgraph.cli import options
from evgraph.cli.display import plain, show
from evgraph.document import Document
from evgraph.errors import EvgraphError


def train(
    recipe: Annotated[
        str, Argument(metavar="RECIPE", help="A shipped recipe, such as joint, or a TOML file.")
    ],
    train: Annotated[list[str], Option(metavar="PATH", help="Annotated documents. May repeat.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="Where the model is written.")
    ],
    dev: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="Documents that choose the epoch and thresholds. May repeat."),
    ] = None,
    test: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="Documents that are scored once, for the card. May repeat."),
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="Fixes all random choices.")] = 0,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change the recipe: training.epochs=5."),
    ] = None,
    from_format: options.FromFormat = None,
    sources: options.Sources = None,
    root: options.Root = None,
) -> None:
    """Train a model on annotated documents."""
    from evgraph.model.storage import check_writable

    def read(paths: list[str] | None) -> Iterator[Document]:
        """Lazy, so that a mistake in the recipe is reported before a corpus is read."""
        documents = list(evgraph.read(paths or [], format=from_format, sources=sources, root=root))
        if paths and not documents:
            raise EvgraphError(f"{', '.join(paths)}: there are no documents here. Check the path.")
        yield from documents

    changes = dict(map(_setting, settings or []))
    check_writable(output)
    model = evgraph.train(
        recipe, read(train), dev=read(dev), test=read(test), seed=seed, settings=changes
    )
    model.save(output)
    print(f"Saved the model in {plain(str(output))}", file=sys.stderr)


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
        show(f"  {name:10}{', '.join(storage.read_metadata(folder).types)}")
    show(f"\nRecipes: {', '.join(shipped.shipped_recipes())}")
    show(f"Recipes and split lists are in {shipped.FOLDER}")
    show(f"The cache is {cache_folder('')}")


def _setting(assignment: str) -> tuple[str, Any]:
    key, equals, value = assignment.partition("=")
    if not equals:
        raise BadParameter(f"{assignment!r} is not KEY=VALUE.", param_hint="--set")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value  # a bare word is a string
