"""The report's table, in a browser."""

import datetime

import pytest

from evgraph import Document, Mention
from evgraph.tables.rows import Quote, Row, Value
from evgraph.view.report import open_report
from tests.view.test_report import opened

HOSTILE = "<img src=x onerror=alert(1)>"
COLUMNS = ("incident", "label", "type", "date", "killed", "sentence", "sources")


@pytest.fixture
def page(visit, tmp_path):
    text, rows = f"😀 {HOSTILE} A fire killed nine.", []
    quote = Quote("b", text.index("nine"), text.index("nine") + 4, text)
    for number in range(130):
        day = datetime.date(2024, 3, 1 + number % 3).isoformat()
        kind, killed = ("fire", number) if number % 2 else ("flood", None)
        cells = f"i{number}", f"{HOSTILE} {number}", kind, day, killed, text, ["b"]
        values = {"killed": [Value(number, True, [quote])]}
        rows.append(Row(dict(zip(COLUMNS, cells, strict=True)), values, []))
    with open_report(tmp_path / "table.html") as report:
        assert list(report.add_table(COLUMNS, rows)) == rows
        report.add(Document("Nothing.", [], id="a"))
        report.add(Document(text, [Mention(text.index("fire"), text.index("fire") + 4)], id="b"))
    return visit(tmp_path / "table.html", ready="#rows td")


def column(page, name):
    return page.locator(f"[data-cell={name}]").all_text_contents()


def test_it_sorts_numbers_as_numbers_and_empty_cells_last(page):
    page.click("[data-sort=killed]")
    assert column(page, "killed")[:6] == ["1", "3", "5", "7", "9", "11"]
    page.click("[data-sort=killed]")
    page.get_by_role("button", name="Show more").click()
    assert (column(page, "killed")[0], column(page, "killed")[-1]) == ("129", "")


def test_a_search_and_the_charts_narrow_it_and_outlast_a_reload(page):
    page.fill("#table-search", "FLOOD i12")
    page.get_by_label("2024-03-01: 3").click()
    page.reload()
    page.wait_for_selector("#rows td")
    assert column(page, "label") == [f"{HOSTILE} {number}" for number in (12, 120, 126)]
    assert page.inner_text("#table-count") == "3 of 130 incidents"


def test_a_cell_opens_its_quote_in_its_article_and_back_returns(page):
    page.click("[data-row=i61] [data-cell=killed]")
    page.wait_for_selector("[data-evidence=killed]")
    assert page.inner_text("[data-evidence=killed] b") == "61"
    page.click("[data-evidence=killed] a")
    opened(page, 1)
    assert page.evaluate("String([...CSS.highlights.get('quote')][0])") == "nine"
    page.go_back()
    page.wait_for_selector("[data-row=i61] [aria-current]")
    assert page.locator("img").count() == 0
