"""The commands that read documents and write them: resolve and convert."""

from typing import Annotated

from typer import Option

import evgraph
from evgraph.cli import options
from evgraph.cli.display import describe_chains, show, with_progress


def resolve(
    inputs: options.Inputs,
    model: options.ModelName = "en-news",
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A .jsonl or .tbf file, or - for stdout. Default: print the chains to read.",
        ),
    ] = None,
    given_mentions: options.GivenMentions = False,
    from_format: options.FromFormat = None,
    to_format: options.ToFormat = None,
    sources: options.Sources = None,
    root: options.Root = None,
) -> None:
    """Find the events in texts, and their chains."""
    options.refuse_overwriting(output, inputs, sources, root)
    documents = evgraph.read(inputs, format=from_format, sources=sources, root=root)
    resolved = evgraph.load(model).pipe(documents, given_mentions=given_mentions)
    if output is None and to_format is None:
        for document in resolved:
            show(describe_chains(document))
    elif output in (None, "-"):
        evgraph.write(resolved, "-", format=to_format)
    else:
        evgraph.write(with_progress(resolved), output, format=to_format)


def convert(
    inputs: options.Inputs,
    output: Annotated[
        str, Option("--output", "-o", metavar="OUT", help="A .jsonl or .tbf file, or - for stdout.")
    ],
    from_format: options.FromFormat = None,
    to_format: options.ToFormat = None,
    sources: options.Sources = None,
    root: options.Root = None,
) -> None:
    """Rewrite documents and their annotations in another format."""
    options.refuse_overwriting(output, inputs, sources, root)
    documents = evgraph.read(inputs, format=from_format, sources=sources, root=root)
    evgraph.write(documents, output, format=to_format)
