"""Running the experiments of whichever paper a recipe belongs to."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from evgraph.document import Document
from evgraph.experiments import chen
from evgraph.experiments.lu_ng import Experiment
from evgraph.files import replacing
from evgraph.joint.model import check_attributes
from evgraph.joint.recipe import JointRecipe
from evgraph.runtime.training import prepared, read_any_recipe, run_checkpoints


def run_experiment(
    recipe: str | Path,
    data: Sequence[Iterable[Document]],
    folder: Path,
    *,
    seed: int,
    settings: Mapping[str, Any],
    ablations: bool = True,
    splits: int = 20,
    quiet: bool = False,
) -> str:
    """The paper's tables as Markdown, which is also written to `tables.md` in the folder."""
    checked = read_any_recipe(recipe, settings)
    if isinstance(checked, JointRecipe):
        check_attributes(checked, {})
    parts, progress = prepared(checked, data, quiet=quiet)
    kept = run_checkpoints(folder, checked, seed, parts)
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
