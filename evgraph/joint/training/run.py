"""Training the joint model: tables, then examples, then epochs, keeping the best on dev."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import optax
from rich.progress import Progress

from evgraph.arrays import Floats
from evgraph.document import Document
from evgraph.joint.decoding.decoder import Decoder
from evgraph.joint.features.spans import UserAttribute
from evgraph.joint.features.table import KeyTable
from evgraph.joint.model import JointModel, check_attributes
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.training.epochs import best_epoch
from evgraph.joint.training.held_out import HeldOut
from evgraph.joint.training.naming import name_weights
from evgraph.joint.training.training_set import TrainingSet
from evgraph.learn.checkpoints import Checkpoints
from evgraph.learn.optimisers import named_optimiser
from evgraph.model.progress import report
from evgraph.model.storage import Metadata
from evgraph.scoring import Scores
from evgraph.text.pipelines import pipeline_version

_SETTINGS = ("raw text", "given mentions")

log = logging.getLogger(__name__)


class JointTrainer:
    """One training run. `progress` shows its bars, and its console gets the reports."""

    def __init__(
        self,
        recipe: JointRecipe,
        seed: int,
        optimiser: optax.GradientTransformation | None,
        attributes: Mapping[str, UserAttribute],
        progress: Progress,
        checkpoints: Checkpoints,
    ) -> None:
        check_attributes(recipe, attributes)
        self._optimiser = optimiser or optimiser_of(recipe)
        self._recipe, self._seed, self._attributes = recipe, seed, attributes
        self._progress, self._checkpoints = progress, checkpoints
        self._facts = {"seed": str(seed)}

    def run(
        self, train: Sequence[Document], dev: Sequence[Document], test: Sequence[Document]
    ) -> JointModel:
        recipe = self._recipe
        data = TrainingSet(
            train, recipe, self._seed, self._attributes, self._progress, self._checkpoints
        )
        self._note(
            "documents", f"{len(train):,}, with {sum(map(len, data.annotations)):,} mentions"
        )
        if data.combined:
            self._note("combined types", ", ".join(data.combined))
        table, drafts, kept_by_pruning = data.compile(recipe)
        self._note("kept by pruning", kept_by_pruning)
        held_out = _held_out(dev, "dev", data, table)
        epoch, _, weights, decoder = best_epoch(
            [own.example(recipe.loss) for own in drafts],
            len(table),
            recipe,
            self._optimiser,
            Decoder.of(recipe, data.combined),
            partial(self._judge, held_out) if dev else None,
            seed=self._seed,
            progress=self._progress,
            checkpoints=self._checkpoints,
            report=partial(report, self._progress),
        )
        del drafts
        self._note("epoch kept", f"{epoch} of {recipe.training.epochs}")
        if not any(gold.anaphoric.any() for gold in data.annotations):
            log.warning("No two training mentions share a chain, so the model will link none.")
            never = decoder.thresholds.model_copy(update={"link": 1.0, "given_link": 1.0})
            decoder = replace(decoder, thresholds=never)

        calibration: dict[str, list[float]] = {}
        figures = {}
        for part, views in (("dev", held_out), ("test", _held_out(test, "test", data, table))):
            scores = []
            for setting, view in zip(_SETTINGS, views, strict=False):
                verdicts = view.verdicts(weights)
                scores.append(view.result(verdicts, decoder).scores)
                figures[f"{part}, {setting}"] = scores[-1].to_dict()
                calibration |= view.calibration(verdicts, decoder) if part == "dev" else {}
            if scores and part == "test":
                report(self._progress, f"test: {self._summary(*scores)}")
        self._note("calibrated on dev", ", ".join(calibration) or "nothing: too few predictions")

        kept = KeyTable(table.keys[weights != 0], weights[weights != 0])
        self._note("non-zero weights in the graph", f"{len(kept):,} of {len(table):,}")
        blueprints = (own for own, _ in data.blueprints(recipe, "Naming weights"))
        names = name_weights(data.finder, kept, data.annotations, blueprints)
        metadata = Metadata(
            system=recipe.system,
            pipeline=pipeline_version(recipe.pipeline),
            types=list(data.types),
            thresholds=decoder.thresholds.model_dump(),
            calibration=calibration,
            combined_types=data.combined,
            typed_scoring=recipe.evaluation.typed,
            training=self._facts,
            figures=figures,
        )
        return JointModel(data.finder, kept, names, metadata, self._attributes)

    def _judge(
        self, dev: list[HeldOut], weights: Floats, decoder: Decoder
    ) -> tuple[float, Decoder, str]:
        raw = dev[0].tuned(dev[0].verdicts(weights), decoder)
        given = dev[1].tuned(dev[1].verdicts(weights), raw.decoder)
        line = f"; dev: {self._summary(raw.scores, given.scores)}"
        return raw.dev_score + given.dev_score / 2, given.decoder, line

    def _summary(self, raw: Scores, given: Scores) -> str:
        key = self._recipe.evaluation.coreference
        return (
            f"trigger F1 {raw.trigger.f1:.1f}, {'AVG-F' if key == 'average' else 'CoNLL'} "
            f"{getattr(raw, key):.1f} ({getattr(given, key):.1f} with given mentions)"
        )

    def _note(self, name: str, value: str) -> None:
        """Report a fact, and keep it for the card."""
        self._facts[name] = value
        report(self._progress, f"{name}: {value}")


def optimiser_of(recipe: JointRecipe) -> optax.GradientTransformation:
    own = recipe.training
    return named_optimiser(own.optimiser, own.learning_rate, own.l1, own.optimiser_options)


def _held_out(
    documents: Sequence[Document], part: str, data: TrainingSet, table: KeyTable
) -> list[HeldOut]:
    """The documents in each of `_SETTINGS`, if there are any."""
    passages = data.parse(documents, part) if documents else []
    return [
        HeldOut(documents, passages, data.finder, table, given=given, combined=data.combined)
        for given in (None, documents)
        if documents
    ]
