"""Which earlier candidate names the same event: `c{i}` is new, or `m{k}` for candidate k."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from evgraph.arrays import Flags, Floats, Hashes, Ints
from evgraph.joint.candidates.antecedents import link_penalties
from evgraph.joint.candidates.evidence import Evidence
from evgraph.joint.features.blocks import FeatureBlock, Tables
from evgraph.joint.features.columns import number_ids
from evgraph.joint.tasks.alignment import Alignment
from evgraph.joint.tasks.task import Family, Task


class Antecedent(Task):
    name, letter, attribute = "antecedent", "c", "linked"
    loss_table, errors = "coreference", ("false_anaphor", "false_new", "wrong_link")
    families = (
        Family(
            "subtype_antecedent",
            ("subtype", "subtype"),
            gate="antecedent",
            senseless=lambda earlier, later: (earlier == 0) | (later == 0),
        ),
        Family(
            "anaphoricity_antecedent",
            ("anaphoricity", "antecedent"),
            senseless=lambda anaphoric, antecedent: (anaphoric == 1) != (antecedent > 0),
            share=1 / 2,
        ),
    )
    base_name = "the cost of distance and repetition"
    messages = {
        "subtype_antecedent": "their types, and whether both are events",
        "anaphoricity_antecedent": "whether it refers back at all",
    }

    @classmethod
    def template_kinds(cls, of_candidates: set[str], of_pairs: set[str]) -> dict[str, set[str]]:
        return {"new": of_candidates, "link": of_pairs}

    @cached_property
    def links(self) -> Ints:
        """The state of each pair."""
        return np.flatnonzero(self.places)

    def name_states(self) -> list[list[str]]:
        names = [f"m{row}" for row in range(len(self.candidates))]
        return [["new", *(names[row] for row in rows)] for rows in self._antecedents]

    def values(self) -> Hashes:
        return number_ids(self.places > 0)

    def tables(self) -> Tables:
        candidates, pairs = self.candidates, self.pairs
        base = np.zeros(len(self.owners), np.float32)
        base[self.links] = -link_penalties(pairs, self.recipe.antecedents)
        blocks = (
            FeatureBlock("new", self.starts, pairs.mentions, np.arange(len(candidates))),
            FeatureBlock("link", self.links, pairs, np.arange(len(pairs))),
        )
        if not candidates.encoding:
            return Tables(base, blocks)
        dense = candidates.encoding.of_links(
            self.links, pairs.earlier, pairs.later, candidates.given
        )
        return Tables(base, blocks, dense)

    def mistakes(self, gold: Alignment) -> dict[str, Flags]:
        wrong, anaphoric = self._at_links(~gold.allowed_links), gold.anaphoric[self.owners]
        return {
            "false_new": (self.places == 0) & gold.reachable[self.owners],
            "false_anaphor": wrong & ~anaphoric,
            "wrong_link": wrong & anaphoric,
        }

    def forbidden(self, evidence: Evidence) -> Flags:
        has_link = np.isin(self.owners, [later for _, later in evidence.links])
        return self._among(evidence.non_links) | (has_link & ~self._among(evidence.links))

    def for_decoder(self, beliefs: Floats) -> dict[str, list[Any]]:
        of_links = iter(beliefs[self.links].tolist())
        fields: dict[str, list[Any]] = {
            "antecedents": [{row: next(of_links) for row in rows} for rows in self._antecedents]
        }
        if encoding := self.candidates.encoding:
            rows = range(len(self.candidates))
            fields["likeness"] = [partial(encoding.mean_link_score, row) for row in rows]
        return fields

    @cached_property
    def _antecedents(self) -> list[list[int]]:
        earlier, ends = self.pairs.earlier.tolist(), self.pairs.counts.cumsum().tolist()
        return [earlier[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def _among(self, wanted: list[tuple[int, int]]) -> Flags:
        count = len(self.candidates)
        numbers = [earlier * count + later for earlier, later in wanted]
        return self._at_links(np.isin(self.pairs.earlier * count + self.pairs.later, numbers))

    def _at_links(self, of_pairs: Flags) -> Flags:
        of_states = np.zeros(len(self.owners), bool)
        of_states[self.links] = of_pairs
        return of_states


TASK = Antecedent
