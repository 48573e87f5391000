"""Writing TBF, for the official KBP scorer."""

import logging
import re
from collections.abc import Iterator

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.formats.core.offsets import pieces_of, words_at
from evgraph.formats.core.regions import regions_comment
from evgraph.formats.core.writer import Writer
from evgraph.formats.exchange.tbf import BEGIN, CHAIN, END, NO_LABEL, TOKEN_SPAN

logger = logging.getLogger(__name__)

_MENTION_ID = re.compile(r"[^\s,]+")


class TbfWriter(Writer):
    def __init__(self) -> None:
        self._seen: set[str] = set()

    def lines(self, document: Document, name: str) -> Iterator[str]:
        if name in self._seen or name != _one_line(name).strip():
            raise EvgraphError(
                f"The document id {name!r} cannot be written to TBF. "
                "Give each document an id of its own, with no tabs, line breaks or outer spaces."
            )
        self._seen.add(name)
        if document.mentions is None:
            logger.warning("%s: it is not annotated, which TBF shows as having no events", name)
        yield f"{BEGIN} {name}"
        if document.regions is not None:
            yield regions_comment(document.regions)
        yield from _annotation_lines(document, name)
        yield END


def _annotation_lines(document: Document, name: str) -> Iterator[str]:
    mentions = document.mentions or []
    ids = [mention.id or "" for mention in mentions]
    if len(set(ids)) < len(ids) or not all(map(_MENTION_ID.fullmatch, ids)):
        ids = [f"E{number}" for number in range(1, len(ids) + 1)]
    chains: dict[str, list[str]] = {}
    for mention_id, mention in zip(ids, mentions, strict=True):
        pieces = pieces_of(mention)
        span = mention.attributes.get("tokens", "")
        if not (document.skeleton and TOKEN_SPAN.fullmatch(span)):
            span = ";".join(f"{start},{end}" for start, end in pieces)
        words = mention.text or words_at(document.text, pieces)
        labels = (_label(mention.type), _label(mention.realis))
        yield "\t".join(("evgraph", name, mention_id, span, _one_line(words), *labels))
        if mention.chain is not None:
            chains.setdefault(mention.chain, []).append(mention_id)
    linked = (members for members in chains.values() if len(members) > 1)
    for number, members in enumerate(linked, 1):
        yield f"{CHAIN}\tC{number}\t{','.join(members)}"


def _label(label: str | None) -> str:
    return _one_line(label or "").strip() or NO_LABEL


def _one_line(words: str) -> str:
    return re.sub(r"\s", " ", words)
