"""Workbooks, Parquet, JSON arrays, web pages and data frames, as their own programs write them."""

import gzip
import json
import sys
from datetime import date, datetime
from decimal import Decimal
from email.message import EmailMessage
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest

from evgraph import Document, EvgraphError, read, write, write_report
from tests.formats.samples import only, save
from tests.invented import marked, trained

pytestmark = pytest.mark.usefixtures("scratch")

STORY = "A pilot from Rome died in May."
COLUMNS = {
    "ID": [7, 8, None],
    "Text": [STORY, None, "Rain."],
    "date": [datetime(2024, 3, 4), None, datetime(2024, 3, 5, 23, 30)],
    "shares": [None, 2.5, 1.5],
}
WANTED = [
    ("7", STORY, date(2024, 3, 4)),
    ("8", "", None),
    (None, "Rain.", date(2024, 3, 5)),
]


def check(documents, made_up_id):
    documents = list(documents)
    wanted = [(name or made_up_id, text, day) for name, text, day in WANTED]
    assert [(found.id, found.text, found.date) for found in documents] == wanted
    write(documents, "out.jsonl")
    last = json.loads(Path("out.jsonl").read_text().splitlines()[-1])
    assert (last["date"], last["shares"]) == ("2024-03-05T23:30:00", 1.5)
    assert list(read("out.jsonl")) == documents


def workbook(name, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_with_gaps(library):
    frame = library.DataFrame(COLUMNS)
    check(read(frame), "2")
    for source in (frame, frame["Text"]):
        assert [bool(found.mentions) for found in trained().pipe(source)][:2] == [True, False]
    with pytest.raises(EvgraphError, match="no column 'body'; the columns are 'ID', 'Text'"):
        read(frame, text_field="body")


def test_other_kinds_of_frame():
    check(read(pl.DataFrame(COLUMNS).lazy()), "2")
    check(read(pd.DataFrame(COLUMNS).convert_dtypes()), "2")
    check(read(pd.DataFrame(COLUMNS).set_index("ID")), "2")
    with pytest.raises(EvgraphError, match="two columns of one name"):
        read(pd.DataFrame([["a", "b"]], columns=["text", "text"]))


def test_what_pipe_would_misread_is_refused():
    with pytest.raises(TypeError, match="Item 1 is the missing value nan"):
        list(trained().pipe([STORY, float("nan")]))
    with pytest.raises(TypeError, match="keys"):
        list(trained().pipe({"a": STORY}))


def test_a_frames_cells_as_a_documents_fields():
    document = Document("A", id=0.0, date=pd.Timestamp("2024-03-04 09:00"))
    assert (document.id, document.date) == ("0", date(2024, 3, 4))
    assert Document("A", id=pd.NA, date=pd.NaT) == Document("A")
    with pytest.raises(EvgraphError, match="not a document's date"):
        Document("A", date="Monday")


def test_parquet():
    pl.DataFrame(COLUMNS).write_parquet("a.parquet")
    check(read("a.parquet"), "a-3")
    odd = {"text": [b"caf\xc3\xa9"], "sum": [Decimal("1.10")], "tags": [[{"on": date(2020, 1, 2)}]]}
    pl.DataFrame(odd).write_parquet("b.parquet")
    extra = {"sum": "1.10", "tags": [{"on": "2020-01-02"}]}
    assert list(read("b.parquet")) == [Document("café", id="b-1", extra=extra)]


def test_a_workbook_with_a_title_gaps_and_notes(caplog):
    rows = [[None, *row] for row in (COLUMNS, *zip(*COLUMNS.values(), strict=True))]
    workbook("a.xlsx", Notes=[["Ask Ana"]], News=[["March export"], [], *rows[:2], [], *rows[2:]])
    check(read("a.xlsx"), "a-7")
    assert caplog.messages == ["a.xlsx: skipped sheets with no column of texts: Notes"]


def test_every_sheet_of_texts_is_read():
    workbook("a.xlsx", May=[["text"], ["A."]], June=[["text"], [2024]])
    workbook("index.xlsx", Files=[["name"], ["a.xlsx"]])
    save({"~$a.xlsx": b"\x05owner"})
    assert list(read(".")) == [Document("A.", id="a-May-2"), Document("2024", id="a-June-2")]
    with pytest.raises(EvgraphError, match="sheet 'Files', row 1: there is no column 'text'"):
        list(read("index.xlsx"))


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_cut_file_and_a_missing_library_are_named(name, monkeypatch):
    getattr(pd.DataFrame(COLUMNS), "to_excel" if "xlsx" in name else "to_parquet")(name)
    save({name: Path(name).read_bytes()[:-40]})
    with pytest.raises(EvgraphError, match=f"{name}: .*Check that it is complete"):
        list(read(name))
    for library in ("python_calamine", "pyarrow"):
        monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(EvgraphError, match=r"evgraph\[tables\]"):
        list(read(name))


RECORDS = [{"id": 1, "text": "A.", "content": "x"}, {"text": "B."}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(RECORDS)),
        ("a.JSON", "\ufeff\r\n" + json.dumps(RECORDS, indent=1).replace("\n", "\r\n")),
        ("a.json.gz", gzip.compress(json.dumps(RECORDS).encode(), mtime=0)),
        ("a.jsonl", json.dumps(RECORDS, indent=1)),
        ("a.json", json.dumps({"status": "ok", "tags": [{"n": 1}], "articles": RECORDS})),
        ("a.json", json.dumps([RECORDS[0], "B."])),
        ("a.json", "\n".join(map(json.dumps, RECORDS))),
    ],
)
def test_records_in_json(name, content):
    save({name: content})
    assert [(found.id, found.text) for found in read(name)] == [("1", "A."), ("a-2", "B.")]


def test_one_indented_record_and_bad_ones():
    assert (
        only({"a.json": json.dumps({"content": "A."}, indent=1)}, text_field="content").text == "A."
    )
    save({"a.json": '[{"text": "A."}, 3, {"body": "C."}, {"text": "\\ud83d"}, {"text": "E."}]'})
    errors = []
    assert [found.text for found in read("a.json", on_error=errors.append)] == ["A.", "E."]
    assert [str(error)[:16] for error in errors] == [f"a.json, record {n}" for n in (2, 3, 4)]
    with pytest.raises(EvgraphError, match='orient="records"'):
        only({"a.json": pd.DataFrame(RECORDS).to_json()})


PARAGRAPHS = [
    "A fire destroyed the café on Mill Lane on Monday night, and two crews worked until dawn to "
    "keep it from the houses next door.",
    "Police arrested two men & seized a van. Neither has been charged, a spokeswoman said, and the "
    "inquiry is likely to take several weeks.",
    "The owner, who opened the place eleven years ago, said that she hoped to rebuild by spring.",
]
PAGE = f"""<!DOCTYPE html><html><head><meta charset="CHARSET"><title>Café burns | The Bugle</title>
<meta property="article:published_time" content="2024-03-05T08:00:00Z">
<script>track("attack")</script></head><body>
<nav><ul><li><a href="/">Home</a></li><li><a href="/war">War latest</a></li></ul></nav>
<article><h1>Café burns</h1><p>{PARAGRAPHS[0].replace("fire", '<a href="/f">fire</a>')}</p>
<p>{PARAGRAPHS[1].replace("&", "&amp;")}</p><p>{PARAGRAPHS[2]}</p></article>
<aside class="related"><a href="/q">Quake kills nine</a></aside>
<footer>© 2019 The Bugle. Cookie settings</footer></body></html>"""


def archived(page):
    message = EmailMessage()
    message.set_content(page, subtype="html", cte="quoted-printable")
    message.add_related(b"GIF", maintype="image", subtype="gif")
    return bytes(message)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", PAGE.replace("CHARSET", "utf-8")),
        ("a.HTM", PAGE.replace("CHARSET", "windows-1252").encode("cp1252")),
        ("a.mhtml", archived(PAGE.replace("CHARSET", "utf-8"))),
    ],
    ids=["UTF-8", "Windows", "one file"],
)
def test_a_saved_page_gives_its_article(name, content):
    save({name: content, "a_files/advert.html": PAGE, "a_files/notes.txt": "Buy now."})
    write_report([marked("[War||]")], "report.html")
    (document,) = read(".")
    assert document.text == "\n\n".join(["Café burns", *PARAGRAPHS])
    assert document.date == date(2024, 3, 5)


def test_a_page_with_no_date_or_no_article():
    assert only({"a.html": PAGE.replace("2024-03-05T08:00:00Z", "")}).date is None
    with pytest.raises(EvgraphError, match="no article"):
        only({"a.html": '<html><body><div id="app"></div><script>go()</script></body></html>'})
