"""A joint model's recipe: its settings, checked against its tasks and completed by them."""

from collections.abc import Collection, Iterable
from typing import Self

from pydantic import model_validator

from evgraph.joint.candidates.pairs import candidate_attributes, pair_attributes
from evgraph.joint.features.spans import SPAN_ATTRIBUTES, SPAN_VECTORS
from evgraph.joint.features.templates import attributes_of
from evgraph.joint.settings import JointSettings
from evgraph.joint.tasks.catalogue import families_of, tasks_named
from evgraph.model.recipes import suggest

_PROPOSER_KINDS = ("word", "extent", "trait")


class JointRecipe(JointSettings):
    @model_validator(mode="after")
    def _check(self) -> Self:
        self._complete_loss()
        self._complete_features()
        for name, corpus in self.corpora.items():
            tasks = [task.name for task in tasks_named(self.tasks)]
            _require(corpus.tasks or (), tasks, f"corpora.{name}.tasks has no")
        if self.encoder.base and self.candidates.source != "proposer":
            raise ValueError('An encoder needs candidates.source = "proposer".')
        for task in tasks_named(self.tasks):
            if task.needs_encoder and not self.encoder.base:
                raise ValueError(f"The task {task.name!r} needs an encoder. Set encoder.base.")
        _require(self.proposer.vectors, SPAN_VECTORS, "proposer.vectors has no")
        return self

    def _complete_loss(self) -> None:
        tables = {task.loss_table: ("weight", *task.errors) for task in tasks_named(self.tasks)}
        given = [f"loss.{table}.{key}" for table, costs in self.loss.items() for key in costs]
        known = [f"loss.{table}.{key}" for table, keys in tables.items() for key in keys]
        _require(given, known, "unknown key")
        for table, keys in tables.items():
            self.loss[table] = dict.fromkeys(keys, 1.0) | self.loss.get(table, {})

    def _complete_features(self) -> None:
        known = self._attributes_by_kind()
        given, kinds = ([f"features.{kind}" for kind in table] for table in (self.features, known))
        _require(given, kinds, "unknown key")
        for kind, attributes in known.items():
            for template in self.features.setdefault(kind, []):
                for name in attributes_of(template):
                    if name not in attributes:
                        remedy = suggest(name, attributes)
                        if name.rpartition(".")[2] in self.proposer.traits and not self._traits:
                            remedy = 'Traits need candidates.source = "proposer".'
                        raise ValueError(f"features.{kind} has no attribute {name!r}. {remedy}")

    def _attributes_by_kind(self) -> dict[str, Collection[str]]:
        users = {f"user.{name}" for name in self.user_attributes}
        of_candidates = candidate_attributes(self._traits) | users
        of_pairs = pair_attributes(of_candidates, self._traits)
        known: dict[str, Collection[str]] = dict.fromkeys(_PROPOSER_KINDS, SPAN_ATTRIBUTES | users)
        tasks = {task.name: task for task in tasks_named(self.tasks)}
        for task in tasks.values():
            known |= task.template_kinds(of_candidates, of_pairs)
        for family in families_of(tasks.values()):
            _require(family.tasks, tasks, f"{family.name} needs the task")
            joined = [tasks[name] for name in family.tasks]
            if family.gate:
                known[family.name] = of_pairs | joined[0].compared_attributes()
            else:
                known[family.name] = of_candidates.union(
                    *(one.state_attributes() for one in joined)
                )
        return known

    @property
    def _traits(self) -> list[str]:
        return list(self.proposer.traits) if self.candidates.source == "proposer" else []


def _require(names: Iterable[str], known: Collection[str], complaint: str) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{complaint} {name!r}. {suggest(name, known)}")
