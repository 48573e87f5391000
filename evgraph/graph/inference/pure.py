"""Inference as pure functions of log-potentials, for `jit`, `grad` and `vmap`."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from evgraph.graph.inference.numerics import MAX, add_at, finite, infinite, take
from evgraph.graph.inference.options import Method, Schedule, asked_schedule
from evgraph.graph.inference.packed_graph import PackedGraph, Potentials, clamps, require_packed
from evgraph.graph.inference.propagation import propagate, sweep

_TIE_BREAK = 1e-3


class PackedBeliefs(NamedTuple):
    """What `packed_marginals` returns."""

    states: Array  # [state], padded with zeros; `graph.by_variable` splits it
    log_partition: Array  # exact, or the Bethe estimate; -inf where nothing is possible
    residual: Array


class PackedAssignment(NamedTuple):
    """What `packed_most_probable` returns."""

    places: Array  # [variable], the place of its state; padded with zeros
    log_score: Array  # the sum of its log-potentials; -inf if it is forbidden


def packed_marginals(
    packed: PackedGraph,
    log_potentials: Potentials,
    allowed: ArrayLike | None = None,
    *,
    method: Method = "auto",
    iterations: int | None = None,
    damping: float | None = None,
    tolerance: float | None = None,
) -> PackedBeliefs:
    """`marginals` as a pure function: exact if `packed.exact`, and otherwise 50 sweeps.

    The options are those of `marginals`. Sweeps with a `tolerance` have no reverse-mode gradient.

    Args:
        packed: From `graph.pack()`.
        log_potentials: Shaped like `graph.log_potentials`.
        allowed: `[state]`, from `graph.allowed_states(evidence)`.
    """
    require_packed(packed, "packed_marginals")
    schedule = packed_schedule(packed, method, iterations, damping, tolerance)
    offsets = clamps(packed, allowed, "allowed")
    if schedule is None:
        return _exact_marginals(packed, packed.sectioned(log_potentials), offsets)
    solution = propagate(packed, packed.flatten(log_potentials), offsets, *schedule)
    return PackedBeliefs(solution.states, solution.log_partition, solution.residual)


def packed_most_probable(
    packed: PackedGraph,
    log_potentials: Potentials,
    allowed: ArrayLike | None = None,
    *,
    method: Method = "auto",
    iterations: int | None = None,
    damping: float | None = None,
    tolerance: float | None = None,
) -> PackedAssignment:
    """`most_probable` as a pure function, with the arguments of `packed_marginals`.

    Unless it is exact, each variable takes its own best state after max-product sweeps. With
    cycles that may be a forbidden assignment, whose `log_score` is -inf. There is no gradient.
    """
    require_packed(packed, "packed_most_probable")
    schedule = packed_schedule(packed, method, iterations, damping, tolerance)
    offsets = clamps(packed, allowed, "allowed")
    if schedule is None:
        return _exact_best(packed, packed.sectioned(log_potentials), offsets)
    return _propagated_best(packed, packed.flatten(log_potentials), offsets, *schedule)


def packed_schedule(
    packed: PackedGraph,
    method: Method,
    iterations: int | None,
    damping: float | None,
    tolerance: float | None,
) -> Schedule | None:
    """The sweeps to run, or None for the exact plan."""
    schedule = asked_schedule(method, iterations, damping, tolerance)
    if method == "exact" and not packed.exact:
        raise ValueError("This packed graph has no exact plan. Use graph.pack(method='exact').")
    return schedule or (None if packed.exact else Schedule())


@jax.jit
def exact_log_partition(packed: PackedGraph, sections: Sequence[Array], offsets: Array) -> Array:
    assert packed.two_pass is not None
    return infinite(packed.two_pass.log_partition(*_inputs(packed, sections, offsets)))


@jax.jit
def _exact_marginals(
    packed: PackedGraph, sections: Sequence[Array], offsets: Array
) -> PackedBeliefs:
    assert packed.two_pass is not None
    total, states = packed.two_pass.marginals(*_inputs(packed, sections, offsets))
    total = infinite(total)
    return PackedBeliefs(jnp.where(total > -jnp.inf, states, 0), total, jnp.zeros_like(total))


@jax.jit
def _exact_best(packed: PackedGraph, sections: Sequence[Array], offsets: Array) -> PackedAssignment:
    assert packed.two_pass is not None
    score, chosen = packed.two_pass.best(*lax.stop_gradient(_inputs(packed, sections, offsets)))
    return PackedAssignment(_best_places(packed, chosen)[0], infinite(score))


@partial(jax.jit, static_argnames="iterations")
def _propagated_best(
    packed: PackedGraph,
    cells: Array,
    offsets: Array,
    iterations: int,
    damping: Array | None,
    tolerance: Array | None,
) -> PackedAssignment:
    # Variables that each break a tie alone may not fit together, so no ties are left.
    tilt = _TIE_BREAK * np.random.default_rng(0).random(len(offsets), np.float32)
    cells = lax.stop_gradient(cells)
    found = sweep(packed, cells, offsets + tilt, iterations, damping, tolerance, MAX)
    places, chosen = _best_places(packed, found.log_beliefs)
    held = propagate(packed, cells, jnp.where(chosen, offsets, -jnp.inf), 1, semiring=MAX)
    return PackedAssignment(places, held.log_partition)


def _inputs(packed: PackedGraph, sections: Sequence[Array], offsets: Array) -> tuple[Array, Array]:
    """The log-potential of each state, and the cells of the other groups.

    They stay apart, so that tables that all examples of a `vmap` share are prepared once.
    """
    unary = add_at(finite(offsets), packed.unary_state, finite(sections[0]))
    return unary, finite(jnp.concatenate([jnp.zeros(0), *sections[1:]]))


def _best_places(packed: PackedGraph, scores: Array) -> tuple[Array, Array]:
    """`[variable]`, the place of its first best state; and `[state]`, whether it is that one."""
    variable, count = packed.states.variable, packed.states.variable_capacity
    number = jnp.arange(len(scores))
    is_best = scores >= take(packed.states.per_variable(scores, MAX), variable)
    best = jax.ops.segment_min(jnp.where(is_best, number, len(number)), variable, count)
    first = jax.ops.segment_min(number, variable, count)
    return best - first, number == take(best, variable)
