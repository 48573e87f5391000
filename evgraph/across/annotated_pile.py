"""A corpus as a model read it, with the events and stories that its annotation gives."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.cluster.hierarchy import DisjointSet

from evgraph.across.incidents.kinds import CAUSES
from evgraph.across.linker import turn_of
from evgraph.across.profiles import Profile
from evgraph.document import Document

FOLDS = 4


@dataclass(frozen=True)
class Pile:
    """The articles of one corpus as a model read them, in the order in which they are linked.

    Attributes:
        events: For each chain of each, the annotated event of most of its mentions, if any.
        stories: Articles that share annotated events share this number.
        folds: The same for a story's articles, and for a `topic`'s in any corpus.
    """

    articles: list[Profile]
    events: list[list[str | None]]
    stories: list[int]
    folds: list[int]

    @classmethod
    def of(cls, annotated: Sequence[Document], articles: Sequence[Profile]) -> "Pile":
        """From each annotated document and the model's reading of it."""
        read = sorted(zip(annotated, articles, strict=True), key=lambda pair: turn_of(pair[1]))
        stories = DisjointSet(range(len(read)))
        first: dict[str, int] = {}
        for number, (gold, _) in enumerate(read):
            for mention in gold.mentions or []:
                if mention.event:
                    stories.merge(number, first.setdefault(mention.event, number))
        events = [_annotated(gold, article, number) for number, (gold, article) in enumerate(read)]
        for number, (gold, article) in enumerate(read):
            if not (article.given or any(mention.type for mention in gold.mentions or [])):
                # Its scheme may cut finer than the model's, which has one cause to a story.
                for chain, (_, kind, _) in enumerate(article.labels):
                    if kind in CAUSES and events[number][chain]:
                        events[number][chain] = f"{stories[number]} {kind}"
        roots = [stories[at] for at in range(len(read))]
        topics = (ascii(str(read[root][0].extra.get("topic", root))) for root in roots)
        folds = [zlib.crc32(topic.encode()) % FOLDS for topic in topics]
        if len(set(folds)) == 1:  # holding that out would leave nothing to learn from
            turns = {root: turn for turn, root in enumerate(dict.fromkeys(roots))}
            folds = [turns[root] % FOLDS for root in roots]
        return cls([article for _, article in read], events, roots, folds)


def _annotated(gold: Document, article: Profile, number: int) -> list[str | None]:
    by_character = {
        place: mention.event or f"{number} {mention.chain or mention.start}"
        for mention in gold.mentions or []
        for place in range(mention.start, mention.end)
    }
    by_span = {(one.start, one.end): by_character.get(one.start) for one in gold.mentions or []}
    found = [
        by_span.get((one.start, one.end)) or by_character.get(one.end - 1)
        for one in article.mentions
    ]
    votes = [Counter(filter(None, (found[at] for at in chain))) for chain in article.chains]
    return [max(counts, key=counts.__getitem__, default=None) for counts in votes]
