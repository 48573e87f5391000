import pytest

import evgraph
from tests.invented import corpus


def test_the_checkpoints_of_another_version_are_refused(tmp_path, monkeypatch):
    def train():
        settings = {"training.epochs": 1}
        evgraph.train("joint", corpus(6), settings=settings, checkpoints=tmp_path / "a", quiet=True)

    with monkeypatch.context() as patch:
        patch.setattr("evgraph.runtime.training.__version__", "0.1.0")
        train()
        train()
    with pytest.raises(evgraph.EvgraphError, match="is from a run with"):
        train()
