"""Which part of a graph is drawn, and what the drawing says of the rest."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from evgraph.drawing import Drawing
from evgraph.errors import EvgraphError
from evgraph.graph.build.factors import Factor
from evgraph.graph.build.variables import Evidence
from evgraph.graph.factor_graph import FactorGraph
from evgraph.graph.inference.beliefs import Probabilities
from evgraph.graph.inference.marginals import marginals
from evgraph.view.dot import scene_dot
from evgraph.view.grid import grid_scene
from evgraph.view.heat_map import heat_map_dot
from evgraph.view.labels import shortened
from evgraph.view.neighbourhood import Ties, nearest_variables
from evgraph.view.scene import Scene
from evgraph.view.staging import SceneMaker
from evgraph.wording import counted

_VARIABLES, _MOST_VARIABLES = 30, 300
_COLUMNS, _MOST_COLUMNS = 6, 40
_MOST_LOOPS = 21  # a 5 × 6 grid has 20, and eight variables joined in all pairs 21


def draw_factor(factor: Factor, path: str | PathLike[str] | None) -> Drawing:
    return _saved(Drawing(heat_map_dot(factor)), path)


def draw_graph(
    graph: FactorGraph,
    path: str | PathLike[str] | None,
    around: str | Sequence[str] | None,
    radius: int,
    limit: int | None,
    evidence: Evidence | None,
    beliefs: Mapping[str, Probabilities] | None,
) -> Drawing:
    """See `FactorGraph.draw`."""
    if radius < 0:
        raise EvgraphError(f"The radius must be at least 0, not {radius}.")
    names: list[Any] = (
        list(around) if isinstance(around, list | tuple) else [] if around is None else [around]
    )
    variables = set(graph.variables)
    lined_up = {
        name for column in graph.columns for name in (column.name, *column.variables.values())
    }
    for name in names:
        if not isinstance(name, str) or name not in variables | lined_up:
            hint = " or mention. Give a name such as 't0', or a mention's id" if lined_up else ""
            raise EvgraphError(f"{name!r} is not the name of one of the graph's variables{hint}.")
    in_columns = bool(lined_up) and lined_up.issuperset(names)
    most = _MOST_COLUMNS if in_columns else _MOST_VARIABLES
    if limit is not None and not 1 <= limit <= most:
        raise EvgraphError(f"The limit for this graph is from 1 to {most}, not {limit}.")

    notes: list[str] = []
    if beliefs is None:
        beliefs, notes = _inferred(graph, evidence)
    elif missing := variables.difference(beliefs):
        raise EvgraphError(f"These beliefs are about another graph: they lack {min(missing)!r}.")
    stage = SceneMaker(graph, beliefs, observed=evidence or ())
    if in_columns:
        scene = _columns(stage, names, radius, limit or _COLUMNS)
    else:
        scene = _variables(stage, names, radius, limit)
    scene.notes += notes
    return _saved(Drawing(scene_dot(scene), tuple(scene.notes)), path)


def _saved(drawing: Drawing, path: str | PathLike[str] | None) -> Drawing:
    if path is not None:
        drawing.save(path)
    return drawing


def _inferred(
    graph: FactorGraph, evidence: Evidence | None
) -> tuple[Mapping[str, Probabilities] | None, list[str]]:
    """Beliefs, and what a reader must know about them. A broken graph is worth seeing too."""
    if not graph.variables:
        return None, ["The graph has no variables."]
    try:
        beliefs = marginals(graph, evidence)
    except ValueError:
        if evidence:
            raise
        return None, ["No assignment is possible, so there are no beliefs."]
    unsettled = f"Belief propagation has not converged: the residual is {beliefs.residual:.2f}."
    return beliefs, [unsettled] if beliefs.residual > 0.01 else []


def _variables(stage: SceneMaker, around: list[str], radius: int, limit: int | None) -> Scene:
    names, room = stage.graph.variables, limit or _VARIABLES
    centres = around or names[:1]
    chosen = nearest_variables(stage, centres, radius if around else room, room)
    if not around:
        chosen = list(dict.fromkeys([*chosen, *names[:room]]))[:room]
    scene = stage.scene(chosen, around)
    while limit is None and scene.loops > _MOST_LOOPS and len(scene.boxes) > len(centres):
        scene = stage.scene(chosen[: len(scene.boxes) - 1], around)
    if around:  # the cut may have taken the factor that brought a variable in
        joined = {
            name for knot in scene.knots if not knot.is_unary for name in knot.factor.variables
        }
        scene = stage.scene(
            [box.name for box in scene.boxes if box.in_focus or box.name in joined], around
        )
    _say_cut(scene, len(scene.boxes), len(names), "variable", centres)
    return scene


def _columns(stage: SceneMaker, around: list[str], radius: int, limit: int) -> Scene:
    columns, ties = stage.graph.columns, Ties(stage)
    centres = [(ties.places | ties.owners)[name] for name in around]
    focus = [columns[place].name for place in centres]
    named = {ties.places.get(row) for column in columns for row in column.variables}
    chosen = [place for place, column in enumerate(columns) if column.variables or place in named]
    if around or len(chosen) > limit:
        centres = centres or [ties.most_linked()]
        chosen = ties.strongest(centres, radius if around else limit, limit)
    scene = grid_scene(stage, [columns[place] for place in chosen], focus)
    headings = [columns[place].heading for place in centres]
    _say_cut(scene, len(chosen), len(columns), "candidate", headings)
    if others := len(stage.graph.variables) - len(ties.owners):
        scene.notes.append(f"Left out: {counted(others, 'variable')} of no candidate.")
    return scene


def _say_cut(scene: Scene, shown: int, whole: int, noun: str, centres: list[str]) -> None:
    if shown < whole:
        where = shortened(", ".join(f"“{name}”" for name in dict.fromkeys(centres)), 50)
        place = f", around {where}" if centres else ""
        scene.notes.append(f"Cut to {shown:,} of {counted(whole, noun)}{place}.")
