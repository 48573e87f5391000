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
from evgraph.joint.recipe import JointRecipe

_Source = tuple[str, View] | Dense
"""Rows on which a kind of template fires, or features that carry their own names."""


def name_weights(
    finder: CandidateFinder,
    weights: KeyTable,
    annotations: Sequence[Annotation],
    blueprints: Iterable[DocumentGraph],
) -> dict[str, NDArray[np.uint8]]:
    """For each table of weights, the names of its rows as lines of UTF-8."""
    recipe = finder.recipe
    strings = annotations[0].spans.syntax.parse.vocab.strings
    tables: dict[str, tuple[KeyTable, Iterable[_Source]]] = {
        "graph": (weights, _graph_views(blueprints))
    }
    if finder.proposer:
        passages = [gold.spans.passage for gold in annotations]
        words = (("word", single_words(own, possible_heads(own))) for own in passages)
        longest = recipe.candidates.longest_span
        extents = (
            ("extent", spans_around(gold.spans.passage, gold.spans.head, longest)[0])
            for gold in annotations
        )
        tables["proposer.words"] = finder.proposer.words, words
        tables["proposer.extents"] = finder.proposer.extents, extents
        mentions = (("trait", gold.spans) for gold in annotations)
        tables["proposer.traits"] = finder.proposer.traits, mentions
    return {name: _names(table, views, recipe, strings) for name, (table, views) in tables.items()}


def strongest_weights(
    finder: CandidateFinder, weights: KeyTable, names: Mapping[str, NDArray[np.uint8]], count: int
) -> list[tuple[str, float]]:
    """Of the graph's weights, and the proposer's for words and boundaries. Biases aside."""
    tables = [("graph", weights, [""])]
    if finder.proposer:
        of_types = [f" (for {kind})" for kind in finder.types]
        tables += [("proposer.words", finder.proposer.words, of_types)]
        tables += [("proposer.extents", finder.proposer.extents, [""])]
    found = []
    for name, table, endings in tables:
        lines, values = names[name].tobytes().decode().split("\n"), table.values.ravel()
        is_bias = np.array([line.endswith(": bias=1") for line in lines[: len(table)]], bool)
        order = np.argsort(-np.abs(values), kind="stable")
        for place in order[~is_bias[order // len(endings)]][: max(count, 0)].tolist():
            row, column = divmod(place, len(endings))
            found.append((lines[row] + endings[column], float(values[place])))
    return sorted(found, key=lambda pair: -abs(pair[1]))[:count]


def _graph_views(blueprints: Iterable[DocumentGraph]) -> Iterator[_Source]:
    for blueprint in blueprints:
        for group in blueprint.groups.values():
            if group.dense:
                yield group.dense
            for firing in group.firings:
                yield from ((firing.kind, view) for _, view in firing.blocks())


def _names(
    table: KeyTable, views: Iterable[_Source], recipe: JointRecipe, strings: StringStore
) -> NDArray[np.uint8]:
    names = [""] * len(table)
    unnamed = np.arange(len(table) + 1) < len(table)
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
