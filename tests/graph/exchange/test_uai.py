import numpy as np
import pytest
from scipy.special import softmax

import evgraph
from tests.graph.models import distribution, weather

MODEL = "MARKOV\n2\n2 3\n2\n1 0\n2 1 0\n\n2\n0.5 2\n\n6\n1 2\n3 4\n0 6e-1\n"
WEIGHTS = [[0.5, 1.5, 0], [4, 8, 1.2]]


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "model.uai"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        MODEL,
        "\ufeff" + MODEL.replace("\n", "\r\n"),
        MODEL.replace("\n", "\t").rstrip(),
        "# two variables\n" + MODEL.replace("MARKOV", "BAYES # not normalised"),
    ],
)
def test_the_last_variable_of_a_table_changes_fastest(file, text):
    graph = evgraph.read_uai(file(text))
    assert graph.variables == ["0", "1"]
    np.testing.assert_allclose(np.exp(distribution(graph)), WEIGHTS)


def test_constants_and_weights_beyond_a_float_are_kept(file):
    graph = evgraph.read_uai(file("MARKOV 1 2 2 0 1 0 1 10 2 1e-400 1e400"))
    np.testing.assert_allclose(distribution(graph), np.log(10) * np.array([-399, 401]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: the file ends before MARKOV"),
        (MODEL.replace("MARKOV", "LMID"), "line 1: a UAI file starts with"),
        (MODEL.replace("2 3", "2 0"), "line 3: the size of variable 1 must be 1 or more"),
        (MODEL.replace("2 1 0", "2 2 0"), "line 6: a variable of factor 1 must be from 0 to 1"),
        (MODEL.replace("2 1 0", "2 0 0"), "line 6: factor 1 names a variable twice"),
        (MODEL.replace("\n6\n", "\n5\n"), "line 11: the size of table 1 must be 6, not '5'"),
        *[
            (MODEL.replace("0.5", weight), "line 9: table 0 needs weights of 0 or more")
            for weight in ("-0.5", "0,5", "nan", "inf", "-inf")
        ],
        (MODEL[:-6], "line 14: the file ends before"),
        (MODEL + "7", "line 15: '7' follows the last table"),
        (MODEL.encode("utf-16"), "not UTF-8 text"),
        ("MARKOV 99999999999999 2", "ends before the size of variable 1"),
        ("MARKOV 1 99999999999999 0", "more than evgraph reads"),
        ("MARKOV 3 9999 9999 9999 1 3 0 1 2 999700029999", "more than evgraph reads"),
    ],
)
def test_faults_are_refused_with_their_line(file, content, message):
    with pytest.raises(evgraph.EvgraphError, match=rf"model\.uai.*{message}"):
        evgraph.read_uai(file(content))


def test_constants_do_not_each_become_a_table(file):
    graph = evgraph.read_uai(file("MARKOV 2 1000 2 50" + " 0" * 50 + " 1 2.0" * 50))
    assert [factor.table().size for factor in graph.factors()] == [2]
    assert evgraph.marginals(graph).log_partition == pytest.approx(np.log(2000 * 2.0**50))


@pytest.mark.parametrize(
    ("text", "expected"),
    [("0", {}), ("1\n0", {}), ("1 0 1", {"0": 1}), ("1\n2 5 1 3 0\n", {"5": 1, "3": 0})],
)
def test_evidence_is_read_in_both_forms(file, text, expected):
    assert evgraph.read_uai_evidence(file(text)) == expected


@pytest.mark.parametrize("text", ["", "2 0 1 1", "2 0 1", "2\n1 0 1\n1 0 0", "2 0 1 0 0", "1 0 -1"])
def test_doubtful_evidence_is_refused(file, text):
    with pytest.raises(evgraph.EvgraphError, match=r"model\.uai, line"):
        evgraph.read_uai_evidence(file(text))


def test_special_factors_and_evidence_are_written(tmp_path):
    graph = weather()
    evgraph.write_uai(graph, tmp_path / "w.uai", {"grass": "wet", "dice": [3]})
    back = evgraph.read_uai(tmp_path / "w.uai")
    np.testing.assert_allclose(distribution(back), distribution(graph), atol=1e-12)
    assert (tmp_path / "w.uai.evid").read_text() == "2 2 2 4 3\n"
    with pytest.raises(ValueError, match="'dice' has 2"):
        evgraph.write_uai(graph, tmp_path / "w.uai", {"dice": [1, 2]})


def test_large_potentials_are_scaled_for_other_readers(tmp_path):
    graph = weather()
    graph.add_factor(["roof"], [1000, 1001])
    evgraph.write_uai(graph, tmp_path / "w.uai")
    back = evgraph.read_uai(tmp_path / "w.uai")
    np.testing.assert_allclose(softmax(distribution(back)), softmax(distribution(graph)))


def test_the_competition_files_survive_a_round_trip(shared, tmp_path):
    paths = sorted((shared / "uai").glob("*.uai"))
    assert len(paths) == 6
    for path in paths:
        graph, evidence = evgraph.read_uai(path), evgraph.read_uai_evidence(f"{path}.evid")
        evgraph.write_uai(graph, tmp_path / "copy", evidence)
        back = evgraph.read_uai(tmp_path / "copy")
        assert evgraph.read_uai_evidence(tmp_path / "copy.evid") == evidence
        assert repr(back) == repr(graph)
        for name, tables in graph.log_potentials.items():
            np.testing.assert_allclose(back.log_potentials[name], tables, atol=1e-12)


def test_propagation_is_near_the_exact_answer_on_a_competition_graph(shared):
    graph = evgraph.read_uai(shared / "uai" / "Promedus_24.uai")
    evidence = evgraph.read_uai_evidence(shared / "uai" / "Promedus_24.uai.evid")
    exact, beliefs = evgraph.exact_marginals(graph, evidence), evgraph.marginals(graph, evidence)
    assert beliefs.log_partition == pytest.approx(exact.log_partition, abs=0.1)


@pytest.mark.parametrize("size", [720, 800, 1e7])
def test_weights_below_a_float_are_written(tmp_path, size):
    graph = evgraph.FactorGraph()
    graph.add_variable("a", 4)
    tables = [[0, -size, -np.inf, -1e30], [-size - 1, 0, 0, 0]]
    graph.add_factors([["a"], ["a"]], tables)
    evgraph.write_uai(graph, tmp_path / "a.uai")
    back = evgraph.read_uai(tmp_path / "a.uai")
    np.testing.assert_allclose(distribution(back), [-size - 1, -size, -np.inf, -np.inf], 1e-14)


def test_evidence_is_replaced_only_by_evidence(tmp_path, caplog):
    evgraph.write_uai(weather(), tmp_path / "w.uai")
    assert not (tmp_path / "w.uai.evid").exists()
    evgraph.write_uai(weather(), tmp_path / "w.uai", {"grass": "wet"})
    evgraph.write_uai(weather(), tmp_path / "w.uai")
    assert evgraph.read_uai_evidence(tmp_path / "w.uai.evid") == {"2": 2}
    assert "w.uai.evid is left as it was" in caplog.text
    evgraph.write_uai(weather(), tmp_path / "w.uai", {})
    assert evgraph.read_uai_evidence(tmp_path / "w.uai.evid") == {}


def test_comments(file):
    graph = evgraph.read_uai(file("c 2 dice\r\nMARKOV 1 2 # one\n c\n1 1 0\nc\t7\n2 4 1\nc"))
    assert list(evgraph.exact_marginals(graph)["0"]) == pytest.approx([0.8, 0.2])
    assert evgraph.read_uai_evidence(file("c seen\n1 0 1\n")) == {"0": 1}
