"""A picture in Graphviz's language, and the files that it makes."""

import os
from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path

import pygraphviz

from evgraph.errors import EvgraphError
from evgraph.files import replacing

_FORMATS = {".svg": "svg", ".png": "png", ".dot": "dot", ".gv": "dot"}


@dataclass(frozen=True)
class Drawing:
    """A picture, which a notebook shows inline.

    Attributes:
        dot: Its source, in Graphviz's language.
        notes: What it says under itself, such as that it was cut.
    """

    dot: str = field(repr=False)
    notes: tuple[str, ...] = ()

    @property
    def svg(self) -> str:
        return self._rendered("svg", dpi=72).decode()

    @property
    def png(self) -> bytes:
        return self._rendered("png", dpi=144)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a `.svg`, `.png` or `.dot` file."""
        content = getattr(self, format_of(path))
        with replacing(Path(path)) as scratch:
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)

    def _repr_svg_(self) -> str:
        return self.svg

    def _rendered(self, format: str, dpi: int) -> bytes:
        _load_fonts()
        graph = pygraphviz.AGraph(string=self.dot)
        graph.graph_attr["dpi"] = dpi
        return graph.draw(format=format, prog=graph.graph_attr["layout"])


@cache
def _load_fonts() -> None:
    """Quietly, since pygraphviz's own Fontconfig warns of every setting that is newer than it."""
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            pygraphviz.AGraph(string="graph { text }").draw(format="svg", prog="dot")
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


def format_of(path: str | PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in _FORMATS:
        raise EvgraphError(
            f"{path}: a drawing is SVG, PNG or DOT. End the name in .svg, .png or .dot."
        )
    return _FORMATS[suffix]
