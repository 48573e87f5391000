"""From a document's candidates to its factor graph: each task's variables, and their factors.

A log-potential is a fixed base plus the weights of the features that fire in its cell.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from evgraph.arrays import Flags, Floats, Hashes, Ints
from evgraph.graph.factor_graph import FactorGraph
from evgraph.graph.inference.packed_graph import PackedGraph
from evgraph.graph.ragged import row_and_place, table_cells
from evgraph.joint.candidates.antecedents import find_antecedents
from evgraph.joint.candidates.evidence import Evidence
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.candidates.pairs import Candidates
from evgraph.joint.features.blocks import FeatureBlock, Tables
from evgraph.joint.features.table import KeyTable
from evgraph.joint.tasks.catalogue import families_of, tasks_named
from evgraph.joint.tasks.task import Family, Task

_VARIABLES_SHARE, _EXCLUSIONS_SHARE = 1 / 2, 1 / 8


class DocumentGraph:
    """The variables and factors of one document, ready to be given weights.

    Attributes:
        states: Where each task's states lie among the graph's. They are its unary cells too.
    """

    def __init__(
        self, candidates: Candidates, finder: CandidateFinder, evidence: Evidence | None = None
    ) -> None:
        recipe, choices = finder.recipe, {"subtype": finder.types, **finder.labels}
        self.candidates, self.recipe = candidates, recipe
        self.evidence = evidence or Evidence()
        self.pairs = find_antecedents(candidates, recipe.antecedents, self.evidence.links)
        self.tasks = {
            task.name: task(self.pairs, recipe, choices.get(task.name, ()), self.evidence)
            for task in tasks_named(recipe.tasks)
        }
        self.families = [
            family for family in families_of(self.tasks.values()) if recipe.features[family.name]
        ]
        ends = np.cumsum([0, *(len(task.owners) for task in self.tasks.values())]).tolist()
        self.states = dict(zip(self.tasks, map(slice, ends, ends[1:]), strict=True))
        self.state_count = ends[-1]

    @cached_property
    def groups(self) -> dict[str, Tables]:
        """The groups that have tables: one for each task, then one for each family."""
        unary = {name: task.tables() for name, task in self.tasks.items()}
        return unary | {family.name: self._tables(family) for family in self.families}

    @cached_property
    def exclusions(self) -> list[tuple[str, str, list[Ints]]]:
        """A task, the name of a group, and its sets. A user may state events that overlap."""
        stated = set(self.evidence.events)
        return [
            (name, group, [rows for rows in sets if len(stated.intersection(rows.tolist())) < 2])
            for name, task in self.tasks.items()
            for group, sets in task.exclusions().items()
        ]

    def forbidden(self, evidence: Evidence) -> Flags:
        """`[state]`."""
        return np.concatenate([task.forbidden(evidence) for task in self.tasks.values()])

    def clamped(self, potentials: dict[str, Floats], evidence: Evidence) -> dict[str, Floats]:
        """The log-potentials, with -inf in the unary cells that the evidence rules out."""
        if not (evidence.events or evidence.non_events):
            return potentials
        return potentials | {
            name: np.where(task.forbidden(evidence), np.float32(-np.inf), potentials[name])
            for name, task in self.tasks.items()
        }

    def features(self) -> Iterator[tuple[str, Ints, Hashes]]:
        """A group's name, some of its cells, and `[cell, feature]`, the keys that fire there."""
        for name, group in self.groups.items():
            for block in group.blocks:
                for cells, view in block.parts():
                    yield name, cells, self.recipe.templates[block.kind].keys(view)

    def log_potentials(self, weights: KeyTable) -> dict[str, Floats]:
        """Under fixed weights, which are summed as their features come, in bounded memory."""
        potentials = {name: group.base.copy() for name, group in self.groups.items()}
        for name, cells, keys in self.features():
            potentials[name][cells] += weights[keys].sum(axis=1)
        for name, group in self.groups.items():
            if group.dense:
                potentials[name][group.dense.cells] += group.dense.scores(weights)
        return potentials

    def factor_graph(self, log_potentials: Mapping[str, Floats]) -> FactorGraph:
        graph = FactorGraph()
        variables = {
            name: graph.add_variables(task.name_variables(), task.states)
            for name, task in self.tasks.items()
        }
        for name, group, sets in self.exclusions:
            graph.add_at_most_ones([variables[name][members] for members in sets], group=group)
        for name in self.tasks:
            graph.add_factors(variables[name][:, None], log_potentials[name], group=name)
        for family in self.families:
            seen, *of_axes = self._members[family.name]
            members = zip(family.tasks, of_axes, strict=True)
            scopes = np.column_stack([variables[name][joined] for name, joined in members])
            cells = log_potentials[family.name]
            if family.gate:
                gates = variables[family.gate][self.pairs.later[seen]], 1 + self.pairs.places[seen]
                graph.add_gated_factors(*gates, scopes, cells, group=family.name)
            else:
                graph.add_factors(scopes, cells, group=family.name)
        return graph

    def pack(self, graph: FactorGraph) -> PackedGraph:
        """In fixed proportions, so that all documents' graphs differ only in their size class."""
        shares = {family.name: family.share for family in self.families}
        shares |= {group: _EXCLUSIONS_SHARE for _, group, _ in self.exclusions}
        return graph.pack(shares | {"variables": _VARIABLES_SHARE})

    def gated(self, family: Family, pair: int) -> Iterator[tuple[int, int, slice]]:
        """The factors that one link switches on: the two variables of each, and its cells."""
        seen, earlier, later = self._members[family.name]
        ends = self._table_ends[family.name]
        for factor in range(*np.searchsorted(seen, [pair, pair + 1])):
            yield int(earlier[factor]), int(later[factor]), slice(*ends[factor : factor + 2])

    @cached_property
    def _table_ends(self) -> dict[str, Ints]:
        return {
            family.name: np.append([0], np.cumsum(sizes[earlier] * sizes[later]))
            for family in self.families
            if family.gate
            for sizes in [self.tasks[family.tasks[0]].sizes]
            for _, earlier, later in [self._members[family.name]]
        }

    @cached_property
    def _members(self) -> dict[str, list[Ints]]:
        """By family: each factor's pair or candidate, then for each axis its variable."""
        members = {}
        for family in self.families:
            *others, last = (self.tasks[name] for name in family.tasks)
            rows = last.variables[0]
            of_candidates = [rows, *(rows for _ in others), np.arange(len(rows))]
            members[family.name] = self._shared_parts(last) if family.gate else of_candidates
        return members

    def _shared_parts(self, task: Task) -> list[Ints]:
        """For each part that both candidates of a pair have: the pair, and the two variables."""
        (rows, parts), pairs = task.variables, self.pairs
        numbers = np.full((len(self.candidates), len(task.parts)), -1)
        numbers[rows, parts] = np.arange(len(rows))
        first, after = np.searchsorted(rows, [pairs.later, pairs.later + 1])
        pair, place = row_and_place(after - first)
        later = first[pair] + place
        earlier = numbers[pairs.earlier[pair], parts[later]]
        return [column[earlier >= 0] for column in (pair, earlier, later)]

    def _tables(self, family: Family) -> Tables:
        tasks = [self.tasks[name] for name in family.tasks]
        seen, *of_axes = self._members[family.name]
        axes = list(zip(tasks, of_axes, strict=True))
        factors, places = table_cells(np.column_stack([task.sizes[at] for task, at in axes]))
        base = np.zeros(len(factors), np.float32)
        if family.senseless and self.recipe.inference.hard_constraints:
            base[family.senseless(*places)] = -np.inf
        cells = np.flatnonzero(
            (base == 0) & ~(family.silent(*places) if family.silent else np.False_)
        )
        factors = factors[cells]
        states = [
            task.starts[variables[factors]] + of_axis[cells]
            for (task, variables), of_axis in zip(axes, places, strict=True)
        ]
        if family.gate:
            of_cells = tasks[0].compared(*states)
        else:
            described = (task.described(at) for task, at in zip(tasks, states, strict=True))
            of_cells = {name: column for columns in described for name, column in columns.items()}
        view = self.pairs if family.gate else self.pairs.mentions
        return Tables(base, (FeatureBlock(family.name, cells, view, seen[factors], of_cells),))
