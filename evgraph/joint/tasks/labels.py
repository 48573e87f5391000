"""The base of tasks that give each mention one more label, among its `attributes`."""

from collections.abc import Sequence

import numpy as np

from evgraph.arrays import Floats, Hashes
from evgraph.document import Document, Mention
from evgraph.joint.features.blocks import FeatureBlock, Tables
from evgraph.joint.features.columns import NONE, labels
from evgraph.joint.tasks.alignment import Alignment
from evgraph.joint.tasks.task import Mask, Task


class LabelTask(Task):
    """A variable is none, for no event, or one of the labels. `attribute` is also their key."""

    errors, reads_labels = ("wrong_label",), True

    @classmethod
    def template_kinds(cls, of_candidates: set[str], of_pairs: set[str]) -> dict[str, set[str]]:
        return {cls.name: of_candidates | {cls.attribute}}

    @classmethod
    def label_of(cls, mention: Mention) -> str | None:
        return mention.attributes.get(cls.attribute)

    @classmethod
    def figures(cls, gold: Sequence[Document], found: Sequence[Document]) -> dict[str, float]:
        right = []
        for wanted, output in zip(gold, found, strict=True):
            labels = {(one.start, one.end): cls.label_of(one) for one in wanted.mentions or []}
            for mention in output.mentions or []:
                if label := labels.get((mention.start, mention.end)):
                    right.append(label.casefold() == str(cls.label_of(mention)).casefold())
        return {f"{cls.name} accuracy": round(100 * float(np.mean(right)), 2)} if right else {}

    def name_states(self) -> list[list[str]]:
        none = "none" if "none" not in self.labels else "no event"
        return [[none, *self.labels]] * len(self.candidates)

    def values(self) -> Hashes:
        strings = self.candidates.spans.syntax.parse.vocab.strings
        return np.array([NONE, *map(strings.add, self.labels)], np.uint64)[self.places]

    def tables(self) -> Tables:
        cells = np.flatnonzero(self.places)
        of_cells = {self.attribute: labels(self.values()[cells])}
        block = FeatureBlock(self.name, cells, self.pairs.mentions, self.owners[cells], of_cells)
        return Tables(np.zeros(len(self.owners), np.float32), (block,))

    def mistakes(self, gold: Alignment) -> dict[str, Mask]:
        places = {label.casefold(): place for place, label in enumerate(self.labels, 1)}
        stated = (mention and self.label_of(mention) for mention in gold.mentions)
        right = np.array([places.get((label or "").casefold(), 0) for label in stated], int)
        # Whether it is an event at all is for the subtype to answer.
        known = (right[self.owners] > 0) & (self.places > 0)
        return {"wrong_label": known & (self.places != right[self.owners])}

    def annotate(self, mention: Mention, beliefs: Floats) -> None:
        best = {self.attribute: self.labels[int(beliefs[1:].argmax())]}
        mention.attributes = best | mention.attributes
