"""The command that opens a pile of articles for review in a browser."""

import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from evgraph.cli import options
from evgraph.cli.tables import Articles, TableOptions, opened_pile, say
from evgraph.model.shipped import DEFAULT_MODEL


def review(
    *,
    inputs: Articles = None,
    store: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            dir_okay=False,
            help="Keeps the articles and your corrections. Default: INPUT.evgraph.",
        ),
    ] = None,
    model: options.ModelName = DEFAULT_MODEL,
    rebuild: Annotated[
        bool, Option("--rebuild", help="Read the stored articles again, as another model must.")
    ] = False,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="Default: a free one.", show_default=False)
    ] = 0,
    browser: Annotated[bool, Option(help="Whether to open a browser, from a terminal.")] = True,
    given_mentions: options.GivenMentions = False,
    cluster: options.ClusterOptions,
    reading: options.InputOptions,
) -> None:
    """Check and correct the events and the table of incidents, in a browser."""
    from evgraph.formats.core.extras import library

    for name in ("starlette", "uvicorn"):
        library(name, "review", "review", "serving the page")
    from evgraph.review.desk import Desk
    from evgraph.review.server import Server, listening
    from evgraph.runtime.batches import BatchResolver

    inputs, store = _with_store(inputs or [], store)
    listener = listening(port)  # so that a port in use shows before the articles are read
    table = TableOptions(store=store, rebuild=rebuild, model=model, given_mentions=given_mentions)
    with opened_pile(inputs, table, cluster, reading, goes_on=True) as (_, reader, _):
        pass
    desk = Desk(store, reader, BatchResolver(reader.job, reader.model))
    desk.prepare()
    server = Server(desk, store.name.removesuffix(".evgraph"), listener)
    say(f"Each correction is saved in {store}. Ctrl-C ends the review. Open this address:")
    print(server.address, flush=True)
    if browser and sys.stdout.isatty():  # a browser in the terminal would hold this thread
        threading.Thread(target=webbrowser.open, args=[server.invitation], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()


def _with_store(inputs: list[str], store: Path | None) -> tuple[list[str], Path]:
    from evgraph.formats.exchange.store_file import is_store

    if store:
        return inputs, store
    if len(inputs) != 1 or inputs == ["-"]:
        raise BadParameter("give one INPUT, or say with --store where corrections are to be kept.")
    if is_store(path := Path(inputs[0])):
        return [], path
    path = path if path.name not in ("", "..") else path.resolve()
    return inputs, path.with_name(f"{path.name}.evgraph")
