"""From a document's candidates to its factor graph.

Candidate i has three variables. The first state of each means "no":

    t{i}  subtype       none, or one of its possible types
    a{i}  anaphoricity  new, anaphoric
    c{i}  antecedent    new, or m{k} for an earlier candidate k

A log-potential is a fixed base plus the weights of the features that fire in its cell.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Floats, Hashes, Ints
from evgraph.graph.factor_graph import FactorGraph
from evgraph.graph.inference.packing import PackedGraph
from evgraph.graph.ragged import row_and_place, row_starts, table_cells
from evgraph.joint.candidates.antecedents import find_antecedents, link_penalties
from evgraph.joint.candidates.evidence import Evidence
from evgraph.joint.candidates.pairs import LOG_ODDS, PERCENTAGES, Candidates, log_odds
from evgraph.joint.features.columns import NONE, Column, Rows, View, bins, labels, numbers
from evgraph.joint.features.dense import Dense
from evgraph.joint.features.table import KeyTable
from evgraph.joint.recipe import JointRecipe

TASKS = ("subtype", "anaphoricity", "antecedent")
"""The unary groups. End to end, their cells are the graph's states."""
CROSS_TASK = ("subtype_antecedent", "anaphoricity_antecedent", "subtype_anaphoricity")

_BLOCK = 32768  # cells whose features are held at once

_SHARES = {
    "variables": 1 / 2,
    "overlap": 1 / 8,
    "subtype_anaphoricity": 1 / 8,
    "anaphoricity_antecedent": 1 / 2,
    "subtype_antecedent": 1.0,
}
"""Fixed proportions, so that all documents' graphs differ only in their size class."""


@dataclass(frozen=True)
class FeatureBlock:
    """The cells of a group in which one kind of template fires, and the row that each sees."""

    kind: str
    cells: Ints
    base: View
    rows: Ints
    own: dict[str, Column] = field(default_factory=dict)

    def blocks(self) -> Iterator[tuple[Ints, View]]:
        for start in range(0, len(self.cells), _BLOCK):
            part = np.arange(start, min(start + _BLOCK, len(self.cells)))
            yield self.cells[part], self.view(part)

    def view(self, places: Ints) -> View:
        own = {name: column[places] for name, column in self.own.items()}
        return Rows(self.base, self.rows[places], own)


@dataclass(frozen=True)
class Group:
    """A group of factors: their variables, the base of their cells, and where features fire."""

    scopes: Ints
    base: Floats
    firings: tuple[FeatureBlock, ...]
    dense: Dense | None = None


class DocumentGraph:
    """The variables and factors of one document, ready to be given weights."""

    def __init__(
        self,
        candidates: Candidates,
        recipe: JointRecipe,
        types: tuple[str, ...],
        evidence: Evidence | None = None,
    ) -> None:
        self.candidates, self.recipe, self.types = candidates, recipe, types
        self.evidence = evidence or Evidence()
        self.pairs = pairs = find_antecedents(candidates, recipe.antecedents, self.evidence.links)
        count = len(self.candidates)
        self._t, self._a, self._c = np.arange(3 * count).reshape(3, count)
        self._sizes = np.concatenate(
            [1 + self.candidates.domains.sum(axis=1), np.full(count, 2), 1 + pairs.counts]
        )
        self.state_count = int(self._sizes.sum())

        # Where each state lies among all the graph's states.
        starts = row_starts(self._sizes)
        self.none_states, self.new_states = starts[self._t], starts[self._c]
        self.anaphoric_states = starts[self._a] + 1
        self.link_states = self.new_states[pairs.later] + 1 + pairs.places
        self.type_owners, self.type_numbers = np.nonzero(self.candidates.domains)
        self.type_states = np.arange(len(self.type_owners)) + self.type_owners + 1

    @cached_property
    def groups(self) -> dict[str, Group]:
        """The groups that have tables, in the order of inference. No templates means no group."""
        makers = self._subtype_antecedent, self._anaphoricity_antecedent, self._subtype_anaphoricity
        cross_task = zip(CROSS_TASK, makers, strict=True)
        used = {name: make() for name, make in cross_task if self.recipe.templates[name]}
        return self._unary() | used

    @cached_property
    def exclusive_sets(self) -> list[Ints]:
        """Sets of candidates of which at most one is a trigger."""
        if self.candidates.given or not self.recipe.candidates.exclude_overlaps:
            return []
        sets = overlapping_sets(self.candidates.spans.first, self.candidates.spans.last)
        stated = set(self.evidence.events)  # a user may state events that overlap
        return [rows for rows in sets if len(stated.intersection(rows.tolist())) < 2]

    def forbidden(self, *, links: bool = True) -> NDArray[np.bool_]:
        """`[state]`, what the evidence rules out, with or without its stated `links`."""
        evidence, pairs = self.evidence, self.pairs
        forbidden = np.zeros(self.state_count, bool)
        forbidden[self.none_states[evidence.events]] = True
        forbidden[self.type_states] = np.isin(self.type_owners, evidence.non_events)
        count = len(self.candidates)
        numbers = pairs.earlier * count + pairs.later
        apart = [earlier * count + later for earlier, later in evidence.non_links]
        forbidden[self.link_states] = np.isin(numbers, apart)
        if links and evidence.links:
            earlier, later = np.transpose(evidence.links)
            forbidden[self.new_states[later]] = True
            others = np.isin(pairs.later, later) & ~np.isin(numbers, earlier * count + later)
            forbidden[self.link_states[others]] = True
        return forbidden

    def clamped(self, potentials: dict[str, Floats], *, links: bool = True) -> dict[str, Floats]:
        """The log-potentials, with -inf in the unary cells that the evidence rules out."""
        if not (self.evidence.events or self.evidence.non_events):
            return potentials
        ends = np.cumsum([len(potentials[name]) for name in TASKS])
        masks = np.split(self.forbidden(links=links), ends[:-1])
        return potentials | {
            name: np.where(mask, np.float32(-np.inf), potentials[name])
            for name, mask in zip(TASKS, masks, strict=True)
        }

    def log_potentials(self, weights: KeyTable) -> dict[str, Floats]:
        potentials = {name: group.base.copy() for name, group in self.groups.items()}
        for name, cells, keys in self.features():
            potentials[name][cells] += weights[keys].sum(axis=1)
        for name, group in self.groups.items():
            if group.dense:
                potentials[name][group.dense.cells] += group.dense.scores(weights)
        return potentials

    def features(self) -> Iterator[tuple[str, Ints, Hashes]]:
        """A group's name, some of its cells, and `[cell, feature]`, the keys that fire there."""
        for name, group in self.groups.items():
            for firing in group.firings:
                for cells, view in firing.blocks():
                    yield name, cells, self.recipe.templates[firing.kind].keys(view)

    def graph(self, log_potentials: Mapping[str, Floats]) -> FactorGraph:
        graph = FactorGraph()
        self._add_variables(graph)
        if self.recipe.candidates.exclude_overlaps:
            graph.add_at_most_ones([self._t[rows] for rows in self.exclusive_sets], group="overlap")
        for name, group in self.groups.items():
            if name == "subtype_antecedent":
                selectors, states = self._c[self.pairs.later], 1 + self.pairs.places
                graph.add_gated_factors(
                    selectors, states, group.scopes, log_potentials[name], group=name
                )
            else:
                graph.add_factors(group.scopes, log_potentials[name], group=name)
        return graph

    @staticmethod
    def pack(graph: FactorGraph) -> PackedGraph:
        return graph.pack(_SHARES)

    def _add_variables(self, graph: FactorGraph) -> None:
        rows = range(len(self.candidates))
        none = "none" if "none" not in self.types else "no event"
        types, antecedents = [[none] for _ in rows], [["new"] for _ in rows]
        for owner, number in zip(
            self.type_owners.tolist(), self.type_numbers.tolist(), strict=True
        ):
            types[owner].append(self.types[number])
        for earlier, later in zip(
            self.pairs.earlier.tolist(), self.pairs.later.tolist(), strict=True
        ):
            antecedents[later].append(f"m{earlier}")
        graph.add_variables([f"t{row}" for row in rows], types)
        graph.add_variables([f"a{row}" for row in rows], ["new", "anaphoric"])
        graph.add_variables([f"c{row}" for row in rows], antecedents)

    def _unary(self) -> dict[str, Group]:
        candidates, mentions = self.candidates, self.pairs.mentions
        rows = np.arange(len(candidates))
        priors = candidates.priors[self.type_owners, self.type_numbers]
        totals = candidates.expected_before[-1]
        of_type = {
            "type": labels(candidates.type_ids[self.type_numbers]),
            "type_prior": bins(log_odds(priors), LOG_ODDS),
            "type_share": bins(100 * totals[self.type_numbers] / totals.sum(), PERCENTAGES),
        }
        subtype = np.zeros(self._sizes[self._t].sum(), np.float32)
        if self.recipe.candidates.source == "proposer":
            subtype[self.type_states] = np.log(priors + 1e-6)
            subtype[self.none_states] = np.log(np.maximum(1 - candidates.priors.sum(axis=1), 1e-3))
            subtype *= self.recipe.proposer.weight
        if candidates.given:
            subtype[self.none_states] = -np.inf
        before = len(subtype) + 2 * len(rows)
        antecedent = np.zeros(self.state_count - before, np.float32)
        antecedent[self.link_states - before] = -link_penalties(self.pairs, self.recipe.antecedents)
        return {
            "subtype": Group(
                self._t[:, None],
                subtype,
                (FeatureBlock("subtype", self.type_states, mentions, self.type_owners, of_type),),
            ),
            "anaphoricity": Group(
                self._a[:, None],
                np.zeros(2 * len(rows), np.float32),
                (FeatureBlock("anaphoricity", 2 * rows + 1, mentions, rows),),
            ),
            "antecedent": Group(
                self._c[:, None],
                antecedent,
                (
                    FeatureBlock("new", self.new_states - before, mentions, rows),
                    FeatureBlock(
                        "link", self.link_states - before, self.pairs, np.arange(len(self.pairs))
                    ),
                ),
                self._encoded_links(self.link_states - before),
            ),
        }

    def _encoded_links(self, cells: Ints) -> Dense | None:
        candidates, pairs = self.candidates, self.pairs
        if not candidates.encoding:
            return None
        features = candidates.encoding.link_features(pairs.earlier, pairs.later, candidates.given)
        return Dense.of("link", cells, features)

    def _subtype_anaphoricity(self) -> Group:
        scopes = np.column_stack([self._t, self._a])
        row, (subtype, anaphoric) = table_cells(self._sizes[scopes])
        own = {"type": labels(self._type_at(row, subtype)), "anaphoric": numbers(anaphoric)}
        clash = (subtype == 0) & (anaphoric == 1)
        return self._cross_task(
            "subtype_anaphoricity", scopes, clash, self.pairs.mentions, row, own
        )

    def _anaphoricity_antecedent(self) -> Group:
        scopes = np.column_stack([self._a, self._c])
        row, (anaphoric, antecedent) = table_cells(self._sizes[scopes])
        own = {"anaphoric": numbers(anaphoric), "linked": numbers(antecedent > 0)}
        clash = (anaphoric == 1) != (antecedent > 0)
        return self._cross_task(
            "anaphoricity_antecedent", scopes, clash, self.pairs.mentions, row, own
        )

    def _subtype_antecedent(self) -> Group:
        pairs = self.pairs
        scopes = np.column_stack([self._t[pairs.earlier], self._t[pairs.later]])
        pair, (first, second) = table_cells(self._sizes[scopes])
        earlier = self._type_at(pairs.earlier[pair], first)
        later = self._type_at(pairs.later[pair], second)
        own = {
            "earlier.type": labels(earlier),
            "later.type": labels(later),
            "same.type": numbers(earlier == later),
        }
        clash = (first == 0) | (second == 0)
        return self._cross_task("subtype_antecedent", scopes, clash, pairs, pair, own)

    def _cross_task(
        self,
        kind: str,
        scopes: Ints,
        clash: np.ndarray,
        base: View,
        rows: Ints,
        own: dict[str, Column],
    ) -> Group:
        """`clash` marks the cells that make no sense, which hard constraints forbid."""
        forbidden = clash & self.recipe.inference.hard_constraints
        cells = np.flatnonzero(~forbidden)
        own = {name: column[cells] for name, column in own.items()}
        firing = FeatureBlock(kind, cells, base, rows[cells], own)
        return Group(scopes, np.where(forbidden, -np.inf, 0).astype(np.float32), (firing,))

    def _type_at(self, candidate: Ints, state: Ints) -> Hashes:
        ids = np.full(self._sizes[self._t].sum(), NONE)
        ids[self.type_states] = self.candidates.type_ids[self.type_numbers]
        return ids[self.none_states[candidate] + state]


def overlapping_sets(first: Ints, last: Ints) -> list[Ints]:
    """The largest sets of spans that share a token. The spans are sorted by `first`."""
    span, place = row_and_place(last - first + 1)
    token = first[span] + place
    order = np.argsort(token, kind="stable")
    # A set is largest at a token where a span ends, if any has begun since the previous end.
    ends = np.unique(last)
    ends = ends[np.diff(np.searchsorted(first, ends, "right"), prepend=0) > 0]
    bounds = np.searchsorted(token[order], np.column_stack([ends, ends + 1])).tolist()
    return [span[order[start:end]] for start, end in bounds if end - start > 1]
