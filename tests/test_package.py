import subprocess
import sys
from pathlib import Path

import evgraph


def test_importing_evgraph_imports_neither_jax_nor_spacy():
    script = "import sys, evgraph.cli; evgraph.Document; print({'jax', 'spacy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_every_public_name_loads():
    assert {"load", "Drawing", "FactorGraph"} < set(evgraph.__all__) == set(dir(evgraph))
    assert all(getattr(evgraph, name) for name in evgraph.__all__)


def test_the_changelog_starts_with_this_version():
    lines = (Path(__file__).parent.parent / "CHANGELOG.md").read_text().splitlines()
    assert next(line for line in lines if line.startswith("## ")) == f"## {evgraph.__version__}"
