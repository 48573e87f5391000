import gzip

import numpy as np
import pytest
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader

import evgraph
from tests.graph.models import describe, distribution

BAKERY = """network bakery {
}
variable oven {
  type discrete [ 2 ] { cool, hot };
}
variable proof {
  type discrete [ 3 ] { <1h, 1-2h, over/2h };
}
variable loaf {
  type discrete [ 2 ] { flat, risen };
}
probability ( oven ) {
  table 0.25, 0.75;
}
probability ( proof | oven ) {
  table 0.5, 0.1, 0.5, 0.3, 0, 0.6;
}
probability ( loaf | proof, oven ) {
  (<1h, cool) 1.0, 0.0;
  (1-2h, cool) 0.5, 0.5;
  (over/2h, cool) 0.5, 0.5;
  (<1h, hot) 8e-1, 0.2;
  (1-2h, hot) 0.1, 0.9;
  (over/2h, hot) 0.5, 0.5;
}
"""


def read(tmp_path, text):
    (tmp_path / "net.bif").write_bytes(text.encode())
    return evgraph.read_bif(tmp_path / "net.bif")


def test_a_network_means_what_it_does_to_pgmpy(tmp_path):
    graph = read(tmp_path, BAKERY)
    assert graph.states("proof") == ["<1h", "1-2h", "over/2h"]
    assert np.exp(distribution(graph))[1, 0, 1] == pytest.approx(0.75 * 0.1 * 0.2)
    theirs = VariableElimination(BIFReader(string=BAKERY).get_model())
    expected = theirs.query(["proof"], {"loaf": "risen"}, show_progress=False).values
    np.testing.assert_allclose(evgraph.marginals(graph, {"loaf": "risen"})["proof"], expected)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + BAKERY.replace("\n", "\r\n\r\n"),
        BAKERY.replace("table", "TABLE").replace("variable", "Variable"),
        "// a note\n" + BAKERY.replace("{\n", '{ /* } */ property "at = (1; 2)" ;\n'),
        BAKERY.replace(",", " ").replace("|", "").replace("oven", '"oven"'),
        BAKERY.replace("(1-2h, cool)", "default").replace("(over/2h, hot) 0.5, 0.5;", ""),
    ],
)
def test_other_spellings_give_the_same_graph(tmp_path, text):
    assert describe(read(tmp_path, text)) == describe(read(tmp_path, BAKERY))


def test_a_compressed_file_is_read(tmp_path):
    (tmp_path / "net.bif.gz").write_bytes(gzip.compress(BAKERY.encode()))
    assert describe(evgraph.read_bif(tmp_path / "net.bif.gz")) == describe(read(tmp_path, BAKERY))
    (tmp_path / "cut.bif.gz").write_bytes(gzip.compress(BAKERY.encode())[:-20])
    for name, message in [("cut.bif.gz", "damaged"), ("absent.bif", "cannot be read")]:
        with pytest.raises(evgraph.EvgraphError, match=message):
            evgraph.read_bif(tmp_path / name)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("network bakery", "MARKOV", "line 1: 'network' should come"),
        ("[ 3 ]", "[ 4 ]", "line 7: 'proof' lists 3 states, not 4"),
        ("cool, hot", "hot, hot", "the state 'hot' twice"),
        ("( oven )", "( stove )", "'stove' has not been declared"),
        ("( proof | oven )", "( oven )", "two tables"),
        ("0.25, 0.75", "0.25", "2 probabilities should come"),
        ("0.25, 0.75", "-0.25, 1.25", "2 probabilities should come"),
        ("0.25, 0.75", "0.25, 0.25", "do not add up to 1"),
        ("(<1h, hot)", "(hot, <1h)", "are not states of"),
        ("(<1h, hot) 8e-1, 0.2;", "", "lacks a row"),
        (BAKERY[BAKERY.index("probability ( loaf") :], "", "'loaf' has no probabilities"),
        (BAKERY[-30:], "", "ends too soon"),
    ],
)
def test_mistakes_are_named(tmp_path, old, new, message):
    with pytest.raises(evgraph.EvgraphError, match=message):
        read(tmp_path, BAKERY.replace(old, new))
