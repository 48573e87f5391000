"""`cross_validate`: scores for a corpus that is too small to spare a test set."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import optax

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.joint.features.spans import UserAttribute
from evgraph.joint.recipe import JointRecipe
from evgraph.learn.checkpoints import Checkpoints
from evgraph.model.corpora import Corpora, corpus_of, schemes_of
from evgraph.model.evaluation import predictions
from evgraph.model.figures import numbered
from evgraph.model.folds import fold_numbers
from evgraph.model.interface import Model
from evgraph.model.progress import report
from evgraph.runtime.training import TrainingPlan, prepared
from evgraph.scoring import Scores, score
from evgraph.text.parser import Parser


@dataclass(frozen=True)
class CrossValidation:
    """The result of `cross_validate`, from raw text. `str` gives a table.

    Attributes:
        folds: The scores of each fold, under a model that learnt from the others.
        pooled: Those of all the outputs together.
        outputs: For each document, in the order given.
    """

    folds: list[Scores]
    pooled: Scores
    outputs: list[Document]

    def __str__(self) -> str:
        named = {f"fold {number}": scores for number, scores in enumerate(self.folds, 1)}
        rows = [
            f"{name:10}{scores.trigger.f1:12.2f}{scores.average:8.2f}{scores.conll:8.2f}"
            for name, scores in (named | {"pooled": self.pooled}).items()
        ]
        head = f"{'':10}{'trigger F1':>12}{'AVG-F':>8}{'CoNLL':>8}"
        return "\n".join([f"Protocol: {self.pooled.protocol}", "", head, *rows])


def cross_validate(
    recipe: str | Path | None,
    documents: Corpora,
    *,
    folds: int = 5,
    dev: Corpora = (),
    init: Model | str | Path | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    optimiser: optax.GradientTransformation | None = None,
    attributes: Mapping[str, UserAttribute] | None = None,
    quiet: bool = False,
) -> CrossValidation:
    """Train once for each fold of the documents, on the others, and score it.

    Each fold has its share of each corpus, and no document's `topic` is split. The other
    arguments are those of `train`: `dev` is in no fold, and makes the choices of every run.
    """
    plan = TrainingPlan.of(recipe, init, seed, settings, optimiser, attributes)
    (train, dev, _), progress = prepared(plan.recipe, (documents, dev, ()), quiet=quiet)
    if folds < 2:
        raise EvgraphError(f"Cross-validation takes two folds or more, not {folds}.")
    fold_of = fold_numbers(train, folds)
    if (most := len(set(fold_of))) < folds:
        raise EvgraphError(
            f"{folds} folds need as many documents or, where they have one, topics. "
            f"There are {most}: ask for fewer."
        )
    found: dict[int, Document] = {}
    with progress:
        for fold in range(folds):
            report(progress, f"fold {fold + 1} of {folds}")
            rest, places = list(compress(train, fold_of != fold)), np.flatnonzero(fold_of == fold)
            model = plan.run((rest, dev, []), progress, Checkpoints())
            held_out, typed = [train[place] for place in places], model.metadata.typed_scoring
            outputs = predictions(model, held_out, typed=typed, given_mentions=False)
            found |= zip(places.tolist(), outputs, strict=True)
    results = [found[place] for place in range(len(train))]
    sides = [numbered(side) for side in _as_labelled(plan, train, results)]

    def scores(chosen: np.ndarray) -> Scores:
        gold, system = (compress(side, chosen) for side in sides)
        return score(gold, system, typed=typed, **model.metadata.scoring)

    return CrossValidation(
        [scores(fold_of == fold) for fold in range(folds)], scores(fold_of >= 0), results
    )


def _as_labelled(
    plan: TrainingPlan, gold: list[Document], outputs: list[Document]
) -> tuple[list[Document], list[Document]]:
    """Both sides, as far as each document's corpus labels it."""
    if not isinstance(plan.recipe, JointRecipe):
        return gold, outputs
    by_name = schemes_of(plan.recipe.corpora, gold, adding=plan.init is not None)
    schemes, parser = (
        [by_name[corpus_of(document)] for document in gold],
        Parser(plan.recipe.pipeline),
    )
    return (
        [scheme.applied(document, parser) for scheme, document in zip(schemes, gold, strict=True)],
        [scheme.restricted(output) for scheme, output in zip(schemes, outputs, strict=True)],
    )
