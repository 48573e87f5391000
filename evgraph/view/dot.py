"""A scene in Graphviz's language."""

from collections.abc import Iterable, Iterator

from evgraph.view.labels import in_graphviz, one_line, shortened
from evgraph.view.scene import (
    BOX_FOOT,
    BOX_HEADER,
    BOX_LINE,
    BOX_WIDTH,
    Box,
    FactorNode,
    Point,
    Scene,
)

FONT = "Arial,Helvetica,sans-serif"
INK, MUTED, RULE = "#1f2329", "#636b77", "#c3c8d0"
BARE = 'border="0" cellborder="0" cellspacing="0" cellpadding="0"'

_BAR, _TRACK = "#3b6ea8", "#e7eaef"
_SHAPES = {
    "table": ("square", 10, "■"),
    "gated": ("diamond", 15, "◆"),
    "at-most-one": ("circle", 12, "●"),
    "or": ("invtriangle", 15, "▼"),
    "and": ("triangle", 15, "▲"),
    "parity": ("hexagon", 14, "⬢"),
}
_INNER = BOX_WIDTH - 16


def scene_dot(scene: Scene) -> str:
    if scene.size:
        layout = "layout=nop2"
    else:
        routed = len(scene.knots) <= 120  # routing edges round more takes many seconds
        layout = f'layout=neato, overlap=vpsc, sep="+10", esep="+4", splines={routed:d}'
    lines = [
        f'graph [{layout}, outputorder=edgesfirst, pad=0.2, fontname="{FONT}", tooltip=" "]',
        f"label=<{_legend(scene)}>",
        f'node [shape=plain, fontname="{FONT}", fontsize=11, fontcolor="{INK}"]',
        f'edge [fontname="{FONT}", fontsize=9, fontcolor="{MUTED}", tooltip=" "]',
    ]
    for number, box in enumerate(scene.boxes):
        attributes = f'tooltip="{in_graphviz(box.name)}"{_at(scene, box.centre)}'
        lines.append(f"v{number} [{attributes}, label=<{_box(box, is_placed=bool(scene.size))}>]")
    # Strong gates go last, to lie on top.
    for number, knot in sorted(enumerate(scene.knots), key=lambda pair: pair[1].strength):
        lines += _knot(scene, f"f{number}", knot)
    for number, caption in enumerate(scene.captions):
        size, colour = (13, INK) if caption.column else (10, MUTED)
        words = font(caption.text, size, colour, bold=caption.in_focus)
        lines.append(f'c{number} [tooltip=" "{_at(scene, caption.centre)}, label=<{words}>]')
    return graph_of(lines)


def graph_of(lines: Iterable[str]) -> str:
    return "graph evgraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def font(text: str, size: int, colour: str = INK, *, bold: bool = False) -> str:
    words = f"<b>{in_graphviz(text)}</b>" if bold else in_graphviz(text)
    return f'<font point-size="{size}" color="{colour}">{words}</font>'


def _at(scene: Scene, point: Point) -> str:
    return f', pos="{_point(point)}"' if scene.size else ""


def _point(point: Point) -> str:
    return f"{point[0]:.1f},{-point[1]:.1f}"


def _box(box: Box, *, is_placed: bool) -> str:
    remark = font(box.remark, 8, MUTED) if box.remark else ""
    name = font(shortened(box.name, 16 if is_placed else 40), 11, bold=True)
    rows = [_line(name, remark, BOX_HEADER - 2, 56 if remark else 0)]
    if shortened(box.name, 8) != one_line(box.name):  # the name comes before the remark
        rows = [f'<font point-size="4"><br/></font>{name}']
        rows += [remark] if remark and not is_placed else []
    for state, belief in box.lines:
        figure = "" if belief is None else font(f"{belief:.2f}", 10, MUTED)
        rows += [_line(font(state, 10), figure, BOX_LINE - 3, 24), _bar(belief)]
    body = "".join(f"<tr><td>{row}</td></tr>" for row in rows)
    colour = INK if box.in_focus else RULE
    return (
        f'<table style="rounded" border="1" color="{colour}" bgcolor="white" cellborder="0" '
        f'cellspacing="0" cellpadding="0" width="{BOX_WIDTH}">{body}'
        f'<tr><td height="{BOX_FOOT}"></td></tr></table>'
    )


def _line(left: str, right: str, height: int, right_width: int) -> str:
    """Graphviz sets text high in its cell, so the line starts with a gap."""
    margin = f'<td width="{(BOX_WIDTH - _INNER) // 2 - 1}"></td>'
    return (
        f'<table {BARE}><tr><td height="{height - 13}"></td></tr><tr>{margin}'
        f'<td align="left" height="13" width="{_INNER - right_width}">{left}</td>'
        f'<td align="right" width="{right_width}">{right}</td>{margin}</tr></table>'
    )


def _bar(belief: float | None) -> str:
    full = round(_INNER * (belief or 0))
    parts = {_BAR: full, "white" if belief is None else _TRACK: _INNER - full}
    cells = "".join(
        f'<td width="{width}" height="3" bgcolor="{colour}"></td>'
        for colour, width in parts.items()
        if width
    )
    return f'<table {BARE} width="{_INNER}" height="3" fixedsize="true"><tr>{cells}</tr></table>'


def _knot(scene: Scene, node: str, knot: FactorNode) -> Iterator[str]:
    factor = knot.factor
    shape, side, _ = _SHAPES[factor.kind]
    colour = faded(knot.colour, 0.25 + 0.75 * knot.strength)
    inches = (8 if knot.is_unary else side) / 72
    more = f', xlabel="+{knot.left_out}", fontsize=9' if knot.left_out else ""
    tooltip = in_graphviz(shortened(factor._heading(), 200))
    yield (
        f'{node} [label="", shape={shape}, style=filled, color="{colour}", fixedsize=true, '
        f'width={inches:.3f}, height={inches:.3f}, tooltip="{tooltip}"'
        f"{_at(scene, knot.centre)}{more}]"
    )
    width = 0.7 + 1.3 * knot.strength if factor.kind == "gated" else 1.2
    for edge in knot.edges:
        attributes = f'color="{colour}", penwidth={width:.1f}' + ", style=dashed" * edge.selects
        if scene.size:
            attributes += f', pos="{" ".join(map(_point, edge.curve))}"'
        else:
            attributes += f", len={0.9 if knot.is_unary else 1.2}"
            if edge.selects:
                attributes += f', label="{in_graphviz(shortened(str(factor.selector_state), 16))}"'
        yield f"{node} -- v{edge.box} [{attributes}]"


def faded(colour: str, share: float) -> str:
    channels = (round(255 - share * (255 - channel)) for channel in bytes.fromhex(colour[1:]))
    return "#" + bytes(channels).hex()


def _legend(scene: Scene) -> str:
    kinds = {knot.description: knot for knot in scene.knots}
    keys = [
        font(_SHAPES[knot.factor.kind][2], 11, knot.colour)
        + "&#160;"
        + font(shortened(description, 40), 10, MUTED)
        for description, knot in kinds.items()
    ]
    rows = [" &#160;&#160; ".join(keys[start : start + 5]) for start in range(0, len(keys), 5)]
    rows += [font(note, 10, MUTED) for note in scene.notes]
    body = "".join(f'<tr><td height="17">{row}</td></tr>' for row in rows)
    return f'<table {BARE}><tr><td height="14"></td></tr>{body}</table>'
