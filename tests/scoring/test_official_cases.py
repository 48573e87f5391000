"""Figures printed by the official scorer, EvmEval, for 32 invented pairs of files."""

import json

import pytest

from evgraph.formats import read, write
from evgraph.scoring import score


@pytest.mark.parametrize("converted", [False, True], ids=["as given", "through JSON Lines"])
@pytest.mark.parametrize("number", range(1, 33))
def test_equals_the_official_scorer(shared, tmp_path, number, converted):
    (case,) = (shared / "reference" / "scorer_cases").glob(f"{number:02}_*")
    expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))
    options = expected["options"]
    gold, system = case / "gold.tbf", case / "system.tbf"
    if converted:
        write(read(system), tmp_path / "system.jsonl")
        system = tmp_path / "system.tbf"
        write(read(tmp_path / "system.jsonl"), system)

    scores = score(
        read(gold),
        read(system),
        typed=options["coref_mapping"] == "type",
        types=options["whitelist"] and (case / options["whitelist"]).read_text().split(),
        threshold=options["coref_threshold"],
    )

    figures = json.loads(json.dumps(scores.to_dict(), allow_nan=False))
    for key in ("nugget", "nugget_macro", "coref"):
        assert figures[key] == expected[key]
    for metric, found in scores.coref.items():
        detail = expected["coref_detail"][metric]
        assert found == (detail["p"], detail["r"], detail["f1"]), metric
