import json

import pytest

import evgraph
from tests.cli.conftest import STORY


def test_a_link_is_named_by_words_offsets_or_ids(run):
    by_words = run("explain story.txt Death died -m model --top 3")
    lines = by_words.splitlines()
    assert lines[0] == "'died' (18-22) is the antecedent of 'death' (35-40), against none"
    assert "weaker reasons" in lines[4]
    assert "link: " not in by_words
    assert "link: " in run("explain story.txt Death died -m model --raw")
    parts = [float(line.split()[0]) for line in lines[1:6]]
    assert sum(parts[:4]) == pytest.approx(parts[4], abs=0.03)
    first, second = (own.id for own in evgraph.load("model")(STORY).mentions)
    for names in ("18-22 35-40", f"{second} {first}", "died#1 death"):
        assert run(f"explain story.txt {names} -m model --top 3") == by_words


def test_with_no_span_everything_is_explained(run):
    claims = [json.loads(own) for own in run("explain story.txt -m model --json").splitlines()]
    assert [own["claim"].split(", against ")[1] for own in claims] == ["no event"] * 2 + ["none"]
    assert all(own["log_odds"] > 0 for own in claims)


def test_the_strongest_weights_are_listed(run):
    weights = evgraph.load("model").strongest_weights(4)
    assert run("explain --weights --top 4 -m model").splitlines() == [
        f"{value:+8.2f}  {name}" for name, value in weights
    ]


def test_what_is_ambiguous_or_absent_is_refused(run, tmp_path):
    (tmp_path / "twice.txt").write_text("Lee died. Kim died.")
    assert "'died#1' to 'died#2'" in run("explain twice.txt died -m model", status=1)
    assert "does not have 'die'" in run("explain twice.txt die -m model", status=1)
    assert "--document d7-0" in run("explain gold.jsonl -m model", status=1)
    assert "is Attack" in run("explain gold.jsonl raid --document d7-0 -m model")


def test_corrections_in_json_lines_reach_the_output(run, tmp_path):
    apart = {"span": [18, 22], "different_from": [35, 40]}
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": STORY, "corrections": [apart]}))
    output = json.loads(run("resolve in.jsonl -m model -o -"))
    assert [own["chain"] for own in output["mentions"]] == ["0", "1"]
    assert output["corrections"] == [apart]


def test_a_repeated_id_and_offsets_with_a_dash(run):
    evgraph.write([evgraph.Document(f"{name} died.", id="w") for name in ("Al", "Ana")], "w.jsonl")
    assert "from 'w#1' to 'w#2'" in run("explain w.jsonl -m model --document w", status=1)
    assert "'died'" in run("explain w.jsonl 4–8 -m model --document w#2")
