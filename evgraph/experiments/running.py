"""Running the experiments of whichever paper a recipe belongs to."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from evgraph.document import Document
from evgraph.experiments.lu_ng import Experiment
from evgraph.files import replacing
from evgraph.joint.model import check_attributes
from evgraph.joint.recipe import JointRecipe
from evgraph.model.recipes import read_recipe
from evgraph.runtime.training import prepared, run_checkpoints


def run_experiment(
    recipe: str | Path,
    data: Sequence[Iterable[Document]],
    folder: Path,
    *,
    seed: int,
    settings: Mapping[str, Any],
    ablations: bool,
    quiet: bool = False,
) -> str:
    """The paper's tables as Markdown, which is also written to `tables.md` in the folder."""
    checked = read_recipe(JointRecipe, recipe, settings)
    check_attributes(checked, {})
    parts, progress = prepared(checked, data, quiet=quiet)
    checkpoints = run_checkpoints(folder, checked, seed, parts)
    with progress:
        experiment = Experiment(checked, parts, folder, seed, progress, checkpoints)
        tables = experiment.run(ablations=ablations)
    with replacing(folder / "tables.md") as scratch:
        scratch.write_bytes(tables.encode())
    return tables
