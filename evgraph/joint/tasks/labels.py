"""The base of tasks that give each mention one more label, among its `attributes`."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from evgraph.arrays import Flags, Floats, Hashes, Ints
from evgraph.document import Mention
from evgraph.joint.candidates.evidence import Evidence
from evgraph.joint.features.blocks import FeatureBlock, Tables
from evgraph.joint.features.columns import labels
from evgraph.joint.tasks.alignment import Alignment
from evgraph.joint.tasks.task import Family, Task

_FURTHEST_BEHIND = 5.0  # in the encoder's log-odds, from the best label to one that is kept


class LabelTask(Task):
    """The label that a candidate has if it is an event. `attribute` is also the labels' key."""

    errors, reads_labels = ("wrong_label",), True

    @classmethod
    def template_kinds(cls, of_candidates: set[str], of_pairs: set[str]) -> dict[str, set[str]]:
        return {cls.name: of_candidates | {cls.attribute}}

    @classmethod
    def labels_of(cls, mention: Mention) -> Sequence[str]:
        return [label] if (label := mention.attributes.get(cls.attribute)) else []

    @cached_property
    def choices(self) -> Ints:
        """`[state]`, the number of its label."""
        return np.nonzero(self._domains)[1]

    def name_states(self) -> list[list[str]]:
        states: list[list[str]] = [[] for _ in self._domains]
        for row, number in np.argwhere(self._domains).tolist():
            states[row].append(self.labels[number])
        return states

    def values(self) -> Hashes:
        strings = self.candidates.spans.syntax.parse.vocab.strings
        return np.array(list(map(strings.add, self.labels)), np.uint64)[self.choices]

    def tables(self) -> Tables:
        cells, dense = np.arange(len(self.owners)), None
        of_cells = {self.attribute: labels(self.values())}
        block = FeatureBlock(self.name, cells, self.pairs.mentions, self.owners, of_cells)
        if encoding := self.candidates.encoding:
            columns = encoding.label_columns[self.name].start + self.choices
            dense = encoding.of_labels(cells, self.owners, columns)
        return Tables(np.zeros(len(cells), np.float32), (block,), dense)

    def compared_in_words(self, earlier: int, later: int) -> str | None:
        one, other = (self.labels[self.choices[state]] for state in (earlier, later))
        if one == other:
            return f"same {self.attribute}: {one}"
        return f"different {self.attribute}: {one} and {other}"

    def mistakes(self, gold: Alignment) -> dict[str, Flags]:
        right = np.full(len(self.candidates), -1)
        for row, mention in enumerate(gold.mentions):
            for label in self.labels_of(mention) if mention else ():
                right[row] = self._numbers.get(label.casefold(), -1)
        return {"wrong_label": self._other_than(right)}

    def forbidden(self, evidence: Evidence) -> Flags:
        return self._other_than(self._stated)

    def annotate(self, mention: Mention, row: int, beliefs: Floats) -> None:
        weights = [self.recipe.inference.label_weights.get(one, 1) for one in self.states[row]]
        best = self.states[row][int((beliefs[self.states_of(row)] * weights).argmax())]
        mention.attributes = {self.attribute: best} | mention.attributes

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {label.casefold(): number for number, label in enumerate(self.labels)}

    @cached_property
    def _stated(self) -> Ints:
        """`[candidate]`, the number of the label that the user gave it, or -1."""
        stated = np.full(len(self.candidates), -1)
        for row, attributes in self.evidence.attributes.items():
            stated[row] = self._numbers.get(attributes.get(self.attribute, "").casefold(), -1)
        return stated

    @cached_property
    def _domains(self) -> Flags:
        """`[candidate, label]`, those that pruning left."""
        if not (encoding := self.candidates.encoding):
            return np.ones((len(self.candidates), len(self.labels)), bool)
        scores = encoding.heads.labels[:, encoding.label_columns[self.name]]
        is_likely = scores >= scores.max(axis=1, keepdims=True) - _FURTHEST_BEHIND
        return is_likely | (self._stated[:, None] == np.arange(len(self.labels)))

    def _other_than(self, numbers: Ints) -> Flags:
        """The states that differ from their candidate's label, where it has that one as a state."""
        is_right = self.choices == numbers[self.owners]
        return ~is_right & np.isin(self.owners, self.owners[is_right])


def label_families(task: str) -> tuple[Family, ...]:
    """Factors with the candidate's type, and between the labels of two linked candidates."""
    return (
        Family(f"subtype_{task}", ("subtype", task), silent=lambda kind, _: kind == 0, share=1 / 2),
        Family(f"{task}_antecedent", (task, task), gate="antecedent"),
    )
