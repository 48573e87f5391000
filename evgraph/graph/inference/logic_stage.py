"""The message rules of OR, AND and parity, at a cost linear in a factor's size.

A product of probabilities near 1 is kept as the logarithm of its *hazard*, -log of the product.
Hazards add up, so `rivals` leaves each variable out, and 1 less the product keeps its precision.
"""

import math
from dataclasses import dataclass, field

import jax
import jax.numpy as jnp
from jax import Array, lax

from evgraph.graph.inference.numerics import (
    LOG_ZERO,
    MAX,
    SUM,
    Semiring,
    divide,
    is_zero,
    segment_sum,
    take,
)
from evgraph.graph.inference.stages import Messages, States, cavities, deliver_to, uniform

_FAR = 35  # log-odds from which exp(-x) and log(1 + exp(-x)) are the same number
_NUDGE = 1e-12  # even odds have an infinite hazard, which would lose their gradient


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class LogicStage:
    """Its messages go to each variable's two states. AND is OR with those swapped."""

    edge_state: Array  # [edge], the first state of the edge's variable
    edge_factor: Array  # [edge]; a factor's output is its last
    factor_count: Array
    kind: str = field(metadata={"static": True})

    @property
    def receivers(self) -> tuple[Array, Array]:
        off, on = self.edge_state, self.edge_state + 1
        return (on, off) if self.kind == "and" else (off, on)

    def start(self, dtype: jnp.dtype) -> Messages:
        return uniform(self.receivers, dtype)

    def send(
        self, tables: None, totals: Array, old: Messages, states: States, semiring: Semiring
    ) -> Messages:
        incoming = cavities(totals, self.receivers, old)
        off, on = (
            jnp.where(is_zero(received), LOG_ZERO, sent)
            for sent, received in zip(self._weights(incoming, semiring), incoming, strict=True)
        )
        scale = lax.stop_gradient(jnp.maximum(off, on))
        return divide(off, scale), divide(on, scale)

    def deliver(self, messages: Messages, states: States) -> Array:
        return deliver_to(self.receivers, messages, states)

    def conclude(
        self, tables: None, beliefs: Array, messages: Messages, states: States, semiring: Semiring
    ) -> tuple[Array, None]:
        off, on = incoming = cavities(beliefs, self.receivers, messages)
        if_off, if_on = self._weights(incoming, semiring)
        whole = semiring.add(off + if_off, on + if_on)
        terms = jnp.where(self._is_last(), whole, semiring.add(off, on))
        return segment_sum(terms, self.edge_factor, len(terms)), None

    def _weights(self, incoming: Messages, semiring: Semiring) -> tuple[Array, Array]:
        """For each edge's two states, the weight of the factor's other variables, normalised."""
        off, on = incoming
        odds = divide(on, off)
        if self.kind == "parity":
            return self._parity(odds, semiring)
        is_output = self._is_last()
        of_inputs = jnp.where(is_output, LOG_ZERO, odds)
        if semiring.maximise:
            lost = jnp.log(jnp.where(of_inputs > 0, of_inputs, 1))
            hazard = self._others(jnp.where(of_inputs > 0, lost, LOG_ZERO), SUM)
            some_on = self._others(jnp.minimum(of_inputs, 0), MAX)
        else:
            near = jnp.log(jnp.logaddexp(jnp.maximum(of_inputs, -_FAR), 0))
            hazard = self._others(jnp.where(of_inputs < -_FAR, of_inputs, near), SUM)
            some_on = _complement(hazard)
        all_off = -jnp.exp(hazard)
        either = semiring.add(off, on)
        output_off, output_on = (
            self._of_factor(jnp.where(is_output, divide(side, either), 0)) for side in (off, on)
        )
        if_off = semiring.add(output_off + all_off, output_on + some_on)
        return jnp.where(is_output, all_off, if_off), jnp.where(is_output, some_on, output_on)

    def _parity(self, odds: Array, semiring: Semiring) -> tuple[Array, Array]:
        """Whether an even or an odd number of the others leave their likelier state."""
        leans_on = (odds > 0).astype(jnp.int32)
        gap = jnp.where(leans_on, odds, -odds)
        if semiring.maximise:
            even, odd = jnp.zeros_like(gap), self._others(-gap, MAX)
        else:
            near = jnp.minimum(gap, _FAR)
            near += lax.stop_gradient(jnp.maximum(_NUDGE - near, 0))
            hazard = jnp.where(
                gap > _FAR, math.log(2) - gap, jnp.log(jnp.log1p(2 / jnp.expm1(near)))
            )
            hazard = self._others(hazard, SUM)
            even = jnp.log1p(jnp.exp(-jnp.exp(hazard))) - math.log(2)
            odd = _complement(hazard) - math.log(2)
        must_be_on = (self._of_factor(leans_on) - leans_on) % 2
        return jnp.where(must_be_on, odd, even), jnp.where(must_be_on, even, odd)

    def _others(self, values: Array, semiring: Semiring) -> Array:
        return semiring.rivals(values, self.edge_factor, len(values))

    def _of_factor(self, values: Array) -> Array:
        """For each edge, the sum over its factor's edges."""
        return take(segment_sum(values, self.edge_factor, len(values)), self.edge_factor)

    def _is_last(self) -> Array:
        return jnp.diff(self.edge_factor, append=-1) != 0


def _complement(log_hazard: Array) -> Array:
    """log(1 - p), where p = exp(-hazard)."""
    hazard = jnp.exp(jnp.clip(log_hazard, -_FAR, 5))
    small = jnp.log(-jnp.expm1(-hazard))
    large = jnp.log1p(-jnp.exp(-jnp.maximum(hazard, 0.5)))
    return jnp.where(log_hazard < -_FAR, log_hazard, jnp.where(hazard < 1, small, large))
