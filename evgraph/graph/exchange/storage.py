"""A graph in a file: an `.npz` archive of a JSON header and each group's arrays."""

import json
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from evgraph.errors import EvgraphError
from evgraph.files import replacing
from evgraph.graph.build import checking
from evgraph.graph.build.base_graph import BaseGraph, Graph
from evgraph.graph.build.columns import VariableColumn
from evgraph.graph.build.groups import ARRAYS, FactorGroup
from evgraph.graph.build.logic import RULES

FORMAT_VERSION = 2  # format 1 is the same without OR, AND and parity

# What zipfile, NumPy, json and the builder raise when they are given something else.
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, TokenError, MemoryError),
    *(ValueError, LookupError, TypeError, OverflowError),
)


def refuse_folder(path: Path) -> None:
    if path.is_dir():
        raise EvgraphError(f"{path}: this is a folder, and a graph is one file. Give a file name.")


def save(graph: BaseGraph, path: Path) -> None:
    refuse_folder(path)
    known, groups = graph._variables, graph._groups()
    needs_rules = any(group.kind in ("or", "and", "parity") for group in groups.values())
    header = {
        "graph_format_version": FORMAT_VERSION if needs_rules else 1,
        "variables": known.names,
        "states": [known.domain(number) for number in range(len(known))],
        "groups": [
            {"name": name, "kind": group.kind, "arity": group.arity}
            for name, group in groups.items()
        ],
        "columns": [
            [column.name, column.heading, dict(column.variables)] for column in graph.columns
        ],
    }
    arrays: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    for number, group in enumerate(groups.values()):
        arrays |= {f"{number}.{name}": getattr(group, name) for name in ARRAYS}
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **arrays)


def load_into(graph: Graph, path: Path) -> Graph:
    try:
        file = path.open("rb")
    except OSError as error:
        raise EvgraphError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    try:
        with file, NpzFile(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            if (version := header["graph_format_version"]) <= FORMAT_VERSION:
                graph._variables.add(header["variables"], header["states"])
                for number, entry in enumerate(header["groups"]):
                    arrays = {name: archive[f"{number}.{name}"] for name in ARRAYS}
                    _add(graph, entry["name"], FactorGroup(entry["kind"], entry["arity"], **arrays))
                graph.columns = tuple(
                    _column(graph, *column) for column in header.get("columns", ())
                )
                return graph
    except _DAMAGE as error:
        raise EvgraphError(
            f"{path}: this is damaged, or is not a saved graph ({error}). Copy or save it again."
        ) from None
    raise EvgraphError(
        f"{path}: the graph has format {version}, and this evgraph reads up to {FORMAT_VERSION}. "
        "Upgrade evgraph."
    )


def _column(graph: BaseGraph, name: str, heading: str, variables: Any) -> VariableColumn:
    names = graph._variables.names
    rows = {row: names[graph._variables.number(given)] for row, given in dict(variables).items()}
    return VariableColumn(str(name), str(heading), rows)


def _add(graph: BaseGraph, name: str, group: FactorGroup) -> None:
    """Go through the builder, which checks everything."""
    if group.kind == "table":
        graph.add_factors(group.scopes, group.cells, group=name)
    elif group.kind == "gated":
        gates = group.selectors, group.selector_states
        graph.add_gated_factors(*gates, group.scopes, group.cells, group=name)
    elif group.kind in RULES and group.lengths.sum() == len(group.variables):
        graph._add(name, checking.rules(graph._variables, group.kind, group.members()))
    else:
        raise ValueError(f"the group {name!r} makes no sense")
