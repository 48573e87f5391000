import os
import subprocess
import sys

import pytest

import evgraph
from tests.invented import corpus, trained

OFFLINE = """
import os, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "subprocess.Popen"):
        print(event, arguments, flush=True)
        os._exit(9)
sys.addaudithook(refuse)
from evgraph.cli import main
main()
"""
COMPILE = """
from evgraph.runtime.compilation import keep_compilations
keep_compilations()
import jax
print(jax.jit(lambda x: x + 1)(2))
"""
USERS_PROGRAM = """
import os, warnings
QUICK = {"training.epochs": 1, "training.folds": 1}
import jax, optax, scipy.special, scipy.sparse, spacy  # some add filters as they are imported
def settings():
    return dict(jax.config.values), list(warnings.filters), dict(os.environ)
before = settings()
import evgraph
evgraph.load("model")("A pilot died.")
nlp = spacy.blank("en")
nlp.add_pipe("evgraph", config={"model": "model"})
nlp("A pilot died.")
evgraph.train("joint", evgraph.read("gold.jsonl"), settings=QUICK, quiet=True)
assert settings() == before
"""


def test_once_the_pipeline_is_cached_nothing_needs_the_network(archive):
    command = [sys.executable, "-c", OFFLINE, "resolve", "in.jsonl", "-m", "model"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "[died]" in done.stdout


def test_a_compiled_program_that_was_cut_short_does_no_harm(tmp_path):
    environment = os.environ | {"EVGRAPH_CACHE": str(tmp_path), "JAX_COMPILATION_CACHE_DIR": ""}
    command = [sys.executable, "-c", COMPILE]
    subprocess.run(command, env=environment, check=True)
    (program,) = tmp_path.glob("jax/*-cache")
    program.write_bytes(program.read_bytes()[:100])
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("3\n", "")


@pytest.mark.slow
def test_a_users_program_keeps_its_settings(archive):
    evgraph.write(corpus(1), "gold.jsonl")
    environment = {name: value for name, value in os.environ.items() if "JAX" not in name}
    command = [sys.executable, "-c", USERS_PROGRAM]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_command_keeps_what_it_compiles(tmp_path):
    environment = os.environ | {"EVGRAPH_CACHE": str(tmp_path), "JAX_COMPILATION_CACHE_DIR": ""}
    script = "from evgraph.cli import main\ntry: main()\nfinally: import jax; jax.jit(abs)(-1)"
    subprocess.run([sys.executable, "-c", script, "--version"], env=environment, check=True)
    assert list(tmp_path.glob("jax/*-cache"))


def test_training_leaves_no_text_in_the_cache(tmp_path, monkeypatch):
    trained()  # so that the pipeline is loaded
    monkeypatch.setenv("EVGRAPH_CACHE", str(tmp_path))
    evgraph.train("joint", corpus(6, seed=41), settings={"training.epochs": 1}, quiet=True)
    assert not list(tmp_path.iterdir())
