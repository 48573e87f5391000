"""Log-space arithmetic that is safe for hard zeros, in values and in gradients.

Inside the engine a probability of zero is the finite `LOG_ZERO`, so no operation meets
`inf - inf`. Sums and maxima share one code path, chosen by a `Semiring`.
"""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
from jax import Array, lax

LOG_ZERO = -1e30
_ZERO_BELOW = -1e20

_TAKE = lax.GatherDimensionNumbers((), (0,), (0,))
_SCATTER = lax.ScatterDimensionNumbers((), (0,), (0,))


def is_zero(x: Array) -> Array:
    return x < _ZERO_BELOW


def divide(x: Array, y: Array) -> Array:
    """`x - y`, where 0/0 = 0.

    That rule is exact for belief propagation: once a message rules a state out, nothing that
    is sent back for that state can reach a configuration of non-zero weight.
    """
    return jnp.where(is_zero(x), LOG_ZERO, x - y)


def take(x: Array, index: Array) -> Array:
    """`x[index]`. Padding, which points past the end, reads the last element."""
    return lax.gather(x, index[..., None], _TAKE, (1,), mode="clip")


def segment_sum(x: Array, segment: Array, count: int) -> Array:
    """The sum of each segment. Padding, which points past the end, is dropped."""
    return lax.scatter_add(jnp.zeros(count, x.dtype), segment[..., None], x, _SCATTER, mode="drop")


def segment_max(x: Array, segment: Array, count: int) -> Array:
    lowest = jnp.full(count, LOG_ZERO, x.dtype)
    return lax.scatter_max(lowest, segment[..., None], x, _SCATTER, mode="drop")


def exp_below(x: Array, top: Array) -> Array:
    """`exp(x - top)` for `x <= top`; padding, for which that may not hold, stays finite."""
    difference = x - top
    return jnp.exp(
        jnp.where(difference > 0, difference - lax.stop_gradient(difference), difference)
    )


def _log_above(total: Array, top: Array) -> Array:
    return top + jnp.log(jnp.where(total > 0, total, 1))


@dataclass(frozen=True)
class Semiring:
    """How alternatives combine: by sum (marginals) or by maximum (the best assignment)."""

    maximise: bool

    def add(self, x: Array, y: Array) -> Array:
        if self.maximise:
            return jnp.maximum(x, y)
        top = lax.stop_gradient(jnp.maximum(x, y))
        return top + jnp.log(jnp.exp(x - top) + jnp.exp(y - top))

    def over_axes(self, x: Array, axes: tuple[int, ...]) -> Array:
        if self.maximise:
            return x.max(axes)
        top = lax.stop_gradient(x).max(axes, keepdims=True)
        return _log_above(jnp.exp(x - top).sum(axes), top.squeeze(axes))

    def over_segments(self, x: Array, segment: Array, count: int) -> Array:
        x = jnp.maximum(x, LOG_ZERO)
        if self.maximise:
            return segment_max(x, segment, count)
        top = segment_max(lax.stop_gradient(x), segment, count)
        return _log_above(segment_sum(exp_below(x, take(top, segment)), segment, count), top)

    def rivals(self, x: Array, segment: Array, count: int) -> Array:
        """For each element, the other elements of its segment combined.

        Taking an element from the whole cancels when it dominates, so the winner's rivals are
        combined directly.
        """
        x = jnp.maximum(x, LOG_ZERO)
        place = jnp.arange(len(x), dtype=segment.dtype)
        is_top = x == take(segment_max(lax.stop_gradient(x), segment, count), segment)
        winner = jax.ops.segment_max(jnp.where(is_top, place, 0), segment, count)
        wins = take(winner, segment) == place
        rest = self.over_segments(jnp.where(wins, LOG_ZERO, x), segment, count)
        whole = take(self.add(take(x, winner), rest), segment)
        if not self.maximise:
            share = jnp.where(wins, 0, exp_below(x, whole))
            # A loser holds half at most; more is rounding among infinite odds.
            whole = whole + jnp.log1p(-jnp.where(share > 0.75, 0.5, share))
        return jnp.where(wins, take(rest, segment), whole)


SUM = Semiring(maximise=False)
MAX = Semiring(maximise=True)
