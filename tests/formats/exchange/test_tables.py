import csv
import json
from pathlib import Path

import pytest

from evgraph.document import Document, Mention
from evgraph.errors import EvgraphError
from evgraph.formats import read, write
from tests.formats.samples import only, save
from tests.invented import marked

pytestmark = pytest.mark.usefixtures("scratch")

ROWS = [["url", "body", "year"], ["u1", 'Zoé said "no",\nand; left.', "2020"], ["u2", "", ""]]


def rows_of(name, **options):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))


@pytest.mark.parametrize(
    ("name", "encoding", "before", "dialect"),
    [
        ("a.csv", None, "", {}),
        ("a.CSV", None, "\ufeff\r\n,,\r\n", {"quoting": csv.QUOTE_ALL}),
        ("a.csv", "cp1252", "sep=;\r\n", {"delimiter": ";"}),
        ("a.csv", None, "", {"lineterminator": "\r", "quoting": csv.QUOTE_ALL}),
        ("a.tsv", "utf-16", "", {"delimiter": "\t"}),
    ],
)
def test_tables_as_spreadsheets_save_them(name, encoding, before, dialect):
    with Path(name).open("w", encoding=encoding or "utf-8", newline="") as file:
        file.write(before)
        csv.writer(file, **dialect).writerows([*ROWS, [], ["", "", ""]])
    assert list(read(name, text_field="Body", id_field="url", encoding=encoding)) == [
        Document(body, id=url, extra={"url": url, "year": year}) for url, body, year in ROWS[1:]
    ]


def test_a_huge_cell():
    text = "A line.\n" * 50_000
    assert only({"a.csv": f'text\n"{text}"\n'}) == Document(text, id="a-2")


def test_tsv_with_no_quoting():
    save({"a.tsv": 'id\ttext\n1\t"No", he said.\n2\t"Never\n3\tA 5" nail'})
    assert [found.text for found in read("a.tsv")] == ['"No", he said.', '"Never', 'A 5" nail']


def test_each_bad_row_is_named_with_its_line_and_the_rest_are_read():
    rows = (
        b'id,text\n1,"two\nlines"\n2,a,b\n3\n4,caf\xe9\n5,"never closed\n6,six\n7,"seven"\n8,"cut'
    )
    save({"a.csv": rows})
    errors = []
    assert [found.id for found in read("a.csv", on_error=errors.append)] == ["1", "6", "7"]
    assert [str(error).split(":")[0] for error in errors] == [
        f"a.csv, line {number}" for number in (4, 5, 6, 7, 10)
    ]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("url,body\n", {}, "no column 'text'; the columns are 'url', 'body'.*--text-field"),
        ("text\n", {"id_field": "url"}, "no column 'url'.*--id-field"),
        ("text,a,a\n", {}, "2 columns are named 'a'"),
        ("", {}, "no column 'text'"),
    ],
)
def test_a_bad_header(content, options, message):
    with pytest.raises(EvgraphError, match=message):
        only({"a.csv": content}, **options)


def test_a_folders_tables_without_texts_are_passed_over(caplog):
    save({"a.txt": "A", "b.csv": "text\nB", "index.csv": "file,year\na.txt,2020"})
    write([marked("[C||]")], "results.csv")
    assert [found.text for found in read(".")] == ["A", "B"]
    assert "skipped 2 files" in caplog.text


def test_columns_that_clash_with_the_outputs_own_are_kept_under_another_name():
    document = only({"a.csv": "id,url,text,type,quotes\n7,u,Rain.,blog,3"}, id_field="url")
    document.mentions = [Mention(0, 4, type="Weather")]
    write([document], "out.jsonl")
    write([document], "out.csv")
    record, (row,) = json.loads(Path("out.jsonl").read_text()), rows_of("out.csv")
    assert (record["id"], record["input_id"], record["input_quotes"]) == ("u", "7", "3")
    assert (row["type"], row["input_type"], row["id"]) == ("Weather", "blog", "7")


def test_a_row_a_mention_and_a_row_an_event():
    first = marked("Rain. Zoé [quit|End|a]\nin May. Her [exit|End|a] [hurt||].", extra={"url": "u"})
    first.mentions[0].extra = {"names": ["Zoé"], "dates": ["May"]}
    first.mentions[1].extra = {"names": ["Kim", "Zoé"], "sentence": "Its own."}
    first.mentions[0].probability, first.mentions[1].probability = 0.5, 0.75
    documents = [first, marked("Nothing."), marked("[War|Attack|a]", id="b", extra={"tags": [1]})]
    write(documents, "m.tsv")
    write(documents, "all.events.csv")
    assert [
        (row["start"], row["text"], row["sentence"]) for row in rows_of("m.tsv", delimiter="\t")
    ] == [
        ("10", "quit", "Zoé quit in May."),
        ("27", "exit", "Its own."),
        ("32", "hurt", "Her exit hurt."),
        ("0", "War", "War"),
    ]
    columns = ("event", "type", "mentions", "sentence", "sources")
    assert [tuple(map(row.get, columns)) for row in rows_of("all.events.csv")] == [
        ("b:a", "Attack", "1", "War", "b"),
        ("document-1:#1", "", "1", "Her exit hurt.", "document-1"),
        ("document-1:a", "End", "2", "Zoé quit in May.", "document-1"),
    ]


def test_a_cell_is_cut_to_what_excel_holds(caplog):
    write([marked("[War||]", extra={"html": "😀" * 20_000})], "a.csv")
    assert rows_of("a.csv")[0]["html"] == "😀" * 16_000 + "…"
    assert "cut a cell" in caplog.text
