"""A document's graph as arrays for JAX, padded to its size class."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import jax
import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Floats, Hashes, Ints
from evgraph.graph.inference.packed_graph import PackedGraph
from evgraph.joint.candidates.annotation import Annotation
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.document_graph import DocumentGraph
from evgraph.joint.features.columns import ABSENT
from evgraph.joint.features.dense import keys_of
from evgraph.joint.features.table import KeyTable
from evgraph.joint.scorers.proposals import EncoderInputs, ProposerInputs
from evgraph.joint.scorers.sparse import SparseFeatures
from evgraph.joint.tasks.alignment import Alignment

_FEATURES_A_CELL = 6  # as is usual, so that few examples need a compilation beyond their class


class Cells(NamedTuple):
    """What each cell of the flat log-potentials is about.

    Attributes:
        groups: For each group of factors, such as `subtype` or `antecedent`, its cells.
        state: In a task's cells, the place of the state in its variable: 0 means "no".
        span, antecedent: `[cell, 2]`. There, the candidate's offsets and, in a link's cell, its
            antecedent's. Elsewhere these three are zero.
    """

    groups: dict[str, NDArray[np.bool_]]
    state: Ints
    span: Ints
    antecedent: Ints


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Example:
    """One document for `potentials` and `loss`: a pytree.

    Attributes:
        packed, observed, costs: As `softmax_margin` takes them.
        base: The part of the flat log-potentials that no parameter moves.
        dense_rows, dense: The weights' rows of the real-valued features, sorted by name, and
            `[state, feature]`.
        proposer, encoder: Without these, their terms are fixed, in `base` and `dense`.
        expected: `[cell]`, marginals that are to be matched, in place of `observed`.
    """

    packed: PackedGraph
    base: Floats
    features: SparseFeatures
    observed: NDArray[np.bool_]
    costs: Floats
    dense_rows: Ints | None = None
    dense: Floats | None = None
    proposer: ProposerInputs | None = None
    encoder: EncoderInputs | None = None
    cells: Cells | None = None
    expected: Floats | None = None


class FeaturisedGraph:
    """A graph and its features, without padding, from which examples with any costs are made.

    Attributes:
        dense: The real-valued features, with their cells counted through the graph.
        keys: Of each feature that fires, until `number` finds their rows in a table.
        kept_by_pruning: How many gold mentions and anaphors there are, and how many are here.
        expected: What its examples have under that name.
    """

    def __init__(self, graph: DocumentGraph, gold: Annotation | None = None) -> None:
        bases = {name: group.base for name, group in graph.groups.items()}
        self._packed = graph.pack(graph.factor_graph(bases))
        self._base, self._slices = self._packed.flatten(bases), self._packed.group_slices()
        places, keys = [np.zeros(0, int)], [np.zeros(0, np.uint64)]
        for name, cells, of_cells in graph.features():
            fires = of_cells != ABSENT
            places.append((self._slices[name].start + cells).repeat(fires.sum(axis=1)))
            keys.append(of_cells[fires])
        self._places = np.concatenate(places, dtype=np.int32)
        self.dense = [
            replace(group.dense, cells=self._slices[name].start + group.dense.cells)
            for name, group in graph.groups.items()
            if group.dense
        ]
        self._dense_names = sorted({name for dense in self.dense for name in dense.names})
        self.keys: Hashes = np.concatenate(keys)

        self.is_annotated = gold is not None
        self.expected: Floats | None = None
        self._allowed = ~graph.forbidden(graph.evidence)
        self._mistakes: dict[tuple[str, str], Ints] = {}
        self.kept_by_pruning: Counter[str] = Counter()
        if gold is not None:
            self._supervise(graph, gold)

    @property
    def distinct_keys(self) -> Hashes:
        return np.unique(np.append(self.keys, keys_of(self._dense_names)))

    def number(self, table: KeyTable) -> "FeaturisedGraph":
        self._features = SparseFeatures.known(self._places, self.keys, table)
        self._dense_rows = table.rows(keys_of(self._dense_names)) if self.dense else None
        if self._dense_rows is not None:  # the weights may be padded beyond the table
            self._dense_rows[self._dense_rows == len(table)] = np.iinfo(np.int32).max
        del self.keys, self._places
        return self

    def example(
        self, loss: Mapping[str, Mapping[str, float]], without: Collection[str] = ()
    ) -> Example:
        """The groups in `without` get tables of zeros, which is the same as having none."""
        states, base, features = self._packed.states.capacity, self._base, self._features
        observed, costs = np.zeros(states, bool), np.zeros(states, np.float32)
        observed[: len(self._allowed)] = self._allowed
        for (table, error), wrong in self._mistakes.items():
            observed[wrong], costs[wrong] = False, loss[table]["weight"] * loss[table][error]
        if without:
            kept = np.ones(len(base), bool)
            for name in without:
                kept[self._slices[name]] = False
            base = np.where(kept, base, 0)
            features = SparseFeatures(*(part[kept[features.places]] for part in features))
        dense = None
        if self.dense:
            dense = np.zeros((states, len(self._dense_names)), np.float32)
            for part in self.dense:
                columns = list(map(self._dense_names.index, part.names))
                dense[part.cells[:, None], columns] = part.values
        features = features.padded(_FEATURES_A_CELL * len(base))
        known = self._packed, base, features, observed, costs, self._dense_rows, dense
        return Example(*known, expected=self.expected)

    def _supervise(self, graph: DocumentGraph, gold: Annotation) -> None:
        exclusive = [rows for _, _, sets in graph.exclusions for rows in sets]
        aligned = Alignment(graph.pairs, gold, exclusive)
        self.kept_by_pruning = aligned.kept_by_pruning
        for name, task in graph.tasks.items():
            mistakes = {} if name in gold.unlabelled_tasks else task.mistakes(aligned)
            for error, wrong in mistakes.items():
                states = graph.states[name].start + np.flatnonzero(wrong)
                self._mistakes[task.loss_table, error] = states


def whole_example(
    graph: DocumentGraph, gold: Annotation | None, finder: CandidateFinder, weights: KeyTable
) -> Example:
    """An example in which every weight of the model has its say, not only the graph's."""
    featurised = FeaturisedGraph(graph, gold).number(weights)
    example = featurised.example(finder.recipe.loss)
    example = replace(example, cells=_cells(graph, example))
    states = example.packed.states.capacity
    if not finder.proposer:
        return example
    base, proposer = example.base.copy(), ProposerInputs.of(graph, finder, states)
    priors = base[graph.states["subtype"]]
    priors[np.isfinite(priors)] = 0
    example = replace(example, base=base, proposer=proposer)
    if not finder.encoder:
        return example
    encoder = EncoderInputs.of(graph, finder, featurised.dense, states, len(proposer.vectors))
    return replace(example, dense=None, encoder=encoder)


def _cells(graph: DocumentGraph, example: Example) -> Cells:
    count, offsets = len(example.base), np.reshape(graph.candidates.offsets, (-1, 2))
    groups: dict[str, Any] = {}
    for name, cells in example.packed.group_slices().items():
        groups[name] = np.zeros(count, bool)
        groups[name][cells] = True
    state, span = np.zeros(count, np.int32), np.zeros((count, 2), np.int32)
    for name, task in graph.tasks.items():
        state[groups[name]], span[groups[name]] = task.places, offsets[task.owners]
    antecedent = np.zeros_like(span)
    antecedent[groups["antecedent"] & (state > 0)] = offsets[graph.pairs.earlier]
    return Cells(groups, state, span, antecedent)
