"""The resolvers, and the pairs of mentions that each one judges."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Flags, Ints
from evgraph.graph.ragged import row_and_place
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.mentions.table import Mentions
from evgraph.pairwise.recipe import PairwiseRecipe, Windows

MOST_NEAR = 30
"""An anaphor's candidates of one kind within the window, so that no text costs more than linear."""
_MOST_AHEAD = 8
_MOST_REPEATS = 6


class PairType(NamedTuple):
    """What one resolver is for. `code` is its name in the paper's Table 1."""

    code: str
    name: str
    antecedent: Kind
    anaphor: Kind
    events: bool = True


EVENT_PAIR_TYPES = (
    PairType("VP", "verb-pronoun", Kind.VERB, Kind.PRONOUN),
    PairType("VN", "verb-NP", Kind.VERB, Kind.NP),
    PairType("VV", "verb-verb", Kind.VERB, Kind.VERB),
    PairType("eNP", "event NP-pronoun", Kind.NP, Kind.PRONOUN),
    PairType("eNN", "event NP-NP", Kind.NP, Kind.NP),
)
PRONOUN_PAIR_TYPE = PairType("PP", "pronoun-pronoun", Kind.PRONOUN, Kind.PRONOUN)
OBJECT_PAIR_TYPES = (
    PairType("oNP", "object NP-pronoun", Kind.NP, Kind.PRONOUN, events=False),
    PairType("oNN", "object NP-NP", Kind.NP, Kind.NP, events=False),
)


def event_pair_types(recipe: PairwiseRecipe) -> tuple[PairType, ...]:
    return (*EVENT_PAIR_TYPES, PRONOUN_PAIR_TYPE) if recipe.pronoun_pairs else EVENT_PAIR_TYPES


def object_pair_types(recipe: PairwiseRecipe) -> tuple[PairType, ...]:
    return OBJECT_PAIR_TYPES if recipe.competing.enabled else ()


@dataclass(frozen=True)
class Pairs:
    """Mentions by number. With `look_ahead`, an antecedent may follow its anaphor."""

    antecedents: Ints
    anaphors: Ints

    def __len__(self) -> int:
        return len(self.anaphors)

    def __getitem__(self, chosen: Ints | Flags | slice) -> "Pairs":
        return Pairs(self.antecedents[chosen], self.anaphors[chosen])

    def both(self, values: NDArray) -> tuple[NDArray, NDArray]:
        """The antecedents' and the anaphors' values, from those of all mentions."""
        return values[self.antecedents], values[self.anaphors]

    def keys(self) -> Ints:
        """A number for each pair, whichever way round it is."""
        return pair_keys(self.antecedents, self.anaphors)


def pair_keys(one: Ints, other: Ints) -> Ints:
    return np.maximum(one, other).astype(np.int64) << 32 | np.minimum(one, other)


def candidate_pairs(
    mentions: Mentions, pair_type: PairType, windows: Windows, active: Flags
) -> Pairs:
    """Each active anaphor with the mentions in its window, and its further repeats.

    Event resolvers take only active antecedents. Object resolvers take any.
    """
    kinds, sentences = mentions.kinds, mentions.sentences
    anaphors = np.flatnonzero((kinds == pair_type.anaphor) & active)
    pool = np.flatnonzero((kinds == pair_type.antecedent) & (active | (not pair_type.events)))
    window = windows.pronouns if pair_type.anaphor == Kind.PRONOUN else windows.others

    here = np.searchsorted(pool, anaphors)
    starts = np.searchsorted(sentences[pool], sentences[anaphors] - window)
    ends = here
    if windows.look_ahead and pair_type.antecedent != pair_type.anaphor:
        ends = np.searchsorted(sentences[pool], sentences[anaphors], "right")
    rows, places = _ranges(
        np.maximum(starts, here - MOST_NEAR), np.minimum(ends, here + _MOST_AHEAD)
    )
    found = [pool[places] << 32 | anaphors[rows]]

    if pair_type.anaphor != Kind.PRONOUN:
        stems = mentions.bag("stem")[:, 0].astype(np.int64) << 32
        by_stem = np.sort(stems[pool] | pool)
        here = np.searchsorted(by_stem, stems[anaphors] | anaphors)
        starts = np.searchsorted(by_stem, stems[anaphors])
        rows, places = _ranges(np.maximum(starts, here - _MOST_REPEATS), here)
        earlier, later = by_stem[places] & 0xFFFFFFFF, anaphors[rows]
        found.append(
            (earlier << 32 | later)[sentences[later] - sentences[earlier] <= windows.repeats]
        )
    return Pairs(*np.divmod(np.unique(np.concatenate(found)), 1 << 32))


def closest_instances(pairs: Pairs, coreferent: Flags, reach: Ints) -> Flags:
    """Ng and Cardie's selection: an anaphor's closest antecedent, and any nearer candidate.

    Args:
        reach: For each mention, how far back its closest antecedent is, or 0 if it has none. This
            is the limit when that one is not a positive instance, being an object or another kind.
    """
    distances = np.abs(pairs.anaphors - pairs.antecedents)
    limits = reach.copy()
    limits[pairs.anaphors[coreferent]] = len(reach)
    np.minimum.at(limits, pairs.anaphors[coreferent], distances[coreferent])
    return distances <= limits[pairs.anaphors]


def best_candidates(pairs: Pairs, scores: NDArray) -> Flags:
    """Each anaphor's highest pair."""
    order = np.lexsort((-scores, pairs.anaphors))
    best = np.zeros(len(pairs), bool)
    best[order[np.unique(pairs.anaphors[order], return_index=True)[1]]] = True
    return best


def _ranges(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """All the numbers of many ranges, each with the place of its range."""
    rows, places = row_and_place(ends - starts)
    return rows, starts[rows] + places
