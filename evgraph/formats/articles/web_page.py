"""A saved web page: its headline and article, without the menus around them."""

import email
import email.policy
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.formats.core.dates import day_or_none
from evgraph.formats.core.extras import library
from evgraph.formats.core.input_file import MAX_CHARACTERS, InputFile, uncompressed

_ARCHIVES = (".mhtml", ".mht")
SUFFIXES = (".html", ".htm", ".xhtml", *_ARCHIVES)
# A wider search takes any date on the page, such as that of its copyright.
_STATED_DATE = {"original_date": True, "extensive_search": False}


def is_report(path: Path) -> bool:
    """Whether evgraph wrote this page."""
    with suppress(OSError), path.open("rb") as file:
        return " · evgraph</title>".encode() in file.read(4096)
    return False


def companions(pages: list[Path], found: list[Path]) -> set[Path]:
    """Our own reports, and the folder in which a browser keeps a page's pictures and frames."""
    folders = {page.with_name(f"{uncompressed(page).stem}_files") for page in pages}
    parts = {path for path in found if not folders.isdisjoint(path.parents)}
    return parts | set(filter(is_report, pages))


def read(file: InputFile) -> Iterator[Document]:
    page = library("trafilatura", "web", file).bare_extraction(
        _source(file),
        include_comments=False,
        with_metadata=True,
        date_extraction_params=dict(_STATED_DATE),
    )
    if page is None or not (body := (page.text or "").strip()):
        raise EvgraphError(
            f"{file}: no article is found in this page. If a script fills it in, "
            "save it from a browser as a complete page, or save its text."
        )
    # Blank lines keep a headline, which has no full stop, out of the next sentence.
    paragraphs = [line.strip() for line in body.split("\n") if line.strip()]
    if page.title and not any(page.title.startswith(line) for line in paragraphs[:3]):
        paragraphs.insert(0, page.title)
    extra = {key: value for key in ("title", "url") if (value := getattr(page, key))}
    yield Document("\n\n".join(paragraphs), id=file.id, date=day_or_none(page.date), extra=extra)


def _source(file: InputFile) -> str | bytes:
    """Bytes, unless the encoding is known: a page declares its own."""
    if file.options.encoding or file.stream is not None:
        return file.text()
    with file.binary() as stream:
        content = stream.read(MAX_CHARACTERS + 1)
    if len(content) > MAX_CHARACTERS:
        raise file.too_long(1)
    if uncompressed(file.path).suffix.lower() in _ARCHIVES:
        part = email.message_from_bytes(content, policy=email.policy.default).get_body(("html",))
        payload = None if part is None else part.get_payload(decode=True)
        return payload if isinstance(payload, bytes) else content
    return content
