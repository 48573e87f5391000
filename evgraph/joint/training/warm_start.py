"""Starting from a trained model: its recipe and its weights, with room for what is new."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evgraph.errors import EvgraphError
from evgraph.joint.candidates.annotation import Annotation
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.candidates.proposer import Proposer
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.settings import ARGUMENTS, JointSettings, Labels
from evgraph.model.recipes import changed


def extended(recipe: JointRecipe, old: JointSettings) -> JointRecipe:
    """The recipe with all that the weights of a model from the `old` one need."""
    needs: dict[str, Any] = {
        "tasks": _united(old.tasks, recipe.tasks),
        "cues": old.cues | recipe.cues,
        "synonyms": old.synonyms or recipe.synonyms,
        "candidates.parts_of_words": (
            old.candidates.parts_of_words or recipe.candidates.parts_of_words
        ),
        "about.data": f"{old.about.data} It then learnt from further documents.".strip(),
        "about.terms": old.about.terms,
    }
    if recipe.about.data not in ("", old.about.data):
        needs["about.data"] = f"{recipe.about.data} Before that: {old.about.data}"
        needs["about.terms"] = f"{recipe.about.terms} {old.about.terms}".strip()
    for kind, templates in old.features.items():
        needs[f"features.{kind}"] = _united(templates, recipe.features.get(kind, []))
    if old.candidates.source == "proposer":
        needs["candidates.source"] = "proposer"
        needs["proposer.vectors"] = old.proposer.vectors
        needs["proposer.traits"] = old.proposer.traits
    if old.encoder.base and not recipe.encoder.base:
        needs["encoder"] = old.encoder.model_dump()
    if old.encoder.base:
        if Path(recipe.encoder.base).name == old.encoder.base:  # a folder, which the model holds
            needs["encoder.base"] = old.encoder.base
        needs["encoder.revision"] = old.encoder.revision
        needs["candidates.longest_span"] = old.candidates.longest_span
    recipe = changed(recipe, needs)
    for key, new, kept in (
        ("pipeline", recipe.pipeline, old.pipeline),
        ("encoder.base", recipe.encoder.base, old.encoder.base or recipe.encoder.base),
    ):
        if new != kept:
            raise EvgraphError(
                f"{old.name} learnt with {key} = {kept!r}, and the recipe has {new!r}. "
                "Leave the recipe out, to use the model's own."
            )
    return recipe


def widened(old: CandidateFinder, recipe: JointSettings, types: Sequence[str]) -> CandidateFinder:
    """The finder's sparse tables, with a column for each of the types and the recipe's traits."""
    counts = old.lexicon.types
    lexicon = replace(
        old.lexicon, types=counts.with_values(_columns(counts.values, old.types, types, 0))
    )
    proposer = old.proposer
    if proposer:
        traits = list(old.recipe.proposer.traits), list(recipe.proposer.traits)
        proposer = Proposer(
            proposer.words.with_values(_columns(proposer.words.values, old.types, types)),
            _columns(proposer.vectors, old.types, types),
            proposer.extents,
            proposer.traits.with_values(_columns(proposer.traits.values, *traits, 0)),
        )
    return replace(old, recipe=recipe, types=tuple(types), lexicon=lexicon, proposer=proposer)


def widened_network(
    old: CandidateFinder, recipe: JointSettings, types: Sequence[str], labels: Labels
) -> Mapping[str, NDArray]:
    """The weights that the finder's encoder has learnt, with outputs for all that is new."""
    if old.encoder is None:
        return {}
    weights = {name: np.asarray(values) for name, values in old.encoder.tuned.items()}
    traits = list(old.recipe.proposer.traits), list(recipe.proposer.traits)
    for name in ("top.scores.weight", "top.scores.bias"):
        of_types, of_traits, rest = np.split(weights[name].T, [len(old.types), -2], axis=-1)
        parts = _columns(of_types, old.types, types), _columns(of_traits, *traits, 0), rest
        weights[name] = np.concatenate(parts, axis=-1).T
    for task, known in old.labels.items():
        layer = "top.roles" if task == ARGUMENTS else f"top.label.{task}"
        for name in (f"{layer}.weight", f"{layer}.bias"):
            weights[name] = _columns(weights[name].T, known, labels[task]).T
    return weights


def remembered(old: CandidateFinder, gold: Annotation, types: Sequence[str]) -> Annotation:
    """The annotation, with the old model's answer wherever it is silent on a word's type.

    A network that is asked nothing of its old types forgets them while it learns new ones.
    """
    if old.proposer is None or not gold.unlabelled_types.any():
        return gold
    passage = gold.spans.passage
    scores = old.proposer.type_scores(passage, passage.syntax.tokens, old.recipe)
    scores = np.where(gold.unlabelled_types, _columns(scores, old.types, types, -np.inf), -np.inf)
    return replace(gold, guesses=np.pad(scores, ((0, 0), (1, 0))).argmax(axis=1))


def _columns(
    values: NDArray, old: Sequence[str], new: Sequence[str], fill: float | None = None
) -> NDArray:
    """By default a new column is the mean of the old: what marks some events marks others."""
    spare = values.mean(axis=-1) if fill is None else np.full(values.shape[:-1], fill)
    values = np.concatenate([values, spare[..., None]], axis=-1, dtype=np.float32)
    return values[..., [old.index(name) if name in old else -1 for name in new]]


def _united(first: Sequence[str], second: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*first, *second]))
