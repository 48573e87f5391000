"""The command that draws a factor graph, or one factor's table."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path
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
from evgraph.cli.outputs import refuse_overwriting
from evgraph.errors import EvgraphError
from evgraph.model.shipped import DEFAULT_MODEL

if TYPE_CHECKING:
    from evgraph.graph.build.factors import Factor
    from evgraph.graph.build.variables import State
    from evgraph.graph.factor_graph import FactorGraph
    from evgraph.model.analysis import Analysis

_GRAPH_FILES = {".uai": "uai", ".npz": "graph"}


def graph(
    *,
    path: Annotated[
        str, Argument(metavar="INPUT", help="A text, a saved graph (.npz) or a .uai file.")
    ],
    output: Annotated[
        str,
        Option("--output", "-o", metavar="OUT", help="A .svg, .png or .dot file, or - for DOT."),
    ],
    around: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help=f"Draw around a variable, or a mention. {SPAN_HELP} May repeat."
        ),
    ] = None,
    radius: Annotated[int, Option(min=0, metavar="N", help="How many factors away to go.")] = 1,
    limit: Annotated[
        int | None,
        Option(min=1, metavar="N", help="The most candidates (6) or variables (30) to draw."),
    ] = None,
    factor: Annotated[
        str | None,
        Option(metavar="NAME", help="Draw a heat map of the factor over t5,a5, or named unary[3]."),
    ] = None,
    evidence: Annotated[
        list[str] | None,
        Option(metavar="VARIABLE=STATE", help="What is observed, or a .evid file. May repeat."),
    ] = None,
    model: options.ModelName = DEFAULT_MODEL,
    document: DocumentId = None,
    across: AcrossDocuments = False,
    given_mentions: options.GivenMentions = False,
    reading: options.InputOptions,
) -> None:
    """Draw a factor graph with its beliefs, or a factor's table.

    --from also takes graph and uai.
    """
    from evgraph.drawing import format_of

    if factor and (around or evidence or limit):
        raise BadParameter("--factor draws one table: leave out --around, --limit and --evidence.")
    if output != "-":
        format_of(output)
    refuse_overwriting(output, [path], reading)
    kind = reading.format.lower() if reading.format else _GRAPH_FILES.get(Path(path).suffix.lower())
    beliefs = None
    try:
        if kind in _GRAPH_FILES.values():
            drawn = evgraph.read_uai(path) if kind == "uai" else evgraph.FactorGraph.load(path)
        else:
            if across:
                analysis = analysis_in_pile(reading.read(path), document, model, given_mentions)
            else:
                source = one_document(reading.read(path), document, path)
                analysis = evgraph.load(model).analyse(source, given_mentions=given_mentions)
            drawn, beliefs = analysis.graph, None if evidence else analysis.beliefs
            around = [_centre(analysis, name) for name in around or []]
        if factor:
            drawing = _find_factor(drawn, factor).draw()
        else:
            observed = _observed(drawn, evidence or [])
            drawing = drawn.draw(
                around=around, radius=radius, limit=limit, evidence=observed, beliefs=beliefs
            )
    except ValueError as error:  # graphs refuse unknown names and impossible evidence so
        raise EvgraphError(str(error)) from error
    if output == "-":
        show(drawing.dot.rstrip())
    else:
        drawing.save(output)
    for note in drawing.notes:
        logging.getLogger(__name__).warning(note)


def _centre(analysis: "Analysis", name: str) -> str:
    """The variable or candidate that a user means. One word finds a mention that contains it."""
    if name in analysis.beliefs or any(candidate.id == name for candidate in analysis.candidates):
        return name
    span = start, end = find_span(analysis, name)
    touching = [
        candidate
        for candidate in analysis.candidates
        if candidate.span[0] < end and start < candidate.span[1]
    ]
    if not touching:
        raise EvgraphError(f"{name!r} is not in the graph: {analysis.explain(span, None).pruned}")
    return max(touching, key=lambda candidate: (candidate.span == span, candidate.probability)).id


def _find_factor(graph: "FactorGraph", name: str) -> "Factor":
    if named := re.fullmatch(r"(.+)\[(\d+)\]", name):
        factors = graph.factors(group=named[1])
        if int(named[2]) >= len(factors):
            raise EvgraphError(f"There is no {name}: that group ends at {len(factors) - 1}.")
        return factors[int(named[2])]
    wanted = [variable.strip() for variable in name.split(",")]
    near = [factor for factor in graph.factors(wanted[0]) if set(wanted) <= set(factor.variables)]
    exact = [factor for factor in near if set(wanted) == set(factor.variables)] or near
    if len(exact) == 1:
        return exact[0]
    if not exact:
        raise EvgraphError(f"No factor has all of {name}. Draw the graph to see which there are.")
    choices = "; ".join(factor._heading() for factor in exact[:5]) + "; …" * (len(exact) > 5)
    raise EvgraphError(f"{len(exact)} factors have {name}. Name one: {choices}")


def _observed(graph: "FactorGraph", statements: list[str]) -> dict[str, "State"]:
    observed: dict[str, State] = {}
    for statement in statements:
        stated: Mapping[str, State]
        variable, equals, state = statement.partition("=")
        if statement.lower().endswith(".evid"):
            stated = evgraph.read_uai_evidence(statement)
        elif equals:
            stated = {
                variable: {str(known): known for known in graph.states(variable)}.get(state, state)
            }
        else:
            raise EvgraphError(f"The evidence {statement!r} is not VARIABLE=STATE or a .evid file.")
        for name, value in stated.items():
            if observed.setdefault(name, value) != value:
                raise EvgraphError(f"The evidence gives {name!r} two states. Give it one.")
    return observed
