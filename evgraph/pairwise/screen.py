"""Judging each mention alone, so that unlikely ones join no pair. The paper has no such step.

Four logistic regressions give the odds that a verb, a noun phrase or a pronoun is in an event
chain, and that a noun phrase names an event at all.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse
from scipy.special import expit

from evgraph.pairwise.mentions import Kind
from evgraph.pairwise.pairs import Mask
from evgraph.pairwise.passage import Floats, Passage
from evgraph.pairwise.traits import TRAITS

TARGETS = ("verb in a chain", "NP in a chain", "pronoun in a chain", "NP names an event")

_KINDS = (*Kind, Kind.NP)
_COMMON_TRAITS = ("role", "clause", "predicate", "opener")
_NOUN_TRAITS = ("NP type", "number", "name", "object class", "event senses", "modified")
_NOUN_TRAITS += ("subject",)
_TRAITS = {
    Kind.VERB: (*_COMMON_TRAITS, "verb type", "verb form", "length", "subject"),
    Kind.NP: (*_COMMON_TRAITS, *_NOUN_TRAITS),
    Kind.PRONOUN: (
        *_COMMON_TRAITS,
        "pronoun",
        "pronoun type",
        "sibling clause",
        "place in its sentence",
    ),
}
_NEAR = 20  # sentences, within which a repeat counts
_LEAST_COUNT = 3
_CONTEXT_SCALE, _VECTOR_SCALE = 0.15, 3.0


class Description(NamedTuple):
    """For each mention of a passage: its kind, named features and vectors."""

    kinds: NDArray[np.integer]
    names: list[list[str]]
    vectors: Floats


def describe(passage: Passage) -> Description:
    heads = passage.mentions.heads
    vectors = [
        _CONTEXT_SCALE * passage.contexts(heads),
        _VECTOR_SCALE * passage.vectors(heads),
        _VECTOR_SCALE / 2 * passage.vectors(passage.governors),
    ]
    return Description(passage.mentions.kinds, list(_names(passage)), np.hstack(vectors))


@dataclass(frozen=True)
class Screen:
    """Attributes:
    rows: The row of `named` for each feature.
    named, dense: `[feature, target]` and `[dimension, target]`.
    """

    rows: dict[str, int]
    named: Floats
    dense: Floats

    def log_odds(self, description: Description) -> tuple[Floats, Floats]:
        """For each mention, that it is in an event chain, and that it is an NP naming an event."""
        kinds, names, vectors = description
        scores = _counts(names, self.rows) @ self.named + vectors @ self.dense
        return scores[np.arange(len(kinds)), kinds], np.where(kinds == Kind.NP, scores[:, -1], 0)

    def to_arrays(self) -> dict[str, NDArray]:
        names = np.frombuffer("\n".join(self.rows).encode(errors="replace"), np.uint8)
        return {"screen.names": names, "screen.named": self.named, "screen.dense": self.dense}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> "Screen":
        names = arrays["screen.names"].tobytes().decode().split("\n")
        rows = {name: row for row, name in enumerate(names)}
        return cls(rows, arrays["screen.named"], arrays["screen.dense"])


def fit_screens(
    descriptions: Sequence[Description],
    labels: Sequence[tuple[Mask, Mask]],
    subsets: Sequence[Mask],
    c: float,
) -> list[Screen]:
    """A screen for each subset of the documents. `labels` are as the results of `log_odds`."""
    names = [own for description in descriptions for own in description.names]
    counts = Counter(name for own in names for name in own)
    kept = sorted({"bias", *(name for name, count in counts.items() if count >= _LEAST_COUNT)})
    rows = {name: row for row, name in enumerate(kept)}
    named = _counts(names, rows)
    vectors = np.concatenate([own.vectors for own in descriptions])
    kinds = np.concatenate([own.kinds for own in descriptions])
    chained, eventive = map(np.concatenate, zip(*labels, strict=True))

    screens, weights = [], np.zeros((len(rows) + vectors.shape[1], len(TARGETS)), np.float32)
    for subset in subsets:
        inside = subset.repeat([len(own.kinds) for own in descriptions])
        weights = np.zeros_like(weights)
        for target, (kind, right) in enumerate(
            zip(_KINDS, [chained] * 3 + [eventive], strict=True)
        ):
            own = inside & (kinds == kind)
            weights[:, target] = _regress(named[own], vectors[own], right[own], c)
        screens.append(Screen(rows, weights[: len(rows)], weights[len(rows) :]))
    return screens


def _regress(named: sparse.csr_array, vectors: Floats, labels: Mask, c: float) -> Floats:
    """scikit-learn would store the vectors as sparse too, which is several times slower."""

    def objective(weights: Floats) -> tuple[float, Floats]:
        by_name, by_dimension = np.split(weights.astype(np.float32), [named.shape[1]])
        scores = named @ by_name + vectors @ by_dimension
        errors = expit(scores) - labels
        loss = (np.logaddexp(0, scores) - labels * scores).sum(dtype=float)
        gradient = np.concatenate([named.T @ errors, errors @ vectors])
        return loss + weights @ weights / (2 * c), gradient + weights / c

    start = np.zeros(named.shape[1] + vectors.shape[1])
    options = {"maxiter": 60, "ftol": 1e-4}
    return optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x


def _counts(names: Sequence[list[str]], rows: Mapping[str, int]) -> sparse.csr_array:
    found = [[rows[name] for name in own if name in rows] for own in names]
    columns = np.array([row for own in found for row in own], np.int32)
    starts = np.cumsum([0, *map(len, found)], dtype=np.int32)
    return sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, starts), (len(names), len(rows))
    )


def _names(passage: Passage) -> Iterator[list[str]]:
    words, mentions = passage.words, passage.mentions
    traits = {
        name: [f"{name} = {TRAITS[name].values[place]}" for place in passage.trait(name).tolist()]
        for name in {name for own in _TRAITS.values() for name in own}
    }
    repeats, forms = _repeats(passage), ["", *words.forms, "", ""]
    ahead = _pronouns_ahead(passage)
    governing = {
        own: f"subject = {TRAITS['subject'].of(words, own)}"
        for own in set(passage.governors.tolist())
    }
    governing = {
        own: name if name.endswith((" it", " this", " that")) else "subject = other"
        for own, name in governing.items()
    }
    for number, (head, kind) in enumerate(
        zip(mentions.heads.tolist(), mentions.kinds.tolist(), strict=True)
    ):
        lemma, relation, parent = words.lemmas[head], words.relations[head], words.parents[head]
        names = ["bias", *(traits[name][number] for name in _TRAITS[Kind(kind)])]
        names += [
            f"lemma = {lemma}",
            f"before = {forms[head]}",
            f"after = {forms[head + 2]}",
            f"governor = {words.lemmas[parent]}, {relation}",
            f"governor's tag = {words.tags[parent]}, {relation}",
            f"governor's role = {words.relations[parent]}",
            *{f"has {words.relations[child]}" for child in words.children[head]},
        ]
        if kind == Kind.PRONOUN:
            names += [f"{lemma} as {relation}", f"{lemma} with {traits['predicate'][number]}"]
            names += {
                f"{lemma} beside {words.relations[own]}" for own in words.children[parent][:20]
            }
        else:
            names += [
                f"{traits['role'][number]}, its governor's {governing[parent]}",
                ahead[number],
            ]
            names += [repeats[number], f"{repeats[number]}, {traits['NP type'][number]}"]
        yield sorted(name.replace("\n", " ") for name in names)


def _pronouns_ahead(passage: Passage) -> list[str]:
    """The next `it`, `this` or `that` after each mention's phrase, if it is near."""
    words = passage.words
    heads = passage.mentions.heads[passage.mentions.kinds == Kind.PRONOUN].tolist()
    heads = [head for head in heads if words.forms[head] in ("it", "this", "that")]
    names = []
    for last, place in zip(
        passage.lasts.tolist(), np.searchsorted(heads, passage.lasts, "right").tolist(), strict=True
    ):
        gap = heads[place] - last if place < len(heads) else 99
        near = "right" if gap <= 3 else "soon"
        names.append(
            f"{words.forms[heads[place]]} comes {near} after" if gap <= 12 else "no pronoun after"
        )
    return names


def _repeats(passage: Passage) -> list[str]:
    """Whether a mention of the same stem comes shortly before each, and shortly after."""
    stems, sentences = passage.bag("stem")[:, 0], passage.mentions.sentences
    order = np.argsort(stems, kind="stable")
    near = (np.diff(stems[order]) == 0) & (np.diff(sentences[order]) <= _NEAR)
    ways = np.zeros(len(order), int)
    ways[order[1:]] += near
    ways[order[:-1]] += 2 * near
    return [f"repeated = {('no', 'before', 'after', 'both')[way]}" for way in ways.tolist()]
