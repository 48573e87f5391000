"""Which earlier candidates each candidate may be linked to."""

import numpy as np

from evgraph.graph.ragged import row_and_place
from evgraph.joint.features.pairs import Candidates, Floats, Pairs
from evgraph.joint.recipe import AntecedentOptions
from evgraph.text.parse import Ints

_LOOK_BACK = 300  # candidates; keeps the work linear even where sentences never end
_BLOCK = 512  # candidates whose possible antecedents are held at once


def find_antecedents(candidates: Candidates, options: AntecedentOptions) -> Pairs:
    rows = np.arange(len(candidates))
    blocks = [_pairs(candidates, rows[start : start + _BLOCK], options) for start in rows[::_BLOCK]]
    earlier, later = np.concatenate([np.zeros((2, 0), int), *blocks], axis=1)
    return Pairs(candidates, earlier, later)


def _pairs(candidates: Candidates, rows: Ints, options: AntecedentOptions) -> Ints:
    spans = candidates.spans
    lemmas = spans["head.lemma"].values[:, 0]
    sentences = spans.syntax.parse.sentences[spans.first]
    start = np.searchsorted(sentences, sentences[rows] - options.sentence_distance)
    start = np.maximum(start, rows - _LOOK_BACK)
    row, place = row_and_place(rows - start)
    earlier, later = start[row] + place, rows[row]

    kept = spans.last[earlier] < spans.first[later]
    if options.shared_type:
        kept &= (candidates.domains[earlier] & candidates.domains[later]).any(axis=1)
    if options.seen_or_same_lemma:
        seen = candidates.lexicon.times_linked(spans, earlier, later) > 0
        kept &= seen | (lemmas[earlier] == lemmas[later])
    earlier, later = earlier[kept], later[kept]

    # Where too many remain, prefer those that are likely mentions, alike and near.
    priors = candidates.priors
    weights = priors[earlier] * priors[later] if options.shared_type else priors[earlier]
    expected = candidates.expected_before.sum(axis=1)
    cosines = candidates.cosines(earlier, later, "head.vector")
    likeness = np.where(lemmas[earlier] == lemmas[later], 1, cosines)
    promise = (
        np.log(weights.sum(axis=1) + 1e-9)
        + options.likeness_weight * likeness
        - np.log1p(expected[later] - expected[earlier])
    )
    order = np.lexsort((-promise, later))
    rank = np.arange(len(later)) - np.searchsorted(later, later)
    best = np.sort(order[rank < options.most])
    return np.array([earlier[best], later[best]])


def link_penalties(pairs: Pairs, options: AntecedentOptions) -> Floats:
    """A fixed cost for each link, for models that learn from short excerpts.

    Excerpts have no distant pairs and few antecedents. Unchecked, a mention in a whole article has
    so many ways to be linked that it nearly always is. So the antecedents that have its stem share
    one vote, and so do the others.
    """
    spans = pairs.candidates.spans
    stems = spans["head.stem"].values[:, 0]
    groups = 2 * pairs.later + (stems[pairs.earlier] == stems[pairs.later])
    _, group, repeats = np.unique(groups, return_inverse=True, return_counts=True)
    distances = spans.sentences[pairs.later] - spans.sentences[pairs.earlier]
    return options.distance_penalty * distances + options.repeat_penalty * np.log(repeats[group])
