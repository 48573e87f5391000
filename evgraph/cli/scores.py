"""The commands that print scores: evaluate and score."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

import evgraph
from evgraph.cli import options
from evgraph.cli.display import plain, show, with_progress
from evgraph.document import Document

if TYPE_CHECKING:
    from evgraph.model.interface import Model
    from evgraph.scoring.protocol import Protocol

Typed = Annotated[bool | None, Option("--typed/--untyped", help="Whether types count.")]
Heads = Annotated[
    bool | None, Option("--heads/--spans", help="Match mentions by head words, or by whole spans.")
]
Singletons = Annotated[
    bool | None,
    Option("--singletons/--no-singletons", help="Whether chains of one mention are scored."),
]
Types = Annotated[
    str | None,
    Option(
        metavar="LIST", help="Score only these types: A,B,C, a file of one a line, kbp2016 or all."
    ),
]
Threshold = Annotated[
    float | None,
    Option(metavar="X", help="The overlap from which two mentions are one for coreference."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def evaluate(
    inputs: options.Inputs,
    model: options.ModelName = "en-news",
    given_mentions: options.GivenMentions = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a report of the errors.")
    ] = None,
    trigger_threshold: options.TriggerThreshold = None,
    link_threshold: options.LinkThreshold = None,
    typed: Typed = None,
    heads: Heads = None,
    singletons: Singletons = None,
    types: Types = None,
    threshold: Threshold = None,
    as_json: AsJson = False,
    from_format: options.FromFormat = None,
    text_field: options.TextField = None,
    id_field: options.IdField = None,
    encoding: options.Encoding = None,
    skip_quotes: options.SkipQuotes = False,
    sources: options.Sources = None,
    root: options.Root = None,
) -> None:
    """Run a model on annotated documents, and score it.

    By default it is scored as on its card.
    """
    from evgraph.model.evaluation import predictions
    from evgraph.model.storage import find_model, read_metadata
    from evgraph.scoring.calibration import Reliability, calibration
    from evgraph.scoring.protocol import Protocol

    metadata = read_metadata(folder := find_model(model))
    scoring = {"typed": metadata.typed_scoring, **metadata.scoring}
    scoring |= _scoring(typed, heads, singletons, types, threshold)
    protocol = Protocol.of(**scoring)
    options.refuse_overwriting(html, inputs, sources, root, also=[types, folder])
    options.refuse_other_than_report(html)
    reading = options.InputOptions(
        inputs, from_format, text_field, id_field, encoding, skip_quotes, sources, root
    )
    gold = list(evgraph.read(**vars(reading)))
    loaded = evgraph.load(model, thresholds=options.thresholds(trigger_threshold, link_threshold))
    if html:
        results = _reported(loaded, gold, html, protocol, given_mentions)
    else:
        results = predictions(loaded, gold, typed=protocol.typed, given_mentions=given_mentions)
    found = list(with_progress(results, gold.__len__))

    scores = evgraph.score(gold, found, **scoring)
    errors = calibration(
        gold, found, typed=protocol.typed, match=protocol.match, types=protocol.types
    )
    if given_mentions:
        scores = replace(scores, protocol=f"{scores.protocol}, mentions given")
        errors = errors._replace(triggers=Reliability([]))
    figures = scores.to_dict() | {"calibration": errors.to_dict()}
    show(json.dumps(figures, indent=1) if as_json else f"{scores}\n\n{errors}")


def score(
    gold: Annotated[str, Argument(metavar="GOLD", help="The annotated documents.")],
    system: Annotated[str, Argument(metavar="SYSTEM", help="A system's output for them.")],
    other: Annotated[
        str | None,
        Argument(metavar="[OTHER]", help="A second system's, to test against the first."),
    ] = None,
    typed: Typed = None,
    heads: Heads = None,
    singletons: Singletons = None,
    types: Types = None,
    threshold: Threshold = None,
    samples: Annotated[
        int, Option(min=1, max=1_000_000, metavar="N", help="Resamples in the test of OTHER.")
    ] = 10_000,
    seed: Annotated[int, Option(min=0, metavar="N", help="Fixes the resamples.")] = 0,
    as_json: AsJson = False,
    from_format: options.FromFormat = None,
    text_field: options.TextField = None,
    id_field: options.IdField = None,
    encoding: options.Encoding = None,
    skip_quotes: options.SkipQuotes = False,
    sources: options.Sources = None,
    root: options.Root = None,
) -> None:
    """Score a system's output as the official KBP scorer does, or compare two.

    By default types count, spans must be exact and singletons are scored. --text-field,
    --id-field, --encoding and --skip-quotes apply to GOLD alone.
    """
    if [gold, system, other].count("-") > 1:
        raise BadParameter("only one input can be - for stdin.")
    scoring = _scoring(typed, heads, singletons, types, threshold)
    reading = options.InputOptions(
        [gold], from_format, text_field, id_field, encoding, skip_quotes, sources, root
    )

    def read(path: str) -> Iterator[Document]:
        return evgraph.read(path, format=from_format, sources=sources, root=root)

    wanted = evgraph.read(**vars(reading))
    result: evgraph.Scores | evgraph.Comparison
    if other is None:
        result = evgraph.score(wanted, read(system), **scoring)
    else:
        first, second = plain(system), plain(other)
        systems = {first: read(system), second + " (again)" * (first == second): read(other)}
        result = evgraph.compare(wanted, systems, samples=samples, seed=seed, **scoring)
    show(json.dumps(result.to_dict(), indent=1) if as_json else str(result))


def _scoring(
    typed: bool | None,
    heads: bool | None,
    singletons: bool | None,
    types: str | None,
    threshold: float | None,
) -> dict[str, Any]:
    """The arguments of `evgraph.score` for the flags that were given."""
    from evgraph.formats.event_types import named_types

    match = None if heads is None else "head" if heads else "span"
    flags = {"typed": typed, "singletons": singletons, "match": match, "threshold": threshold}
    given: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
    if types is not None:
        given["types"] = None if types.lower() == "all" else named_types(types)
    return given


def _reported(
    model: "Model", gold: Sequence[Document], path: Path, protocol: "Protocol", given_mentions: bool
) -> Iterator[Document]:
    """The model's output, while it goes into a report: with its workings, as long as they fit."""
    from evgraph.model.evaluation import inputs_for
    from evgraph.view.report import open_report

    inputs = inputs_for(gold, typed=protocol.typed, given_mentions=given_mentions)
    with open_report(path, title=model.name, protocol=protocol) as report:
        for source, wanted in zip(inputs, gold, strict=True):
            run = model.analyse if report.wants_workings else model
            report.add(result := run(source, given_mentions=given_mentions), gold=wanted)
            yield result if isinstance(result, Document) else result.document
