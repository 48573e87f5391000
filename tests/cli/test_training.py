from pathlib import Path

import pytest

import evgraph
from evgraph.joint.training.run import JointTraining
from tests.invented import corpus, marked

QUICK = "--set training.epochs=2 --set training.folds=2"


def test_a_model_goes_on_learning_with_its_own_recipe(run):
    evgraph.write([marked(f"Police [arrested|Arrest|] {n} men.") for n in range(12)], "new.jsonl")
    run("train --init model --train new.jsonl -o tuned")
    assert "Arrest" in run("resolve - -m tuned", b"Police arrested a man.")
    assert "started from: joint" in run("info tuned")
    assert "Name a recipe" in run("train --train new.jsonl -o other", status=1)


@pytest.mark.slow
def test_cross_validation_needs_no_output(run):
    lines = run(f"train joint --train gold.jsonl --cross-validate 2 {QUICK}").splitlines()
    assert [line.split()[0] for line in lines[-3:]] == ["fold", "fold", "pooled"]


def test_corpora_are_named_before_their_paths_unless_a_file_has_such_a_name(run):
    evgraph.write(corpus(3, 1), "day=1.jsonl")
    run(f"train joint --train a=gold.jsonl --dev a=gold.jsonl --dev day=1.jsonl -o both {QUICK}")
    card = run("info both")
    assert "| dev (a), raw text |" in card
    assert "| dev, raw text |" in card


def test_an_error_late_in_a_run_keeps_its_state(run, monkeypatch):
    def fail(*arguments):
        raise evgraph.EvgraphError("A late fault.")

    command = f"train joint --train gold.jsonl -o late {QUICK}"
    with monkeypatch.context() as patch:
        patch.setattr(JointTraining, "_held_out", fail)
        assert "A late fault" in run(command, status=1)
    assert list(Path("late.unfinished").glob("proposer-*.npz"))
    run(f"{command} --resume")
    assert not Path("late.unfinished").exists()
