"""Training the joint model: tables, then graphs, then epochs, keeping the best on dev."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import optax
from rich.progress import Progress

from evgraph.arrays import Floats
from evgraph.document import Document
from evgraph.joint.candidates.annotation import annotate
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.decoding.decoder import Decoder
from evgraph.joint.features.spans import Passage, UserAttribute
from evgraph.joint.features.table import KeyTable
from evgraph.joint.model import JointModel
from evgraph.joint.naming import name_weights, names_by_key
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.settings import Thresholds
from evgraph.joint.training.epochs import best_epoch, optimiser_of
from evgraph.joint.training.held_out import HeldOut
from evgraph.joint.training.through_graph import tuned_through_graph
from evgraph.joint.training.training_set import TrainingSet
from evgraph.learn.checkpoints import Checkpoints
from evgraph.model.evaluation import blinded
from evgraph.model.figures import overlap
from evgraph.model.lessons import sources_of
from evgraph.model.progress import report
from evgraph.model.storage import Metadata, check_pipeline
from evgraph.scoring import Scores
from evgraph.text.pipelines import pipeline_version

Parsed = list[tuple[Document, Passage]]

log = logging.getLogger(__name__)


class JointTraining:
    """One run. `progress` shows its bars, and its console gets the reports."""

    def __init__(
        self,
        recipe: JointRecipe,
        init: JointModel | None,
        seed: int,
        optimiser: optax.GradientTransformation | None,
        attributes: Mapping[str, UserAttribute],
        progress: Progress,
        checkpoints: Checkpoints,
    ) -> None:
        self._recipe, self._init, self._seed = recipe, init, seed
        self._attributes, self._optimiser = attributes, optimiser
        self._progress, self._checkpoints = progress, checkpoints
        self._facts = {"seed": str(seed)}
        if init:
            check_pipeline(init.name, recipe.pipeline, init.metadata)
            self._note("started from", init.name)

    def run(
        self,
        train: Sequence[Document],
        dev: Sequence[Document],
        test: Sequence[Document],
    ) -> JointModel:
        recipe, init = self._recipe, self._init
        if sources := sources_of(train):
            self._note("learnt from", sources)
        data = TrainingSet(
            train, recipe, self._attributes, self._progress, init.finder if init else None
        )
        parsed = {"dev": data.parse(dev, "dev"), "test": data.parse(test, "test")}
        for document, passage in (*parsed["dev"], *parsed["test"]):
            annotate(passage, document, data.types)  # a fault must not wait for the end of the run
        mentions = sum(map(len, data.annotations))
        self._note("documents", f"{len(train):,}, with {mentions:,} mentions")
        self._facts |= overlap(train, dev, test)
        if init and (new := [name for name in data.types if name not in init.types]):
            self._note("new types", ", ".join(new))
        if data.is_little and recipe.encoder.base:
            self._note("encoder", "only its last layer learnt, as the mentions were few")
        if data.combined:
            self._note("combined types", ", ".join(data.combined))

        data.learn_tables(self._seed, self._checkpoints)
        table, weights, decoder, of_dev = self._learn_graph(data, parsed["dev"])
        if recipe.encoder.base and not data.is_little:
            learnt = table.with_values(weights[: len(table)])
            decoder, of_dev = self._through_graph(data, parsed["dev"], learnt, decoder, of_dev)
        calibration = dict(init.metadata.calibration) if init else {}
        for held_out in of_dev:
            calibration |= held_out.calibration(held_out.marginals(weights), decoder)
        decoder = decoder.calibrated(calibration, recipe.inference)
        figures: dict[str, dict[str, Any]] = {}
        of_test = self._held_out(parsed["test"], data, table)
        for part, settings in (("dev", of_dev), ("test", of_test)):
            scores = []
            for held_out in settings:
                marginals = held_out.marginals(weights)
                scores.append(held_out.result(marginals, decoder).scores)
                figures |= held_out.figures(part, marginals, decoder)
            if scores and part == "test":
                report(self._progress, self._summary(part, *scores))
        if dev or not init:
            self._note(
                "calibrated on dev", ", ".join(calibration) or "nothing: too few predictions"
            )

        weights = weights[: len(table)]
        kept = KeyTable(table.keys[weights != 0], weights[weights != 0])
        self._note("non-zero weights in the graph", f"{len(kept):,} of {len(table):,}")
        graphs = (graph for graph, _ in data.graphs(recipe, "Naming weights"))
        known = names_by_key(init.finder, init.weights, init.names) if init else {}
        names = name_weights(data.finder, kept, data.annotations, graphs, known)
        metadata = Metadata(
            system=recipe.system,
            pipeline=pipeline_version(recipe.pipeline),
            types=data.types,
            thresholds=decoder.thresholds.model_dump(),
            calibration=calibration,
            combined_types=data.combined,
            labels=dict(data.finder.labels),
            typed_scoring=recipe.evaluation.typed,
            training=self._facts,
            figures=figures,
        )
        across = init.across if init else None
        return JointModel(data.finder, kept, names, metadata, self._attributes, across=across)

    def _learn_graph(
        self, data: TrainingSet, dev: Parsed
    ) -> tuple[KeyTable, Floats, Decoder, list[HeldOut]]:
        recipe, init = self._recipe, self._init
        table, graphs, kept_by_pruning = data.featurise(recipe, init.weights if init else None)
        if kept_by_pruning:
            self._note("kept by pruning", kept_by_pruning)
        decoder = Decoder.of(data.finder)
        if init:
            decoder = replace(decoder, thresholds=Thresholds(**init.metadata.thresholds))
        held_out = self._held_out(dev, data, table)
        if not graphs:
            return table, table.values, decoder, held_out
        epoch, _, weights, decoder = best_epoch(
            graphs,
            table.values,
            recipe,
            self._optimiser or optimiser_of(recipe, is_little=data.is_little),
            decoder,
            partial(self._judge, held_out) if dev else None,
            seed=self._seed,
            progress=self._progress,
            checkpoints=self._checkpoints,
            report=partial(report, self._progress),
        )
        self._note("epoch kept", f"{epoch} of {recipe.training.epochs}")
        links = {"link", "given_link"}
        if data.has_links:
            untried = {name for name in links if getattr(decoder.thresholds, name) == 1}
            changes = recipe.thresholds.model_dump(include=untried)
        elif init:
            changes = {name: init.metadata.thresholds[name] for name in links}
        else:
            log.warning("No two training mentions share a chain, so the model will link none.")
            changes = dict.fromkeys(links, 1.0)
        thresholds = decoder.thresholds.model_copy(update=changes)
        return table, weights, replace(decoder, thresholds=thresholds), held_out

    def _through_graph(
        self,
        data: TrainingSet,
        dev: Parsed,
        table: KeyTable,
        decoder: Decoder,
        of_dev: list[HeldOut],
    ) -> tuple[Decoder, list[HeldOut]]:
        """The encoder's epochs under the graph's loss. `data` keeps the best finder on dev."""
        if not (epochs := self._recipe.encoder.fine_tuning.graph_epochs):
            return decoder, of_dev
        finder, kept = data.finder, 0
        best = self._judge(of_dev, table.values, decoder)[0] if dev else 0
        for epoch in range(1, epochs + 1):
            finder = tuned_through_graph(
                finder,
                table,
                [gold for gold in data.annotations if not gold.corrected],
                epoch=epoch,
                seed=self._seed,
                progress=self._progress,
                checkpoints=self._checkpoints,
            )
            held_out = self._held_out(dev, data, table, finder)
            judged = self._judge(held_out, table.values, decoder) if dev else (epoch, decoder, "")
            report(self._progress, f"encoder's epoch {epoch}/{epochs} through the graph{judged[2]}")
            if judged[0] > best:
                best, decoder, _ = judged
                of_dev, data.finder, kept = held_out, finder, epoch
        self._note("encoder's epochs through the graph kept", f"{kept} of {epochs}")
        return decoder, of_dev

    def _held_out(
        self,
        parsed: Parsed,
        data: TrainingSet,
        table: KeyTable,
        finder: CandidateFinder | None = None,
    ) -> list[HeldOut]:
        """From raw text and with given mentions, if there are documents."""
        given = [blinded(gold, typed=self._recipe.evaluation.typed) for gold, _ in parsed]
        settings = (None, given) if parsed else ()
        finder = finder or data.finder
        return [HeldOut(parsed, finder, table, data.scheme, inputs) for inputs in settings]

    def _judge(
        self, dev: list[HeldOut], weights: Floats, decoder: Decoder
    ) -> tuple[float, Decoder, str]:
        raw = dev[0].tuned(dev[0].marginals(weights), decoder)
        given = dev[1].tuned(dev[1].marginals(weights), raw.decoder)
        line = self._summary("dev", raw.scores, given.scores)
        return raw.dev_score + given.dev_score / 2, given.decoder, f"; {line}"

    def _summary(self, part: str, raw: Mapping[str, Scores], given: Mapping[str, Scores]) -> str:
        key = self._recipe.evaluation.coreference
        return "; ".join(
            f"{part}{name and f' ({name})'}: trigger F1 {scores.trigger.f1:.1f}, "
            f"{'AVG-F' if key == 'average' else 'CoNLL'} {getattr(scores, key):.1f} "
            f"({getattr(given[name], key):.1f} with given mentions)"
            for name, scores in raw.items()
        )

    def _note(self, name: str, value: str) -> None:
        """Report a fact, and keep it for the card."""
        self._facts[name] = value
        report(self._progress, f"{name}: {value}")
