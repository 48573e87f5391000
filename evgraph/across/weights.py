"""The weights of the graph across documents, and the log-potentials that they give.

A feature's term is a line through a few learnt points, or one more weight if it is not known. A
small network adds what depends on several features. All of it runs in NumPy and in JAX.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evgraph.across.comparisons import Features
from evgraph.across.terms import BUCKETS, Frequencies
from evgraph.arrays import Floats, Ints

Params = dict[str, Any]

KINDS = ("story", "link")
AGREEMENTS = 9
"""The kinds of cell in a factor between the story and a chain. The first has no weight."""

_KNOTS, _HIDDEN, _LABEL_BUCKETS = 6, 48, 2**18


@dataclass(frozen=True)
class LinkWeights:
    """Attributes:
    names: The features of each kind of choice, in the order of their weights.
    prior: How common words were in training.
    cells: The weights by which an incident's cells are chosen, by feature.
    """

    params: Params
    names: Mapping[str, Sequence[str]]
    prior: Frequencies
    cells: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def untrained(
        cls, names: Mapping[str, Sequence[str]], prior: Frequencies, seed: int
    ) -> "LinkWeights":
        rng = np.random.default_rng(seed)
        params = {"labels": np.zeros(_LABEL_BUCKETS), "agreements": np.zeros(AGREEMENTS)}
        for kind in KINDS:
            count = len(names[kind])
            params[f"{kind}.lines"] = np.zeros((count, _KNOTS + 1))
            params[f"{kind}.hidden"] = rng.normal(0, count**-0.5, (2 * count, _HIDDEN))
            params[f"{kind}.top"] = np.zeros(_HIDDEN)
        return cls({name: at.astype(np.float32) for name, at in params.items()}, names, prior)

    def table(self, kind: str, features: Features, rows: int) -> Floats:
        """`[row, feature]`."""
        if not rows:
            return np.zeros((0, len(self.names[kind])), np.float32)
        return np.stack([features[name] for name in self.names[kind]], axis=1, dtype=np.float32)

    def to_arrays(self) -> dict[str, NDArray]:
        terms = np.flatnonzero(self.prior.counts)
        return {
            **self.params,
            **{f"{kind}.features": np.array(self.names[kind]) for kind in KINDS},
            "cells.features": np.array(list(self.cells), str),
            "cells.weights": np.array(list(self.cells.values()), np.float32),
            "prior.terms": terms.astype(np.int32),
            "prior.counts": self.prior.counts[terms],
            "prior.stories": np.array(self.prior.stories),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> "LinkWeights":
        counts = np.zeros(BUCKETS, np.int32)
        counts[arrays["prior.terms"]] = arrays["prior.counts"]
        names = {kind: arrays[f"{kind}.features"].tolist() for kind in KINDS}
        params = {
            name: values
            for name, values in arrays.items()
            if not (name.startswith(("prior.", "cells.")) or name.endswith(".features"))
        }
        cells = zip(
            arrays["cells.features"].tolist(), arrays["cells.weights"].tolist(), strict=True
        )
        return cls(params, names, Frequencies(counts, int(arrays["prior.stories"])), dict(cells))


def terms(params: Params, kind: str, table: Any) -> Any:
    """`[row, feature + 1]`, which add up to each row's score. The last is the network's."""
    xp = table.__array_namespace__()
    is_missing, values = xp.isnan(table), xp.nan_to_num(table).clip(0, 1)
    lines = params[f"{kind}.lines"]
    hats = (
        1 - xp.abs(values[..., None] * (_KNOTS - 1) - np.arange(_KNOTS, dtype=np.float32))
    ).clip(0)
    alone = xp.where(is_missing, lines[:, -1], (hats * lines[:, :-1]).sum(axis=-1))
    inputs = xp.concat(
        [xp.where(is_missing, 0, 3 * values - 1), is_missing - np.float32(0.5)], axis=1
    )
    together = (
        xp.einsum("rf,fh->rh", inputs, params[f"{kind}.hidden"]).clip(0) * params[f"{kind}.top"]
    ).sum(axis=1)
    return xp.concat([alone, together[:, None]], axis=1)


def label_names(labels: tuple[str, ...], given: bool) -> list[str]:
    """The features on the stems and types of a chain and an event."""
    stem, kind, word, their_stem, their_kind, their_word, next_stem, next_word = labels
    setting = ", given" * given
    likeness = "the same" if stem in (their_stem, next_stem) else "another"

    def pair(one: str, other: str) -> str:
        return " and ".join(sorted((one, other)))

    return [
        f"stems {pair(stem, their_stem)}",
        f"stems {pair(stem, next_stem)}",
        f"words {pair(word, their_word)}{setting}",
        f"words {pair(word, next_word)}{setting}",
        f"word {word} and type {their_kind}{setting}",
        f"word {their_word} and type {kind}{setting}",
        f"types {pair(kind, their_kind)}{setting}",
        f"stem {stem}, {likeness}{setting}",
        f"type {kind}, {likeness} stem{setting}",
    ]


def label_keys(labels: Sequence[tuple[str, ...]], given: bool) -> Ints:
    """`[row, label]`."""
    keys = [
        [
            zlib.crc32(name.encode("utf-8", "replace")) % _LABEL_BUCKETS
            for name in label_names(row, given)
        ]
        for row in labels
    ]
    return np.array(keys, np.int32).reshape(len(labels), len(label_names(("",) * 8, given)))
