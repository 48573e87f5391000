"""A model on disk: a folder of JSON, TOML and arrays. Nothing in it is code."""

import hashlib
import json
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from evgraph.errors import EvgraphError
from evgraph.files import refuse_protected, replacing
from evgraph.model.recipes import S, read_recipe
from evgraph.model.shipped import shipped_models

FORMAT_VERSION = 1
RECIPE_FILE = "recipe.toml"
ACROSS = "across."
"""What the names of those arrays begin with that belong to the graph across documents."""
_CARD_FILE = "README.md"
_METADATA_FILE = "model.json"
_WEIGHTS_FILE = "weights.npz"
MODEL_FILES = (_METADATA_FILE, _WEIGHTS_FILE, RECIPE_FILE, _CARD_FILE)


class Metadata(BaseModel):
    """The contents of `model.json`.

    Attributes:
        pipeline: The spaCy pipeline and version that it learnt from.
        thresholds: For the decoder, as tuned on the development set.
        calibration: For each kind of decision, the coefficients of `calibration.calibrated`.
        combined_types: Further states of the graph, each standing for several types at once.
        labels: What each further task of a joint model chooses among.
        scoring: The arguments of `evgraph.score`, besides `typed`, that suit its corpus.
        training: Counts and settings of the run that made the model, by their name on the card.
        figures: `Scores.to_dict()` by data set, setting and, for a baseline, its name.
        across, incidents: The same, for events across documents and for tables of incidents.
    """

    format_version: int = FORMAT_VERSION
    system: str
    pipeline: str
    types: list[str]
    thresholds: dict[str, float]
    calibration: dict[str, list[float]] = {}
    combined_types: dict[str, list[str]] = {}
    labels: dict[str, list[str]] = {}
    typed_scoring: bool
    scoring: dict[str, Any] = {}
    training: dict[str, str]
    figures: dict[str, dict[str, Any]] = {}
    across: dict[str, dict[str, Any]] = {}
    incidents: dict[str, dict[str, Any]] = {}
    weights_sha256: str = ""


def find_model(name: str | Path) -> Path:
    """The folder of a shipped model, or the folder given."""
    shipped = shipped_models()
    folder = shipped.get(name, Path(name)) if isinstance(name, str) else name
    if not (folder / _METADATA_FILE).is_file():
        raise EvgraphError(
            f"There is no model {str(name)!r}. Give a folder that 'evgraph train' wrote, or a "
            f"shipped model: {', '.join(shipped)}."
        )
    return folder


def read_metadata(folder: Path) -> Metadata:
    try:
        values = json.loads((folder / _METADATA_FILE).read_bytes())
        version = values["format_version"]
        if version <= FORMAT_VERSION:
            return Metadata.model_validate(values)
    except (ValidationError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, f"{_METADATA_FILE} cannot be read") from error
    raise EvgraphError(
        f"{folder}: the model has format {version}, and this evgraph reads up to "
        f"{FORMAT_VERSION}. Upgrade evgraph."
    )


def read_arrays(folder: Path, metadata: Metadata) -> dict[str, NDArray]:
    path = folder / _WEIGHTS_FILE
    if not path.is_file() or _digest(path) != metadata.weights_sha256:
        raise damaged(folder, f"{_WEIGHTS_FILE} is missing or changed")
    with np.load(path, allow_pickle=False) as arrays:
        return dict(arrays)


def read_across(model: str | Path) -> dict[str, NDArray]:
    """The weights of a model's graph across documents, without loading the model."""
    folder = find_model(model)
    return across_among(read_arrays(folder, read_metadata(folder)))


def across_among(arrays: Mapping[str, NDArray]) -> dict[str, NDArray]:
    return {key.removeprefix(ACROSS): arrays[key] for key in arrays if key.startswith(ACROSS)}


def read_stored_recipe(kind: type[S], folder: Path) -> S:
    try:
        return read_recipe(kind, folder / RECIPE_FILE)
    except EvgraphError as error:
        raise damaged(
            folder, f"{RECIPE_FILE} is missing, changed, or from a newer evgraph"
        ) from error


def read_card(folder: Path) -> str:
    read_metadata(folder)
    return (folder / _CARD_FILE).read_text(encoding="utf-8", errors="replace")


def check_pipeline(name: str, pipeline: str, metadata: Metadata) -> None:
    """Refuse another version of the spaCy pipeline than the model learnt from."""
    from evgraph.text.pipelines import pipeline_version

    if (found := pipeline_version(pipeline)) != metadata.pipeline:
        raise EvgraphError(
            f"{name} learnt from the vectors of spaCy's {metadata.pipeline}, not {found}. "
            "Install that version, or train the model again."
        )


def check_writable(folder: Path) -> None:
    """Refuse a place where saving a model would fail, or overwrite something else."""
    holds_model = (folder / _METADATA_FILE).is_file() and (folder / _WEIGHTS_FILE).is_file()
    blocked = any(place.is_file() for place in (folder, *folder.parents))
    if blocked or (folder.is_dir() and any(folder.iterdir()) and not holds_model):
        raise EvgraphError(f"{folder} holds something other than a model. Choose a new folder.")
    for name in MODEL_FILES:
        refuse_protected(folder / name)
    try:
        nearest = next(place for place in (folder, *folder.absolute().parents) if place.is_dir())
        tempfile.TemporaryDirectory(dir=nearest).cleanup()
    except OSError as error:
        raise EvgraphError(f"{folder}: cannot be written. Choose another folder.") from error


def write_model(
    folder: Path,
    metadata: Metadata,
    recipe: Mapping[str, Any],
    arrays: Mapping[str, Any],
    card: str,
) -> None:
    """No file is replaced until all are written."""
    check_writable(folder)
    with ExitStack() as stack:
        scratch = {name: stack.enter_context(replacing(folder / name)) for name in MODEL_FILES}
        with scratch[_WEIGHTS_FILE].open("wb") as file:
            np.savez_compressed(file, **arrays)
        metadata = metadata.model_copy(update={"weights_sha256": _digest(scratch[_WEIGHTS_FILE])})
        scratch[_METADATA_FILE].write_bytes(f"{metadata.model_dump_json(indent=1)}\n".encode())
        scratch[RECIPE_FILE].write_bytes(tomli_w.dumps(recipe).encode())
        scratch[_CARD_FILE].write_bytes(card.encode())


def damaged(folder: Path, cause: str) -> EvgraphError:
    return EvgraphError(f"{folder}: the model is damaged ({cause}). Copy or train it again.")


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
