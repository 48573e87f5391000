"""The commands that print scores: evaluate and score."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

import evgraph
from evgraph.cli import options
from evgraph.cli.display import show, shown, with_progress
from evgraph.cli.outputs import refuse_other_than_report, refuse_overwriting
from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.model.shipped import DEFAULT_MODEL
from evgraph.wording import plain

if TYPE_CHECKING:
    from evgraph.model.interface import Model
    from evgraph.runtime.batches import Job
    from evgraph.scoring.protocol import Protocol

Across = Annotated[bool, Option("--across", help="Score events across the documents, by `event`.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


@dataclass(frozen=True)
class ScoringOptions:
    typed: Annotated[bool | None, Option("--typed/--untyped", help="Whether types count.")] = None
    heads: Annotated[
        bool | None,
        Option("--heads/--spans", help="Match mentions by head words, or by whole spans."),
    ] = None
    singletons: Annotated[
        bool | None,
        Option("--singletons/--no-singletons", help="Whether chains of one mention are scored."),
    ] = None
    types: Annotated[
        str | None,
        Option(
            metavar="LIST",
            help="Score only these types: A,B,C, a file of one a line, kbp2016 or all.",
        ),
    ] = None
    threshold: Annotated[
        float | None,
        Option(metavar="X", help="The overlap from which two mentions are one for coreference."),
    ] = None

    def given(self) -> dict[str, Any]:
        """As `evgraph.score` takes them."""
        from evgraph.formats.event_types import named_types

        given = {name: value for name, value in vars(self).items() if value is not None}
        if self.heads is not None:
            given["match"] = "head" if given.pop("heads") else "span"
        if self.types is not None:
            given["types"] = None if self.types.lower() == "all" else named_types(self.types)
        return given


def evaluate(
    *,
    inputs: options.Inputs,
    model: options.ModelName = DEFAULT_MODEL,
    given_mentions: options.GivenMentions = False,
    across: Across = False,
    incidents: Annotated[
        bool,
        Option(
            "--incidents",
            help="Score the table of incidents against records: an INPUT, or NAME-incidents.jsonl.",
        ),
    ] = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a report of the errors.")
    ] = None,
    thresholds: options.ThresholdOptions,
    flags: ScoringOptions,
    as_json: AsJson = False,
    reading: options.InputOptions,
) -> None:
    """Run a model on annotated documents, and score it.

    By default it is scored as on its card.
    """
    from evgraph.model.evaluation import predictions
    from evgraph.model.storage import find_model, read_metadata
    from evgraph.runtime.batches import Job
    from evgraph.scoring.calibration import Reliability, calibration
    from evgraph.scoring.protocol import Protocol

    metadata = read_metadata(folder := find_model(model))
    scoring = {"typed": metadata.typed_scoring, **metadata.scoring, **flags.given()}
    protocol = Protocol.of(**scoring)
    refuse_overwriting(html, [*inputs, flags.types, folder], reading)
    refuse_other_than_report(html)
    if bool(html) + across + incidents > 1:
        raise BadParameter("give only one of --html, --across and --incidents.")
    if incidents:
        marks = _scores_of_incidents(
            Job(model, given_mentions, thresholds.given()), inputs, reading
        )
        lines = (
            f"{name:20}{'-' if value is None else f'{value:.1f}':>6}"
            for name, value in marks.items()
        )
        show(json.dumps(marks, indent=1) if as_json else "\n".join(lines))
        return
    gold = list(reading.read(inputs))
    if across:
        scores = _scores_across(Job(model, given_mentions, thresholds.given()), gold, flags.given())
        show(json.dumps(scores.to_dict(), indent=1) if as_json else str(scores))
        return
    loaded = evgraph.load(model, thresholds=thresholds.given())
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
    *,
    gold: Annotated[str, Argument(metavar="GOLD", help="The annotated documents.")],
    system: Annotated[str, Argument(metavar="SYSTEM", help="A system's output for them.")],
    other: Annotated[
        str | None,
        Argument(metavar="[OTHER]", help="A second system's, to test against the first."),
    ] = None,
    flags: ScoringOptions,
    across: Across = False,
    samples: Annotated[
        int, Option(min=1, max=1_000_000, metavar="N", help="Resamples in the test of OTHER.")
    ] = 10_000,
    seed: Annotated[int, Option(min=0, metavar="N", help="Fixes the resamples.")] = 0,
    as_json: AsJson = False,
    reading: options.InputOptions,
) -> None:
    """Score a system's output as the official KBP scorer does, or compare two.

    By default types count, spans must be exact and singletons are scored. --text-field,
    --id-field, --encoding and --skip-quotes apply to GOLD alone.
    """
    if [gold, system, other].count("-") > 1:
        raise BadParameter("only one input can be - for stdin.")
    scoring = flags.given()
    read = options.InputOptions(reading.format, sources=reading.sources, root=reading.root).read
    wanted = reading.read(gold)
    result: evgraph.Scores | evgraph.Comparison
    if across:
        if other is not None:
            raise BadParameter("--across scores one system: the documents cannot be resampled.")
        result = evgraph.score_across(wanted, read(system), **scoring)
    elif other is None:
        result = evgraph.score(wanted, read(system), **scoring)
    else:
        first, second = plain(system), plain(other)
        systems = {first: read(system), second + " (again)" * (first == second): read(other)}
        result = evgraph.compare(wanted, systems, samples=samples, seed=seed, **scoring)
    show(json.dumps(result.to_dict(), indent=1) if as_json else str(result))


def _scores_across(job: "Job", gold: list[Document], scoring: dict[str, Any]) -> "evgraph.Scores":
    """The model sees texts and dates, and any given spans: no type, and no id."""
    from evgraph.across.store import open_store
    from evgraph.model.evaluation import inputs_for
    from evgraph.model.figures import numbered
    from evgraph.runtime.piles import PileReader

    gold, reader = numbered(gold), PileReader(job, shown=shown)
    evgraph.score_across(gold, gold, **scoring)  # a fault should show before the run
    inputs = inputs_for(gold, typed=False, given_mentions=job.given_mentions)
    with open_store(None) as store:
        results = reader.with_events(store, with_progress(reader.resolved(inputs), gold.__len__))
        scores = evgraph.score_across(gold, [result.document for result in results], **scoring)
    return replace(scores, protocol=scores.protocol + ", mentions given" * job.given_mentions)


def _scores_of_incidents(
    job: "Job", inputs: list[str], reading: options.InputOptions
) -> dict[str, float | None]:
    from evgraph.across.incidents.records import find_records, score_table, topic_of
    from evgraph.model.evaluation import blinded
    from evgraph.model.figures import numbered
    from evgraph.runtime.piles import PileReader
    from evgraph.runtime.tables import filled_store, listed_incidents

    articles, records = find_records(inputs)
    gold, reader = numbered(list(reading.read(articles))), PileReader(job, shown=shown)
    if records.keys().isdisjoint([topic_of(document) for document in gold]):
        raise EvgraphError(
            "No article has the `topic` of a record. Check that the files go together."
        )
    texts = (blinded(document, typed=False, given_mentions=job.given_mentions) for document in gold)
    with filled_store(reader, with_progress(texts, gold.__len__), None, rebuild=False) as store:
        return score_table(listed_incidents(store, reader, None, everything=False), gold, records)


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
