"""Whether an event is what its document is about: `p{i}`, for prominence, is main or minor."""

from collections.abc import Sequence

from evgraph.arrays import Floats
from evgraph.document import MAIN_SALIENCE, Mention
from evgraph.joint.tasks.labels import LabelTask, label_families


class Salience(LabelTask):
    name = attribute = loss_table = "salience"
    letter = "p"
    families = label_families(name)

    @classmethod
    def labels_of(cls, mention: Mention) -> Sequence[str]:
        return (
            []
            if mention.salience is None
            else ["main" if mention.salience >= MAIN_SALIENCE else "minor"]
        )

    def compared_in_words(self, earlier: int, later: int) -> str | None:
        one, other = (self.labels[self.choices[state]] for state in (earlier, later))
        return f"both are {one} events" if one == other else "only one is a main event"

    def annotate(self, mention: Mention, row: int, beliefs: Floats) -> None:
        if mention.salience is None:
            by_label = dict(zip(self.states[row], beliefs[self.states_of(row)], strict=True))
            mention.salience = round(float(by_label.get("main", 0)), 4)


TASK = Salience
