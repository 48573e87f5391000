"""The weights of the graph across documents, and the log-potentials that they give.

A story's score is linear in its features. For a link, a feature's term is a line through a few
learnt points, or one more weight if it is not known, and a small network adds what depends on
several. That runs in NumPy and in JAX.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evgraph.across.comparisons import Features
from evgraph.across.event_vectors import EventNetwork
from evgraph.across.terms import BUCKETS, Frequencies
from evgraph.arrays import Floats, Ints

Params = dict[str, Any]

KINDS = ("story", "link")
AGREEMENTS = 9
"""The kinds of cell in a factor between the story and a chain. The first has no weight."""

_KNOTS, _HIDDEN, _LABEL_BUCKETS = 6, 48, 2**18

_STEM, _TYPE, _WORD, _THEIR_STEM, _THEIR_TYPE, _THEIR_WORD, _NEXT_STEM, _NEXT_WORD, _SAME = range(9)
# Each with its two labels, and whether given mentions have weights of their own.
_LABELS = (
    ("stems {} and {}", _STEM, _THEIR_STEM, False),
    ("stems {} and {}", _STEM, _NEXT_STEM, False),
    ("words {} and {}", _WORD, _THEIR_WORD, True),
    ("words {} and {}", _WORD, _NEXT_WORD, True),
    ("word {} and type {}", _WORD, _THEIR_TYPE, True),
    ("word {} and type {}", _THEIR_WORD, _TYPE, True),
    ("types {} and {}", _TYPE, _THEIR_TYPE, True),
    ("stem {}, {}", _STEM, _SAME, True),
    ("type {}, {} stem", _TYPE, _SAME, True),
)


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
    network: EventNetwork
    cells: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def untrained(
        cls,
        names: Mapping[str, Sequence[str]],
        prior: Frequencies,
        network: EventNetwork,
        seed: int,
    ) -> "LinkWeights":
        rng = np.random.default_rng(seed)
        count = len(names["link"])
        params = {
            "story": np.zeros(2 * len(names["story"]) + 1),
            "link.lines": np.zeros((count, _KNOTS + 1)),
            "link.hidden": rng.normal(0, count**-0.5, (2 * count, _HIDDEN)),
            "link.top": np.zeros(_HIDDEN),
            "labels": np.zeros(_LABEL_BUCKETS),
            "agreements": np.zeros(AGREEMENTS),
        }
        params = {name: at.astype(np.float32) for name, at in params.items()}
        return cls(params, names, prior, network)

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
            **{f"network.{name}": values for name, values in self.network.params.items()},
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
            if not (name.startswith(("prior.", "cells.", "network.")) or name.endswith(".features"))
        }
        cells = zip(
            arrays["cells.features"].tolist(), arrays["cells.weights"].tolist(), strict=True
        )
        network = {
            name.removeprefix("network."): values
            for name, values in arrays.items()
            if name.startswith("network.")
        }
        prior = Frequencies(counts, int(arrays["prior.stories"]))
        return cls(params, names, prior, EventNetwork(network), dict(cells))


def story_inputs(table: Floats) -> Floats:
    """`[row, input]`: each feature beside its usual value, whether each is unknown, and a bias."""
    values = np.nan_to_num(table.clip(0, 1) - 0.4)
    return np.hstack([values, 0.3 * np.isnan(table), np.full((len(table), 1), 3)], dtype=np.float32)


def story_terms(params: Params, table: Floats) -> Floats:
    """`[row, feature + 1]`, which add up to each row's score. The last is the bias."""
    products, count = story_inputs(table) * params["story"], table.shape[1]
    return np.hstack([products[:, :count] + products[:, count:-1], products[:, -1:]])


def link_terms(params: Params, table: Any) -> Any:
    """`[row, feature + 1]`, which add up to each row's score. The last is the network's."""
    xp = table.__array_namespace__()
    is_missing, values = xp.isnan(table), xp.nan_to_num(table).clip(0, 1)
    lines = params["link.lines"]
    hats = (
        1 - xp.abs(values[..., None] * (_KNOTS - 1) - np.arange(_KNOTS, dtype=np.float32))
    ).clip(0)
    alone = xp.where(is_missing, lines[:, -1], (hats * lines[:, :-1]).sum(axis=-1))
    inputs = xp.concat(
        [xp.where(is_missing, 0, 3 * values - 1), is_missing - np.float32(0.5)], axis=1
    )
    together = (
        xp.einsum("rf,fh->rh", inputs, params["link.hidden"]).clip(0) * params["link.top"]
    ).sum(axis=1)
    return xp.concat([alone, together[:, None]], axis=1)


def label_names(labels: tuple[str, ...], given: bool) -> list[str]:
    """The features on the stems and types of a chain and an event."""
    stem, _, _, their_stem, _, _, next_stem, _ = labels
    values = (*labels, "the same" if stem in (their_stem, next_stem) else "another")
    return [
        template.format(values[one], values[other]) + ", given" * (given and is_by_setting)
        for template, one, other, is_by_setting in _LABELS
    ]


def label_keys(labels: Sequence[tuple[str, ...]], given: bool) -> Ints:
    """`[row, label]`. Two words or two types have one weight, whichever is the chain's."""
    codes = np.array([_code(label) for row in labels for label in row], np.uint64).reshape(-1, 8)
    is_same = (codes[:, :1] == codes[:, [_THEIR_STEM, _NEXT_STEM]]).any(axis=1, keepdims=True)
    codes = np.hstack([codes, is_same])
    keys = [
        (codes[:, one] + codes[:, other] * (1 if template.endswith("} and {}") else 3) + 1)
        * (2 * _code(f"{template}{given and is_by_setting}") + 1)
        for template, one, other, is_by_setting in _LABELS
    ]
    return ((np.stack(keys, axis=1) >> 16) % _LABEL_BUCKETS).astype(np.int32)


@lru_cache(2**16)
def _code(label: str) -> int:
    return zlib.crc32(label.encode("utf-8", "replace"))
