"""The counts behind a precision and a recall. They add up over documents."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Tally(NamedTuple):
    """Precision is `system_credit / system_total`; recall is `gold_credit / gold_total`."""

    system_credit: float = 0
    system_total: float = 0
    gold_credit: float = 0
    gold_total: float = 0


def add_up(documents: Iterable[Mapping[str, Tally]]) -> dict[str, Tally]:
    """Sum each metric's tallies over documents."""
    by_metric: dict[str, list[Tally]] = {}
    for tallies in documents:
        for metric, tally in tallies.items():
            by_metric.setdefault(metric, []).append(tally)
    return {
        metric: Tally(*map(sum, zip(*tallies, strict=True)))
        for metric, tallies in by_metric.items()
    }
