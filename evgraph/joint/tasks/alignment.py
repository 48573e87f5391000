"""What gold annotation says of each candidate and each pair."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from evgraph.arrays import Ints
from evgraph.joint.candidates.annotation import UNKNOWN, Annotation
from evgraph.joint.candidates.pairs import AntecedentPairs


class Alignment:
    """Arrays over candidates, or over pairs for links.

    Attributes:
        mentions: The gold mention on each, or None.
        types: `[candidate, type]`, those that it may have.
        undecided: It is no gold mention, yet may be an event of a type that goes unlabelled.
        contested: Gold mentions that overlap, which cannot all be triggers.
        anaphoric, reachable: It has an antecedent; pruning kept one.
        may_be_anaphoric, allowed_links: What the annotation does not rule out.
    """

    def __init__(
        self, pairs: AntecedentPairs, gold: Annotation, exclusive_sets: Iterable[Ints]
    ) -> None:
        candidates, earlier, later = pairs.candidates, pairs.earlier, pairs.later
        found = np.arange(len(gold)) if candidates.given else gold.find(candidates.spans)
        self.mentions = [None if row == UNKNOWN else gold.mentions[row] for row in found]
        self.is_trigger = is_trigger = found != UNKNOWN
        self.types = np.vstack([gold.types, gold.unlabelled_types])[found]
        self.undecided = ~is_trigger & (candidates.domains & self.types).any(axis=1)

        self.contested = np.zeros(len(candidates), bool)
        for rows in exclusive_sets:
            self.contested[rows] |= is_trigger[rows] & (is_trigger[rows].sum() > 1)
        chains = np.where(self.contested, UNKNOWN, np.append(gold.chains, [UNKNOWN])[found])
        self.anaphoric = np.append(gold.anaphoric, [False])[found] & ~self.contested

        right_links = (chains[earlier] == chains[later]) & self.anaphoric[later]
        self.reachable = np.bincount(later, right_links, len(candidates)) > 0
        # With no chain given, or every gold antecedent pruned, links are summed over.
        unchained = is_trigger & (chains == UNKNOWN)
        latent = unchained | (self.anaphoric & ~self.reachable)
        self.allowed_links = (
            right_links
            | (is_trigger[earlier] & is_trigger[later] & (latent[later] | unchained[earlier]))
            | (self.undecided[earlier] & self.undecided[later])
        )
        may_link = np.bincount(later, self.allowed_links, len(candidates)) > 0
        self.may_be_anaphoric = may_link | latent
        self.kept_by_pruning = Counter(
            candidates=len(candidates),
            mentions=len(gold),
            mentions_kept=int(is_trigger.sum()),
            anaphors=int(self.anaphoric.sum()),
            anaphors_kept=int(self.reachable.sum()),
        )
