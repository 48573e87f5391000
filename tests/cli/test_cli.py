import json
import subprocess
import sys
from pathlib import Path
from unicodedata import east_asian_width

import pytest

import evgraph
from evgraph.cli import main, options
from evgraph.cli.digest import describe_events
from evgraph.formats.catalogue import READABLE
from evgraph.formats.writing import WRITABLE
from tests.cli.conftest import STORY
from tests.invented import chain_words


def test_resolve_prints_chains_in_context(run):
    lines = run("resolve story.txt -m model").splitlines()
    assert lines[:3] == ["story: 1 event, 2 mentions", "", "Chain 1 (Die)"]
    assert "Rome [died] in May." in lines[3]
    assert "His [death] was sudden." in lines[4]


@pytest.mark.parametrize(
    "command", ["train joint --check --train {}", "explain {} -m model", "graph {} -m model -o -"]
)
def test_the_text_may_be_under_another_key(run, command):
    record = {"id": "a", "mentions": [{"start": 18, "end": 22, "type": "Die"}]}
    for key in ("text", "body"):
        Path(f"{key}.jsonl").write_text(json.dumps(record | {key: STORY}))
    expected = run(command.format("text.jsonl"))
    assert run(command.format("body.jsonl") + " --text-field body") == expected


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
    assert scored.items() <= json.loads(run("evaluate -m own gold.jsonl --json")).items()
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
        ("resolve in.jsonl -m model --types Dye", "", ["no type Dye", "Die"]),
        (
            "resolve in.jsonl -m model --given-mentions",
            "",
            ["'in-1'", "'mentions' list", "nothing"],
        ),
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


@pytest.mark.parametrize(
    "arguments",
    ["--html story.txt", "-o link.jsonl", "-o model/model.json --to jsonl", "--types t -o t"],
)
def test_nothing_else_that_is_read_is_overwritten(run, tmp_path, arguments):
    (tmp_path / "link.jsonl").symlink_to("story.txt")
    (tmp_path / "t").write_text("Die")
    assert "also an input" in run(f"resolve story.txt -m model {arguments}", status=1)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("resolve -m model --html story.txt gold.jsonl", "not a report"),
        ("evaluate -m model --html story.txt gold.jsonl", "not a report"),
        ("resolve - -m model -o story.txt --to jsonl", "input is empty"),
        ("convert - --from jsonl -o story.txt --to jsonl", "input is empty"),
    ],
)
def test_a_slip_in_the_shell_destroys_no_file(run, tmp_path, command, words):
    assert words in run(command, status=1)
    assert (tmp_path / "story.txt").read_text() == STORY


def test_output_never_overwrites_the_file_behind_standard_input(run, tmp_path):
    command = [sys.executable, "-m", "evgraph", "convert", "-", "-o", "gold.jsonl"]
    with (tmp_path / "gold.jsonl").open() as file:
        done = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert "also an input" in done.stderr


@pytest.mark.parametrize("command", ["resolve -m model", "convert"])
def test_a_table_is_read_by_its_own_columns_and_encoding(run, tmp_path, command):
    (tmp_path / "in.csv").write_bytes(f"url,body\r\nu1,Café. {STORY}\r\n".encode("cp1252"))
    found = json.loads(
        run(f"{command} in.csv --text-field body --id-field url --encoding cp1252 -o -")
    )
    assert (found["id"], found["text"]) == ("u1", f"Café. {STORY}")


@pytest.mark.parametrize("command", ["resolve -m model", "convert"])
def test_types_are_filtered(run, command):
    run(f"{command} gold.jsonl --types die,Quit -o out.jsonl")
    types = {mention.type for own in evgraph.read("out.jsonl") for mention in own.mentions}
    assert types == {"Die", "Quit"}


def test_convert_names_a_bad_record_and_does_the_rest(run, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "a"}\n[\n{"text": "b"}')
    assert "1 bad record" in run("convert in.jsonl -o out.jsonl", status=1)
    assert [own.text for own in evgraph.read("out.jsonl")] == ["a", "b"]


@pytest.mark.parametrize("command", ["resolve -m model", "convert"])
def test_a_document_that_cannot_be_written_does_not_stop_the_rest(run, tmp_path, command):
    records = ({"id": name, "text": STORY, "mentions": []} for name in ("a", "a", "b"))
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert "2 documents done" in run(f"{command} in.jsonl -o out.tbf", status=1)
    assert (tmp_path / "out.tbf").read_text().count("#BeginOfDocument") == 2


def test_thresholds_change_the_decisions(run):
    assert "2 mentions" not in run("resolve story.txt -m model --trigger-threshold 1")
    assert "2 events, 2 mentions" in run("resolve story.txt -m model --link-threshold 1")


def test_a_report_comes_beside_the_output(run, tmp_path):
    run("resolve story.txt -m model -o out.jsonl --html out.html")
    evgraph.write_report(
        evgraph.load("model")(next(evgraph.read("story.txt"))), "own.html", title="joint"
    )
    assert (tmp_path / "out.html").read_text() == (tmp_path / "own.html").read_text()
    assert chain_words(next(evgraph.read("out.jsonl"))) == [["died", "death"]]


def test_a_terminal_gets_a_bar_with_the_total(run, monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "argv", ["evgraph", "resolve", "gold.jsonl", "-m", "model", "-o", "o"])
    with pytest.raises(SystemExit):
        main()
    assert "6/6" in capsys.readouterr().err


def test_chinese_lines_up_by_its_width():
    text = "昨天凌晨，一场突如其来的强烈地震袭击了这个小镇。据CNN报道，地震造成多人受伤。"
    starts = text.index("地震"), text.rindex("地震")
    mentions = [evgraph.Mention(at, at + 2, "地震", "灾害", None, 0.9) for at in starts]
    rows = describe_events(evgraph.Document(text, mentions)).splitlines()[3:]

    def column(row, mark):
        return sum(1 + (east_asian_width(own) in "WF") for own in row[: row.index(mark)])

    assert [(column(row, "["), column(row, "灾害")) for row in rows] == [(36, 68)] * 2
    assert "强烈[地震]袭击" in rows[0]


def test_the_help_names_every_format():
    assert set(options._READABLE.split(", ")) == set(READABLE)
    assert set(options._WRITABLE.split(", ")) == set(WRITABLE)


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
