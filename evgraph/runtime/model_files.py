"""A model's folder as bytes, for a process that may not be able to read the folder itself."""

import io
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from evgraph.errors import EvgraphError
from evgraph.model import storage
from evgraph.model.interface import Model


def paths_of(model: str | Path) -> dict[str, Path]:
    folder = storage.find_model(model)
    return {name: folder / name for name in storage.MODEL_FILES}


def read_files(model: str | Path) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in paths_of(model).items() if path.is_file()}


def load_files(
    files: Mapping[str, bytes], name: str, thresholds: Mapping[str, float] | None = None
) -> Model:
    """`name` is what a message calls the model."""
    from evgraph.runtime.loading import load

    with tempfile.TemporaryDirectory() as folder:
        for file in files.keys() & storage.MODEL_FILES:
            Path(folder, file).write_bytes(files[file])
        try:
            return load(Path(folder), thresholds=thresholds)
        except EvgraphError as error:
            raise EvgraphError(str(error).replace(folder, name)) from None


def pack(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)  # with no date, so always the same
    return content.getvalue()


def unpack(content: bytes) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return {
                name: archive.read(name)
                for name in archive.namelist()
                if name in storage.MODEL_FILES
            }
    except zipfile.BadZipFile as error:
        raise EvgraphError(f"These bytes hold no model ({error}). Save it again.") from error
