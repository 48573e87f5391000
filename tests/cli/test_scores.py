import json
from dataclasses import replace
from pathlib import Path

import pytest

import evgraph
from evgraph.model.analysis import Analysis
from evgraph.view.report import Report
from tests.invented import corpus, marked


def figures(run, command):
    return json.loads(run(f"{command} --json"))


def test_score_compares_two_systems(run):
    gold = list(evgraph.read("gold.jsonl"))
    unlinked = [replace(d, mentions=[replace(m, chain=None) for m in d.mentions]) for d in gold]
    evgraph.write(unlinked, "unlinked.jsonl")
    command = "score gold.jsonl unlinked.jsonl gold.jsonl"

    rows = [" ".join(line.split()) for line in run(command).splitlines()]
    assert {
        "Paired bootstrap: 10,000 resamples of 6 documents",
        "A: unlinked.jsonl",
        "Trigger 100.00 100.00 +0.00 +0.00 to +0.00 1.000",
        "MUC 0.00 100.00 +100.00 +100.00 to +100.00 <0.001",
    } <= set(rows)

    result = figures(run, f"{command} --untyped --samples 50 --seed 3")
    systems = {"unlinked.jsonl": unlinked, "gold.jsonl": gold}
    assert result == evgraph.compare(gold, systems, typed=False, samples=50, seed=3).to_dict()
    alone = figures(run, "score gold.jsonl unlinked.jsonl --untyped")
    assert result["scores"]["unlinked.jsonl"] == alone

    assert "B: gold.jsonl (again)" in run("score gold.jsonl gold.jsonl gold.jsonl")
    assert "only one input" in run("score gold.jsonl - -", status=2)


@pytest.mark.parametrize(
    ("types", "recall"), [("kbp2016", 100), ("types.txt", 100), ("life.die,Nap", 50), ("all", 50)]
)
def test_score_takes_a_list_of_types(run, types, recall):
    Path("types.txt").write_bytes(b"\xef\xbb\xbflife_die\r\n\r\n")
    evgraph.write([marked("He [died|Life_Die|a] in his [sleep|Nap|b].", id="d")], "both.jsonl")
    evgraph.write([marked("He [died|Life_Die|a] in his sleep.", id="d")], "one.jsonl")
    assert figures(run, f"score both.jsonl one.jsonl --types {types}")["trigger"]["r"] == recall


def test_the_encoding_is_that_of_gold(run):
    evgraph.write([marked("René [died|Die|a].", id="d")], "system.jsonl")
    record = json.loads(Path("system.jsonl").read_bytes())
    Path("old.jsonl").write_bytes(json.dumps(record, ensure_ascii=False).encode("cp1252"))
    assert figures(run, "score old.jsonl system.jsonl --encoding cp1252")["trigger"]["f1"] == 100


def test_evaluate_scores_as_the_model_says_unless_a_flag_differs(run):
    path = Path("model/model.json")
    scoring = {"match": "head", "singletons": False, "types": ["Die"]}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"scoring": scoring}))
    command = "evaluate gold.jsonl -m model"
    assert figures(run, command)["protocol"] == (
        "typed, head words, singletons dropped, 1 listed type only"
    )
    assert figures(run, f"{command} --untyped --spans --singletons --types all")["protocol"] == (
        "untyped, exact spans, singletons scored"
    )


def test_evaluate_prints_calibration_and_obeys_thresholds(run):
    command = "evaluate gold.jsonl -m model"
    found = [m for d in evgraph.load("model").pipe(corpus(6, seed=7)) for m in d.mentions]
    usual = figures(run, command)
    triggers, links = usual["calibration"].values()
    assert sum(own["size"] for own in triggers["bins"]) == len(found)
    assert sum(own["size"] for own in links["bins"]) == sum(bool(m.antecedent) for m in found)
    assert run(command).split()[-1] == f"{links['error']:.3f}"
    assert figures(run, f"{command} --given-mentions")["calibration"]["triggers"]["error"] is None

    middle = sorted(mention.probability for mention in found)[len(found) // 2]
    fewer = figures(run, f"{command} --trigger-threshold {middle}")
    assert 0 < fewer["trigger"]["r"] < usual["trigger"]["r"]
    unlinked = figures(run, f"{command} --link-threshold 1")
    assert unlinked["coref"]["muc"] < usual["coref"]["muc"]


@pytest.mark.parametrize(("flags", "workings"), [("", 6), ("--given-mentions", 2)])
def test_a_report_gets_every_document_and_changes_no_figure(run, monkeypatch, flags, workings):
    added, add = [], Report.add

    def note(report, result, gold):
        added.append((isinstance(result, Analysis), gold))
        add(report, result, gold)

    monkeypatch.setattr(Report, "add", note)
    monkeypatch.setattr(Report, "wants_workings", property(lambda _: len(added) < workings))
    command = f"evaluate gold.jsonl -m model {flags}"
    assert run(f"{command} --html errors.html") == run(command)
    assert added == [(n < workings, gold) for n, gold in enumerate(evgraph.read("gold.jsonl"))]
    assert Path("errors.html").is_file()


def test_a_report_never_replaces_an_input(run):
    assert "also an input" in run("evaluate gold.jsonl -m model --html gold.jsonl", status=1)
