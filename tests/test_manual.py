"""The manual's code prints what it shows, its links lead somewhere, and its tables are true."""

import re
import runpy
import shlex
import shutil
import sys
from functools import cache
from pathlib import Path

import pytest
import typer

import evgraph
from evgraph.cli import app, main
from evgraph.review.server import Server
from evgraph.runtime import loading
from tests.invented import chain_words

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
FIGURE = re.compile(r"[-+]?\d+\.\d\d")

load_once = cache(loading.load)


def blocks(page, *languages):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [block for block in found if block[0] in languages]


def commands(block):
    """What comes before `&&` installs, which CI does in its own way."""
    lines = block.replace("\\\n", "").splitlines()
    words = (shlex.split(line.split("&&")[-1], comments=True) for line in lines)
    return [command for command in words if command[:1] == ["evgraph"]]


def assert_shown(printed, shown):
    """Another processor may round a figure the other way."""
    printed = printed[: len(shown) - 4] + "...\n" if shown.endswith("...\n") else printed
    assert FIGURE.sub("#", printed) == FIGURE.sub("#", shown)
    ours, theirs = (list(map(float, FIGURE.findall(text))) for text in (printed, shown))
    assert ours == pytest.approx(theirs, abs=0.021)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python", "sh")], ids=lambda path: path.name
)
def test_a_pages_code_runs_in_order_and_prints_what_it_shows(page, tmp_path, monkeypatch, capsys):
    def load(name="en-events", *, load=loading.load, **options):
        is_plain = name in ("en-events", "en-news") and not any(options.values())
        return load_once(name) if is_plain else load(name, **options)

    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for place in (loading, evgraph):
        monkeypatch.setattr(place, "load", load)
    monkeypatch.setattr(Server, "run", lambda server: server.stop())
    namespace = {}
    for language, code, shown in blocks(page, "python", "sh"):
        if language == "python":
            exec(compile(code, str(page), "exec"), namespace)
        for command in commands(code) if language == "sh" else ():
            monkeypatch.setattr(sys, "argv", command)
            with pytest.raises(SystemExit) as stop:
                main()
            assert stop.value.code == 0, command
            outputs = (
                command[at + 1] for at, word in enumerate(command) if word in ("-o", "--html")
            )
            assert all(Path(name).exists() for name in outputs)
        printed = capsys.readouterr().out
        if shown or language == "python":
            assert_shown(printed, shown)
    if page.name == "own-data.md":
        [reviewed] = evgraph.read("to-review")
        assert chain_words(reviewed) == [["damaged", "damage"], ["repaired", "repairs"]]


def test_commands_for_the_readers_own_files_have_real_options():
    known = typer.main.get_command(app).commands
    found = [at for page in PAGES for _, code, _ in blocks(page, "shell") for at in commands(code)]
    assert len(found) > 10
    for _, name, *words in found:
        options = {flag for at in known[name].params for flag in (*at.opts, *at.secondary_opts)}
        assert {word for word in words if word.startswith("-")} <= options, words


def test_every_link_leads_to_a_file_and_a_heading():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", at.lower()).replace(" ", "-") for at in titles]
                assert anchor in anchors, (page.name, path, anchor)


def test_the_cards_and_the_table_of_accuracy_are_those_of_the_models_records():
    for path, text in runpy.run_path(str(ROOT / "docs/make_tables.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "Run docs/make_tables.py."
