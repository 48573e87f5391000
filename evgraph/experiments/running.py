"""Running the experiments of whichever paper a recipe belongs to."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evgraph.experiments import chen
from evgraph.experiments.lu_ng import Experiment
from evgraph.files import replacing
from evgraph.joint.recipe import JointRecipe
from evgraph.model.corpora import Corpora
from evgraph.runtime.training import TrainingPlan, prepared


def run_experiment(
    recipe: str | Path,
    data: Sequence[Corpora],
    folder: Path,
    *,
    seed: int,
    settings: Mapping[str, Any],
    ablations: bool = True,
    splits: int = 20,
    quiet: bool = False,
) -> str:
    """The paper's tables as Markdown, which is also written to `tables.md` in the folder."""
    plan = TrainingPlan.of(recipe, seed=seed, settings=settings)
    checked = plan.recipe
    parts, progress = prepared(checked, data, quiet=quiet)
    kept = plan.checkpoints(folder, parts)
    with progress:
        if isinstance(checked, JointRecipe):
            experiment = Experiment(checked, parts, folder, seed, progress, kept)
            tables = experiment.run(ablations=ablations)
        else:
            train, dev, test = parts
            tables = chen.run(
                checked,
                train + test,
                dev,
                splits=splits,
                seed=seed,
                progress=progress,
                checkpoints=kept,
            )
    with replacing(folder / "tables.md") as scratch:
        scratch.write_bytes(tables.encode())
    return tables
