"""From features of members to those of their groups: articles to stories, and chains to events."""

from collections.abc import Hashable, Sequence

import numpy as np

from evgraph.across.comparisons import Features
from evgraph.arrays import Ints
from evgraph.graph.ragged import row_and_place

_AT_BEST = ("shared", "likeness", "rare", "main", "its main", "later", "the event's sal")


class Groups:
    """Attributes:
    names: The distinct ones among the members', in the order in which they are met.
    of_members: Each member's place among those.
    order: The members, group by group.
    """

    def __init__(self, members: Sequence[Hashable]) -> None:
        places = {member: place for place, member in enumerate(dict.fromkeys(members))}
        self.names: list = list(places)
        self.of_members = np.array([places[member] for member in members])
        self.sizes = np.bincount(self.of_members)
        self.order = np.argsort(self.of_members, kind="stable")

    def members(self, groups: Ints) -> tuple[Ints, Ints]:
        """For each member of each of these in turn, its group's place among them, and itself."""
        rows, places = row_and_place(self.sizes[groups])
        return rows, self.order[(self.sizes.cumsum() - self.sizes)[groups][rows] + places]

    def pooled(self, features: Features) -> Features:
        """From `[..., member]` to `[..., group]`."""
        return pooled({name: at[..., self.order] for name, at in features.items()}, self.sizes)


def pooled(features: Features, sizes: Ints) -> Features:
    """Over each run of the last axis: the mean of what is known, and for likenesses the highest."""
    values, starts = np.stack(list(features.values()), dtype=np.float32), sizes.cumsum() - sizes
    is_known = ~np.isnan(values)
    counts = np.add.reduceat(is_known, starts, axis=-1, dtype=np.float32)
    sums = np.add.reduceat(np.where(is_known, values, 0), starts, axis=-1)
    means, highest = sums / np.where(counts, counts, np.nan), np.fmax.reduceat(values, starts, -1)
    return dict(zip(features, means, strict=True)) | {
        f"{name}, at best": best
        for name, best in zip(features, highest, strict=True)
        if name.startswith(_AT_BEST)
    }
