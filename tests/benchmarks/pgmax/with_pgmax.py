"""A problem as a practised user of PGMax would write it.

Unary factors become evidence, factors of one shape share a group, forbidden configurations are
left out, and the whole run is jitted. PGMax has no gates, so they are tables.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import jax
import numpy as np
from pgmax import fgraph, fgroup, infer, vgroup
from problems import CONVERGED, DAMPING, MOST_SWEEPS, Factors, Problem

FORBIDDEN = -1e4  # -inf makes every marginal NaN


class Peer:
    def __init__(self, problem: Problem, sweeps: int) -> None:
        self.sizes = problem.sizes
        self.variables = vgroup.NDVarArray(num_states=problem.sizes, shape=problem.sizes.shape)
        handles = self.variables.variables
        graph = fgraph.FactorGraph(self.variables)
        unary = np.zeros((len(problem.sizes), problem.sizes.max()))
        for variable, state in problem.evidence.items():
            unary[variable, np.arange(unary.shape[1]) != state] = FORBIDDEN

        alike = defaultdict(list)
        for scope, table in _tables(problem).items():
            if len(scope) == 1:
                unary[scope[0], : len(table)] += np.maximum(table, FORBIDDEN)
            else:
                alike[table.shape, (table > -np.inf).tobytes()].append((scope, table))
        for members in alike.values():
            allowed = members[0][1] > -np.inf
            scopes = [[handles[variable] for variable in scope] for scope, _ in members]
            values = np.array([table for _, table in members])[:, allowed]
            graph.add_factors(fgroup.EnumFactorGroup(scopes, np.argwhere(allowed), values))
        for shape, sets in _at_most_ones(problem).items():
            axes = zip(np.eye(len(shape), dtype=int), shape, strict=True)
            rows = [[0] * len(shape), *(s * axis for axis, size in axes for s in range(1, size))]
            scopes = [[handles[variable] for variable in scope] for scope in sets]
            graph.add_factors(fgroup.EnumFactorGroup(scopes, np.array(rows)))

        self.inferer = infer.build_inferer(graph.bp_state, backend="bp")
        self.arrays = jax.device_put(self.inferer.init(evidence_updates={self.variables: unary}))
        self.compiled = jax.jit(lambda arrays: self._advance(arrays, sweeps, 0.0)[1])

    def run(self) -> jax.Array:
        return self.compiled(self.arrays)

    def run_once(self) -> np.ndarray:
        return self._flat(self.run())

    def converge(self) -> np.ndarray | None:
        advance = jax.jit(lambda arrays: self._advance(arrays, 1, DAMPING))
        arrays, before = self.arrays, np.inf
        for _ in range(MOST_SWEEPS):
            arrays, marginals = advance(arrays)
            now = self._flat(marginals)
            if np.abs(now - before).max() <= CONVERGED:
                return now
            before = now
        return None

    def _advance(self, arrays: infer.BPArrays, sweeps: int, damping: float) -> tuple:
        arrays = self.inferer.run(arrays, num_iters=sweeps, damping=damping, temperature=1.0)
        return arrays, infer.get_marginals(self.inferer.get_beliefs(arrays))[self.variables]

    def _flat(self, marginals: jax.Array) -> np.ndarray:
        return np.asarray(marginals)[np.arange(marginals.shape[1]) < self.sizes[:, None]]


def _tables(problem: Problem) -> dict[tuple[int, ...], np.ndarray]:
    """One table for each set of variables, since PGMax refuses a second."""
    tables: dict[tuple[int, ...], np.ndarray] = {}
    groups = [group for group in problem.groups.values() if group.kind != "at-most-one"]
    for scope, table in itertools.chain(*(_dense(group, problem.sizes) for group in groups)):
        key = tuple(sorted(scope))
        tables[key] = table.transpose(np.argsort(scope)) + tables.get(key, 0)
    return tables


def _dense(group: Factors, sizes: np.ndarray) -> Iterator[tuple[list[int], np.ndarray]]:
    shapes = sizes[group.scopes]
    pieces = np.split(group.cells, shapes.prod(axis=1).cumsum()[:-1])
    for number, scope in enumerate(group.scopes.tolist()):
        table = pieces[number].reshape(shapes[number])
        if group.kind == "gated":
            selector, state = group.gates[number].tolist()
            gated = np.zeros((sizes[selector], *table.shape))
            gated[state] = table
            yield [selector, *scope], gated
        else:
            yield scope, table


def _at_most_ones(problem: Problem) -> dict[tuple[int, ...], list[list[int]]]:
    by_shape = defaultdict(list)
    for group in problem.groups.values():
        if group.kind == "at-most-one":
            for scope in group.scopes:
                scope = sorted(scope, key=problem.sizes.__getitem__)
                by_shape[tuple(problem.sizes[scope])].append(scope)
    return by_shape
