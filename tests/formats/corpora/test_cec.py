import pytest

from evgraph.errors import EvgraphError
from evgraph.formats import read
from tests.formats.samples import only, save, spans

pytestmark = pytest.mark.usefixtures("scratch")

XML = """<?xml version="1.0" encoding="UTF-8"?>
<Body>
  <Title>仓库起火</Title>
  <Content>
    <Paragraph><Sentence>昨夜
      <Event eid="e1">
        <Location>仓库</Location>
        <Denoter did="d1" type="emergency">起火</Denoter>
      </Event>，
      <Event><Denoter did="d1" type="action"> </Denoter></Event>无人
      <Event><Denoter did="d1" type="odd">受伤</Denoter></Event>。
    </Sentence></Paragraph>
    <Paragraph><Sentence>
      <Event><Denoter did="d4" type="stateChange">火灾</Denoter></Event>原因不明。
    </Sentence></Paragraph>
  </Content>
</Body>"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_layout_is_not_text_and_positions_count_every_denoter(caplog, line_end):
    save({"c/火/3.5级.xml": XML.replace("\n", line_end), "c/chains.json": '{"3.5级": [[1, 4]]}'})
    (document,) = read("c")
    assert (document.id, document.language) == ("3.5级", "zh")
    assert document.text == "昨夜仓库起火，无人受伤。\n\n火灾原因不明。"
    assert spans(document) == [(4, 6, "起火"), (9, 11, "受伤"), (14, 16, "火灾")]
    assert [[found.type for found in chain] for chain in document.chains] == [
        ["emergency", "stateChange"],
        [None],
    ]
    assert document.extra == {"title": "仓库起火"}
    assert "skipped Denoter 2" in caplog.messages[0]
    assert "Denoter 3 is left untyped" in caplog.messages[1]


@pytest.mark.parametrize("table", [{}, {"chains.json": '{"other": []}'}])
def test_chains_that_no_table_gives_are_not_known(table):
    assert {found.chain for found in only({"a.xml": XML} | table).mentions} == {None}


@pytest.mark.parametrize("chains", ["[[1, 5]]", "[[0, 1]]", "[[1, 2], [2, 3]]", '[["a"]]'])
def test_a_bad_table_is_named(chains):
    with pytest.raises(EvgraphError, match=r"chains\.json: "):
        only({"a.xml": XML, "chains.json": f'{{"a": {chains}}}'})
