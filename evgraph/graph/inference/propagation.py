"""Belief propagation, for sums and for maxima."""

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
    finite,
    infinite,
    is_zero,
    stored,
    take,
)
from evgraph.graph.inference.packed_graph import PackedGraph
from evgraph.graph.inference.stages import GatedStage, Messages, TableStage

_NEGLIGIBLE = -20.0  # a log-belief
_NOISE = 16  # rounding errors by which a settled log-belief may still move
_SETTLED = 1e-4  # the residual of a fixed number of sweeps that counts as convergence
_LARGEST_MESSAGE = 1e17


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
    settled: Array
    log_beliefs: Array  # [state]
    log_mass: Array  # [variable], what each variable's beliefs were divided by
    messages: tuple[Messages, ...]


class _Progress(NamedTuple):
    messages: tuple[Messages, ...]
    delivered: tuple[Array, ...]  # what each stage has sent to each state
    totals: Array
    previous: Array  # the totals before the last sweep


class _Watched(NamedTuple):
    count: Any
    progress: _Progress
    beliefs: Array  # their logarithms
    settled: Array


@partial(jax.jit, static_argnames=("iterations", "semiring"))
def propagate(
    packed: PackedGraph,
    cells: ArrayLike,
    offsets: ArrayLike,
    iterations: int,
    damping: ArrayLike | None = None,
    tolerance: ArrayLike | None = None,
    semiring: Semiring = SUM,
) -> Solution:
    """`sweep`, then `conclude`."""
    sweeps = sweep(packed, cells, offsets, iterations, damping, tolerance, semiring)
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
        damping: The share of each old message, in log space, that is kept; or one for each sweep.
        tolerance: Stop early once no belief changes by more than this, and no logarithm of one
            moves by more than this share of its size. Such a loop has no reverse-mode gradient.
    """
    states, stages = packed.states, packed.stages
    unary_cells, tables = _tables(packed, cells)
    is_real = states.variable < states.variable_capacity
    unary = add_at(jnp.where(is_real, finite(offsets), LOG_ZERO), packed.unary_state, unary_cells)
    # Large constants would swamp the messages that are added to them.
    unary_scale = states.per_variable(lax.stop_gradient(unary), MAX)
    unary = stored(divide(unary, take(unary_scale, states.variable)))

    def normalise(totals: Array) -> tuple[Array, Array]:
        mass = states.per_variable(totals, semiring)
        return divide(totals, take(mass, states.variable)), mass

    def advance(count: Array, progress: _Progress) -> _Progress:
        messages, delivered = list(progress.messages), list(progress.delivered)
        totals = progress.totals
        kept = jnp.asarray(damping)[count] if damping is not None and np.ndim(damping) else damping
        for number, stage in enumerate(stages):
            new = stage.send(tables[number], totals, messages[number], states, semiring)
            new = jax.tree.map(partial(_revised, reach, kept), messages[number], new)
            messages[number], delivered[number] = new, stage.deliver(new, states)
            if packed.stage_sections[number] not in packed.stage_sections[number + 1 :]:
                totals = sum(delivered, unary)
        return _Progress(tuple(messages), tuple(delivered), totals, progress.totals)

    def check(watched: _Watched) -> _Watched:
        progress = advance(watched.count, watched.progress)
        now = stored(normalise(progress.totals)[0])
        return _Watched(
            watched.count + 1, progress, now, _is_settled(now, watched.beliefs, tolerance)
        )

    reach = _reach(cells, offsets)
    uniform = tuple(stage.start(unary.dtype) for stage in stages)
    progress = _Progress(uniform, tuple(jnp.zeros_like(unary) for _ in stages), unary, unary)
    if tolerance is None:
        count, progress = jnp.asarray(iterations), lax.fori_loop(0, iterations, advance, progress)
    else:
        start = _Watched(jnp.asarray(0), progress, normalise(unary)[0], jnp.asarray(False))
        count, progress, _, settled = lax.while_loop(
            lambda watched: (watched.count < iterations) & ~watched.settled, check, start
        )
    log_beliefs, mass = normalise(progress.totals)
    beliefs = jnp.exp(log_beliefs)
    residual = jnp.abs(beliefs - jnp.exp(normalise(progress.previous)[0])).max()
    if tolerance is None:
        settled = residual <= _SETTLED
    mass += unary_scale
    return Sweeps(beliefs, residual, count, settled, stored(log_beliefs), mass, progress.messages)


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
    log_partition = infinite(stored(jnp.concatenate(terms)).sum())
    flat = jnp.concatenate([stored(part[None]) for part in cell_beliefs.values()], axis=1)[0]
    return Solution(sweeps.states, flat, log_partition, sweeps.residual)


def _tables(packed: PackedGraph, cells: ArrayLike) -> tuple[Array, list[Any]]:
    """The unary cells, and each stage's tables."""
    ends = list(accumulate(capacity for _, capacity in packed.sections))
    parts = jnp.split(finite(cells), ends[:-1])
    return parts[0], [
        stage.layout.to_tables(parts[section])
        if isinstance(stage, TableStage | GatedStage)
        else None
        for stage, section in zip(packed.stages, packed.stage_sections, strict=True)
    ]


def _is_settled(now: Array, before: Array, tolerance: Any) -> Array:
    """A probability near 0 hides a log-belief that is on its way to overturning its rivals."""
    noise = _NOISE * jnp.finfo(now.dtype).eps
    slack = jnp.maximum(tolerance, noise) * jnp.maximum(1, -now)
    # One that is negligible may fall for ever, as round a cycle of hard constraints.
    moved = jnp.where(now < _NEGLIGIBLE, now - before, jnp.abs(now - before))
    return ((jnp.abs(jnp.exp(now) - jnp.exp(before)) <= tolerance) & (moved <= slack)).all()


def _reach(cells: ArrayLike, offsets: ArrayLike) -> Array:
    """More than the log-odds of any message on a tree.

    Round a cycle of hard constraints they can double in every sweep. Unchecked, they would first
    swamp all that is added to them, and then pass for a proof that a state is impossible.
    """
    values = lax.stop_gradient(jnp.concatenate([jnp.asarray(x, float) for x in (cells, offsets)]))
    total = jnp.where(is_zero(values), 0, jnp.abs(values)).sum()
    return jnp.minimum(2 * total + np.size(offsets), _LARGEST_MESSAGE)


def _revised(reach: Array, damping: Any, old: Array, new: Array) -> Array:
    mixed = new if damping is None else new + damping * (old - new)
    return jnp.where(is_zero(new), LOG_ZERO, jnp.where(mixed < -reach, -reach, mixed))


def _first(terms: Array, count: Array) -> Array:
    """The terms, with 0 for padding."""
    return jnp.where(jnp.arange(len(terms)) < count, terms, 0)
