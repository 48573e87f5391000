"""The commands that print scores: evaluate and score."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import evgraph
from evgraph.cli import options
from evgraph.cli.display import show, with_progress
from evgraph.document import Document
from evgraph.errors import EvgraphError

Heads = Annotated[bool, Option("--heads", help="Match mentions by their head words.")]
NoSingletons = Annotated[
    bool, Option("--no-singletons", help="Drop chains of one mention from both sides.")
]
Types = Annotated[
    Path | None, Option(metavar="FILE", help="Score only the types listed here, one a line.")
]
Threshold = Annotated[
    float, Option(metavar="X", help="The overlap from which two mentions are one for coreference.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def evaluate(
    inputs: options.Inputs,
    model: options.ModelName = "en-news",
    given_mentions: options.GivenMentions = False,
    typed: Annotated[
        bool | None,
        Option("--typed/--untyped", help="Whether types count. Default: as on the model's card."),
    ] = None,
    heads: Heads = False,
    no_singletons: NoSingletons = False,
    types: Types = None,
    threshold: Threshold = 1.0,
    as_json: AsJson = False,
    from_format: options.FromFormat = None,
    sources: options.Sources = None,
    root: options.Root = None,
) -> None:
    """Run a model on annotated documents, and score it."""
    from evgraph.model.evaluation import predictions
    from evgraph.model.storage import find_model, read_metadata

    if typed is None:
        typed = read_metadata(find_model(model)).typed_scoring
    gold = list(evgraph.read(inputs, format=from_format, sources=sources, root=root))
    found = predictions(evgraph.load(model), gold, typed=typed, given_mentions=given_mentions)
    note = ", mentions given" if given_mentions else ""
    _print_scores(
        gold, with_progress(found), typed, heads, no_singletons, types, threshold, as_json, note
    )


def score(
    gold: Annotated[str, Argument(metavar="GOLD", help="The annotated documents.")],
    system: Annotated[str, Argument(metavar="SYSTEM", help="A system's output for them.")],
    typed: Annotated[bool, Option("--typed/--untyped", help="Whether types count.")] = True,
    heads: Heads = False,
    no_singletons: NoSingletons = False,
    types: Types = None,
    threshold: Threshold = 1.0,
    as_json: AsJson = False,
    from_format: options.FromFormat = None,
    sources: options.Sources = None,
    root: options.Root = None,
) -> None:
    """Score a system's output, as the official KBP scorer does."""
    wanted, found = (
        evgraph.read(path, format=from_format, sources=sources, root=root)
        for path in (gold, system)
    )
    _print_scores(wanted, found, typed, heads, no_singletons, types, threshold, as_json)


def _print_scores(
    gold: Iterable[Document],
    system: Iterable[Document],
    typed: bool,
    heads: bool,
    no_singletons: bool,
    types: Path | None,
    threshold: float,
    as_json: bool,
    protocol_note: str = "",
) -> None:
    scores = evgraph.score(
        gold,
        system,
        typed=typed,
        singletons=not no_singletons,
        match="head" if heads else "span",
        types=_read_types(types) if types else None,
        threshold=threshold,
    )
    scores = replace(scores, protocol=scores.protocol + protocol_note)
    show(json.dumps(scores.to_dict(), indent=1) if as_json else str(scores))


def _read_types(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise EvgraphError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from error
