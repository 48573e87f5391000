"""What a task says of itself. docs/architecture.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Floats, Hashes, Ints
from evgraph.document import Document, Mention
from evgraph.graph.ragged import row_and_place, row_starts
from evgraph.joint.candidates.evidence import Evidence
from evgraph.joint.candidates.pairs import AntecedentPairs
from evgraph.joint.features.blocks import Tables
from evgraph.joint.settings import JointSettings
from evgraph.joint.tasks.alignment import Alignment

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Family:
    """Factors that join tasks. The recipe has their templates under `name`; with none they are off.

    Attributes:
        tasks: A factor for each candidate joins its variables of these tasks.
        gate: Instead there is a factor for each link that this task may choose, and it counts
            only then. It joins one task's variables of the earlier and the later candidate.
        senseless: From each variable's state in each cell, which cells hard constraints forbid.
        share: About how many cells it has, as a share of a graph's size class.
    """

    name: str
    tasks: tuple[str, ...]
    gate: str | None = None
    senseless: Callable[..., Mask] | None = None
    share: float = 1.0

    def attributes(self, of_tasks: Sequence[str]) -> list[str]:
        """What templates call each variable's state and, with a gate, their being the same."""
        if self.gate:
            return [f"{relation}.{of_tasks[0]}" for relation in ("earlier", "later", "same")]
        return list(of_tasks)


class Task(ABC):
    """One document's variables of one kind: one for each candidate. The first state means "no".

    Arrays over `[state]` have all those variables' states, end to end.

    Attributes:
        name: That of its file, its group of factors, and its row in a drawing.
        letter: Starts its variables' names.
        attribute: What templates call its state.
        loss_table, errors: Its table within the recipe's `[loss]`, and the costs there.
        families: The factors that join it to tasks listed before it.
        base_name, messages: How an explanation names its base, and what each group says to it.
        reads_labels, labels: Whether what it chooses among is read from the training data; that.
        owners, places: `[state]`, its candidate, and its place among that one's states.
    """

    name: ClassVar[str]
    letter: ClassVar[str]
    attribute: ClassVar[str]
    loss_table: ClassVar[str]
    errors: ClassVar[tuple[str, ...]]
    families: ClassVar[tuple[Family, ...]] = ()
    reads_labels: ClassVar[bool] = False
    base_name: ClassVar[str] = "fixed costs"
    messages: ClassVar[Mapping[str, str]] = {}

    def __init__(
        self, pairs: AntecedentPairs, recipe: JointSettings, labels: Sequence[str]
    ) -> None:
        self.candidates, self.pairs = pairs.candidates, pairs
        self.recipe, self.labels = recipe, labels
        self.sizes = np.array(list(map(len, self.states)), int)
        self.starts = row_starts(self.sizes)
        self.owners, self.places = row_and_place(self.sizes)

    @classmethod
    @abstractmethod
    def template_kinds(cls, of_candidates: set[str], of_pairs: set[str]) -> dict[str, set[str]]:
        """Its lists within the recipe's `[features]`, and the attributes that each may name."""

    @classmethod
    def label_of(cls, mention: Mention) -> str | None:
        """A mention's label. Those of the training data become `labels`."""
        return None

    @classmethod
    def figures(cls, gold: Sequence[Document], found: Sequence[Document]) -> dict[str, float]:
        """What a card says of it, in percent, beyond the scores of mentions and chains."""
        return {}

    @cached_property
    def states(self) -> list[list[str]]:
        return self.name_states()

    @abstractmethod
    def name_states(self) -> list[list[str]]:
        """For each candidate."""

    @abstractmethod
    def values(self) -> Hashes:
        """`[state]`, the value of `attribute`."""

    @abstractmethod
    def tables(self) -> Tables:
        """Of its unary factors, whose cells are its states."""

    def exclusions(self) -> dict[str, list[Ints]]:
        """By the name of a group, sets of candidates of which all but one must say "no"."""
        return {}

    @abstractmethod
    def mistakes(self, gold: Alignment) -> dict[str, Mask]:
        """For each of `errors`, the states that commit it. The others are summed over."""

    def forbidden(self, evidence: Evidence) -> Mask:
        """The states that a user's corrections rule out."""
        return np.zeros(len(self.owners), bool)

    def for_decoder(self, beliefs: Floats) -> dict[str, list[Any]]:
        """From `beliefs[state]`, some fields of each candidate's `CandidateMarginals`."""
        return {}

    def annotate(self, mention: Mention, beliefs: Floats) -> None:  # noqa: B027
        """Add to a decoded mention what the beliefs of its variable say."""
