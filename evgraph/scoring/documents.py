"""Pairing gold and system documents by id, and noticing when they do not belong together."""

import logging
from collections.abc import Callable, Iterable

from evgraph.document import Document
from evgraph.errors import EvgraphError

logger = logging.getLogger(__name__)

Warn = Callable[[str], None]


def pair_documents(
    gold: Iterable[Document], system: Iterable[Document], warn: Warn = logger.warning
) -> list[tuple[Document, Document]]:
    """Each gold document, sorted by id, with the system's or else an empty one."""
    gold_by_id, system_by_id = _by_id(gold, "gold"), _by_id(system, "system")
    if not gold_by_id:
        raise EvgraphError("There are no gold documents. Check the gold path.")
    pairs = [
        (gold_by_id[name], system_by_id.get(name) or Document("", [], id=name, skeleton=True))
        for name in sorted(gold_by_id, key=str)
    ]
    for gold_document, system_document in pairs:
        _check(gold_document, system_document)

    missing = [name for name in gold_by_id if name not in system_by_id]
    extra = [name for name in system_by_id if name not in gold_by_id]
    if extra and len(missing) == len(gold_by_id):
        warn(
            f"NO DOCUMENT ID IS SHARED, so every figure is 0: gold has ids such as {missing[0]!r}, "
            f"the system such as {extra[0]!r}. Documents are paired by id."
        )
    else:
        _name_some(warn, "Documents that the system lacks count as having no events", missing)
        _name_some(warn, "Documents that only the system has are not scored", extra)
    _name_some(
        warn,
        "System documents that are not annotated count as having no events",
        [found.id for _, found in pairs if found.mentions is None],
    )
    _name_some(
        warn,
        "The gold and system texts differ, so offsets may not be comparable",
        [a.id for a, b in pairs if not a.skeleton and not b.skeleton and a.text != b.text],
    )
    return pairs


def _by_id(documents: Iterable[Document], side: str) -> dict[str | None, Document]:
    by_id: dict[str | None, Document] = {}
    for document in documents:
        if document.id in by_id:
            raise EvgraphError(
                f"Two {side} documents have the id {document.id!r}. "
                "Documents are paired by id, so give each its own."
            )
        by_id[document.id] = document
    return by_id


def _check(gold: Document, system: Document) -> None:
    if gold.mentions is None:
        raise EvgraphError(
            f"The gold document {gold.id!r} is not annotated. "
            'Give it "mentions", as an empty list if it has no events.'
        )
    if gold.mentions and system.mentions and _counts_tokens(gold) != _counts_tokens(system):
        raise EvgraphError(
            f"Document {gold.id!r}: one side's spans count tokens and the other's characters. "
            "Use the same kind on both."
        )


def _counts_tokens(document: Document) -> bool:
    return document.skeleton and any("tokens" in m.attributes for m in document.mentions or [])


def _name_some(warn: Warn, problem: str, names: list[str | None]) -> None:
    if names:
        more = f" and {len(names) - 3} more" if len(names) > 3 else ""
        warn(f"{problem}: {', '.join(map(str, names[:3]))}{more}")
