"""A Document's report inside a notebook."""

import html
from io import StringIO

from evgraph.document import Document
from evgraph.view.report import Report


def document_html(document: Document) -> str:
    """The report in a sandboxed frame, so that it and the notebook cannot touch each other."""
    page = StringIO()
    report = Report(page, "Events")
    report.add(document)
    report.finish()
    explained = any(mention.probability is not None for mention in document.mentions or [])
    height = 620 if explained else min(620, 260 + len(document.text) // 2)
    return (
        f'<iframe title="Events and their chains" sandbox="allow-scripts" height="{height}" '
        'style="width: 100%; box-sizing: border-box; border: 1px solid #8884; border-radius: 8px" '
        f'srcdoc="{html.escape(page.getvalue())}"></iframe>'
    )
