import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

import evgraph
from evgraph.cli import main
from tests.invented import chain_words, corpus, trained

STORY = "A pilot from Rome died in May. His death was sudden."


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder that holds `model`, `story.txt` and `gold.jsonl`."""
    monkeypatch.chdir(tmp_path)
    trained().save("model")
    (tmp_path / "story.txt").write_text(STORY)
    evgraph.write(corpus(6, seed=7), "gold.jsonl")

    def run(command, stdin=b"", status=0):
        monkeypatch.setattr(sys, "argv", ["evgraph", *command.split()])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        if isinstance(stop.value.code, str):
            assert status == 1, stop.value.code
            return stop.value.code
        assert stop.value.code == status, err
        return out if status == 0 else err

    return run


def test_resolve_prints_chains_in_context(run):
    lines = run("resolve story.txt -m model").splitlines()
    assert lines[:3] == ["story: 1 event, 2 mentions", "", "Chain 1 (Die)"]
    assert "Rome [died] in May." in lines[3]
    assert "His [death] was sudden." in lines[4]


def test_resolve_keeps_the_users_text_and_keys(run):
    record = {"id": "a", "text": f"😀\r\n\r\n{STORY}", "source": {"page": 3}}
    found = json.loads(run("resolve - -m model -o -", json.dumps(record).encode()))
    assert {key: found[key] for key in record} == record
    spans = [(own["start"], own["end"], own["text"], own["chain"]) for own in found["mentions"]]
    assert spans == [(23, 27, "died", "0"), (40, 45, "death", "0")]


def test_given_mentions_are_linked_and_no_others_found(run):
    mentions = [{"start": 35, "end": 40}, {"start": 2, "end": 7, "type": "Mine"}]
    line = json.dumps({"text": STORY, "mentions": mentions}).encode()
    found = json.loads(run("resolve - -m model --given-mentions --to jsonl", line))["mentions"]
    assert [(own["text"], own["type"]) for own in found] == [("death", "Die"), ("pilot", "Mine")]


def test_terminal_codes_and_markup_stay_text(run):
    record = {"id": "[bold]\x1b[2J", "text": STORY.replace("in May", "\x1b[31m [red]")}
    shown = run("resolve - -m model", json.dumps(record).encode())
    assert "\x1b" not in shown
    assert "[bold]" in shown
    assert "[red]" in shown


def test_train_resolve_score_and_evaluate_agree(run):
    run(
        "train lu-ng-2017 --train gold.jsonl --dev gold.jsonl "
        "--set training.epochs=2 --set name=mine -o own"
    )
    assert run("info own").startswith("# mine")
    run("resolve gold.jsonl -m own -o found.tbf")
    run("convert gold.jsonl -o gold.tbf")
    scored = json.loads(run("score gold.tbf found.tbf --json"))
    assert scored == json.loads(run("evaluate -m own gold.jsonl --json"))
    assert scored["trigger"]["f1"] > 90
    on_card = json.loads(Path("own/model.json").read_text())["figures"]
    assert on_card["dev, raw text"] == scored


def test_scoring_flags_show_in_the_protocol(run):
    plain = run("evaluate -m model gold.jsonl").splitlines()[0]
    changed = run("evaluate -m model gold.jsonl --untyped --no-singletons --given-mentions")
    assert plain == "Protocol: typed, exact spans, singletons scored"
    assert all(word in changed.splitlines()[0] for word in ("untyped", "mentions given"))
    assert "singletons scored" not in changed


def test_convert_there_and_back_keeps_the_chains(run):
    run("convert gold.jsonl -o there.tbf")
    run("convert there.tbf -o back.jsonl")
    before, after = (
        list(map(chain_words, evgraph.read(name))) for name in ("gold.jsonl", "back.jsonl")
    )
    assert before == after


@pytest.mark.parametrize(
    ("command", "second_line", "words"),
    [
        ("resolve absent.txt", "", ["absent.txt"]),
        ("resolve in.jsonl -m model", '{"text": ', ["in.jsonl, line 2"]),
        (
            "resolve in.jsonl -m model",
            '{"text": "ab", "mentions": [{"start": 1, "end": 9}]}',
            ["in.jsonl, line 2", "mentions[0]"],
        ),
        ("resolve in.jsonl -m model --given-mentions", "", ["'in-1'", "'mentions' list"]),
        ("resolve story.txt -m en-newz", "", ["no model 'en-newz'", "en-news"]),
        ("train joint --train gold.jsonl --set training.epoch=2", "", ["'training.epochs'"]),
        ("train jiont --train gold.jsonl", "", ["no recipe 'jiont'", "joint"]),
        ("train joint --train story.txt", "", ["'story' has no annotated mentions"]),
    ],
)
def test_a_failure_is_one_message_and_leaves_no_output(run, tmp_path, command, second_line, words):
    (tmp_path / "in.jsonl").write_text(f'{{"text": "{STORY}"}}\n{second_line}')
    before = set(tmp_path.iterdir())
    message = run(f"{command} -o out", status=1)
    assert all(word in message for word in words), message
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize("source", ["gold.jsonl", ".", "names.list"])
def test_output_never_overwrites_an_input(run, tmp_path, source):
    (tmp_path / "names.list").write_text("gold.jsonl")
    before = (tmp_path / "gold.jsonl").read_bytes()
    assert "also an input" in run(f"resolve {source} -m model -o ./gold.jsonl", status=1)
    assert (tmp_path / "gold.jsonl").read_bytes() == before


def test_an_empty_dev_set_is_refused(run, tmp_path):
    (tmp_path / "empty.jsonl").write_text("\n")
    assert "no documents" in run("train joint --train gold.jsonl --dev empty.jsonl -o m", status=1)


def test_tbf_is_recognised_on_standard_input(run):
    tbf = run("convert gold.jsonl --to tbf -o -")
    assert run("convert - --to tbf -o -", tbf.encode()) == tbf


def test_a_usage_error_has_status_two(run):
    assert "KEY=VALUE" in run("train joint --train gold.jsonl --set epochs -o out", status=2)


def test_info_lists_what_is_shipped(run):
    listing = run("info")
    assert all(word in listing for word in ("en-news", "en-cyber", "occurrence", "lu-ng-2017"))


def test_help_imports_neither_jax_nor_spacy():
    command = [sys.executable, "-X", "importtime", "-m", "evgraph", "resolve", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--given-mentions" in done.stdout
    assert "typer" in imported
    assert not imported & {"jax", "spacy", "numpy"}
