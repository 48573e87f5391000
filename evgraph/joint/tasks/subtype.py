"""Whether a candidate is a trigger, and of which type: `t{i}` is none, or one of its types."""

from functools import cached_property
from typing import Any

import numpy as np

from evgraph.arrays import Flags, Floats, Hashes, Ints
from evgraph.graph.ragged import row_and_place
from evgraph.joint.candidates.evidence import Evidence
from evgraph.joint.candidates.pairs import LOG_ODDS, PERCENTAGES, log_odds
from evgraph.joint.features import columns
from evgraph.joint.features.blocks import FeatureBlock, Tables
from evgraph.joint.features.columns import NONE, bins, labels
from evgraph.joint.features.cues import type_keys
from evgraph.joint.tasks.alignment import Alignment
from evgraph.joint.tasks.task import Task


class Subtype(Task):
    name, letter, attribute = "subtype", "t", "type"
    loss_table, errors = "trigger", ("false_trigger", "missed_trigger", "wrong_type")
    base_name = "its boundaries, rival types, and the base rate"
    messages = {
        "overlap": "other spans that overlap it",
        "subtype_antecedent": "its links to other mentions",
        "subtype_anaphoricity": "its other labels, and whether it refers back",
    }

    @classmethod
    def template_kinds(cls, of_candidates: set[str], of_pairs: set[str]) -> dict[str, set[str]]:
        return {"subtype": of_candidates | {"type", "type_prior", "type_share", "type_cued"}}

    @cached_property
    def choices(self) -> Ints:
        """`[state]`: 0 for none, or 1 + the number of its type."""
        return np.nonzero(possible_states(self.candidates.domains))[1]

    def name_states(self) -> list[list[str]]:
        none = "none" if "none" not in self.labels else "no event"
        states = [[none] for _ in range(len(self.candidates))]
        for row, number in np.argwhere(self.candidates.domains).tolist():
            states[row].append(self.labels[number])
        return states

    def values(self) -> Hashes:
        return np.append(NONE, self.candidates.type_ids)[self.choices]

    def tables(self) -> Tables:
        candidates, cells = self.candidates, np.flatnonzero(self.places)
        rows, numbers = self.owners[cells], self.choices[cells] - 1
        totals = candidates.expected_before[-1]
        of_cells = {
            "type": labels(candidates.type_ids[numbers]),
            "type_prior": bins(log_odds(candidates.priors[rows, numbers]), LOG_ODDS),
            "type_share": bins(100 * totals[numbers] / totals.sum(), PERCENTAGES),
        }
        cues = candidates.spans.syntax.cues[candidates.spans.head[rows]]
        is_cued = (cues == type_keys(self.labels)[numbers, None]).any(axis=1)
        # 1 if its head word suggests the type, -1 if only others, and 0 if none.
        of_cells["type_cued"] = columns.numbers(2 * is_cued - cues.any(axis=1))
        base = np.zeros(len(self.owners), np.float32)
        if self.recipe.candidates.source == "proposer":
            base[:] = log_priors(candidates.priors)[self.owners, self.choices]
            base *= self.recipe.proposer.weight
        if candidates.given:
            base[self.starts] = -np.inf
        return Tables(base, (FeatureBlock("subtype", cells, self.pairs.mentions, rows, of_cells),))

    def exclusions(self) -> dict[str, list[Ints]]:
        if not self.recipe.candidates.exclude_overlaps:
            return {}
        spans = self.candidates.spans
        return {
            "overlap": [] if self.candidates.given else overlapping_sets(spans.first, spans.last)
        }

    def mistakes(self, gold: Alignment) -> dict[str, Flags]:
        is_none, is_trigger = self.places == 0, gold.is_trigger[self.owners]
        wrong = ~is_none & ~gold.types[self.owners, self.choices - 1]
        return {
            "missed_trigger": is_none & is_trigger & ~gold.contested[self.owners],
            "false_trigger": wrong & ~is_trigger,
            "wrong_type": wrong & is_trigger,
        }

    def forbidden(self, evidence: Evidence) -> Flags:
        stated = np.isin(self.owners, list(evidence.events))
        return np.where(self.places == 0, stated, np.isin(self.owners, evidence.non_events))

    def for_decoder(self, beliefs: Floats) -> dict[str, list[Any]]:
        table = np.full((len(self.candidates), 1 + len(self.labels)), -1.0)
        table[self.owners, self.choices] = beliefs
        return {
            "type": [self.labels[best] for best in table[:, 1:].argmax(axis=1).tolist()],
            "probability": np.clip(1 - beliefs[self.starts], 0, 1).tolist(),
            "type_probability": table[:, 1:].max(axis=1).tolist(),
        }


def possible_states(domains: Flags) -> Flags:
    """`[candidate, 1 + type]`: none, and the types that pruning left."""
    return np.column_stack([np.ones(len(domains), bool), domains])


def log_priors(priors: Any) -> Any:
    """`[candidate, 1 + type]`, the proposer's say on none and on each type. In NumPy or JAX."""
    xp = priors.__array_namespace__()
    none = xp.maximum(1 - priors.sum(axis=1, keepdims=True), 1e-3)
    return xp.log(xp.concat([none, priors + 1e-6], axis=1))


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


TASK = Subtype
