"""Training a pairwise model: the classifiers, the thresholds on dev, and the card's figures."""

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from rich.progress import Progress

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.model.figures import figures, overlap
from evgraph.model.progress import report
from evgraph.model.storage import Metadata
from evgraph.pairwise.mentions.instance import TYPE
from evgraph.pairwise.model import PairwiseModel
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.training.examples import LabelledDocument, make_examples
from evgraph.pairwise.training.tuning import assess, scoring_of
from evgraph.text.pipelines import pipeline_version


def train_pairwise(
    recipe: PairwiseRecipe,
    train: Sequence[Document],
    dev: Sequence[Document],
    test: Sequence[Document],
    seed: int,
    progress: Progress,
) -> PairwiseModel:
    """`progress` shows the run's bars, and its console gets the reports."""
    examples = training_examples(train, recipe, progress)
    from evgraph.pairwise.training.fitting import fit_system  # needs the extra

    system = fit_system(examples, recipe, seed, partial(report, progress))
    thresholds, scoring = recipe.thresholds, scoring_of(recipe)
    on_card: dict[str, dict[str, Any]] = {}
    for part, documents in (("dev", dev), ("test", test)):
        if not documents:
            continue
        parsing = progress.track(documents, description=f"Parsing {part} documents")
        held_out = make_examples(parsing, recipe)
        thresholds, found, given = assess(system, held_out, thresholds, tune=part == "dev")
        gold = [example.instance.document for example in held_out]
        parses = [example.parse for example in held_out]
        setting = "gold trees" if _has_gold_trees(documents, recipe) else "raw text"
        for name, outputs in ((f"{part}, {setting}", found), (f"{part}, given mentions", given)):
            on_card |= figures(name, gold, outputs, parses, **scoring)
            bcub, conll = on_card[name]["coref"]["bcub"], on_card[name]["conll"]
            report(progress, f"{name}: B³ F {bcub:.1f}, CoNLL {conll:.1f}")

    linked = sum(np.count_nonzero(example.events >= 0) for example in examples)
    metadata = Metadata(
        system=recipe.system,
        pipeline=pipeline_version(recipe.pipeline),
        types=[TYPE],
        thresholds=thresholds.model_dump(),
        typed_scoring=scoring.pop("typed"),
        scoring=scoring,
        training={
            "seed": str(seed),
            "documents": f"{len(train):,}, with {linked:,} mentions found in event chains",
            "trees": "the corpus's own"
            if _has_gold_trees(train, recipe)
            else "made from spaCy's dependencies",
            **overlap(train, dev, test),
        },
        figures=on_card,
    )
    return PairwiseModel(system, metadata, {})


def training_examples(
    documents: Sequence[Document], recipe: PairwiseRecipe, progress: Progress
) -> list[LabelledDocument]:
    """Refuses a run that could not succeed."""
    if find_spec("sklearn") is None:
        raise EvgraphError(
            "Training a pairwise model needs scikit-learn. Run: pip install 'evgraph[pairwise]'"
        )
    examples = make_examples(
        progress.track(documents, description="Parsing training documents"), recipe
    )
    examples = [example for example in examples if len(example.instance.mentions)]
    if not any((example.events >= 0).any() for example in examples):
        raise EvgraphError(
            f"The training documents have no chain of mentions of the types {recipe.event_types}. "
            "If all their mentions are events, add --set 'event_types=[]'."
            if recipe.event_types
            else "No two mentions of the training documents share a chain. Annotate some chains."
        )
    return examples


def _has_gold_trees(documents: Sequence[Document], recipe: PairwiseRecipe) -> bool:
    return recipe.trees == "gold" and any(document.gold_parse for document in documents)
