"""The softmax-margin loss, as a pure function of log-potentials."""

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from evgraph.graph.numerics import is_zero
from evgraph.graph.packing import PackedGraph, Potentials, clamps, per_state
from evgraph.graph.propagation import checked_damping, propagate


def softmax_margin(
    packed: PackedGraph,
    log_potentials: Potentials,
    observed: ArrayLike,
    costs: ArrayLike | None = None,
    *,
    iterations: int = 50,
    damping: float = 0.0,
    unroll: bool = False,
) -> Array:
    """log Σ_x exp(θ(x) + cost(x)) − log Σ_{x allowed} exp θ(x)   (Gimpel and Smith 2010).

    Both sums are Bethe estimates from belief propagation, so on a graph with cycles the loss
    can be negative. With no costs it is the negative log-likelihood of what was observed.

    Args:
        packed: From `graph.pack()`.
        log_potentials: Shaped like `graph.log_potentials`.
        observed: `[state]`, from `graph.allowed_states(evidence)`. A variable with several
            allowed states is latent, and is summed over.
        costs: `[state]`, the cost of choosing each state; `~observed` is the Hamming cost.
        unroll: Differentiate through the sweeps. By default the gradient is the difference of
            expected counts, which is several times quicker, and the same once converged.
    """
    cells = jnp.asarray(packed.flatten(log_potentials), float)
    kept = checked_damping(iterations, damping)
    evidence = clamps(packed, observed, "observed")
    margins = jnp.zeros_like(evidence) if costs is None else per_state(packed, costs, "costs")

    def log_partition(offsets: Array) -> Array:
        inputs = (cells, offsets) if unroll else lax.stop_gradient((cells, offsets))
        solution = propagate(packed, *inputs, iterations=iterations, damping=kept)
        if unroll:
            return solution.log_partition
        expected = solution.cells @ _change(cells) + solution.states @ _change(offsets)
        return solution.log_partition + expected

    # A loop, so that the engine is compiled once for both sums.
    free, clamped = lax.map(log_partition, jnp.stack([jnp.asarray(margins, float), evidence]))
    return free - clamped


def _change(values: Array) -> Array:
    """Zero, with a gradient of one."""
    finite = jnp.where(is_zero(values), 0, values)
    return finite - lax.stop_gradient(finite)
