"""The commands of docs/own-data.md, as they are printed there."""

import re
import shutil
from pathlib import Path

import evgraph
from tests.invented import chain_words

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/own-data.md").read_text(encoding="utf-8")


def lines_in(language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL)
    return [block.splitlines() for block in blocks]


def test_the_guide_leads_from_brat_to_a_model_and_back(run):
    shutil.copytree(ROOT / "examples", "examples")
    commands = [line.removeprefix("evgraph ") for block in lines_in("sh") for line in block]
    configuration, annotations, summary = lines_in("text")
    for shown, name in (configuration, "annotation.conf"), (annotations, "dev/ferry.ann"):
        assert set(shown) <= set(Path("examples/brat", name).read_text().splitlines())

    assert run(commands[0]).splitlines() == summary
    for command in commands[1:]:
        run(command)

    assert Path("errors.html").is_file()
    [reviewed] = evgraph.read("to-review")
    assert chain_words(reviewed) == [["damaged", "damage"], ["repaired", "repairs"]]
