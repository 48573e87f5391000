"""The parts of the one page that a report and a review share. `page/` has its scripts."""

import html
from importlib.resources import files
from string import Template
from typing import Any

from evgraph.document import Document
from evgraph.tables.rows import Row
from evgraph.view import scene
from evgraph.view.labels import one_line

_STYLES = ("base", "text", "inspector", "table", "review", "narrow")
_SCRIPTS = (
    *("dom", "address", "source", "sheet", "text", "arc", "beliefs", "graph", "reasons"),
    *("inspector", "guide", "sidebar", "errors", "article", "charts", "table", "evidence"),
    *(
        "search",
        "saving",
        "changes",
        "picking",
        "controls",
        "row-controls",
        "doubts",
        "keys",
        "main",
    ),
)
ROWS_IN_BLOCK, _MOST_QUOTES, _TITLE = 50, 8, 70


def served_page(title: str) -> str:
    """The same page with no data in it, which it then asks of its server."""
    return page_frame(title, connects="'self'") + page_scripts()


def page_index(contents: list[dict[str, Any]], *, has_table: bool) -> dict[str, Any]:
    return {
        "documents": contents,
        "notes": [],
        "box": [scene.BOX_WIDTH, scene.BOX_HEADER, scene.BOX_LINE],
        "hasTable": has_table,
        "rowsInBlock": ROWS_IN_BLOCK,
    }


def contents_entry(document: Document) -> dict[str, Any]:
    return {
        "id": one_line(str(document.id)) if document.id else None,
        "name": document.id,
        "title": one_line(document.text.strip().partition("\n")[0][:_TITLE]),
        "date": document.date and document.date.isoformat(),
        "checked": document.mentions_checked,
    }


def evidence_of(row: Row) -> dict[str, list[Any]]:
    return {
        column: [
            [
                value.value,
                value.chosen,
                [
                    [at.document, at.start, at.end, at.sentence]
                    for at in value.quotes[:_MOST_QUOTES]
                ],
                len(value.quotes) - _MOST_QUOTES,
            ]
            for value in values
        ]
        for column, values in row.values.items()
    }


def page_frame(title: str, connects: str) -> str:
    styles = "".join(_asset(f"{name}.css") for name in _STYLES)
    page = Template(_asset("report.html"))
    return page.substitute(title=html.escape(one_line(title)), styles=styles, connects=connects)


def page_scripts() -> str:
    scripts = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    return f'<script type="module">\n{scripts}</script>\n'


def _asset(name: str) -> str:
    return (files("evgraph.view") / "page" / name).read_text(encoding="utf-8")
