"""Belief propagation: the one engine that every graph runs on."""

from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from evgraph.graph.numerics import LOG_ZERO, MAX, SUM, Semiring, divide, is_zero, segment_sum, take
from evgraph.graph.packing import PackedGraph
from evgraph.graph.stages import AtMostOneStage, Messages


class Solution(NamedTuple):
    """What belief propagation found, in the padded arrays of a `PackedGraph`."""

    states: Array  # the belief of each state
    cells: Array  # the belief of each cell, laid out like flat log-potentials
    log_partition: Array  # the Bethe estimate; -inf where nothing is possible
    residual: Array  # the largest change of a belief in the last sweep


class _Progress(NamedTuple):
    messages: tuple[Messages, ...]
    delivered: tuple[Array, ...]  # what each stage has sent to each state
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
    """Run `iterations` sweeps. Each updates the stages in order, and a stage's factors at once.

    Args:
        cells: Flat log-potentials.
        offsets: `[state]`, added to the unary log-potentials: -inf for evidence, or costs.
        damping: The share of each old message, in log space, that is kept.
    """
    states, stages = packed.states, packed.stages
    ends = list(accumulate(capacity for _, capacity in packed.sections))
    unary_cells, *stage_cells = jnp.split(_finite(cells), ends[:-1])
    tables: list[Any] = [
        None if isinstance(stage, AtMostOneStage) else stage.layout.to_tables(part)
        for stage, part in zip(stages, stage_cells, strict=True)
    ]
    unary = segment_sum(unary_cells, packed.unary_state, states.capacity) + _finite(offsets)
    unary = jnp.where(states.variable < states.variable_capacity, unary, LOG_ZERO)
    # Large constants would swamp the messages that are added to them.
    unary_scale = states.per_variable(lax.stop_gradient(unary), MAX)
    unary = divide(unary, take(unary_scale, states.variable))

    def normalise(totals: Array) -> tuple[Array, Array]:
        mass = states.per_variable(totals, semiring)
        return divide(totals, take(mass, states.variable)), mass

    def sweep(_: Any, progress: _Progress) -> _Progress:
        messages, delivered = list(progress.messages), list(progress.delivered)
        for number, stage in enumerate(stages):
            old = messages[number]
            new = stage.send(tables[number], sum(delivered, unary), old, states, semiring)
            if damping is not None:
                new = jax.tree.map(partial(_damp, damping), old, new)
            messages[number], delivered[number] = new, stage.deliver(new, states)
        return _Progress(tuple(messages), tuple(delivered), sum(progress.delivered, unary))

    uniform = tuple(stage.start(unary.dtype) for stage in stages)
    progress = _Progress(uniform, tuple(jnp.zeros_like(unary) for _ in stages), unary)
    progress = lax.fori_loop(0, iterations, sweep, progress)

    log_beliefs, mass = normalise(sum(progress.delivered, unary))
    beliefs = jnp.exp(log_beliefs)
    log_partition = _sum_first(mass + unary_scale, states.variable_count)
    cell_beliefs = [jnp.where(is_zero(unary_cells), 0, take(beliefs, packed.unary_state))]
    for stage, table, messages in zip(stages, tables, progress.messages, strict=True):
        terms, stage_beliefs = stage.conclude(table, log_beliefs, messages, states, semiring)
        log_partition += _sum_first(terms, stage.factor_count)
        if stage_beliefs is not None:
            cell_beliefs.append(stage_beliefs)
    return Solution(
        states=beliefs,
        cells=jnp.concatenate(cell_beliefs),
        log_partition=jnp.where(is_zero(log_partition), -jnp.inf, log_partition),
        residual=jnp.abs(beliefs - jnp.exp(normalise(progress.previous)[0])).max(),
    )


def _finite(log_potentials: ArrayLike) -> Array:
    values = jnp.asarray(log_potentials, float)
    return jnp.where(is_zero(values), LOG_ZERO, values)


def _damp(damping: Any, old: Array, new: Array) -> Array:
    return jnp.where(is_zero(new), LOG_ZERO, new + damping * (old - new))


def _sum_first(terms: Array, count: Array) -> Array:
    """The sum of the terms that are not padding; zero probability if any of them is."""
    terms = jnp.where(jnp.arange(len(terms)) < count, terms, 0)
    return jnp.where(is_zero(terms).any(), LOG_ZERO, terms.sum())
