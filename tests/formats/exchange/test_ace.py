import pytest

from evgraph.errors import EvgraphError
from evgraph.formats import read
from tests.formats.samples import apf, only, save, spans

pytestmark = pytest.mark.usefixtures("scratch")

SOURCE = '<DOC>\n<DOCID>X1</DOCID>\n<TEXT\n a="b">\nA&amp;B raid, war.\n</TEXT>\n</DOC>\n'
RAID, WAR = (13, 16, "raid"), (19, 21, "war")


def test_an_event_is_a_chain_of_anchors():
    document = only({"X1.apf.xml": apf("X1", WAR, RAID, (5, 11, "A&B")), "X1.sgm": SOURCE})
    assert (document.id, document.text) == ("X1", "\nX1\n\nA&amp;B raid, war.\n\n\n")
    assert spans(document) == [(5, 12, "A&amp;B"), (13, 17, "raid"), (19, 22, "war")]
    assert {(mention.type, mention.chain) for mention in document.mentions} == {
        ("Conflict_Attack", "0")
    }


def test_a_folder_gives_each_document_once_at_its_last_stage(caplog):
    for stage, anchors in [("fp1", []), ("adj", [WAR]), ("timex2norm", [WAR, RAID])]:
        save({f"nw/{stage}/X1.apf.xml": apf("X1", *anchors), f"nw/{stage}/X1.sgm": SOURCE})
        save({f"nw/{stage}/X1.ag.xml": "<AGSet/>", f"nw/{stage}/X1.tab": ""})
    save({"nw/new/X2.sgm": SOURCE})
    found = [(found.id, found.mentions and len(found.mentions)) for found in read("nw")]
    assert found == [("X2", None), ("X1", 2)]
    assert not caplog.messages


def test_a_shifted_mention_is_named_and_a_wrong_source_refused(caplog):
    files = {"X1.apf.xml": apf("X1", RAID, (18, 20, "war")), "X1.sgm": SOURCE}
    assert spans(only(files)) == [(13, 17, "raid")]
    assert "X1.apf.xml, event mention X1-EV1-2: the annotation says 'war'" in caplog.text
    with pytest.raises(EvgraphError, match="CRLF"):
        only(files | {"X1.sgm": SOURCE.replace("\n", "\r\n")})
