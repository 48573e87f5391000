"""Documents as examples for the training loop."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from evgraph.arrays import Hashes
from evgraph.joint.candidates.annotation import Annotation
from evgraph.joint.document_graph import DocumentGraph
from evgraph.joint.features.columns import ABSENT
from evgraph.joint.features.table import KeyTable
from evgraph.joint.recipe import Loss
from evgraph.joint.tasks.supervision import Supervision, error_costs, supervise
from evgraph.learn.linear import Example


@dataclass(frozen=True)
class FeaturisedGraph:
    """A graph with its features, which can be trained with any costs and cross-task factors.

    Attributes:
        keys: The features that fire in it, until `numbered` finds their rows in a table.
        cells: Where each group lies among the flat log-potentials.
    """

    _example: Example
    keys: Hashes
    cells: dict[str, slice]
    supervision: Supervision

    def numbered(self, table: KeyTable) -> "FeaturisedGraph":
        rows = table.rows(self.keys)
        known = np.flatnonzero(rows < len(table))
        own = replace(self._example, counts=self._example.counts[:, known], features=rows[known])
        return replace(self, _example=own, keys=np.zeros(0, np.uint64))

    def example(self, loss: Loss, without: Collection[str] = ()) -> Example:
        """The groups in `without` get tables of zeros, which is the same as having none."""
        own, supervision = self._example, self.supervision
        padding = (0, own.packed.states.capacity - len(supervision.observed))
        own = replace(
            own,
            observed=np.pad(supervision.observed, padding),
            costs=np.pad(error_costs(loss)[supervision.errors], padding),
        )
        if not without:
            return own
        kept = np.ones(len(own.base), bool)
        for name in without:
            kept[self.cells[name]] = False
        counts = sparse.diags_array(kept.astype(np.float32), format="csr") @ own.counts
        return replace(own, base=np.where(kept, own.base, 0), counts=counts)


def draft(blueprint: DocumentGraph, gold: Annotation | None = None) -> FeaturisedGraph:
    """Without `gold`, it serves for prediction only."""
    bases = {name: group.base for name, group in blueprint.groups.items()}
    packed = blueprint.pack(blueprint.graph(bases))

    places: dict[str, slice] = {}
    section_start = 0
    for names, capacity in packed.sections:
        ends = section_start + np.cumsum([0, *(len(bases[name]) for name in names)])
        places |= dict(zip(names, map(slice, ends, ends[1:]), strict=True))
        section_start += capacity

    cell_parts, key_parts = [np.zeros(0, int)], [np.zeros(0, np.uint64)]
    for name, cells, keys in blueprint.features():
        row, column = np.nonzero(keys != ABSENT)
        cell_parts.append(places[name].start + cells[row])
        key_parts.append(keys[row, column])
    value_parts = [np.ones(sum(map(len, key_parts)), np.float32)]
    for name, group in blueprint.groups.items():
        if dense := group.dense:
            row, column = np.nonzero(dense.values)
            cell_parts.append(places[name].start + dense.cells[row])
            key_parts.append(dense.keys[column])
            value_parts.append(dense.values[row, column])
    distinct, columns = np.unique(np.concatenate(key_parts), return_inverse=True)
    entries = np.concatenate(cell_parts).astype(np.int32), columns.astype(np.int32)
    counts = sparse.csr_array(
        (np.concatenate(value_parts), entries), (section_start, len(distinct))
    )

    unknown = Supervision(np.zeros(0, bool), np.zeros(0, np.int8), Counter())
    example = Example(
        packed, packed.flatten(bases), counts, np.arange(0), unknown.observed, np.zeros(0)
    )
    return FeaturisedGraph(
        example, distinct, places, unknown if gold is None else supervise(blueprint, gold)
    )


def feature_table(drafts: Sequence[FeaturisedGraph], least_count: int) -> KeyTable:
    """The features that fire in at least `least_count` examples, each with a weight of zero."""
    keys, counts = np.unique(np.concatenate([own.keys for own in drafts]), return_counts=True)
    keys = keys[counts >= least_count]
    return KeyTable(keys, np.zeros(len(keys), np.float32))
