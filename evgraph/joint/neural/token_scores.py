"""What the network says of the words of a text."""

from typing import Any, NamedTuple


class TokenScores(NamedTuple):
    """Arrays whose last axis is described here. The others are over words.

    Attributes:
        types: The log-odds that the word heads a mention of each type, against heading none.
        left, right: Scores for its mention reaching 0, 1, ... words to that side.
        traits: The log-odds of each trait of its mention.
        trigger, context: Unit vectors of the word and of its sentence, alike within a chain.
        roles: Scores for its mention as the earlier and as the later one of a link.
    """

    types: Any
    left: Any
    right: Any
    traits: Any
    trigger: Any
    context: Any
    roles: Any


def link_scores(trigger: Any, context: Any, earlier: Any, later: Any) -> Any:
    """The log-odds that two mentions share a chain, from the cosines of their vectors and roles."""
    return 10 * trigger + 4 * context + earlier + later - 8
