"""How far to round array lengths up: JAX compiles once for each set of them."""

import math
from collections.abc import Mapping

Lengths = dict[tuple[str, ...], int]
"""A length for `("variables",)`, and for the groups of each stage."""

LARGE = 2**17  # beyond this, padding soon costs more than a compilation
_VECTOR = 16
_SMALLEST_CLASS = 1024
_SMALLEST_SHARE = 1 / 16


def fixed(needs: Lengths, shares: Mapping[str, float]) -> Lengths:
    """Given shares of one size, so that graphs with the same groups differ in that alone."""
    if not all(0 < share < math.inf for share in shares.values()):
        raise ValueError(f"Shares must be positive numbers, not {dict(shares)}.")
    share = {names: sum(shares.get(name, 1.0) for name in names) for names in needs}
    need = max(_SMALLEST_CLASS, *(needs[names] / share[names] for names in needs))
    size = _round_up(need, steps=1 if need <= 2**13 else 2 if need <= LARGE else 4)
    return {names: _even(size * share[names]) for names in needs}


def coarse(needs: Lengths) -> Lengths:
    """Powers of 2, tied to the largest need, so that similar graphs seldom differ."""
    largest = max(*needs.values(), _SMALLEST_CLASS)
    return {
        names: _even(_round_up(largest, 1) * _round_up(max(need / largest, _SMALLEST_SHARE), 1))
        for names, need in needs.items()
    }


def fitted(needs: Lengths) -> Lengths:
    """Each length a little above its need."""
    return {names: just_above(need) for names, need in needs.items()}


def just_above(count: int, cells_each: int = 1) -> int:
    """Whole vectors, since a loop's remainder runs an element at a time."""
    length = _round_up(max(count, 1), steps=4 if count * cells_each <= LARGE else 8)
    return _VECTOR * math.ceil(length / _VECTOR)


def _round_up(value: float, steps: int) -> float:
    """The next of a series that doubles in `steps` steps."""
    return 2 ** (math.ceil(steps * math.log2(value)) / steps)


def _even(value: float) -> int:
    return 2 * math.ceil(value / 2)
