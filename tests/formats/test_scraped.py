"""Tables and JSON Lines as scrapers and spreadsheets really leave them."""

import gzip
import io
import sys
from pathlib import Path

import pytest

from evgraph import read


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def outcome(name, content, **options):
    """The ids and texts that are read, and the errors."""
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    errors = []
    found = [(found.id, found.text) for found in read(name, on_error=errors.append, **options)]
    return found, [str(error) for error in errors]


def test_quotes_in_unquoted_tsv_swallow_no_rows():
    found, errors = outcome("a.tsv", 'id\ttext\n1\t"We will.\n2\tA fire.\n3\tArson."\n')
    assert (found, errors) == ([("1", '"We will.'), ("2", "A fire."), ("3", 'Arson."')], [])


def test_the_rest_of_a_broken_cell_is_no_document():
    table = 'id,text\n1,"He said "no" to them.\nOn Monday, he left.\nHe is free."\n2,"A, b."\n'
    found, errors = outcome("a.csv", table)
    assert (found, len(errors)) == ([("2", "A, b.")], 1)


def test_a_wrapped_header_and_a_repeated_one():
    header = 'id,"Pub\ndate",text\n'
    assert outcome("a.csv", f"{header}1,May,A.\n\ufeff{header}2,May,B.\n") == (
        [("1", "A."), ("2", "B.")],
        [],
    )


def test_a_damaged_table_in_a_folder_is_an_error():
    Path("a.csv").write_text("text\nA fire.\n")
    Path("b.csv.gz").write_bytes(gzip.compress(b"text\nA flood.\n")[:12])
    errors = []
    assert [found.text for found in read(".", on_error=errors.append)] == ["A fire."]
    assert "b.csv.gz" in str(errors[0])


def test_excels_unicode_text_is_a_table():
    content = "id\tbody\r\n7\tA fire.\r\n".encode("utf-16")
    assert outcome("a.txt", content, encoding="utf-16", text_field="body") == (
        [("7", "A fire.")],
        [],
    )


def test_half_an_emoji_in_utf_16_loses_no_other_record():
    lines = '{"text": "A."}\n{"text": "\ud83d"}\n{"text": "C."}\n'
    found, _ = outcome("a.jsonl", lines.encode("utf-16", "surrogatepass"), encoding="utf-16")
    assert {"A.", "C."} <= {text for _, text in found}


def test_json_lines_on_standard_input_may_begin_with_a_damaged_line(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'xt": "A."}\n{"text": "B."}\n')))
    errors = []
    assert [found.text for found in read("-", on_error=errors.append)] == ["B."]
    assert "line 1" in str(errors[0])


def test_a_scrapers_keys_may_have_our_names():
    Path("a.jsonl").write_text('{"text": "A.", "corrections": "We erred."}')
    assert next(read("a.jsonl")).extra == {"input_corrections": "We erred."}
    Path("a.jsonl").write_text('{"text": "A.", "mentions": ["@a"], "quotes": 3, "regions": []}')
    (document,) = read("a.jsonl", text_field="text")
    assert (document.mentions, document.regions) == (None, None)
    assert document.extra == {"input_mentions": ["@a"], "input_quotes": 3, "input_regions": []}


@pytest.mark.parametrize("mark", ",;")
@pytest.mark.parametrize("closing", ['It was 12"', 'A 12" pipe burst.', '"Done, at last."', "No."])
@pytest.mark.parametrize("opening", ['"We will', '"We will, he said.'])
def test_a_stray_quote_costs_only_its_own_row(mark, opening, closing):
    rows = [("id", "text"), ("a", opening), ("b", "A fire."), ("c", closing), ("d", "Rain.")]
    found, errors = outcome("a.csv", "\r\n".join(map(mark.join, rows)))
    assert [name for name, _ in found] == ["b", "c", "d"]
    assert len(errors) == 1 and "line 2: this row's quotes" in errors[0]


@pytest.mark.parametrize(
    "second", ["On Monday, he left.", "It cost 1,000 euros.", "警方说,两人受伤"]
)
def test_a_comma_in_each_line_of_a_cell_is_no_stray_quote(second):
    text = f"He came.\n{second}"
    assert outcome("a.csv", f'id,text\n1,"{text}"\n') == ([("1", text)], [])


@pytest.mark.parametrize(
    "opening",
    ["id;text;Where (street, town, county, land)\n", "Export of 4 May;;\n\nid;text;where\n"],
)
def test_the_header_is_the_row_that_names_the_text(opening):
    assert outcome("a.csv", f"{opening}7;A fire.;Oslo\n") == ([("7", "A fire.")], [])


def test_a_cell_that_says_text_is_no_header():
    found, (error,) = outcome("a.csv", "body,kind\nA fire.,text\nRain.,photo\n")
    assert not found and "line 1: there is no column 'text'; the columns are 'body'" in error


def test_only_a_whole_name_marks_a_notice():
    stories = ["LICENSE REVOKED.txt", "LICENCE-FEE-RISES.txt", "READMEN.md", "chains.json"]
    for name in [*stories, "LICENSE.txt", "LICENSE-MIT.txt", "Readme.zh.md", "README_FIRST.txt"]:
        Path(name).write_text('["A."]')
    assert len(list(read("."))) == len(stories)
