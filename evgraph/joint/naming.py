"""Readable names for weights. Keys are hashes, so a name is read where its feature fires."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from spacy.strings import StringStore

from evgraph.joint.candidates.annotation import Annotation
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.candidates.proposer import possible_heads, single_words, spans_around
from evgraph.joint.document_graph import DocumentGraph
from evgraph.joint.features.columns import View
from evgraph.joint.features.dense import Dense
from evgraph.joint.features.table import KeyTable
from evgraph.joint.settings import JointSettings

Names = Mapping[str, NDArray[np.uint8]]
"""For each table of weights, the names of its rows as lines of UTF-8."""

_Source = tuple[str, View] | Dense
"""Rows on which a kind of template fires, or features that carry their own names."""


def name_weights(
    finder: CandidateFinder,
    weights: KeyTable,
    annotations: Sequence[Annotation],
    graphs: Iterable[DocumentGraph],
    known: Mapping[int, str],
) -> Names:
    """`known` are names by key, for features that may fire in none of these documents."""
    recipe, spans = finder.recipe, [gold.spans for gold in annotations]
    strings, longest = spans[0].syntax.parse.vocab.strings, recipe.candidates.longest_span
    sources: dict[str, Iterable[_Source]] = {
        "graph": _graph_views(graphs),
        "proposer.words": (
            ("word", single_words(gold.passage, possible_heads(gold.passage))) for gold in spans
        ),
        "proposer.extents": (
            ("extent", spans_around(gold.passage, heads, longest)[0])
            for gold in spans
            for heads in [possible_heads(gold.passage) if known else gold.head]
        ),
        "proposer.traits": (("trait", gold) for gold in spans),
    }
    return {
        name: _names(table, sources[name], recipe, strings, known)
        for name, table in _tables(finder, weights).items()
    }


def names_by_key(finder: CandidateFinder, weights: KeyTable, names: Names) -> dict[int, str]:
    return {
        key: line
        for name, table in _tables(finder, weights).items()
        for key, line in zip(table.keys.tolist(), _lines(names[name]), strict=False)
    }


def strongest_weights(
    finder: CandidateFinder, weights: KeyTable, names: Names, count: int
) -> list[tuple[str, float]]:
    """Of the graph's weights, and the proposer's for words and boundaries. Biases aside."""
    found = []
    for name, table in _tables(finder, weights).items():
        if name == "proposer.traits":
            continue
        endings = [f" (for {kind})" for kind in finder.types] if name == "proposer.words" else [""]
        lines, values = _lines(names[name]), table.values.ravel()
        is_bias = np.array([line.endswith(": bias=1") for line in lines[: len(table)]], bool)
        order = np.argsort(-np.abs(values), kind="stable")
        for place in order[~is_bias[order // len(endings)]][: max(count, 0)].tolist():
            row, column = divmod(place, len(endings))
            found.append((lines[row] + endings[column], float(values[place])))
    return sorted(found, key=lambda pair: -abs(pair[1]))[:count]


def _tables(finder: CandidateFinder, weights: KeyTable) -> dict[str, KeyTable]:
    parts = ("words", "extents", "traits") if finder.proposer else ()
    return {"graph": weights} | {
        f"proposer.{part}": getattr(finder.proposer, part) for part in parts
    }


def _lines(names: NDArray[np.uint8]) -> list[str]:
    return names.tobytes().decode().split("\n")


def _graph_views(graphs: Iterable[DocumentGraph]) -> Iterator[_Source]:
    for graph in graphs:
        for group in graph.groups.values():
            if group.dense:
                yield group.dense
            for block in group.blocks:
                yield from ((block.kind, view) for _, view in block.parts())


def _names(
    table: KeyTable,
    views: Iterable[_Source],
    recipe: JointSettings,
    strings: StringStore,
    known: Mapping[int, str],
) -> NDArray[np.uint8]:
    names = [known.get(key, "") for key in table.keys.tolist()]
    unnamed = np.array([*(not name for name in names), False])
    for source in views:
        if isinstance(source, Dense):
            for row, name in zip(table.rows(source.keys).tolist(), source.names, strict=True):
                if row < len(table):
                    names[row] = name
            continue
        kind, view = source
        templates = recipe.templates[kind]
        rows = table.rows(templates.keys(view)).ravel()
        places = np.flatnonzero(unnamed[rows])
        fresh, first = np.unique(rows[places], return_index=True)
        if len(fresh):
            for row, name in zip(
                fresh, templates.describe(view, places[first], strings), strict=True
            ):
                names[row] = " ".join(name.split())
            unnamed[fresh] = False
    return np.frombuffer("\n".join(names).encode(), np.uint8)
