import numpy as np
import pytest
from rich.console import Console
from rich.progress import Progress

import evgraph
from evgraph.experiments import chen
from evgraph.experiments.chen_tables import _row
from evgraph.learn.checkpoints import Checkpoints
from evgraph.model.recipes import read_recipe
from evgraph.pairwise.features.pairs import Pairs
from evgraph.pairwise.recipe import PairwiseRecipe
from evgraph.pairwise.resolvers.resolver import ScoredPairs
from tests.pairwise.stories import corpus


def run(folder, splits, recipe="chen-2011", size=14):
    return chen.run(
        read_recipe(PairwiseRecipe, recipe),
        corpus(size),
        corpus(3, 1),
        splits=splits,
        progress=Progress(console=Console(quiet=True), disable=True),
        checkpoints=Checkpoints(folder, "run"),
    )


def cells(tables, name):
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in tables.splitlines())
    return next(row[1:] for row in rows if row[:1] == [name])


@pytest.mark.parametrize("recipe", ["chen-2011", "en-anaphora"])
def test_the_tables_are_printed_and_splits_are_not_run_twice(recipe, tmp_path, monkeypatch):
    tables = run(tmp_path, 2, recipe)
    assert all(f"## Table {number}." in tables for number in range(2, 7))
    assert cells(tables, "Event") == ["14", "14", "42"]
    assert cells(tables, "Total") == ["14", "28", "84"]
    assert float(cells(tables, "BL+CC+RIS+Pron")[2]) > 90
    monkeypatch.setattr(chen, "fit_objects", None)
    assert run(tmp_path, 2, recipe) == tables


def test_too_little_to_split_is_refused(tmp_path):
    with pytest.raises(evgraph.EvgraphError, match="4 or more documents"):
        run(tmp_path, 2, size=3)


def test_the_two_measures_of_pairs():
    """Anaphor 3 ranks a true antecedent first and misses another; anaphor 4 has none."""
    pairs = Pairs(np.array([0, 1, 2, 0]), np.array([3, 3, 3, 4]))
    scored = ScoredPairs(None, pairs, None, np.array([-3.0, 1.0, 2.0, 0.7]))
    coreferent = np.array([True, False, True, False])
    dev = [(np.array([0.5, -1.0]), np.array([True, False]), 1)]
    for best_only, expected in ((True, [50, 100, 200 / 3]), (False, [100 / 3, 50, 40])):
        test = [chen.answers_of(scored, coreferent, best_only=best_only)]
        assert chen.pair_figures(dev, test) == pytest.approx(expected)


def test_the_t_test_is_paired():
    """Gains of 1, 2 and 3 give t = 2√3 on 2 degrees of freedom, so p = 1 - √(6/7)."""
    results = [
        {"old": np.full(3, base), "new": np.full(3, base + gain)}
        for base, gain in ((10.0, 1), (50.0, 2), (30.0, 3))
    ]
    assert _row(results, "new", "old")[-2:] == ["+2.00", f"{1 - (6 / 7) ** 0.5:.3f}"]
