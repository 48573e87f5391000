"""A small network that gives each chain a vector, near to those of its event's other reports.

The encoder's vectors know which words are alike. This one learns where a scheme draws its lines,
as between `a shot` that is fired and someone who `was shot`. It runs in NumPy and in JAX.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evgraph.across.profiles import VECTORS, Profile
from evgraph.arrays import Floats

_CUE_BUCKETS, _CUE_SIZE = 2048, 6.0
_HIDDEN, _WIDTH = 128, 64


@dataclass(frozen=True)
class EventNetwork:
    params: Mapping[str, Any]

    @classmethod
    def untrained(cls, inputs: int, seed: int) -> "EventNetwork":
        rng = np.random.default_rng(seed)
        params = {
            "first": rng.normal(0, inputs**-0.5, (_WIDTH + _HIDDEN, inputs)),
            "bias": np.zeros(_HIDDEN),
            "second": rng.normal(0, 0.3 * _HIDDEN**-0.5, (_WIDTH, _HIDDEN)),
        }
        return cls({name: values.astype(np.float32) for name, values in params.items()})

    def vectors(self, article: Profile) -> Floats:
        """`[chain, width]`. NaN if it lacks the encoder's vectors that this learnt from."""
        if self._digest not in article.event_vectors:
            inputs = inputs_of(article)
            article.event_vectors[self._digest] = (
                forward(self.params, inputs)
                if inputs.shape[1] == self.params["first"].shape[1]
                else np.full((len(inputs), _WIDTH), np.nan, np.float32)
            )
        return article.event_vectors[self._digest]

    @cached_property
    def _digest(self) -> int:
        return zlib.crc32(self.params["second"].tobytes())


def inputs_of(article: Profile) -> Floats:
    """`[chain, input]`: the encoder's vectors, if it has any, and the words around the mentions."""
    cues = np.zeros((article.compared, _CUE_BUCKETS), np.float32)
    for row, chain in enumerate(article.chains[: article.compared]):
        for mention in chain:
            cues[row, np.array(article.cues[mention]) % _CUE_BUCKETS] += _CUE_SIZE / len(chain)
    known = (article.vectors[name] for name in VECTORS if name in article.vectors)
    return np.hstack([cues, *(rows * rows.shape[1] ** 0.5 for rows in known)])


def forward(params: Mapping[str, Any], inputs: Any) -> Any:
    xp = inputs.__array_namespace__()
    first = xp.einsum("ri,oi->ro", inputs, params["first"])
    hidden = (first[:, _WIDTH:] + params["bias"]).clip(0)
    vectors = first[:, :_WIDTH] + xp.einsum("rh,oh->ro", hidden, params["second"])
    return vectors / xp.sqrt((vectors * vectors).sum(axis=1, keepdims=True) + 1e-6)
