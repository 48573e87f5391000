"""Fixtures for reference data that lives outside the repository."""

import tarfile
from pathlib import Path

import pytest

from evgraph.runtime.compilation import keep_compilations

keep_compilations()  # so that the tests' processes share what they compile


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder `shared` beside the repository. Tests that need it are skipped without it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip(f"{folder} is absent")
    return folder


@pytest.fixture(scope="session")
def corpora(shared, tmp_path_factory) -> Path:
    """A folder with `casie`, `cec`, `ecbplus` and `gum`, each holding `train`, `dev` and `test`."""
    folder = tmp_path_factory.mktemp("corpora")
    for name in ("casie", "cec", "ecbplus", "gum"):
        with tarfile.open(shared / "corpora" / f"{name}.tar.xz") as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
            archive.extractall(folder)
    return folder
