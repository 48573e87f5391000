"""Words that trigger several events, as in the paper's appendix.

The graph gives a span one type, so the commonest sets of types on one span become types of their
own. Training merges such mentions, and the output splits them again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from evgraph.document import Document, Mention, Span, free_id

Combined = Mapping[str, list[str]]
"""The types that each combined type stands for."""


def commonest_combinations(
    documents: Iterable[Document], types: Sequence[str], count: int
) -> dict[str, list[str]]:
    spellings = {name.casefold(): name for name in types}
    sets = Counter(_types(tags) for document in documents for tags in _by_span(document).values())
    several = sorted(
        (kinds for kinds in sets if len(kinds) > 1), key=lambda kinds: (-sets[kinds], kinds)
    )
    combined = {}
    for kinds in several[:count]:
        parts = [spellings[part] for part in kinds]
        name = "+".join(parts)
        combined[f"({name})" if name.casefold() in spellings else name] = parts
    return combined


def merged(document: Document, combined: Combined) -> Document:
    """The document with one mention for each span that has a combined type.

    Chains that run over the very same spans become one. Other merged mentions stand alone.
    """
    if not combined:
        return document
    names = {tuple(map(str.casefold, parts)): name for name, parts in combined.items()}
    spans_of: dict[str | None, set[Span]] = defaultdict(set)
    for mention in document.mentions or []:
        spans_of[mention.chain].add((mention.start, mention.end))
    by_span = _by_span(document)
    mentions = []
    for span, tags in by_span.items():
        if (name := names.get(_types(tags))) is None:
            mentions += tags
            continue
        chains = [mention.chain for mention in tags if mention.chain is not None]
        spans = spans_of[chains[0]] if chains else set()
        parallel = all(spans_of[chain] == spans for chain in chains) and all(
            _types(by_span[other]) == _types(tags) for other in spans
        )
        chain = repr(min(spans) if parallel else span) + name if chains else None
        mentions.append(replace(tags[0], type=name, chain=chain))
    return replace(document, mentions=mentions)


def split(mentions: list[Mention], combined: Combined) -> list[Mention]:
    """A mention for each part of each combined type. The parts go to separate chains.

    The part that is like the chain's first plain mention stays in the chain, with the id.
    """
    if not any(mention.type in combined for mention in mentions):
        return mentions
    plain = {one.chain: one.type for one in reversed(mentions) if one.type not in combined}
    numbers: dict[tuple[str | None, str], int] = {}
    latest: dict[str, str | None] = {}
    result = []
    for mention in mentions:
        parts = sorted(
            combined.get(mention.type or "", ()), key=lambda kind: kind != plain.get(mention.chain)
        )
        for place, kind in enumerate(parts or [mention.type or ""]):
            chain = str(numbers.setdefault((mention.chain, kind if place else ""), len(numbers)))
            part = replace(mention, type=kind, chain=chain, attributes={}, extra={})
            if place:
                part.id, part.antecedent = f"{mention.id}.{place + 1}", latest.get(chain)
                part.link_probability = mention.link_probability if part.antecedent else None
                latest[chain] = part.id
            result.append(part)
    return result


def unmerged(document: Document, linked: list[Mention], combined: Combined) -> list[Mention]:
    """The document's own mentions, given `linked`, which are those of `merged(document)`."""
    if not any(mention.type in combined for mention in linked):
        return linked
    parts = _by_span(replace(document, mentions=split(linked, combined)))
    taken = {mention.id for mention in document.mentions or []}
    mentions = []
    ids: dict[str | None, str] = {}
    for mention in document.mentions or []:
        tags = parts[mention.start, mention.end]
        part = next((tag for tag in tags if _types([tag]) == _types([mention])), tags[0])
        if len(tags) > 1:
            tags.remove(part)
        name = mention.id or free_id(str(part.id), taken)
        ids.setdefault(part.id, name)
        mentions.append(
            replace(
                part,
                id=name,
                type=mention.type or part.type,
                event=mention.event,
                salience=mention.salience,
                attributes=mention.attributes,
                arguments=mention.arguments,
                extra=mention.extra,
            )
        )
    return [
        replace(mention, antecedent=ids.get(mention.antecedent)) if mention.antecedent else mention
        for mention in mentions
    ]


def _by_span(document: Document) -> dict[Span, list[Mention]]:
    by_span = defaultdict(list)
    for mention in document.mentions or []:
        by_span[mention.start, mention.end].append(mention)
    return by_span


def _types(mentions: list[Mention]) -> tuple[str, ...]:
    return tuple(sorted({mention.type.casefold() for mention in mentions if mention.type}))
