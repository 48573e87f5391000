"""The experiments behind Tables 2 and 3 of Lu and Ng (2017)."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.progress import Progress

from evgraph.arrays import Floats
from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.experiments.lu_ng_tables import ABLATIONS, SYSTEMS, TUNED, tables
from evgraph.formats import read, write
from evgraph.joint.decoding.decoder import Decoder
from evgraph.joint.decoding.marginals import Marginals
from evgraph.joint.features.spans import Passage
from evgraph.joint.features.table import KeyTable
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.scorers.examples import FeaturisedGraph
from evgraph.joint.tasks.catalogue import families_of, tasks_named
from evgraph.joint.training.epochs import Epoch, best_epoch, optimiser_of
from evgraph.joint.training.held_out import HeldOut
from evgraph.joint.training.training_set import TrainingSet
from evgraph.learn.checkpoints import Checkpoints
from evgraph.model.evaluation import blinded
from evgraph.model.progress import report
from evgraph.model.recipes import changed

_SEARCH: list[tuple[list[str], list[float]]] = [
    (["training.learning_rate"], [0.3]),  # the paper gives none
    (["loss.trigger.missed_trigger"], [3.0, 6.0]),
    (["loss.coreference.false_new", "loss.anaphoricity.false_new"], [3.0, 6.0]),
    (["loss.coreference.weight", "loss.anaphoricity.weight"], [0.5]),
    (["antecedents.sentence_distance"], [8, 50]),
]
"""Settings that move together, and the values that are tried beside the recipe's, in order."""
_SEARCH_EPOCHS = 3


class _Graphs(NamedTuple):
    table: KeyTable
    train: list[FeaturisedGraph]
    dev: HeldOut


class Experiment:
    """Graphs and features are built once, with every factor. Each system switches some off.

    Args:
        folder: Gets each system's output on `test`. A system that is there is not run again.
    """

    def __init__(
        self,
        recipe: JointRecipe,
        parts: tuple[list[Document], list[Document], list[Document]],
        folder: Path,
        seed: int,
        progress: Progress,
        checkpoints: Checkpoints,
    ) -> None:
        families = (family.name for family in families_of(tasks_named([])))
        if missing := [name for name in families if not recipe.features[name]]:
            raise EvgraphError(
                f"The recipe {recipe.name!r} has no features.{missing[0]}. The experiment switches "
                "factors off itself: give it a recipe with all three, such as lu-ng-2017."
            )
        if len(parts[1]) < 1 or len(parts[2]) < 2:
            raise EvgraphError("The experiment needs --dev documents, and two or more for --test.")
        self._recipe, self._folder, self._seed = recipe, folder, seed
        self._train, self._dev, self._test = parts
        self._progress, self._checkpoints = progress, checkpoints
        self._compiled: dict[int, _Graphs] = {}

    def run(self, *, ablations: bool) -> str:
        """The tables, as Markdown."""
        settings = self._search()
        recipe = changed(self._recipe, settings)
        for name, without in (SYSTEMS | (ABLATIONS if ablations else {})).items():
            if not self._path(name).is_file():
                self._run_system(name, without, recipe)
        names = [*SYSTEMS, "PIPELINE", *(ABLATIONS if ablations else ())]
        names += [name + TUNED for name in names[:3] if recipe.inference.decoding == "variables"]
        outputs = {name: list(read(self._path(name))) for name in names}
        return tables(self._gold, outputs, settings, typed=recipe.evaluation.typed)

    def _search(self) -> dict[str, Any]:
        """One pass over the settings, each judged by a short run of the joint model on dev."""
        epochs = {"training.epochs": min(self._recipe.training.epochs, _SEARCH_EPOCHS)}

        def trial(settings: Mapping[str, Any]) -> dict[str, np.ndarray]:
            recipe = changed(self._recipe, {**settings, **epochs})
            dev_score = self._fit(recipe, self._graphs(recipe), (), Checkpoints()).dev_score
            report(self._progress, f"search: {json.dumps(settings)}: {dev_score:.1f} on dev")
            return {"dev_score": np.array(dev_score)}

        def dev_score(settings: Mapping[str, Any]) -> float:
            name = "-".join(["search", *(str(settings.get(keys[0])) for keys, _ in _SEARCH)])
            return float(self._checkpoints.kept(name, partial(trial, settings))["dev_score"])

        best: dict[str, Any] = {}
        for keys, values in _SEARCH:
            best = max(
                [best, *(best | dict.fromkeys(keys, value) for value in values)], key=dev_score
            )
        return best

    def _run_system(self, name: str, without: Collection[str], recipe: JointRecipe) -> None:
        graphs = self._graphs(recipe)
        epoch = self._fit(recipe, graphs, without, self._checkpoints.part(name))
        report(self._progress, f"{name}: epoch {epoch.number}, {epoch.dev_score:.1f} on dev")
        test = self._held_out("test", recipe, graphs.table)
        marginals = test.marginals(epoch.weights, without)
        on_dev = graphs.dev.marginals(epoch.weights, without)
        decoders = {"": epoch.decoder}
        if epoch.decoder.by_variable and name in SYSTEMS:
            by_chains = replace(epoch.decoder, by_variable=False)
            decoders = {TUNED: graphs.dev.tuned(on_dev, by_chains).decoder} | decoders
        if name == "INDEP":
            found = {
                ending: (graphs.dev.outputs(on_dev, decoder), test.outputs(marginals, decoder))
                for ending, decoder in decoders.items()
            }
            self._run_pipeline(recipe, found)
        for ending, decoder in decoders.items():  # the plain name, which marks it done, is last
            outputs = test.outputs(marginals, decoder)
            self._write(name + ending, list(map(self._with_anaphors, outputs, marginals)))
        self._checkpoints.part(name).clear()

    def _run_pipeline(
        self, recipe: JointRecipe, found: Mapping[str, tuple[list[Document], list[Document]]]
    ) -> None:
        """A linker learns from gold mentions and types, and then links those that INDEP found."""
        table, train, _ = self._data.featurise(recipe, found=False)
        views = {
            ending: [
                self._held_out(part, recipe, table, given)
                for part, given in zip(("dev", "test"), mentions, strict=True)
            ]
            for ending, mentions in found.items()
        }
        without = ("subtype_anaphoricity", "anaphoricity_antecedent")
        epoch = self._fit(recipe, _Graphs(table, train, views[""][0]), without, Checkpoints())
        report(self._progress, f"PIPELINE: epoch {epoch.number}, {epoch.dev_score:.1f} on dev")
        for ending, (dev, test) in views.items():
            decoder = replace(epoch.decoder, by_variable=False) if ending else epoch.decoder
            decoder = dev.tuned(dev.marginals(epoch.weights, without), decoder).decoder
            outputs = test.outputs(test.marginals(epoch.weights, without), decoder)
            self._write("PIPELINE" + ending, outputs)

    def _fit(
        self, recipe: JointRecipe, graphs: _Graphs, without: Collection[str], kept: Checkpoints
    ) -> Epoch:
        def judge(weights: Floats, decoder: Decoder) -> tuple[float, Decoder, str]:
            result = graphs.dev.tuned(graphs.dev.marginals(weights, without), decoder)
            return result.dev_score, result.decoder, ""

        return best_epoch(
            graphs.train,
            graphs.table.values,
            recipe,
            optimiser_of(recipe),
            Decoder.of(self._data.finder),
            judge,
            seed=self._seed,
            progress=self._progress,
            checkpoints=kept,
            report=lambda line: None,
            without=without,
        )

    def _graphs(self, recipe: JointRecipe) -> _Graphs:
        """Of the searched settings only the sentence distance changes them. One set is held."""
        distance = recipe.antecedents.sentence_distance
        if distance not in self._compiled:
            self._compiled.clear()
            table, train, kept = self._data.featurise(recipe)
            report(self._progress, f"kept by pruning within {distance} sentences: {kept}")
            self._compiled[distance] = _Graphs(table, train, self._held_out("dev", recipe, table))
        return self._compiled[distance]

    def _held_out(
        self, part: str, recipe: JointRecipe, table: KeyTable, given: list[Document] | None = None
    ) -> HeldOut:
        finder = replace(self._data.finder, recipe=recipe)
        # Predicted types are no secret, even where types are not scored.
        inputs = given and [blinded(document, typed=True) for document in given]
        return HeldOut(self._parsed[part], finder, table, self._data.scheme, inputs)

    @cached_property
    def _data(self) -> TrainingSet:
        data = TrainingSet(self._train, self._recipe, {}, self._progress)
        data.learn_tables(self._seed, self._checkpoints)
        return data

    @cached_property
    def _parsed(self) -> dict[str, list[tuple[Document, Passage]]]:
        parts = {"dev": self._dev, "test": self._test}
        return {part: self._data.parse(documents, part) for part, documents in parts.items()}

    @cached_property
    def _gold(self) -> list[Document]:
        """The test documents, under their own ids if those tell them apart."""
        ids = {document.id for document in self._test if document.id}
        if len(ids) == len(self._test):
            return self._test
        return [replace(gold, id=str(number)) for number, gold in enumerate(self._test, 1)]

    def _with_anaphors(self, output: Document, marginals: Marginals) -> Document:
        """The paper scores the anaphoricity variables on their own, whatever the chains say."""
        anaphors = [
            list(candidate.span)
            for candidate in marginals.candidates
            for _ in self._data.combined.get(candidate.type, [candidate.type])
            if candidate.anaphoric > 0.5
        ]
        return replace(output, extra=output.extra | {"anaphors": anaphors})

    def _write(self, name: str, outputs: Sequence[Document]) -> None:
        pairs = zip(outputs, self._gold, strict=True)
        write((replace(output, id=gold.id) for output, gold in pairs), self._path(name))

    def _path(self, name: str) -> Path:
        return self._folder / f"{name.lower().replace(', ', '-')}.jsonl"
