import pytest

import evgraph
from evgraph.experiments.lu_ng import Experiment
from evgraph.experiments.running import run_experiment
from tests.invented import corpus, marked

SETTINGS = {"training.epochs": 1, "training.learning_rate": 0.1}
TEST = [
    *corpus(3, 2),
    marked(
        "A [raid|Attack|a] began. Lee [died|Die|b]. Kim [died|Die|c]. It was no attack.", id="x"
    ),
]


def run(folder, recipe="lu-ng-2017", settings=SETTINGS):
    data = corpus(6), corpus(2, 1), TEST
    return run_experiment(
        recipe, data, folder, seed=0, settings=settings, ablations=True, quiet=True
    )


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    return folder, run(folder)


def cells(tables, row):
    line = next(own for own in tables.splitlines() if own.startswith(f"| {row} "))
    return [cell.strip() for cell in line.split("|")[2:-1]]


def test_the_tables_hold_the_scores_of_the_outputs(finished):
    folder, tables = finished
    assert (folder / "tables.md").read_text() == tables
    scores = {
        name: evgraph.score(TEST, evgraph.read(folder / f"{name.lower()}.jsonl"))
        for name in ("INDEP", "PIPELINE", "JOINT", "JOINT-CorefTrigger")
    }
    for name in ("INDEP", "PIPELINE", "JOINT"):
        expected = scores[name].average, scores[name].trigger.f1
        assert cells(tables, name)[4:6] == [f"{own:.2f}" for own in expected]
    gain = scores["JOINT-CorefTrigger"].average - scores["INDEP"].average
    assert cells(tables, "JOINT-CorefTrigger")[0].startswith(f"{gain:+.2f} (")
    assert scores["PIPELINE"].trigger == scores["INDEP"].trigger


@pytest.mark.parametrize(
    ("name", "recipe"), [("indep", "lu-ng-2017-indep"), ("joint", "lu-ng-2017")]
)
def test_a_factor_that_is_switched_off_is_as_if_absent(finished, name, recipe):
    folder, tables = finished
    chosen = tables.split("Chosen on dev: ")[1].split(".\n")[0].split(", ")
    settings = {own.split(" = ")[0]: float(own.split(" = ")[1]) for own in chosen if "=" in own}
    model = evgraph.train(recipe, corpus(6), settings=SETTINGS | settings, quiet=True)
    for alone, masked in zip(model.pipe(TEST), evgraph.read(folder / f"{name}.jsonl"), strict=True):
        assert [own.chain for own in alone.mentions] == [own.chain for own in masked.mentions]
        assert [own.probability for own in alone.mentions] == pytest.approx(
            [own.probability for own in masked.mentions], abs=2e-3
        )


def test_it_goes_on_where_it_was_stopped(finished, monkeypatch):
    folder, tables = finished
    (folder / "joint-corefanaph.jsonl").unlink()
    runs, fit = [], Experiment._fit
    monkeypatch.setattr(Experiment, "_fit", lambda *own: runs.append(own[3]) or fit(*own))
    assert run(folder) == tables
    assert runs == [{"anaphoricity_antecedent"}]


def test_other_settings_in_the_same_folder_and_a_recipe_without_factors_are_refused(
    finished, tmp_path
):
    with pytest.raises(evgraph.EvgraphError, match="other documents, settings or seed"):
        run(finished[0], settings={})
    with pytest.raises(evgraph.EvgraphError, match="switches factors off itself"):
        run(tmp_path, "lu-ng-2017-indep")
