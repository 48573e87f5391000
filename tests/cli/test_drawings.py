from pathlib import Path

import numpy as np
import pytest

import evgraph


@pytest.fixture
def graph(run):
    """Runs `evgraph graph` beside `weather.npz`, and `weather.uai` with its evidence."""
    weather = evgraph.FactorGraph()
    weather.add_variables(["rain", "wet"], ["no", "yes"])
    weather.add_factor(["rain"], np.log([0.75, 0.25]))
    weather.add_factor(["rain", "wet"], [[np.log(0.85), np.log(0.15)], [-np.inf, 0]])
    weather.add_factor(["wet", "rain"], np.zeros((2, 2)))
    weather.save("weather.npz")
    evgraph.write_uai(weather, "weather.uai", {"wet": "yes"})
    return lambda arguments, **options: run(f"graph {arguments}", **options)


def test_a_text_is_drawn_around_a_mention_by_any_of_its_names(graph):
    dot = graph("story.txt -m model --around death --radius 0 -o -")
    assert "<b>death</b>" in dot
    assert "antecedent" in dot
    assert graph("story.txt -m model --around 35-38 --radius 0 -o -") == dot
    graph("story.txt -m model -o story.png")
    assert Path("story.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "arguments",
    [
        "weather.npz --evidence wet=yes",
        "weather.uai --evidence 1=1",
        "weather.uai --evidence weather.uai.evid",
    ],
)
def test_graph_files_are_drawn_with_evidence(graph, arguments):
    assert ">0.69<" in graph(f"{arguments} -o -")  # rain: 0.25 / (0.25 + 0.75 × 0.15)


def test_a_factor_is_found_by_its_name_or_its_variables(graph):
    assert "−1.90" in graph("weather.npz --factor pairwise[0] -o -")
    assert "−1.39" in graph("weather.npz --factor rain -o -")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("weather.npz -o a.jpg", ".svg, .png or .dot"),
        ("weather.npz --around snow -o -", "'snow' is not the name"),
        ("weather.npz --evidence wet -o -", "not VARIABLE=STATE"),
        ("weather.npz --evidence wet=very -o -", "no state 'very'"),
        ("weather.npz --evidence wet=no --evidence wet=yes -o -", "two states"),
        ("weather.npz --factor rain,wet -o -", "pairwise[1] over wet, rain"),
        ("weather.npz --factor unary[1] -o -", "ends at 0"),
        ("story.txt --from graph -o -", "story.txt"),
        ("absent.uai -o -", "absent.uai"),
        ("gold.jsonl -m model -o -", "--document"),
        ("story.txt -m model --around His -o -", "'His' is not in the graph"),
    ],
)
def test_mistakes_get_a_plain_message(graph, arguments, message):
    assert message in graph(arguments, status=1)
