"""The softmax-margin loss, as a pure function of log-potentials."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from evgraph.graph.inference.options import Method, Schedule
from evgraph.graph.inference.packed_graph import (
    PackedGraph,
    Potentials,
    clamps,
    per_state,
    require_packed,
)
from evgraph.graph.inference.propagation import propagate
from evgraph.graph.inference.pure import exact_log_partition, packed_schedule


def softmax_margin(
    packed: PackedGraph,
    log_potentials: Potentials,
    observed: ArrayLike,
    costs: ArrayLike | None = None,
    *,
    method: Method = "auto",
    iterations: int | None = None,
    damping: float | None = None,
    tolerance: float | None = None,
    unroll: bool = False,
) -> Array:
    """log Σ_x exp(θ(x) + cost(x)) − log Σ_{x allowed} exp θ(x)   (Gimpel and Smith 2010).

    With no costs it is the negative log-likelihood of what was observed. It is exact if
    `packed.exact`. Otherwise, or if an option of belief propagation is named, both sums are Bethe
    estimates, so on a graph with cycles the loss can be negative.

    Args:
        packed: From `graph.pack()`.
        log_potentials: Shaped like `graph.log_potentials`.
        observed: `[state]`, from `graph.allowed_states(evidence)`. A variable with several
            allowed states is latent, and is summed over.
        costs: `[state]`, the cost of choosing each state; `~observed` is the Hamming cost.
        unroll: Differentiate through the sweeps. By default the gradient is the difference of
            expected counts, which is several times quicker, and the same once converged.
    """
    require_packed(packed, "softmax_margin")
    schedule = packed_schedule(packed, method, iterations, damping, tolerance)
    evidence = clamps(packed, observed, "observed")
    margins = jnp.zeros(len(evidence)) if costs is None else per_state(packed, costs, "costs")
    margins = jnp.asarray(margins, float)
    if schedule is None:
        sections = packed.sectioned(log_potentials)
        free, clamped = (exact_log_partition(packed, sections, one) for one in (margins, evidence))
        return free - clamped
    if unroll and schedule.tolerance:
        raise ValueError("Sweeps that stop at a tolerance cannot be unrolled.")
    cells = jnp.asarray(packed.flatten(log_potentials), float)
    loss = _loss if unroll else _loss_by_counts
    return loss(schedule, packed, cells, jnp.stack([margins, evidence]))


def expected_cells(
    packed: PackedGraph, cells: Array, observed: ArrayLike, iterations: int
) -> Array:
    """`[cell]`, the marginals under what was observed."""
    schedule = packed_schedule(packed, "bp", iterations, None, None)
    assert schedule
    return propagate(packed, cells, clamps(packed, observed, "observed"), *schedule).cells


def cross_entropy(packed: PackedGraph, cells: Array, expected: Array, iterations: int) -> Array:
    """log Σ_x exp θ(x) − E θ(x), the mean being under `expected`. It is least where they match."""
    schedule = packed_schedule(packed, "bp", iterations, None, None)
    assert schedule
    fixed = lax.stop_gradient(cells)
    free = propagate(packed, fixed, jnp.zeros(packed.states.capacity), *schedule)
    change = jnp.where(jnp.isfinite(fixed), cells - fixed, 0)
    mean = expected @ jnp.where(jnp.isfinite(fixed), cells, 0)
    return free.log_partition + free.cells @ change - mean


def _differences(
    schedule: Schedule, packed: PackedGraph, cells: Array, offsets: Array
) -> tuple[Array, Array, Array]:
    """The loss, and its gradients at a fixed point: by the cells, and by the first offsets."""

    # A loop, so that the engine is compiled once: the clamped sum, then the free one less that.
    def solve(counts: Array, offsets: Array) -> tuple[Array, Any]:
        solution = propagate(packed, cells, offsets, *schedule)
        return solution.cells - counts, (solution.log_partition, solution.states)

    counts, both = lax.scan(solve, jnp.zeros_like(cells), offsets, reverse=True)
    log_partitions, states = both
    return log_partitions[0] - log_partitions[1], counts, states[0]


def _loss(schedule: Schedule, packed: PackedGraph, cells: Array, offsets: Array) -> Array:
    return _differences(schedule, packed, cells, offsets)[0]


_loss_by_counts = jax.custom_jvp(_loss, nondiff_argnums=(0,))


@_loss_by_counts.defjvp
def _expected_counts(schedule: Schedule, primals: Any, tangents: Any) -> tuple[Array, Array]:
    loss, by_cell, by_cost = _differences(schedule, *primals)
    _, cells, offsets = tangents
    return loss, (by_cell * cells).sum() + (by_cost * offsets[0]).sum()
