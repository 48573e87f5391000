"""What the corpora with all coreference share: telling event chains from the others."""

from collections import Counter
from collections.abc import Sequence

from evgraph.document import Mention

EVENT, OBJECT = "event", "object"
ENTITY_TYPE = "entity_type"
"""The attribute that keeps a file's own type for a mention."""


def chain_types(mentions: Sequence[Mention], verbs: Sequence[bool]) -> list[str]:
    """An event chain has two mentions or more, and is typed `event` or holds a verb."""
    sizes = Counter(mention.chain for mention in mentions)
    events = {
        mention.chain
        for mention, is_verb in zip(mentions, verbs, strict=True)
        if sizes[mention.chain] > 1 and (is_verb or mention.attributes.get(ENTITY_TYPE) == EVENT)
    }
    return [EVENT if mention.chain in events else OBJECT for mention in mentions]
