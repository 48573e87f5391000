"""Belief propagation: the one engine that every graph runs on."""

from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from evgraph.graph.inference.numerics import (
    LOG_ZERO,
    MAX,
    SUM,
    Semiring,
    add_at,
    divide,
    is_zero,
    stored,
    take,
)
from evgraph.graph.inference.packing import PackedGraph
from evgraph.graph.inference.stages import AtMostOneStage, Messages

_NOISE = 16  # rounding errors by which a settled log-belief may still move


class Solution(NamedTuple):
    """What belief propagation found, in the padded arrays of a `PackedGraph`."""

    states: Array  # the belief of each state
    cells: Array  # the belief of each cell, laid out like flat log-potentials
    log_partition: Array  # the Bethe estimate; -inf where nothing is possible
    residual: Array  # the largest change of a belief in the last sweep


class Sweeps(NamedTuple):
    """Where the sweeps ended. Without `conclude`, they compile in half the time."""

    states: Array
    residual: Array
    iterations: Array
    log_beliefs: Array  # [state]
    log_mass: Array  # [variable], what each variable's beliefs were divided by
    messages: tuple[Messages, ...]


class _Progress(NamedTuple):
    messages: tuple[Messages, ...]
    delivered: tuple[Array, ...]  # what each stage has sent to each state
    totals: Array
    previous: Array  # the totals before the last sweep


@partial(jax.jit, static_argnames=("iterations", "semiring"))
def propagate(
    packed: PackedGraph,
    cells: ArrayLike,
    offsets: ArrayLike,
    *,
    iterations: int,
    damping: ArrayLike | None = None,
    semiring: Semiring = SUM,
) -> Solution:
    """`sweep`, then `conclude`."""
    sweeps = sweep(packed, cells, offsets, iterations, damping, None, semiring)
    return conclude(packed, cells, sweeps, semiring)


@partial(jax.jit, static_argnames=("iterations", "semiring"))
def sweep(
    packed: PackedGraph,
    cells: ArrayLike,
    offsets: ArrayLike,
    iterations: int,
    damping: ArrayLike | None,
    tolerance: ArrayLike | None,
    semiring: Semiring,
) -> Sweeps:
    """Run `iterations` sweeps. Each updates the stages in order, and a stage's factors at once.

    Args:
        cells: Flat log-potentials.
        offsets: `[state]`, added to the unary log-potentials: -inf for evidence, or costs.
        damping: The share of each old message, in log space, that is kept.
        tolerance: Stop early once neither a belief nor, relative to its size, its logarithm
            changes by more than this. Such a loop has no reverse-mode gradient.
    """
    states, stages = packed.states, packed.stages
    unary_cells, tables = _tables(packed, cells)
    is_real = states.variable < states.variable_capacity
    unary = add_at(jnp.where(is_real, _finite(offsets), LOG_ZERO), packed.unary_state, unary_cells)
    # Large constants would swamp the messages that are added to them.
    unary_scale = states.per_variable(lax.stop_gradient(unary), MAX)
    unary = stored(divide(unary, take(unary_scale, states.variable)))

    def normalise(totals: Array) -> tuple[Array, Array]:
        mass = states.per_variable(totals, semiring)
        return divide(totals, take(mass, states.variable)), mass

    def residual(progress: _Progress) -> Array:
        now, before = (jnp.exp(normalise(x)[0]) for x in (progress.totals, progress.previous))
        return jnp.abs(now - before).max()

    def unsettled(progress: _Progress, limit: ArrayLike) -> Array:
        # A probability near 0 or 1 hides a log-belief that is on its way to overturning it.
        now, before = (normalise(x)[0] for x in (progress.totals, progress.previous))
        noise = _NOISE * jnp.finfo(now.dtype).eps
        slack = jnp.maximum(limit, noise) * jnp.maximum(1, -jnp.maximum(now, before))
        return (residual(progress) > limit) | (jnp.abs(now - before) > slack).any()

    def advance(progress: _Progress) -> _Progress:
        messages, delivered = list(progress.messages), list(progress.delivered)
        totals = progress.totals
        for number, stage in enumerate(stages):
            new = stage.send(tables[number], totals, messages[number], states, semiring)
            if damping is not None:
                new = jax.tree.map(partial(_damp, damping), messages[number], new)
            messages[number], delivered[number] = new, stage.deliver(new, states)
            if packed.stage_sections[number] not in packed.stage_sections[number + 1 :]:
                totals = sum(delivered, unary)
        return _Progress(tuple(messages), tuple(delivered), totals, progress.totals)

    uniform = tuple(stage.start(unary.dtype) for stage in stages)
    progress = _Progress(uniform, tuple(jnp.zeros_like(unary) for _ in stages), unary, unary)
    if tolerance is None:
        count = jnp.asarray(iterations)
        progress = lax.fori_loop(0, iterations, lambda _, done: advance(done), progress)
    else:
        count, progress = lax.while_loop(
            lambda at: (at[0] == 0) | (at[0] < iterations) & unsettled(at[1], tolerance),
            lambda at: (at[0] + 1, advance(at[1])),
            (jnp.asarray(0), progress),
        )
    log_beliefs, mass = normalise(progress.totals)
    beliefs, mass = jnp.exp(log_beliefs), mass + unary_scale
    return Sweeps(beliefs, residual(progress), count, stored(log_beliefs), mass, progress.messages)


@partial(jax.jit, static_argnames="semiring")
def conclude(packed: PackedGraph, cells: ArrayLike, sweeps: Sweeps, semiring: Semiring) -> Solution:
    """Add the factors' beliefs and the log partition function to the variables' beliefs."""
    unary_cells, tables = _tables(packed, cells)
    terms = [_first(sweeps.log_mass, packed.states.variable_count)]
    cell_beliefs = {0: jnp.where(is_zero(unary_cells), 0, take(sweeps.states, packed.unary_state))}
    for stage, section, table, messages in zip(
        packed.stages, packed.stage_sections, tables, sweeps.messages, strict=True
    ):
        factor_terms, beliefs = stage.conclude(
            table, sweeps.log_beliefs, messages, packed.states, semiring
        )
        terms.append(_first(factor_terms, stage.factor_count))
        if beliefs is not None:
            cell_beliefs[section] = cell_beliefs.get(section, 0) + beliefs
    log_partition = stored(jnp.concatenate(terms)).sum()
    log_partition = jnp.where(is_zero(log_partition), -jnp.inf, log_partition)
    flat = jnp.concatenate([stored(part[None]) for part in cell_beliefs.values()], axis=1)[0]
    return Solution(sweeps.states, flat, log_partition, sweeps.residual)


def checked_damping(iterations: int, damping: float) -> float | None:
    """A user's damping as `sweep` takes it: None, which compiles to less, where there is none."""
    if not isinstance(iterations, int | np.integer) or iterations < 1:
        raise ValueError(f"iterations must be a whole number, at least 1, not {iterations!r}.")
    if not 0 <= damping < 1:
        raise ValueError(f"damping must be at least 0 and below 1, not {damping!r}.")
    return damping or None


def _tables(packed: PackedGraph, cells: ArrayLike) -> tuple[Array, list[Any]]:
    """The unary cells, and each stage's tables."""
    ends = list(accumulate(capacity for _, capacity in packed.sections))
    parts = jnp.split(_finite(cells), ends[:-1])
    return parts[0], [
        None if isinstance(stage, AtMostOneStage) else stage.layout.to_tables(parts[section])
        for stage, section in zip(packed.stages, packed.stage_sections, strict=True)
    ]


def _finite(log_potentials: ArrayLike) -> Array:
    values = jnp.asarray(log_potentials, float)
    return jnp.where(is_zero(values), LOG_ZERO, values)


def _damp(damping: Any, old: Array, new: Array) -> Array:
    return jnp.where(is_zero(new), LOG_ZERO, new + damping * (old - new))


def _first(terms: Array, count: Array) -> Array:
    """The terms, with 0 for padding."""
    return jnp.where(jnp.arange(len(terms)) < count, terms, 0)
