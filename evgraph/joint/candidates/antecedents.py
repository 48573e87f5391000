"""Which earlier candidates each candidate may be linked to."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from evgraph.arrays import Floats, Ints
from evgraph.graph.ragged import row_and_place
from evgraph.joint.candidates.pairs import AntecedentPairs, Candidates
from evgraph.joint.settings import AntecedentOptions

_LOOK_BACK = 300  # candidates; keeps the work linear even where sentences never end
_BLOCK = 512  # candidates whose possible antecedents are held at once

_Rule = Callable[[Ints, Ints], Any]


def find_antecedents(
    candidates: Candidates, options: AntecedentOptions, stated: Sequence[tuple[int, int]] = ()
) -> AntecedentPairs:
    """The pairs that pass the rules, and those that the user `stated`, earlier first."""
    rows = np.arange(len(candidates))
    blocks = [_pairs(candidates, rows[start : start + _BLOCK], options) for start in rows[::_BLOCK]]
    pairs = np.concatenate([np.array(stated, int).reshape(-1, 2).T, *blocks], axis=1)
    later, earlier = np.unique(pairs[::-1], axis=1) if stated else pairs[::-1]
    return AntecedentPairs(candidates, earlier, later)


def pruning_rule(
    candidates: Candidates, options: AntecedentOptions, earlier: int, later: int
) -> str:
    """Why two candidates are not a pair."""
    for failure, rule in _rules(candidates, options):
        if not rule(np.array([earlier]), np.array([later]))[0]:
            return failure
    return f"{options.most} other antecedents were likelier or nearer (antecedents.most)"


def _rules(candidates: Candidates, options: AntecedentOptions) -> Iterator[tuple[str, _Rule]]:
    """What each rule says of a pair that fails it, and the rule."""
    spans, domains = candidates.spans, candidates.domains
    lemmas = spans["head.lemma"].values[:, 0]
    sentences, reach = spans.syntax.parse.sentences, options.sentence_distance
    yield "the two overlap", lambda earlier, later: spans.last[earlier] < spans.first[later]
    yield (
        f"they are more than {reach} sentences apart (antecedents.sentence_distance)",
        lambda earlier, later: (
            sentences[spans.first[later]] - sentences[spans.first[earlier]] <= reach
        ),
    )
    yield (
        f"more than {_LOOK_BACK} candidates lie between them",
        lambda earlier, later: later - earlier <= _LOOK_BACK,
    )
    if options.shared_type:
        yield (
            "they have no possible type in common (antecedents.shared_type)",
            lambda earlier, later: (domains[earlier] & domains[later]).sum(axis=1) > 0,
        )
    if options.seen_or_same_lemma:
        yield (
            "their lemmas differ, and they never corefer in the training data "
            "(antecedents.seen_or_same_lemma)",
            lambda earlier, later: (
                (lemmas[earlier] == lemmas[later])
                | (candidates.lexicon.times_linked(spans, earlier, later) > 0)
            ),
        )


def _pairs(candidates: Candidates, rows: Ints, options: AntecedentOptions) -> Ints:
    spans = candidates.spans
    lemmas = spans["head.lemma"].values[:, 0]
    sentences = spans.syntax.parse.sentences[spans.first]
    start = np.searchsorted(sentences, sentences[rows] - options.sentence_distance)
    start = np.maximum(start, rows - _LOOK_BACK)
    row, place = row_and_place(rows - start)
    earlier, later = start[row] + place, rows[row]

    for _, rule in _rules(candidates, options):
        kept = rule(earlier, later)
        earlier, later = earlier[kept], later[kept]

    # Where too many remain, prefer those that are likely mentions, alike and near.
    priors = candidates.priors
    weights = priors[earlier] * priors[later] if options.shared_type else priors[earlier]
    expected = candidates.expected_before.sum(axis=1)
    if candidates.encoding:
        cosines = candidates.encoding.likeness(earlier, later)
    else:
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


def link_penalties(pairs: AntecedentPairs, options: AntecedentOptions) -> Floats:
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
