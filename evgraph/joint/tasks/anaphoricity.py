"""Whether a candidate's event has been mentioned before: `a{i}` is new or anaphoric."""

from typing import Any

import numpy as np

from evgraph.arrays import Flags, Floats, Hashes
from evgraph.joint.features.blocks import FeatureBlock, Tables
from evgraph.joint.features.columns import number_ids
from evgraph.joint.tasks.alignment import Alignment
from evgraph.joint.tasks.task import Family, Task


class Anaphoricity(Task):
    name, letter, attribute = "anaphoricity", "a", "anaphoric"
    loss_table, errors = "anaphoricity", ("false_anaphor", "false_new")
    families = (
        Family(
            "subtype_anaphoricity",
            ("subtype", "anaphoricity"),
            senseless=lambda subtype, anaphoric: (subtype == 0) & (anaphoric == 1),
            share=1 / 8,
        ),
    )

    @classmethod
    def template_kinds(cls, of_candidates: set[str], of_pairs: set[str]) -> dict[str, set[str]]:
        return {"anaphoricity": of_candidates}

    def name_states(self) -> list[list[str]]:
        return [["new", "anaphoric"]] * len(self.candidates)

    def values(self) -> Hashes:
        return number_ids(self.places)

    def tables(self) -> Tables:
        rows = np.arange(len(self.candidates))
        block = FeatureBlock("anaphoricity", self.starts + 1, self.pairs.mentions, rows)
        return Tables(np.zeros(len(self.owners), np.float32), (block,))

    def mistakes(self, gold: Alignment) -> dict[str, Flags]:
        return {
            "false_new": (self.places == 0) & gold.reachable[self.owners],
            "false_anaphor": (self.places == 1) & ~gold.may_be_anaphoric[self.owners],
        }

    def for_decoder(self, beliefs: Floats) -> dict[str, list[Any]]:
        return {"anaphoric": beliefs[self.starts + 1].tolist()}


TASK = Anaphoricity
