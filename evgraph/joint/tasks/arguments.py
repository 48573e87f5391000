"""Who, whom, where and when: `agent_{i}` and the like are none, or one of a few spans.

A candidate has a variable for each role that some span may fill.
"""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from evgraph.arrays import Flags, Floats, Hashes, Ints
from evgraph.document import Argument, Mention
from evgraph.joint.candidates.evidence import Evidence
from evgraph.joint.candidates.fillers import Fillers, find_fillers
from evgraph.joint.features.blocks import FeatureBlock, Tables
from evgraph.joint.features.columns import NONE, Column, bins, labels
from evgraph.joint.features.meanings import COMPARISONS, Meanings
from evgraph.joint.settings import ARGUMENTS
from evgraph.joint.tasks.alignment import Alignment
from evgraph.joint.tasks.task import Family, Task

_OF_SPANS = ("head.lemma", "head.entity", "head.dep", "head.tag", "head.category")
_DATELINE = re.compile(r"[A-Z]{2}[^\n]{0,40}?(?: -+ | ?[–—] ?)(?=[A-Z0-9])")
_ODDS = (-4, -2, -1, 0, 1, 2, 4)


class Arguments(Task):
    name = loss_table = ARGUMENTS
    letter, attribute, reads_labels, needs_encoder = "g", "role", True, True
    errors = ("false_argument", "missed_argument", "wrong_argument")
    families = (
        Family(
            "subtype_arguments",
            ("subtype", name),
            silent=lambda kind, filler: (kind == 0) | (filler == 0),
        ),
        Family(
            "arguments_antecedent",
            (name, name),
            gate="antecedent",
            silent=lambda earlier, later: (earlier == 0) | (later == 0),
        ),
    )

    @classmethod
    def template_kinds(cls, of_candidates: set[str], of_pairs: set[str]) -> dict[str, set[str]]:
        return {cls.name: of_candidates | cls.state_attributes()}

    @classmethod
    def state_attributes(cls) -> set[str]:
        of_fillers = ("path", "distance", "marker", "odds", *_OF_SPANS)
        return {"role", *(f"filler.{name}" for name in of_fillers)}

    @classmethod
    def compared_attributes(cls) -> set[str]:
        return {"role", *(f"fillers.{name}" for name in COMPARISONS)}

    @classmethod
    def labels_of(cls, mention: Mention) -> Sequence[str]:
        return [argument.role for argument in mention.arguments or []]

    @cached_property
    def fillers(self) -> Fillers:
        """They are the states other than none, in order."""
        return find_fillers(self.candidates, self.labels, self.evidence.arguments)

    @cached_property
    def variables(self) -> tuple[Ints, Ints]:
        keys = np.unique(self.fillers.rows * len(self.labels) + self.fillers.roles)
        rows, roles = np.divmod(keys, len(self.labels))
        return rows, roles

    @property
    def parts(self) -> Sequence[str]:
        return self.labels

    def name_variables(self) -> list[str]:
        rows, roles = self.variables
        return [f"{self.labels[role]}_{row}" for row, role in zip(rows, roles, strict=True)]

    def name_states(self) -> list[list[str]]:
        fillers, text = self.fillers, self.candidates.spans.passage.text
        states: dict[tuple[int, int], list[str]] = {}
        keys = zip(fillers.rows.tolist(), fillers.roles.tolist(), strict=True)
        for key, (start, end) in zip(keys, fillers.offsets, strict=True):
            names, words = states.setdefault(key, ["none"]), " ".join(text[start:end].split())
            names.append(f"{words} ({start}-{end})" if words in names else words)
        return list(states.values())

    def values(self) -> Hashes:
        strings = self.candidates.spans.syntax.parse.vocab.strings
        ids = np.array(list(map(strings.add, self.labels)), np.uint64)
        return np.where(self.places > 0, ids[self.variables[1][self.of_states]], NONE)

    def described(self, states: Ints) -> dict[str, Column]:
        at = self._filler_of[states]
        columns = {f"filler.{name}": column[at] for name, column in self._columns.items()}
        return super().described(states) | columns

    def compared(self, earlier: Ints, later: Ints) -> dict[str, Column]:
        columns = self._meanings.compared(self._filler_of[earlier], self._filler_of[later])
        return super().described(later) | {f"fillers.{name}": at for name, at in columns.items()}

    def compared_in_words(self, earlier: int, later: int) -> str | None:
        if not (self.places[earlier] and self.places[later]):
            return None
        role = self.labels[self.variables[1][self.of_states[later]]]
        return self._meanings.in_words(self._filler_of[earlier], self._filler_of[later], role)

    def tables(self) -> Tables:
        fillers, cells, encoding = (
            self.fillers,
            np.flatnonzero(self.places),
            self.candidates.encoding,
        )
        assert encoding
        block = FeatureBlock(
            self.name, cells, self.pairs.mentions, fillers.rows, self.described(cells)
        )
        dense = encoding.of_arguments(
            cells, fillers.rows, fillers.spans.head, fillers.roles, fillers.paths.buckets
        )
        return Tables(np.zeros(len(self.owners), np.float32), (block,), dense)

    def mistakes(self, gold: Alignment) -> dict[str, Flags]:
        fillers, is_right = self.fillers, np.zeros(len(self.owners), bool)
        for state, row, role, (start, end) in zip(
            np.flatnonzero(self.places), fillers.rows, fillers.roles, fillers.offsets, strict=True
        ):
            mention, name = gold.mentions[row], self.labels[role].casefold()
            is_right[state] = any(
                one.role.casefold() == name and one.start < end and start < one.end
                for one in (mention and mention.arguments) or []
            )
        known = [bool(mention and mention.arguments is not None) for mention in gold.mentions]
        wrong = np.array(known, bool)[self.owners] & ~is_right
        is_filled = np.isin(self.of_states, self.of_states[is_right])
        return {
            "missed_argument": wrong & (self.places == 0) & is_filled,
            "false_argument": wrong & (self.places > 0) & ~is_filled,
            "wrong_argument": wrong & (self.places > 0) & is_filled,
        }

    def forbidden(self, evidence: Evidence) -> Flags:
        """A role that the user filled has that span for its only other state."""
        forbidden = np.zeros(len(self.owners), bool)
        for row, by_role in self.evidence.arguments.items():
            stated = set(map(str.casefold, by_role))
            for role, variable in self.variables_of(row).items():
                forbidden[self.starts[variable]] = role.casefold() in stated
        return forbidden

    def annotate(self, mention: Mention, row: int, beliefs: Floats) -> None:
        arguments, text = list(mention.arguments or []), self.candidates.spans.passage.text
        brought = {argument.role.casefold() for argument in arguments}
        for role, variable in self.variables_of(row).items():
            states = self.states_of(variable)
            best = states.start + int(beliefs[states].argmax())
            if best == states.start or role.casefold() in brought:
                continue
            filler = int(self._filler_of[best])
            start, end = self.fillers.offsets[filler]
            dateline = _DATELINE.match(text, start, end)
            if dateline and row not in self.evidence.arguments:  # the parser takes it for a name
                start = dateline.end()
            value = self._meanings.value(filler, mention.attributes.get("status"))
            if self._meanings.is_sound(filler) or beliefs[best] == 1:
                probability = round(float(beliefs[best]), 4)
                arguments.append(Argument(role, start, end, text[start:end], value, probability))
        mention.arguments = arguments

    @cached_property
    def _filler_of(self) -> Ints:
        """`[state]`. For none it means nothing."""
        return np.cumsum(self.places > 0) - 1

    @cached_property
    def _columns(self) -> dict[str, Column]:
        spans, paths = self.fillers.spans, self.fillers.paths
        return {name: spans[name] for name in _OF_SPANS} | {
            "path": paths.arcs,
            "distance": paths.distance,
            "marker": labels(paths.marker),
            "odds": bins(self.fillers.odds, _ODDS),
        }

    @cached_property
    def _meanings(self) -> Meanings:
        is_time = np.array([role.casefold().startswith("time") for role in self.labels])
        fillers, encoding = self.fillers, self.candidates.encoding
        assert encoding
        return Meanings(
            fillers.spans, fillers.paths.triggers, is_time[fillers.roles], encoding.word_vectors
        )


TASK = Arguments
