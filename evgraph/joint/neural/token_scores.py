"""What the network says of the words of a text."""

from collections.abc import Mapping
from typing import Any, NamedTuple

_PATH_PACE = 4  # a path's vector gets few updates, so each counts for more


class TokenScores(NamedTuple):
    """Arrays whose last axis is described here. The others are over words.

    Attributes:
        types: The log-odds that the word heads a mention of each type, against heading none.
        left, right: Scores for its mention reaching 0, 1, ... words to that side.
        traits: The log-odds of each trait of its mention.
        trigger, context: Unit vectors of the word and of its sentence, alike within a chain.
        link_ends: Scores for its mention as the earlier and as the later one of a link.
        labels: Scores for its mention's having each label, one task's after another's.
        governor, filler: Vectors of the word as a trigger with arguments, and as an argument.
        filler_left, filler_right: As `left` and `right`, for an argument that it heads.
    """

    types: Any
    left: Any
    right: Any
    traits: Any
    trigger: Any
    context: Any
    link_ends: Any
    labels: Any
    governor: Any
    filler: Any
    filler_left: Any
    filler_right: Any


def link_scores(trigger: Any, context: Any, earlier: Any, later: Any) -> Any:
    """The log-odds that two mentions share a chain, from the cosines of their vectors and ends."""
    return 10 * trigger + 4 * context + earlier + later - 8


def role_scores(weights: Mapping[str, Any], governor: Any, filler: Any, paths: Any) -> Any:
    """`[..., role]`, the log-odds that a word fills a trigger's role, against none's doing so.

    In NumPy or JAX. `paths[..., view]` are the buckets of the way from the one to the other.
    """
    of_paths = weights["top.paths"][paths].sum(axis=-2)
    hidden = governor + filler + governor * filler / 2 + _PATH_PACE * of_paths
    scores = hidden.__array_namespace__().einsum(
        "...w,rw->...r", hidden * (hidden > 0), weights["top.roles.weight"]
    )
    return scores + weights["top.roles.bias"]
