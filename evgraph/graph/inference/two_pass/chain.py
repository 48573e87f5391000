"""Chains of pairwise tables: the forward algorithm and Viterbi's, each as one scan."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from evgraph.arrays import Ints
from evgraph.graph.build.groups import FactorGroup
from evgraph.graph.inference.numerics import LOG_ZERO, add_at, divide, everywhere, is_zero, take
from evgraph.graph.inference.two_pass.pool import FIRST, FORBIDDEN, NEUTRAL, pooled
from evgraph.graph.ragged import row_starts

_MOST_PADDING = 4  # times the real cells
_LEAST_SAFE_SUM = 1e-15  # its square is still far above what float32 rounds to 0


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Chain:
    """The variables in a row, padded to one size. Neutral links join separate chains."""

    states: Array  # [position, state], among the pooled unary log-potentials
    links: Array  # [position, previous state, state], among the pooled cells

    @classmethod
    def of(
        cls, sizes: Ints, groups: Mapping[str, FactorGroup], first_cells: Mapping[str, int]
    ) -> "Chain | None":
        """None unless the graph is one or more chains, of variables of about one size."""
        pairwise = {name: group for name, group in groups.items() if not group.is_unary}
        if not len(sizes) or any((g.kind, g.arity) != ("table", 2) for g in pairwise.values()):
            return None
        pairs = np.concatenate([np.zeros((0, 2), int), *(g.scopes for g in pairwise.values())])
        cells = sizes.sum() + sizes[pairs].prod(axis=1).sum()
        is_even = len(sizes) * int(sizes.max()) ** 2 <= _MOST_PADDING * cells
        if not is_even or (walk := _walk(len(sizes), pairs)) is None:
            return None
        starts = [first_cells[n] + row_starts(g.cell_counts(sizes)) for n, g in pairwise.items()]
        first_cell = np.concatenate([*starts, [0]])
        order, link = walk
        state = np.arange(sizes.max())
        is_real = state < sizes[order, None]
        states = np.where(is_real, FIRST + row_starts(sizes)[order, None] + state, FORBIDDEN)
        is_turned = np.append(pairs[:, 0], [-1])[link] == order
        down = np.where(is_turned, 1, sizes[order])[:, None] * state
        across = np.where(is_turned, np.roll(sizes[order], 1), 1)[:, None] * state
        links = FIRST + first_cell[link, None, None] + down[:, :, None] + across[:, None, :]
        is_cell = np.roll(is_real, 1, axis=0)[:, :, None] & is_real[:, None, :]
        links = np.where(link[:, None, None] < 0, NEUTRAL, np.where(is_cell, links, FORBIDDEN))
        indices: Any = states.astype(np.int32), links.astype(np.int32)
        return cls(*indices)

    def padded(self, length: int, width: int) -> "Chain":
        """With further variables, which have one state."""
        states: Any = np.full((length, width), FORBIDDEN, np.int32)
        links: Any = np.full((length, width, width), FORBIDDEN, np.int32)
        count, size = self.states.shape
        states[count:, 0] = links[count:] = NEUTRAL
        states[:count, :size], links[:count, :size, :size] = self.states, self.links
        return Chain(states, links)

    def log_partition(self, unary: Array, cells: Array) -> Array:
        """Probabilities are multiplied, unless a sum then nearly underflows."""
        scores, links, scale = self._tables(unary, cells)
        quick, is_safe = _forward(scores, links)
        in_logs = jax.checkpoint(lambda: _forward_in_logs(scores, links))
        return scale + lax.cond(everywhere(is_safe), lambda: quick, in_logs)

    def marginals(self, unary: Array, cells: Array) -> tuple[Array, Array]:
        return jax.value_and_grad(self.log_partition)(unary, cells)

    def best(self, unary: Array, cells: Array) -> tuple[Array, Array]:
        """The highest log-weight, and 1 for each state of an assignment that has it."""
        scores, links, scale = self._tables(unary, cells)

        def forward(before: Array, step: tuple[Array, Array]) -> tuple[Array, Any]:
            paths = before[:, None] + step[1]
            now = paths.max(axis=0) + step[0]
            return divide(now, now.max()), (now.max(), paths.argmax(axis=0))

        last, (tops, pointers) = lax.scan(forward, _start(scores, 0, LOG_ZERO), (scores, links))
        _, path = lax.scan(lambda at, back: (back[at], at), last.argmax(), pointers, reverse=True)
        chosen = jnp.take_along_axis(self.states, path[:, None], axis=1)
        flags = add_at(jnp.zeros_like(pooled(unary)), chosen, jnp.ones(len(path), unary.dtype))
        return scale + tops.sum(), flags[FIRST:]

    def _tables(self, unary: Array, cells: Array) -> tuple[Array, Array, Array]:
        """Each with its maximum at 0, and the sum of what that took away."""
        scores, links = take(pooled(unary), self.states), take(pooled(cells), self.links)
        top = lax.stop_gradient(scores).max(axis=1, keepdims=True)
        top_link = lax.stop_gradient(links).max(axis=(1, 2), keepdims=True)
        return divide(scores, top), divide(links, top_link), top.sum() + top_link.sum()


def _forward(scores: Array, links: Array) -> tuple[Array, Array]:
    """log Z, and whether it can be trusted."""

    def step(before: Array, given: tuple[Array, Array]) -> tuple[Array, Any]:
        arriving = before @ given[1]
        now = arriving * given[0]
        mass = jnp.maximum(now.sum(), _LEAST_SAFE_SUM)
        return now / mass, (mass, lax.stop_gradient(arriving))

    with jax.default_matmul_precision("highest"):
        weights = jnp.exp(scores), jnp.exp(links)
        _, (masses, arriving) = lax.scan(step, _start(scores, 1, 0), weights)
    return jnp.log(masses).sum(), ((arriving > _LEAST_SAFE_SUM) | is_zero(scores)).all()


def _forward_in_logs(scores: Array, links: Array) -> Array:
    def step(before: Array, given: tuple[Array, Array]) -> tuple[Array, Array]:
        now = _log_sum(before[:, None] + given[1]) + given[0]
        top = lax.stop_gradient(now.max())
        return divide(now, top), top

    last, tops = lax.scan(step, _start(scores, 0, LOG_ZERO), (scores, links))
    return tops.sum() + _log_sum(last)


def _log_sum(logs: Array) -> Array:
    top = lax.stop_gradient(logs.max(axis=0))
    return top + jnp.log(jnp.exp(logs - top).sum(axis=0))


def _start(scores: Array, first: float, rest: float) -> Array:
    """A variable of one state stands before the chain."""
    return jnp.full_like(scores[0], rest).at[0].set(first)


def _walk(count: int, pairs: Ints) -> tuple[Ints, Ints] | None:
    """The variables along the paths, and the pair that leads to each, or -1. None if no paths."""
    if len(pairs) and np.bincount(pairs.ravel()).max() > 2:
        return None
    ways: list[list[tuple[int, int]]] = [[] for _ in range(count)]
    for link, (one, two) in enumerate(pairs.tolist()):
        ways[one].append((two, link))
        ways[two].append((one, link))
    reached: dict[int, int] = {}
    for end in range(count):
        onward = [(end, -1)] if len(ways[end]) < 2 and end not in reached else []
        while onward:
            variable, reached[variable] = onward[0]
            onward = [way for way in ways[variable] if way[0] not in reached]
    return (np.array([*reached]), np.array([*reached.values()])) if len(reached) == count else None
