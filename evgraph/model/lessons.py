"""What reviewed documents teach: all that is checked, and otherwise the corrections alone."""

from collections.abc import Sequence
from dataclasses import replace

from evgraph.document import Document, Mention
from evgraph.model.corpora import corpus_of
from evgraph.model.corrections import Constraints, span_of, stated_constraints
from evgraph.wording import counted


def lessons(documents: Sequence[Document]) -> list[Document]:
    """In a corpus that is reviewed, a model's mentions count only where they are checked."""
    reviewed = {corpus_of(one) for one in documents if one.corrections or one.mentions_checked}
    found = (_lesson(one) if corpus_of(one) in reviewed else one for one in documents)
    return [lesson for lesson in found if lesson]


def is_partial(lesson: Document) -> bool:
    """Whether its corrections are all that is known of it."""
    return lesson.mentions is None and bool(lesson.corrections)


def stated_mentions(constraints: Constraints) -> list[Mention]:
    """Their chains and their other roles are not known."""
    return [
        Mention(*span, type=kind, attributes=constraints.attributes.get(span, {}))
        for span, kind in constraints.events.items()
    ]


def sources_of(kept: Sequence[Document]) -> str | None:
    """A line on the lessons, if they come from a review."""
    partial = list(filter(is_partial, kept))
    checked = sum(one.mentions_checked for one in kept)
    if not (partial or checked):
        return None
    corrections = sum(len(one.corrections) for one in partial)
    parts = [
        counted(checked, "checked document"),
        f"{counted(corrections, 'correction')} in {counted(len(partial), 'unchecked document')}",
    ]
    if annotated := len(kept) - checked - len(partial):
        parts.append(counted(annotated, "annotated document"))
    return "; ".join(parts)


def _lesson(document: Document) -> Document | None:
    mentions = document.mentions
    if document.mentions_checked and mentions is not None:
        return _corrected(document)
    if mentions and all(mention.probability is None for mention in mentions):
        return document
    return (
        replace(document, mentions=None, mentions_checked=False) if document.corrections else None
    )


def _corrected(document: Document) -> Document:
    """Corrections may have been added to it since it was checked."""
    if not document.corrections:
        return document
    constraints = stated_constraints(document)
    chains = constraints.chain_labels()
    kept = constraints.applied_to(document).mentions or []
    mentions = [replace(mention, chain=chains[span_of(mention)]) for mention in kept]
    constraints.finish(corrected := replace(document, mentions=mentions, corrections=()))
    return corrected
