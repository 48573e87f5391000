import io
import sys

import pytest

import evgraph
from evgraph.cli import main
from tests.invented import corpus, trained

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
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        if isinstance(stop.value.code, str):
            assert status == 1, stop.value.code
            return err + stop.value.code
        assert stop.value.code == status, err
        return out if status == 0 else err

    return run
