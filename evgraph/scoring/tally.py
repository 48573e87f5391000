"""The counts behind a precision and a recall. They add up over documents."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Tally(NamedTuple):
    """Precision is `system_credit / system_total`; recall is `gold_credit / gold_total`."""

    system_credit: float = 0
    system_total: float = 0
    gold_credit: float = 0
    gold_total: float = 0


def add_up(documents: Sequence[Mapping[str, Tally]]) -> dict[str, Tally]:
    """Sum each metric's tallies over one document or more."""
    return {
        metric: Tally(*map(sum, zip(*(tallies[metric] for tallies in documents), strict=True)))
        for metric in documents[0]
    }
