"""`load`: a model by its shipped name or its folder."""

from collections.abc import Mapping
from pathlib import Path

from evgraph.errors import EvgraphError
from evgraph.joint.features.spans import UserAttribute
from evgraph.joint.model import load_joint
from evgraph.model.calibration import checked_thresholds
from evgraph.model.interface import Model
from evgraph.model.shipped import DEFAULT_MODEL
from evgraph.model.storage import find_model, read_metadata
from evgraph.pairwise.model import load_pairwise


def load(
    name: str | Path = DEFAULT_MODEL,
    *,
    attributes: Mapping[str, UserAttribute] | None = None,
    thresholds: Mapping[str, float] | None = None,
) -> Model:
    """Load a shipped model, or a folder that `evgraph train` wrote.

    Args:
        attributes: The functions that the model was trained with, if its templates name any.
        thresholds: The least probability of a `trigger` and of a `link`. Higher ones give
            fewer and surer results. The default is what scored best on the model's dev set.

    Raises:
        EvgraphError: There is no such model, or it is damaged or of a newer format.
    """
    folder = find_model(name)
    metadata = read_metadata(folder)
    least = checked_thresholds(thresholds or {})
    if metadata.system == "pairwise":
        return load_pairwise(folder, metadata, least)
    if metadata.system != "joint":
        raise EvgraphError(f"{folder}: unknown system {metadata.system!r}. Upgrade evgraph.")
    return load_joint(folder, metadata, attributes or {}, least)
