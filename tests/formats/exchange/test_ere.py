from pathlib import Path

import pytest

from evgraph.errors import EvgraphError
from evgraph.formats import read, write
from tests.formats.samples import apf, chains, ere, only, save, spans

pytestmark = pytest.mark.usefixtures("scratch")

SOURCE = '<post author="kim" id="p1">\nA&amp;B fired Lee.\n</post>\n'
ANNOTATION = """<deft_ere kit_id="k" doc_id="d1" source_type="multi_post">
 <relations><relation><relation_mention>
  <trigger source="d1" offset="42" length="3">Lee</trigger>
 </relation_mention></relation></relations>
 <hoppers><hopper id="h-1">
  <event_mention id="em-1" type="personnel" subtype="endposition" realis="actual" ways="false">
   <trigger source="d1" offset="36" length="5">fired</trigger>
   <em_arg entity_id="ent-1" role="entity" realis="true"/></event_mention>
  <event_mention id="em-2" type="business" subtype="mergeorg" realis="other">
   <trigger source="d1" offset="28" length="7">A&amp;amp;B</trigger></event_mention>
 </hopper></hoppers></deft_ere>"""
THREAD = (
    "<doc>\n<post>\n<quote a='1'>They <quote>[met|contact.meet.m]</quote> "
    "[fought|conflict.attack.f].</quote>\nHe was [killed|life.die.d|conflict.attack.f].\n"
    "</post>\n</doc>"
)


def test_offsets_count_tags_and_escapes():
    document = only({"d1.rich_ere.xml": ANNOTATION, "d1.cmp.txt": SOURCE})
    assert document.id == "d1"
    assert document.text == " " * 27 + "\nA&amp;B fired Lee.\n" + " " * 7 + "\n"
    assert spans(document) == [(28, 35, "A&amp;B"), (36, 41, "fired")]
    assert [(mention.type, mention.chain, mention.attributes) for mention in document.mentions] == [
        ("Business_Merge-Org", "0", {"realis": "Other"}),
        ("Personnel_End-Position", "0", {"realis": "Actual", "ways": "false"}),
    ]


def test_quotes_nest_and_can_be_skipped():
    source, annotation = ere("t", THREAD)
    files = {"t.rich_ere.xml": annotation, "t.xml": source}
    start, end = source.index("<quote"), source.rindex("</quote>") + 8
    assert only(files).quotes == ((start, end),)
    assert [mention.text for mention in only(files).mentions] == [
        "met",
        "fought",
        "killed",
        "killed",
    ]
    skipped = only(files, skip_quotes=True)
    assert [mention.text for mention in skipped.mentions] == ["killed", "killed"]
    assert skipped.regions == ((0, start), (end, len(source)))
    (unannotated,) = read("t.xml")
    assert (unannotated.text, unannotated.quotes) == (skipped.text, skipped.quotes)


def test_tbf_keeps_realis_and_double_tags_and_finds_the_same_sources():
    source, annotation = ere("t", THREAD)
    gold = only({"ere/t.rich_ere.xml": annotation, "source/t.mpdf.xml": source})
    write([gold], "t.tbf")
    assert "\tkilled\tLife_Die\tActual\n" in Path("t.tbf").read_text()
    (back,) = read("t.tbf", sources="source")
    assert (back.text, back.quotes) == (gold.text, gold.quotes)
    assert chains(back, "type", "attributes") == chains(gold, "type", "attributes")


@pytest.mark.parametrize("sources", [None, "data/source"])
def test_each_version_of_the_annotation_takes_its_own_source(caplog, sources):
    for version, suffix, start in [("cmptxt", "cmp.txt", ""), ("mpdfxml", "mpdf.xml", "<doc>")]:
        source, annotation = ere("d", start + "We [met|contact.meet.a].")
        save({f"data/ere/{version}/d.rich_ere.xml": annotation})
        save({f"data/source/{version}/d.{suffix}": source})
    assert [spans(found) for found in read("data", sources=sources)] == [
        [(3, 6, "met")],
        [(8, 11, "met")],
    ]
    assert "also has the id 'd'" in caplog.text


def test_each_part_of_a_long_thread_is_annotated_only_in_its_range():
    first = ere("T_0-7", "We [met|contact.meet.a]. He died.", "T")
    second = ere("T_8-15", "We met. He [died|life.die.a].", "T")
    save({"T.xml": first[0], "T_0-7.rich_ere.xml": first[1], "T_8-15.rich_ere.xml": second[1]})
    assert [(found.id, found.regions, spans(found)) for found in read(".")] == [
        ("T_0-7", ((0, 8),), [(3, 6, "met")]),
        ("T_8-15", ((8, 16),), [(11, 15, "died")]),
    ]


def test_a_mention_inside_a_tag_keeps_its_words():
    source, annotation = ere("d", '<img alt="[war|conflict.attack.a]"/>')
    assert only({"d.rich_ere.xml": annotation, "d.txt": source}).text == " " * 10 + "war   "


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"36"', '"37"', "em-1: the annotation says 'fired'"),
        ('"36"', '"x"', "em-1: <trigger> has offset='x'"),
        ('<trigger source="d1" offset="36" length="5">fired</trigger>', "", "0 <trigger>"),
        ("</hopper>", "", "broken XML"),
        ('doc_id="d1"', "", "doc_id"),
    ],
)
def test_a_bad_document_is_named(old, new, message):
    with pytest.raises(EvgraphError, match=rf"d1\.rich_ere\.xml.*{message}"):
        only({"d1.rich_ere.xml": ANNOTATION.replace(old, new), "d1.txt": SOURCE})


def test_a_source_is_sought_by_name_and_never_by_path():
    files = {"in/x.rich_ere.xml": ANNOTATION.replace('doc_id="d1"', 'doc_id="../d1"')}
    with pytest.raises(EvgraphError, match="--sources"):
        only(files | {"d1.txt": SOURCE})


@pytest.mark.parametrize("entity", ['"ha"', 'SYSTEM "private.txt"'])
@pytest.mark.parametrize(
    ("name", "root"),
    [
        ("a.rich_ere.xml", "deft_ere"),
        ("a.apf.xml", "source_file"),
        ("a.xml", "Body"),
        ("a.xml", "Document"),
    ],
)
def test_no_xml_reader_expands_entities(name, root, entity):
    xml = f"<!DOCTYPE {root} [<!ENTITY e {entity}>]><{root}>&e;</{root}>"
    with pytest.raises(EvgraphError, match="declares XML entities"):
        only({name: xml, "private.txt": "private"})


def test_a_dtd_is_not_loaded():
    files = {"X.apf.xml": apf("X", (0, 2, "war")), "X.sgm": "war"}
    document = only(files | {"apf.v5.1.1.dtd": '<!ATTLIST event POLARITY CDATA "Negative">'})
    assert document.mentions[0].attributes == {"tense": "Past"}


def test_the_same_name_in_another_release_is_read_too():
    for folder, suffix in (("a/ere", "rich_ere"), ("b/hopper", "event_hoppers")):
        save({f"{folder}/d1.{suffix}.xml": ANNOTATION, f"{folder}/d1.txt": SOURCE})
    assert len(list(read("."))) == 2


@pytest.mark.parametrize("name", ["d1.event_nugget.xml", "checked by Ana.xml"])
def test_a_source_is_read_once_whatever_its_annotation_is_called(name):
    assert len(only({name: ANNOTATION, "d1.txt": SOURCE}).mentions) == 2
    assert [found.id for found in read(".")] == ["d1"]
