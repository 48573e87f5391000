"""The command that says why a model decided as it did."""

import json
import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

import evgraph
from evgraph.cli import options
from evgraph.cli.choosing import (
    SPAN_HELP,
    AcrossDocuments,
    DocumentId,
    analysis_in_pile,
    find_span,
    one_document,
)
from evgraph.cli.display import show
from evgraph.model.shipped import DEFAULT_MODEL
from evgraph.wording import plain

if TYPE_CHECKING:
    from evgraph.model.analysis import Analysis, Explanation


def explain(
    *,
    path: Annotated[
        str | None, Argument(metavar="[INPUT]", help="A file, or - for stdin.", show_default=False)
    ] = None,
    mention: Annotated[
        str | None, Argument(metavar="[SPAN]", help=SPAN_HELP, show_default=False)
    ] = None,
    other: Annotated[
        str | None,
        Argument(
            metavar="[SPAN]", help="A second span, to explain their link.", show_default=False
        ),
    ] = None,
    model: options.ModelName = DEFAULT_MODEL,
    document: DocumentId = None,
    across: AcrossDocuments = False,
    task: Annotated[
        str | None, Option(metavar="NAME", help="Explain this task's choice for the SPAN.")
    ] = None,
    weights: Annotated[
        bool, Option("--weights", help="List the model's strongest weights instead.")
    ] = False,
    top: Annotated[int, Option(min=1, metavar="N", help="How many reasons or weights.")] = 20,
    raw: Annotated[bool, Option("--raw", help="Name the features, in place of phrases.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every term.")] = False,
    given_mentions: options.GivenMentions = False,
    thresholds: options.ThresholdOptions,
    reading: options.InputOptions,
) -> None:
    """Say why a span is an event or not, or why two are linked or not.

    With no SPAN, every mention and link of the document is explained.
    """
    if weights == (path is not None):
        raise BadParameter("Give either an INPUT or --weights.")
    if task and mention is None:
        raise BadParameter("Say which SPAN it is about.", param_hint="--task")
    if across and thresholds.given():
        raise BadParameter("--across takes no thresholds.")
    if path is None:
        strongest = evgraph.load(model).strongest_weights(top)
        lines = (f"{value:+8.2f}  {plain(name)}" for name, value in strongest)
        show(json.dumps(dict(strongest), indent=1) if as_json else "\n".join(lines))
        return
    if across:
        analysis = analysis_in_pile(reading.read(path), document, model, given_mentions)
    else:
        source = one_document(reading.read(path), document, path)
        loaded = evgraph.load(model, thresholds=thresholds.given())
        analysis = loaded.analyse(source, given_mentions=given_mentions)
    if mention is None and across:
        chains = [analysis.explain(candidate.span) for candidate in analysis.candidates]
        explanations = [analysis.explain((0, 0), None, "story"), *chains]
    elif mention is None:
        explanations = _everything(analysis)
    else:
        second = None if other is None else find_span(analysis, other)
        explanations = [analysis.explain(find_span(analysis, mention), second, task)]
    if as_json:
        show("\n".join(json.dumps(_as_json(explanation)) for explanation in explanations))
    else:
        show(
            "\n\n".join(_as_text(explanation, top, raw) for explanation in explanations)
            or "No events were found."
        )


def _everything(analysis: "Analysis") -> list["Explanation"]:
    spans = {
        mention.id: (mention.start, mention.end) for mention in analysis.document.mentions or []
    }
    explanations = []
    for mention in analysis.document.mentions or []:
        span = mention.start, mention.end
        explanations.append(analysis.explain(span, None))
        if mention.antecedent:
            explanations.append(analysis.explain(span, spans[mention.antecedent]))
    return explanations


def _as_text(explanation: "Explanation", top: int, raw: bool) -> str:
    return "\n".join(
        " " * (len(line) - len(line.lstrip())) + "  ".join(map(plain, line.lstrip().split("  ")))
        for line in explanation.lines(top, raw=raw)
    )


def _as_json(explanation: "Explanation") -> dict[str, object]:
    """JSON has no infinity, so a certainty is the string `inf` or `-inf`."""

    def number(value: float) -> float | str:
        return value if math.isfinite(value) else str(value)

    terms = [asdict(term) | {"value": number(term.value)} for term in explanation.terms]
    return asdict(explanation) | {"terms": terms, "log_odds": number(explanation.log_odds)}
