import pytest

from evgraph.errors import EvgraphError
from evgraph.formats import read

TOKENS = [
    (0, "Floods"),
    (1, "Ana"),
    (1, "shut"),
    (1, "it"),
    (1, "down"),
    (2, "No"),
    (2, "word"),
    (2, "of"),
    (2, "closure"),
]
XML = f"""<Document doc_name="3_1ecb.xml">
{"".join(f'<token t_id="{i}" sentence="{s}">{w}</token>' for i, (s, w) in enumerate(TOKENS, 1))}
<Markables>
<ACTION_OCCURRENCE m_id="1"><token_anchor t_id="1"/></ACTION_OCCURRENCE>
<ACTION_OCCURRENCE m_id="2"><token_anchor t_id="9"/></ACTION_OCCURRENCE>
<ACTION_OCCURRENCE m_id="3"><token_anchor t_id="5"/><token_anchor t_id="3"/></ACTION_OCCURRENCE>
<NEG_ACTION_REPORTING m_id="4"><token_anchor t_id="7"/></NEG_ACTION_REPORTING>
<HUMAN_PART_PER m_id="5"><token_anchor t_id="2"/></HUMAN_PART_PER>
<ACTION_OCCURRENCE m_id="6" TAG_DESCRIPTOR="closing"/>
</Markables>
<Relations>
<INTRA_DOC_COREF r_id="1"><source m_id="2"/><source m_id="3"/><target m_id="6"/></INTRA_DOC_COREF>
</Relations>
</Document>"""
TABLE = "Topic,File,Sentence Number\n3,1ecb,1\n3,1ecb ,2\n"


def corpus(folder, xml=XML, table=TABLE):
    (folder / "3").mkdir()
    (folder / "3" / "3_1ecb.xml").write_text(xml)
    if table:
        (folder / "ECBplus_coreference_sentences.csv").write_text(table)
    return list(read(folder))


def test_events_of_the_checked_sentences(tmp_path, caplog):
    (document,) = corpus(tmp_path)
    assert document.text == "Floods\nAna shut it down\nNo word of closure"
    assert document.regions == ((7, 23), (24, 42))
    assert [(m.start, m.end, m.pieces, m.type, m.attributes) for m in document.mentions] == [
        (11, 23, None, "occurrence", {}),
        (27, 31, None, "reporting", {"polarity": "negative"}),
        (35, 42, None, "occurrence", {}),
    ]
    assert [[m.text for m in chain] for chain in document.chains] == [
        ["shut it down", "closure"],
        ["word"],
    ]
    assert all(mention.chain for mention in document.mentions)
    assert not caplog.records


def test_a_document_with_no_checked_sentence_is_skipped(tmp_path, caplog):
    assert corpus(tmp_path, table="Topic,File,Sentence Number\n3,2ecb,1\n") == []
    assert "3_1ecb.xml: skipped" in caplog.text


@pytest.mark.parametrize(
    ("xml", "table", "message"),
    [
        (XML, None, "ECBplus_coreference_sentences.csv, which lists"),
        (XML, TABLE + "3,1ecb\n", "csv, line 4"),
        (XML[:-5], TABLE, "broken XML"),
        ("<html/>", TABLE, "read as ECB"),
        ('<!DOCTYPE d [<!ENTITY e "x">]>' + XML, TABLE, "declares XML entities"),
        (XML.replace('anchor t_id="9"', 'anchor t_id="99"'), TABLE, "no token 99"),
        (XML.replace(' sentence="0"', ""), TABLE, "no `sentence`"),
    ],
    ids=["no table", "short row", "cut", "other XML", "entity", "anchor", "attribute"],
)
def test_a_malformed_corpus_is_refused(tmp_path, xml, table, message):
    with pytest.raises(EvgraphError, match=message):
        corpus(tmp_path, xml, table)


def test_events_across_documents_and_the_topic(tmp_path):
    xml = XML.replace("INTRA", "CROSS").replace('r_id="1"', 'r_id="1" note="ACT9"')
    (document,) = corpus(tmp_path, xml)
    assert [mention.event for mention in document.mentions] == ["ACT9", "3_1ecb:m4", "ACT9"]
    assert document.extra == {"topic": "3"}
