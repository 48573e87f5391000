"""Log-space arithmetic that is safe for hard zeros, in values and in gradients.

Inside the engine a probability of zero is the finite `LOG_ZERO`, so no operation meets
`inf - inf`. Sums and maxima share one code path, chosen by a `Semiring`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import jax.numpy as jnp
from jax import Array, lax
from jax.custom_batching import custom_vmap
from jax.typing import ArrayLike

LOG_ZERO = -1e30
_ZERO_BELOW = -1e20

_TAKE = lax.GatherDimensionNumbers((), (0,), (0,))
_SCATTER = lax.ScatterDimensionNumbers((), (0,), (0,))


def is_zero(x: Any) -> Any:
    return x < _ZERO_BELOW


def finite(log_potentials: ArrayLike) -> Array:
    """With the engine's zero for the caller's."""
    values = jnp.asarray(log_potentials, float)
    return jnp.where(is_zero(values), LOG_ZERO, values)


def infinite(x: Array) -> Array:
    """With the caller's zero for the engine's."""
    return jnp.where(is_zero(x), -jnp.inf, x)


@custom_vmap
def everywhere(flags: Array) -> Array:
    """Whether all hold, in all examples of a `vmap` too. A `cond` on that runs just one branch."""
    return flags.all()


@everywhere.def_vmap
def _in_all_examples(count: int, is_batched: Any, flags: Array) -> tuple[Array, bool]:
    return everywhere(flags), False


def divide(x: Array, y: Array) -> Array:
    """`x - y`, where 0/0 = 0.

    That rule is exact for belief propagation: once a message rules a state out, nothing that
    is sent back for that state can reach a configuration of non-zero weight.
    """
    return jnp.where(is_zero(x), LOG_ZERO, x - y)


def take(x: Array, index: Array) -> Array:
    """`x[index]`. Padding, which points past the end, reads the last element."""
    return lax.gather(x, index[..., None], _TAKE, (1,), mode="clip")


def stored(x: Array) -> Array:
    """`x`, computed once and kept in memory.

    XLA otherwise copies its computation into each gather, broadcast or reshape that reads it,
    which is up to ten times slower on a CPU, and it ignores `optimization_barrier` when it does.
    It stops at an update that is dropped, and for a vector, where that would cost another
    kernel, at a division by a 1 that it cannot see.
    """
    if x.ndim > 1:
        return x.at[x.shape].add(0, mode="drop")
    return x / (0 * lax.stop_gradient(x) + 1)


def add_at(totals: Array, index: Array, x: Array) -> Array:
    """`totals[index] += x`. Padding, which points past the end, is dropped."""
    return lax.scatter_add(totals, index.reshape(-1, 1), x.ravel(), _SCATTER, mode="drop")


def segment_sum(x: Array, segment: Array, count: int) -> Array:
    return add_at(jnp.zeros(count, x.dtype), segment, x)


def segment_max(x: Array, segment: Array, count: int) -> Array:
    lowest = jnp.full(count, LOG_ZERO, x.dtype)
    return lax.scatter_max(lowest, segment.reshape(-1, 1), x.ravel(), _SCATTER, mode="drop")


def exp_below(x: Array, top: Array) -> Array:
    """`exp(x - top)` for `x <= top`; padding, for which that may not hold, stays finite."""
    difference = x - top
    return jnp.exp(difference - lax.stop_gradient(jnp.maximum(difference, 0)))


def _log_above(total: Array, top: Array) -> Array:
    return top + jnp.log(jnp.where(total > 0, total, 1))


@dataclass(frozen=True)
class Semiring:
    """How alternatives combine: by sum (marginals) or by maximum (the best assignment)."""

    maximise: bool

    def add(self, x: Array, y: Array) -> Array:
        if self.maximise:
            return jnp.maximum(x, y)
        # `maximum` and `minimum` would each split a tie's gradient, and so lose its curvature.
        first = x >= y
        top, low = jnp.where(first, x, y), jnp.where(first, y, x)
        return top + jnp.log(1 + jnp.exp(low - top))

    def over(self, parts: Sequence[Array]) -> Array:
        """The parts combined elementwise. On a CPU this is far quicker than reducing an axis."""
        if self.maximise or len(parts) <= 2:
            return reduce(self.add, parts)
        top = lax.stop_gradient(reduce(lax.max, parts))
        return top + lax.log(reduce(lax.add, [lax.exp(lax.sub(part, top)) for part in parts]))

    def over_segments(self, x: Array, segment: Array, count: int) -> Array:
        x = jnp.maximum(x, LOG_ZERO)
        if self.maximise:
            return segment_max(x, segment, count)
        top = segment_max(lax.stop_gradient(x), segment, count)
        return stored(
            _log_above(segment_sum(exp_below(x, take(top, segment)), segment, count), top)
        )

    def rivals(self, x: Array, segment: Array, count: int) -> Array:
        """For each element, the other elements of its segment combined.

        Taking an element from the whole cancels when it dominates, so the elements below the top
        are summed apart, on the scale of the runner-up.
        """
        x = stored(jnp.maximum(x, LOG_ZERO))
        fixed = lax.stop_gradient(x)
        top = take(segment_max(fixed, segment, count), segment)
        is_top = fixed == top
        second = take(segment_max(jnp.where(is_top, LOG_ZERO, fixed), segment, count), segment)
        weight = exp_below(x, jnp.where(is_top, top, second))
        sums = segment_sum(weight, 2 * segment + is_top, 2 * count)
        lower = take(sums, 2 * segment) - jnp.where(is_top, 0, weight)
        tops = take(sums, 2 * segment + 1) - jnp.where(is_top, weight, 0)
        has_top = tops > 0.5
        scale = jnp.where(has_top, top, second)
        if self.maximise:
            return stored(scale)
        return stored(
            _log_above(jnp.where(has_top, tops + lower * exp_below(second, top), lower), scale)
        )


SUM = Semiring(maximise=False)
MAX = Semiring(maximise=True)
