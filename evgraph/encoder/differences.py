"""Fine-tuned weights, stored as small integer steps away from the weights that they began as."""

from collections.abc import Container, Mapping

import numpy as np
from numpy.typing import NDArray

_STEP = 0.25  # of a row's typical change; the rounding error is 7% of that, at 4 bits a weight
_SCALE = ".step"


def compress(tuned: Mapping[str, NDArray], base: Mapping[str, NDArray]) -> dict[str, NDArray]:
    """Arrays from which `restore` nearly recovers `tuned`. What the base lacks is kept whole."""
    stored = {}
    for name, values in tuned.items():
        if name not in base or values.ndim < 2:
            stored[name] = np.asarray(values, np.float32)
            continue
        change = np.asarray(values) - base[name]
        typical = np.sqrt(np.square(change).mean(axis=1, keepdims=True))
        step = np.maximum(_STEP * typical, np.abs(change).max(axis=1, keepdims=True) / 127) + 1e-12
        stored[name], stored[name + _SCALE] = np.rint(change / step).astype(np.int8), step
    return stored


def restore(stored: Mapping[str, NDArray], base: Mapping[str, NDArray]) -> dict[str, NDArray]:
    return {
        name: base[name] + values * stored[name + _SCALE] if values.dtype == np.int8 else values
        for name, values in stored.items()
        if not name.endswith(_SCALE)
    }


def without(stored: Mapping[str, NDArray], names: Container[str]) -> dict[str, NDArray]:
    return {name: array for name, array in stored.items() if name.removesuffix(_SCALE) not in names}
