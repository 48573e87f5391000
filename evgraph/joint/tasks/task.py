"""What a task says of itself. docs/architecture.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from evgraph.arrays import Flags, Floats, Hashes, Ints
from evgraph.document import Mention
from evgraph.graph.ragged import row_and_place, row_starts
from evgraph.joint.candidates.evidence import Evidence
from evgraph.joint.candidates.pairs import AntecedentPairs
from evgraph.joint.features.blocks import Tables
from evgraph.joint.features.columns import Column, labels, numbers
from evgraph.joint.settings import JointSettings
from evgraph.joint.tasks.alignment import Alignment


@dataclass(frozen=True)
class Family:
    """Factors that join tasks. The recipe has their templates under `name`; with none they are off.

    Attributes:
        tasks: A factor joins each variable of the last to its candidate's in the others.
        gate: Instead there are factors for each link that this task may choose, which count only
            then. They join one task's variables of the earlier and the later candidate.
        senseless: From each variable's state in each cell, which cells hard constraints forbid.
        silent: Likewise, in which cells no feature fires.
        share: About how many cells it has, as a share of a graph's size class.
    """

    name: str
    tasks: tuple[str, ...]
    gate: str | None = None
    senseless: Callable[..., Flags] | None = None
    silent: Callable[..., Flags] | None = None
    share: float = 1.0


class Task(ABC):
    """One document's variables of one kind: by default, one for each candidate.

    Arrays over `[state]` have all those variables' states, end to end.

    Attributes:
        name: That of its file, its group of factors, and its row in a drawing.
        letter: Starts its variables' names.
        attribute: What templates call its state.
        loss_table, errors: Its table within the recipe's `[loss]`, and the costs there.
        families: The factors that join it to tasks listed before it.
        base_name, messages: How an explanation names its base, and what each group says to it,
            both in plain words.
        reads_labels, labels: Whether what it chooses among is read from the training data; that.
        of_states, owners, places: `[state]`, its variable, its candidate, and its place among
            the variable's states.
    """

    name: ClassVar[str]
    letter: ClassVar[str]
    attribute: ClassVar[str]
    loss_table: ClassVar[str]
    errors: ClassVar[tuple[str, ...]]
    families: ClassVar[tuple[Family, ...]] = ()
    reads_labels: ClassVar[bool] = False
    needs_encoder: ClassVar[bool] = False
    base_name: ClassVar[str] = "fixed costs"
    messages: ClassVar[Mapping[str, str]] = {}

    def __init__(
        self,
        pairs: AntecedentPairs,
        recipe: JointSettings,
        labels: Sequence[str],
        evidence: Evidence,
    ) -> None:
        self.candidates, self.pairs = pairs.candidates, pairs
        self.recipe, self.labels, self.evidence = recipe, labels, evidence
        self.sizes = np.array(list(map(len, self.states)), int)
        self.starts = row_starts(self.sizes)
        self.of_states, self.places = row_and_place(self.sizes)
        self.owners = self.variables[0][self.of_states]

    @classmethod
    @abstractmethod
    def template_kinds(cls, of_candidates: set[str], of_pairs: set[str]) -> dict[str, set[str]]:
        """Its lists within the recipe's `[features]`, and the attributes that each may name."""

    @classmethod
    def state_attributes(cls) -> set[str]:
        """The keys of `described`."""
        return {cls.attribute}

    @classmethod
    def compared_attributes(cls) -> set[str]:
        """The keys of `compared`."""
        return {f"{relation}.{cls.attribute}" for relation in ("earlier", "later", "same")}

    @classmethod
    def labels_of(cls, mention: Mention) -> Sequence[str]:
        """Those of the training data become `labels`."""
        return ()

    @property
    def parts(self) -> Sequence[str]:
        """What each of a candidate's variables is called, as in a row of a drawing."""
        return [self.name]

    @cached_property
    def variables(self) -> tuple[Ints, Ints]:
        """Each one's candidate and the number of its part, sorted by those."""
        return np.arange(len(self.candidates)), np.zeros(len(self.candidates), int)

    def variables_of(self, row: int) -> dict[str, int]:
        """A candidate's, by part."""
        rows, parts = self.variables
        numbers = range(*np.searchsorted(rows, [row, row + 1]).tolist())
        return {self.parts[parts[number]]: number for number in numbers}

    def name_variables(self) -> list[str]:
        return [f"{self.letter}{row}" for row in range(len(self.candidates))]

    @cached_property
    def states(self) -> list[list[str]]:
        return self.name_states()

    def states_of(self, variable: int) -> slice:
        return slice(self.starts[variable], self.starts[variable] + self.sizes[variable])

    @abstractmethod
    def name_states(self) -> list[list[str]]:
        """For each variable. A state that means "no" comes first."""

    @abstractmethod
    def values(self) -> Hashes:
        """`[state]`, the value of `attribute`."""

    def described(self, states: Ints) -> dict[str, Column]:
        """What a family's templates see of some states."""
        return {self.attribute: labels(self.values()[states])}

    def compared(self, earlier: Ints, later: Ints) -> dict[str, Column]:
        """What a gated family's templates see of pairs of states."""
        values = self.values()
        return {
            f"earlier.{self.attribute}": labels(values[earlier]),
            f"later.{self.attribute}": labels(values[later]),
            f"same.{self.attribute}": numbers(values[earlier] == values[later]),
        }

    def compared_in_words(self, earlier: int, later: int) -> str | None:
        """How two states compare, for the reasons of a link."""
        return None

    @abstractmethod
    def tables(self) -> Tables:
        """Of its unary factors, whose cells are its states."""

    def exclusions(self) -> dict[str, list[Ints]]:
        """By the name of a group, sets of candidates of which all but one must say "no"."""
        return {}

    @abstractmethod
    def mistakes(self, gold: Alignment) -> dict[str, Flags]:
        """For each of `errors`, the states that commit it. The others are summed over."""

    def forbidden(self, evidence: Evidence) -> Flags:
        """The states that a user's corrections rule out."""
        return np.zeros(len(self.owners), bool)

    def for_decoder(self, beliefs: Floats) -> dict[str, list[Any]]:
        """From `beliefs[state]`, some fields of each candidate's `CandidateMarginals`."""
        return {}

    def annotate(self, mention: Mention, row: int, beliefs: Floats) -> None:  # noqa: B027
        """Add to the mention on candidate `row` what `beliefs[state]` say."""
