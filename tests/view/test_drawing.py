import itertools
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest

import evgraph
from evgraph.view.grid import grid_scene
from evgraph.view.scene import BOX_WIDTH
from evgraph.view.staging import SceneMaker
from tests.view import analyses

ROW_ORDERS = [
    ("subtype", "antecedent", "anaphoricity", "realis"),
    ("realis", "subtype", "anaphoricity", "antecedent"),
]


def texts(drawing):
    return [node.text for node in ElementTree.fromstring(drawing.svg).findall(".//{*}text")]


def variables(drawing):
    parsed = pygraphviz.AGraph(string=drawing.dot)
    return {node.attr["tooltip"] for node in parsed.nodes() if node.startswith("v")}


def uniform(graph):
    sizes = {name: len(graph.states(name)) for name in graph.variables}
    return {name: np.full(size, 1 / size) for name, size in sizes.items()}


def weather():
    graph = evgraph.FactorGraph()
    graph.add_variables(["rain", "wet"], ["no", "yes"])
    graph.add_factor(["rain"], np.log([0.75, 0.25]))
    graph.add_factor(["rain", "wet"], [[np.log(0.8), np.log(0.2)], [-np.inf, 0]])
    return graph


def chain(length):
    graph = evgraph.FactorGraph()
    nodes = graph.add_variables([f"x{n}" for n in range(length)], 2)
    graph.add_factors(np.column_stack([nodes[:-1], nodes[1:]]), np.eye(2))
    return graph


def test_variables_show_their_beliefs_given_the_evidence():
    shown = " ".join(texts(weather().draw()))
    assert "rain no 0.75 yes 0.25" in shown
    assert "wet no 0.60 yes 0.40" in shown
    shown = " ".join(texts(weather().draw(evidence={"wet": "no"})))
    assert "rain no 1.00 yes 0.00" in shown
    assert "wet observed no 1.00" in shown


def test_factors_show_their_kind_and_touch_their_variables():
    graph = weather()
    graph.add_variable("roof", ["off", "on"])
    graph.add_gated_factor("roof", "off", ["rain", "wet"], np.eye(2))
    graph.add_at_most_one(["roof", "wet"])
    parsed = pygraphviz.AGraph(string=graph.draw(beliefs=uniform(graph)).dot)
    factors = [
        (node.attr["shape"], sorted(own.attr["tooltip"] for own in parsed.neighbors(node)))
        for node in parsed.nodes()
        if node.startswith("f")
    ]
    assert sorted(factors) == [
        ("circle", ["roof", "wet"]),
        ("diamond", ["rain", "roof", "wet"]),
        ("square", ["rain"]),
        ("square", ["rain", "wet"]),
    ]
    assert [edge.attr["label"] for edge in parsed.edges() if edge.attr["style"]] == ["off"]


def test_each_format_is_saved_and_others_are_refused(tmp_path):
    drawing = weather().draw(tmp_path / "a.PNG")
    drawing.save(tmp_path / "a.svg")
    drawing.save(tmp_path / "a.dot")
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "a.svg").read_text(encoding="utf-8") == weather()._repr_svg_()
    assert len(pygraphviz.AGraph(str(tmp_path / "a.dot")).edges()) == 3
    with pytest.raises(evgraph.EvgraphError, match=r"\.svg, \.png or \.dot"):
        drawing.save(tmp_path / "a.jpg")
    assert len(list(tmp_path.iterdir())) == 3


def test_a_large_graph_is_cut_and_says_so():
    graph = chain(5000)
    whole = graph.draw(beliefs=uniform(graph))
    assert variables(whole) == {f"x{n}" for n in range(30)}
    assert "Cut to 30 of 5,000 variables, around “x0”." in texts(whole)
    near = graph.draw(around="x70", radius=2, beliefs=uniform(graph))
    assert variables(near) == set(graph.subgraph("x70", radius=2).variables)
    assert texts(near).count("+1 factor") == 2


def test_a_tangled_graph_is_cut_unless_a_limit_is_given():
    graph = chain(12)
    graph.add_factors(list(itertools.combinations(graph.variables, 2)), np.eye(2))
    assert graph.draw(beliefs=uniform(graph)).notes == ("Cut to 7 of 12 variables, around “x0”.",)
    assert variables(graph.draw(beliefs=uniform(graph), limit=12)) == set(graph.variables)


def test_graphs_without_beliefs_are_still_drawn():
    assert "The graph has no variables." in texts(evgraph.FactorGraph().draw())
    graph = weather()
    graph.add_factor(["rain"], [-np.inf, -np.inf])
    assert "No assignment is possible, so there are no beliefs." in texts(graph.draw())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"around": "snow"}, "'snow' is not the name"),
        ({"around": 0}, "0 is not the name"),
        ({"radius": -1}, "at least 0"),
        ({"limit": 5000}, "from 1 to 300"),
        ({"beliefs": {"rain": np.ones(2)}}, "lack 'wet'"),
        ({"evidence": {"rain": "yes", "wet": "no"}}, "vidence"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        weather().draw(**options)


@pytest.mark.parametrize(
    "name",
    ["</script>", "<b>x</b>", "\"a'", "\\N\\n\\", "[bold]", "&lt;&x;", "地震😀", "]", "&#65;"],
)
def test_a_users_text_stays_text(name):
    graph = evgraph.FactorGraph()
    graph.add_variable(name, [name, "\x00\ud800"])
    graph.add_variable("other", 2)
    graph.add_gated_factor(name, name, ["other"], [0, 1], group=name)
    graph.add_factor([name], [0, 1])
    shown = texts(graph.draw(beliefs=uniform(graph)))
    assert shown.count(name) == 3  # the variable, its state, and the gate's edge
    assert f"{name} (gated)" in shown
    assert texts(graph.factors(group="unary")[0].draw()).count(name) == 2


def test_a_documents_graph_has_a_column_a_mention_and_a_row_a_task():
    analysis = analyses.joint()
    drawing = analysis.graph.draw(beliefs=analysis.beliefs)
    places = {
        node.text: (float(node.get("x")), float(node.get("y")))
        for node in ElementTree.fromstring(drawing.svg).findall(".//{*}text")
    }
    across = [[places[f"{task}{n}"] for n in range(4)] for task in "tca"]
    for row in across:
        assert [x for x, _ in row] == sorted({x for x, _ in row})
        assert np.ptp([y for _, y in row]) < 3
    assert across[0][0][1] < across[1][0][1] < across[2][0][1]
    assert "c1 new 0.40 attacked 0.60" in " ".join(texts(drawing))


@pytest.mark.parametrize("rows", ROW_ORDERS)
def test_any_task_is_drawn_and_those_that_gates_join_lie_together(rows):
    analysis = analyses.with_realis(rows)
    drawing = analysis.graph.draw(beliefs=analysis.beliefs)
    assert variables(drawing) == set(analysis.graph.variables)
    gated = [row for row in rows if row != "anaphoricity"]
    assert [text for text in texts(drawing) if text in rows] == [*gated, "anaphoricity"]
    shown = " ".join(texts(drawing))
    assert all(words in shown for words in ("actual 0.60", "subtype_realis", "same_realis"))


def test_the_legend_names_every_group():
    graph = weather()
    for number in range(15):
        graph.add_factor(["rain", "wet"], np.eye(2), group=f"group {number}")
    assert {f"group {number}" for number in range(15)} < set(texts(graph.draw(limit=2)))


def test_a_mentions_neighbourhood_has_its_strongest_ties():
    analysis = analyses.joint()
    for around in ("m1", "a1"):
        drawing = analysis.graph.draw(around=around, limit=3, beliefs=analysis.beliefs)
        assert variables(drawing) == {task + n for task in "tac" for n in "013"}
        assert drawing.notes == ("Cut to 3 of 4 candidates, around “raid”.",)


def test_a_subgraph_keeps_its_layout():
    analysis = analyses.joint()
    part = analysis.graph.subgraph("c1")
    drawing = part.draw(beliefs=analysis.beliefs)
    assert variables(drawing) == set(part.variables)
    assert {"raid", "subtype"} <= set(texts(drawing))
    assert "plan" not in texts(drawing)


@pytest.mark.parametrize(
    "analysis",
    [
        analyses.joint(),
        analyses.pairwise(("attacked", "raid", "ended", "plan", "attack")),
        *map(analyses.with_realis, ROW_ORDERS),
    ],
)
def test_nothing_in_the_grid_lies_on_a_box(analysis):
    scene = grid_scene(SceneMaker(analysis.graph, analysis.beliefs), analysis.graph.columns, ())
    assert len(scene.knots) == len(analysis.graph.factors())
    for one, other in itertools.combinations(scene.knots, 2):
        assert np.hypot(*np.subtract(one.centre, other.centre)) >= 10
    t = np.linspace(0, 0.97, 30)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    curves = [edge.curve for knot in scene.knots for edge in knot.edges]
    points = np.vstack(
        [weights @ own[n : n + 4] for own in curves for n in range(0, len(own) - 1, 3)]
    )
    for box in scene.boxes:
        assert not (abs(points - box.centre) < (BOX_WIDTH / 2, box.height / 2)).all(axis=1).any()


def test_a_heat_map_labels_every_cell():
    factor = weather().factors("wet")[0]
    shown = " ".join(texts(factor.draw()))
    assert "pairwise[0] wet rain no yes no −0.22 −1.61 yes −∞ 0" in shown
    assert factor._repr_svg_() == factor.draw().svg


def test_heat_maps_of_other_kinds_and_of_large_tables():
    graph = chain(40)
    graph.add_gated_factor("x0", 1, ["x1"], [2, -1], group="gate")
    graph.add_at_most_one(graph.variables)
    graph.add_factor(graph.variables[:8], np.zeros([2] * 8), group="wide")
    shown = {own.group: " ".join(texts(own.draw())) for own in graph.factors("x0")}
    assert "while x0 is 1 x1 0 +2.00 1 −1.00" in shown["gate"]
    assert "Cut to 4 of 40 variables." in shown["at-most-one"]
    assert "Cut to 40 × 2 of 128 × 2 cells." in shown["wide"]


def test_each_kind_of_rule_is_drawn_and_short_names_stay_whole(tmp_path):
    graph, names = evgraph.FactorGraph(), ["rain_today", "sprinkler_on", "slippery_pavement"]
    graph.add_variables(names, ["no", "yes"])
    graph.add_or(names[:2], names[2])
    graph.add_and(names[:2], names[2])
    graph.add_parity(names[:2])
    graph.draw(tmp_path / "rules.svg")
    drawn = graph.draw().dot
    assert all(f"shape={shape}," in drawn for shape in ("invtriangle", "triangle", "hexagon"))
    assert all(f">{name}<" in drawn for name in names)
    assert all(factor.draw().dot for factor in graph.factors())
