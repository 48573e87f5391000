"""Training that is killed, and training on several devices, against one plain run."""

import os
import subprocess
import sys

import numpy as np
import pytest

import evgraph
from evgraph.learn.checkpoints import Checkpoints
from tests.invented import corpus

SETTINGS = {"training.epochs": 4, "training.folds": 2, "training.batch_size": 3}

KILLED_IN_EPOCH_3 = """
import os, signal
from evgraph.cli import main
from evgraph.learn.trainer import Trainer
step = Trainer.step
Trainer.step = lambda trainer, batch: (
    os.kill(os.getpid(), signal.SIGKILL) if trainer.steps == 14 else step(trainer, batch)
)
main()
"""
ON_TWO_DEVICES = """
import sys
from evgraph.cli import main
from evgraph.learn import trainer
solve = trainer._value_and_gradient
def watched(*arguments, **options):
    result = solve(*arguments, **options)
    print("device", result[0].device.id)
    return result
trainer._value_and_gradient = watched
main()
"""


def run(script, folder, *flags, **environment):
    settings = [part for key, value in SETTINGS.items() for part in ("--set", f"{key}={value}")]
    command = ["train", "joint", "--train", "train.jsonl", "--dev", "dev.jsonl", "-o", "model"]
    return subprocess.run(
        [sys.executable, "-c", script, *command, *settings, *flags],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
def test_a_run_killed_on_one_device_ends_on_two_as_an_unbroken_one(tmp_path):
    evgraph.write(corpus(8), tmp_path / "train.jsonl")
    evgraph.write(corpus(3, 1), tmp_path / "dev.jsonl")
    assert run(KILLED_IN_EPOCH_3, tmp_path).returncode == -9
    assert not (tmp_path / "model").exists()
    assert "Finish it with --resume" in run(KILLED_IN_EPOCH_3, tmp_path).stderr

    resumed = run(ON_TWO_DEVICES, tmp_path, "--resume", JAX_NUM_CPU_DEVICES="2")
    assert "going on after epoch 2" in resumed.stderr
    assert set(resumed.stdout.splitlines()) == {"device 0", "device 1"}
    assert not (tmp_path / "model.unfinished").exists()

    unbroken = evgraph.train("joint", corpus(8), dev=corpus(3, 1), settings=SETTINGS, quiet=True)
    unbroken.save(tmp_path / "unbroken")
    for name in ("weights.npz", "model.json"):
        assert (tmp_path / "model" / name).read_bytes() == (
            tmp_path / "unbroken" / name
        ).read_bytes()


def test_every_later_epoch_of_a_resumed_run_is_that_of_an_unbroken_one(tmp_path, monkeypatch):
    def train(name):
        model = evgraph.train(
            "joint", corpus(8), settings=SETTINGS, checkpoints=tmp_path / name, quiet=True
        )
        return model.strongest_weights(10**6)

    unbroken, save = train("unbroken"), Checkpoints.save

    def full_disk(own, name, arrays):
        if arrays.get("number") == 3:
            raise OSError("No space left on device")
        save(own, name, arrays)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Checkpoints, "save", full_disk)
        train("broken")
    assert train("broken") == unbroken


def test_checkpoints_of_another_run_and_other_folders_are_refused(tmp_path):
    Checkpoints(tmp_path / "kept", "another run").save("epochs", {"weights": np.ones(2)})
    with pytest.raises(evgraph.EvgraphError, match="other documents, settings or seed"):
        evgraph.train("joint", corpus(2), checkpoints=tmp_path / "kept", quiet=True)
    with pytest.raises(evgraph.EvgraphError, match="something else"):
        Checkpoints(tmp_path)
    (tmp_path / "kept/epochs.npz").write_bytes(b"PK")
    with pytest.raises(evgraph.EvgraphError, match="damaged"):
        Checkpoints(tmp_path / "kept", "another run").load("epochs")
