"""Which spans may fill each role of each candidate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evgraph.arrays import Floats, Ints
from evgraph.document import Span
from evgraph.graph.ragged import row_and_place
from evgraph.joint.candidates.pairs import Candidates
from evgraph.joint.features.paths import Paths
from evgraph.joint.features.spans import Spans
from evgraph.joint.neural.encoding import Encoding

_LEAST_PROBABILITY, _MOST = 0.04, 3
_BLOCK = 512  # candidates whose sentences are scored at once


@dataclass(frozen=True)
class Fillers:
    """Sorted by candidate, then by role. The spans of one role do not overlap.

    Attributes:
        rows, roles: Each one's candidate, and the number of its role.
        odds: The encoder's log-odds for it, against the role's being empty.
    """

    rows: Ints
    roles: Ints
    spans: Spans
    paths: Paths
    odds: Floats

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def offsets(self) -> list[Span]:
        return self.spans.offsets


def find_fillers(
    candidates: Candidates, roles: Sequence[str], stated: Mapping[int, Mapping[str, Span | None]]
) -> Fillers:
    """The encoder's likeliest few. Where the user `stated` a candidate's role, that span alone."""
    encoding, triggers, syntax = candidates.encoding, candidates.spans.head, candidates.spans.syntax
    assert encoding, "a recipe with arguments has an encoder"
    numbers = {role.casefold(): number for number, role in enumerate(roles)}
    fixed = {
        (row, numbers[role.casefold()]): span
        for row, by_role in stated.items()
        for role, span in by_role.items()
        if role.casefold() in numbers
    }
    kept: dict[tuple[int, int], list[tuple[int, int, int]]] = {}
    for start in range(0, len(candidates), _BLOCK):
        for row, role, *span in _likely(candidates, encoding, slice(start, start + _BLOCK)):
            rivals = kept.setdefault((row, role), [])
            is_apart = all(span[1] < first or last < span[0] for first, last, _ in rivals)
            if is_apart and len(rivals) < _MOST:
                rivals.append((span[0], span[1], span[2]))
    for key, offsets in fixed.items():
        first, last = syntax.parse.covering(*np.array(offsets or (0, 0))[:, None])
        is_there = offsets and first <= last
        kept[key] = [(first[0], last[0], syntax.heads(first, last)[0])] if is_there else []

    listed = [(*key, *span) for key in sorted(kept) for span in kept[key]]
    rows, of_roles, first, last, head = np.array(listed, int).reshape(-1, 5).T
    paths = Paths(syntax, triggers[rows], head)
    odds = encoding.role_scores(paths.triggers, head, paths.buckets)[np.arange(len(rows)), of_roles]
    return Fillers(rows, of_roles, Spans(candidates.spans.passage, first, last, head), paths, odds)


def _likely(candidates: Candidates, encoding: Encoding, block: slice) -> list[list[int]]:
    """A candidate, a role, and a span's first, last and head word. The likeliest come first."""
    paths, owners = Paths.around(candidates.spans.syntax, candidates.spans.head[block])
    odds = np.exp(np.minimum(encoding.role_scores(paths.triggers, paths.words, paths.buckets), 30))
    totals = np.ones((_BLOCK, odds.shape[1]))
    np.add.at(totals, owners, odds)
    shares = odds / totals[owners]
    pairs, roles = np.nonzero(shares >= _LEAST_PROBABILITY)
    order = np.argsort(-shares[pairs, roles], kind="stable")
    heads = paths.words[pairs]
    first = _edges(candidates, heads, encoding.tokens.filler_left[heads], -1)
    last = _edges(candidates, heads, encoding.tokens.filler_right[heads], 1)
    return np.column_stack([block.start + owners[pairs], roles, first, last, heads])[order].tolist()


def _edges(candidates: Candidates, heads: Ints, scores: Floats, step: int) -> Ints:
    """The best word to end on: in the sentence, no punctuation, and not inside a hyphened word."""
    syntax = candidates.spans.syntax
    owners, reaches = row_and_place(np.full(len(heads), scores.shape[1]))
    words = syntax.beside(heads[owners], step * reaches)
    beyond = syntax.beside(np.maximum(words, 0), step)
    is_cut = (beyond >= 0) & syntax.is_joint[beyond]
    is_bad = (words < 0) | syntax.is_punctuation[words] & (reaches > 0)
    scores = scores - (1e4 * is_bad + 1e2 * is_cut).reshape(scores.shape)
    return heads + step * scores.argmax(axis=1)
