import json
from pathlib import Path

import numpy as np
import pytest

import evgraph
from evgraph.graph.build.columns import VariableColumn
from tests.graph.models import describe, random_tree, weather

FORMAT_1 = Path(__file__).with_name("weather-format-1.npz")


def rewritten(path, header=None, **arrays):
    with np.load(FORMAT_1) as archive:
        changed = json.dumps(json.loads(archive["header"].tobytes()) | (header or {}))
        np.savez(path, **dict(archive) | arrays | {"header": np.frombuffer(changed.encode(), "u1")})
    return path


def test_a_graph_comes_back_exactly(tmp_path):
    unusual = weather()
    unusual.add_variable("袭击/\0", ["", "😀"])
    unusual.add_at_most_ones([], group="../none")
    unusual.add_factors(np.zeros((0, 2), int), [], group="no tables")
    for graph in (unusual, random_tree(0, zeros=0.2).graph, evgraph.FactorGraph()):
        graph.save(tmp_path / "any.name")
        loaded = evgraph.FactorGraph.load(tmp_path / "any.name")
        assert (describe(loaded), repr(loaded)) == (describe(graph), repr(graph))
    assert [path.name for path in tmp_path.iterdir()] == ["any.name"]


def test_a_graph_keeps_its_columns(tmp_path):
    graph = weather()
    graph.columns = (VariableColumn("m0", "袭击", {"sky": graph.variables[0]}),)
    graph.save(tmp_path / "lined.npz")
    assert evgraph.FactorGraph.load(tmp_path / "lined.npz").columns == graph.columns
    path = rewritten(tmp_path / "bad.npz", {"columns": [["m0", "x", {"sky": "absent"}]]})
    with pytest.raises(evgraph.EvgraphError, match="damaged"):
        evgraph.FactorGraph.load(path)


def test_format_1_still_opens():
    assert describe(evgraph.FactorGraph.load(FORMAT_1)) == describe(weather())


def test_a_newer_format_is_refused_by_name(tmp_path):
    path = rewritten(tmp_path / "new.npz", {"graph_format_version": 3})
    with pytest.raises(evgraph.EvgraphError, match=r"new\.npz: the graph has format 3"):
        evgraph.FactorGraph.load(path)


@pytest.mark.parametrize(
    "arrays",
    [
        {"1.cells": np.zeros(5)},
        {"1.variables": np.array([0, 99])},
        {"2.selector_states": np.array([7])},
        {"3.lengths": np.array([1])},
        {"0.cells": np.array([print, print], object)},
    ],
)
def test_arrays_that_make_no_graph_are_refused(tmp_path, arrays):
    with pytest.raises(evgraph.EvgraphError, match=r"odd\.npz: this is damaged"):
        evgraph.FactorGraph.load(rewritten(tmp_path / "odd.npz", **arrays))


def test_damage_is_refused_or_harmless(tmp_path):
    content, path = FORMAT_1.read_bytes(), tmp_path / "graph.npz"
    for place in range(0, len(content), 23):
        flipped = content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]
        for damaged in (flipped, content[:place]):
            path.write_bytes(damaged)
            try:
                assert describe(evgraph.FactorGraph.load(path)) == describe(weather())
            except evgraph.EvgraphError as error:
                assert str(error).startswith(f"{path}: this is damaged")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(evgraph.EvgraphError, match="absent: cannot be read"):
        evgraph.FactorGraph.load(tmp_path / "absent")
