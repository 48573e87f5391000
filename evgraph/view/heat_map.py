"""A factor's table as a labelled heat map, in Graphviz's language."""

import itertools
import math
from dataclasses import replace

import numpy as np

from evgraph.graph.build.factors import Factor
from evgraph.graph.build.variables import State
from evgraph.view.dot import BARE, FONT, INK, MUTED, faded, font, graph_of
from evgraph.view.labels import shortened

_MOST_ROWS, _MOST_COLUMNS, _MOST_RIVALS = 40, 24, 4
_FOR, _AGAINST, _FORBIDDEN = "#2166ac", "#d9730d", "#3a3f47"


def heat_map_dot(factor: Factor) -> str:
    """The last variable runs across, and all others down. A lone variable runs down."""
    notes = []
    if factor.kind == "at-most-one" and (count := len(factor.variables)) > _MOST_RIVALS:
        notes.append(f"Cut to {_MOST_RIVALS} of {count:,} variables.")
        cut = slice(_MOST_RIVALS)
        factor = replace(factor, variables=factor.variables[cut], states=factor.states[cut])
    table = factor.table() if factor.log_potentials is None else factor.log_potentials
    names, states = factor.variables[-table.ndim :], factor.states[-table.ndim :]
    down = max(table.ndim - 1, 1)
    table = table.reshape(math.prod(table.shape[:down]), -1)
    shown = table[:_MOST_ROWS, :_MOST_COLUMNS]
    if shown.size < table.size:
        notes.append("Cut to {:,} × {:,} of {:,} × {:,} cells.".format(*shown.shape, *table.shape))
    scale = float(np.abs(shown[np.isfinite(shown)]).max(initial=0)) or 1.0

    rows = []
    heads = [_label(name, bold=True) for name in names[:down]]
    if len(names) > down:
        across = font(shortened(names[-1], 30), 10, bold=True)
        rows.append(f'<td colspan="{down}"></td><td colspan="{shown.shape[1]}">{across}</td>')
        heads += [_label(state, "center") for state in states[-1][:_MOST_COLUMNS]]
    rows.append("".join(heads))
    previous: tuple[State, ...] = ()
    for labels, values in zip(itertools.product(*states[:down]), shown.tolist(), strict=False):
        cells = [
            "<td></td>" if labels[: axis + 1] == previous[: axis + 1] else _label(state)
            for axis, state in enumerate(labels)
        ]
        rows.append("".join(cells + [_cell(value, scale) for value in values]))
        previous = labels
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    grid = f'<table border="0" cellborder="0" cellspacing="2" cellpadding="4">{body}</table>'

    heading = [font(f"{shortened(factor.group, 50)}[{factor.index}]", 13, bold=True)]
    if factor.kind == "gated":
        selector, state = (
            shortened(str(name), 30) for name in (factor.variables[0], factor.selector_state)
        )
        heading.append(font(f"while {selector} is {state}", 10, MUTED))
    notes.insert(0, "Log-potentials: + favours, − opposes, −∞ forbids.")
    title = "".join(f'<tr><td height="18">{line}</td></tr>' for line in heading)
    foot = "<br/>".join(font(note, 9, MUTED) for note in notes)
    return graph_of(
        [
            f'graph [layout=dot, pad=0.2, ranksep=0.08, fontname="{FONT}", tooltip=" "]',
            f'node [shape=plain, fontname="{FONT}", tooltip=" "]',
            f"title [label=<<table {BARE}>{title}</table>>]",
            f"cells [label=<{grid}>]",
            f"notes [label=<{foot}>]",
            "title -- cells -- notes [style=invis]",
        ]
    )


def _label(text: State, align: str = "right", *, bold: bool = False) -> str:
    words = font(shortened(str(text), 18), 10, INK if bold else MUTED, bold=bold)
    return f'<td align="{align}">{words}</td>'


def _cell(value: float, scale: float) -> str:
    if value == -math.inf:
        fill, ink, figure = _FORBIDDEN, "white", "−∞"
    else:
        share = abs(value) / scale
        fill = faded(_FOR if value > 0 else _AGAINST, 0.06 + 0.94 * share) if value else "#f1f2f4"
        ink = "white" if value > 0 and share > 0.75 else INK
        digits = "+.2f" if 0.005 <= abs(value) < 1000 else "+.1e"
        figure = format(value, digits).replace("-", "−") if value else "0"
    return f'<td width="58" height="28" bgcolor="{fill}">{font(figure, 10, ink)}</td>'
