"""Annotated documents as examples for the training loop."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from evgraph.joint.annotation import Annotation
from evgraph.joint.blueprint import Blueprint
from evgraph.joint.features.columns import ABSENT
from evgraph.joint.features.table import KeyTable
from evgraph.joint.recipe import Loss
from evgraph.joint.supervision import supervise
from evgraph.learn.linear import Example
from evgraph.text.parse import Hashes


@dataclass(frozen=True)
class Draft:
    """An example whose features are still keys, since the corpus's table is not known yet."""

    example: Example
    keys: Hashes
    reach: Counter[str]

    def finish(self, table: KeyTable) -> Example:
        rows = table.rows(self.keys)
        known = np.flatnonzero(rows < len(table))
        own = self.example
        return Example(
            own.packed, own.base, own.counts[:, known], rows[known], own.observed, own.costs
        )


def draft(blueprint: Blueprint, gold: Annotation, loss: Loss) -> Draft:
    bases = {name: group.base for name, group in blueprint.groups.items()}
    packed = blueprint.pack(blueprint.graph(bases))

    starts: dict[str, int] = {}
    section_start = 0
    for names, capacity in packed.sections:
        ends = section_start + np.cumsum([0, *(len(bases[name]) for name in names)])
        starts |= dict(zip(names, ends, strict=False))
        section_start += capacity

    cell_parts, key_parts = [np.zeros(0, int)], [np.zeros(0, np.uint64)]
    for name, cells, keys in blueprint.features():
        row, column = np.nonzero(keys != ABSENT)
        cell_parts.append(starts[name] + cells[row])
        key_parts.append(keys[row, column])
    distinct, columns = np.unique(np.concatenate(key_parts), return_inverse=True)
    places = np.concatenate(cell_parts).astype(np.int32), columns.astype(np.int32)
    counts = sparse.csr_array(
        (np.ones(len(columns), np.float32), places), (section_start, len(distinct))
    )

    supervision = supervise(blueprint, gold, loss)
    padding = (0, packed.states.capacity - blueprint.state_count)
    observed, costs = np.pad(supervision.observed, padding), np.pad(supervision.costs, padding)
    example = Example(packed, packed.flatten(bases), counts, np.arange(0), observed, costs)
    return Draft(example, distinct, supervision.reach)


def feature_table(drafts: Sequence[Draft], least_count: int) -> KeyTable:
    """The features that fire in at least `least_count` examples, each with a weight of zero."""
    keys, counts = np.unique(np.concatenate([own.keys for own in drafts]), return_counts=True)
    keys = keys[counts >= least_count]
    return KeyTable(keys, np.zeros(len(keys), np.float32))
