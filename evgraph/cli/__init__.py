"""The `evgraph` command. Each command imports what it needs, so that `--help` is instant."""

import gc
import logging
import signal
import sys
from typing import Annotated

import typer

from evgraph.cli import documents, drawings, explanations, models, review, scores, tables
from evgraph.cli.display import Warnings
from evgraph.cli.groups import with_groups
from evgraph.errors import EvgraphError
from evgraph.runtime.compilation import keep_compilations
from evgraph.version import __version__
from evgraph.wording import plain

app = typer.Typer(
    help="Turn text into events: what happened to whom, where and when.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (
    tables.incidents,
    tables.events,
    review.review,
    documents.resolve,
    models.train,
    scores.evaluate,
    scores.score,
    documents.convert,
    explanations.explain,
    drawings.graph,
    models.experiment,
    models.info,
):
    app.command()(with_groups(_command))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"evgraph {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Full collections walk all of spaCy's and JAX's objects, and find nothing to free.
    gc.set_threshold(50_000)
    keep_compilations()
    logger = logging.getLogger("evgraph")
    logger.addHandler(handler := Warnings())
    level = logger.level
    logger.setLevel(logging.INFO)
    # Unwind as for Ctrl-C, so that a half-written file is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="evgraph")
    except EvgraphError as error:
        sys.exit(f"evgraph: {plain(str(error))}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"evgraph: {plain(place)}{error.strerror}. Check the path and the free space.")
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
